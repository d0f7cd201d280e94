"""Sliders around a picture: the lessons' explorers, and `explore` for making your own."""

from ensemble_lab.explorers._averaging import bagging, first_forest, forest, tree, voting
from ensemble_lab.explorers._combining import adaboost, gradient_boosting, stacking, weights
from ensemble_lab.explorers._explorer import explore
from ensemble_lab.explorers._scoring import calibration, one_vs_rest, shipping, threshold

__all__ = [
    "adaboost",
    "bagging",
    "calibration",
    "explore",
    "first_forest",
    "forest",
    "gradient_boosting",
    "one_vs_rest",
    "shipping",
    "stacking",
    "threshold",
    "tree",
    "voting",
    "weights",
]
