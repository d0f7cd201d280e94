"""Ensembles, and the short functions that hold their ideas."""

from ensemble_lab.ensembles._bagging import BaggingClassifier, BaggingRegressor
from ensemble_lab.ensembles._combine import average, hard_vote, soft_vote
from ensemble_lab.ensembles._forest import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from ensemble_lab.ensembles._out_of_bag import out_of_bag_averages
from ensemble_lab.ensembles._sampling import bootstrap_indices

__all__ = [
    "BaggingClassifier",
    "BaggingRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "average",
    "bootstrap_indices",
    "hard_vote",
    "out_of_bag_averages",
    "soft_vote",
]
