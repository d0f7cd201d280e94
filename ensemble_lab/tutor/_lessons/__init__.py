"""Every task of the course, in order. A task's name is public, and never changes."""

from ensemble_lab.tutor._lessons import (
    bagging,
    boosting,
    calibration,
    capstone,
    curves,
    forests,
    gradients,
    one_vs_rest,
    stacking,
    start,
    trees,
    voting,
    weights,
)
from ensemble_lab.tutor._tasks import Task

BY_NOTEBOOK: dict[str, list[Task]] = {
    "notebooks/00_start_here.ipynb": start.TASKS,
    "exercises/01_voting_theory.ipynb": voting.TASKS,
    "exercises/02_decision_trees.ipynb": trees.TASKS,
    "exercises/03_bagging.ipynb": bagging.TASKS,
    "exercises/04_random_forests.ipynb": forests.TASKS,
    "exercises/05_weighted_voting.ipynb": weights.TASKS,
    "exercises/06_boosting.ipynb": boosting.TASKS,
    "exercises/07_gradient_boosting.ipynb": gradients.TASKS,
    "exercises/08_stacking.ipynb": stacking.TASKS,
    "exercises/09_confidence_and_calibration.ipynb": calibration.TASKS,
    "exercises/10_one_vs_rest.ipynb": one_vs_rest.TASKS,
    "exercises/11_roc_and_pr.ipynb": curves.TASKS,
    "exercises/12_capstone.ipynb": capstone.TASKS,
}
TASKS = {task.name: task for tasks in BY_NOTEBOOK.values() for task in tasks}
