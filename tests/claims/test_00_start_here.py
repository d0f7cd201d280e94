import numpy as np
import pytest

from ensemble_lab import DecisionTreeClassifier, RandomForestClassifier, datasets
from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("00", n_seeds=12)


def test_the_forest_errs_far_less_and_single_splits_scatter(lesson):
    tree, forest = lesson.errors.values()
    assert tree.mean() - forest.mean() > 0.06
    assert min(np.ptp(tree), np.ptp(forest)) > 0.1


@pytest.mark.slow
def test_in_the_explorer_many_slivers_are_outvoted():
    test, gains = datasets.make_moons(1500, noise=0.4, random_state=0), []
    for seed in range(1, 31):
        train = datasets.make_moons(150, noise=0.4, random_state=seed)
        models = (
            DecisionTreeClassifier(random_state=seed),
            RandomForestClassifier(41, random_state=seed),
        )
        gains.append(np.diff([model.fit(*train).score(*test) for model in models]))
    assert np.mean(gains) > 0.02
