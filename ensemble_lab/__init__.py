"""Ensemble learning from scratch: the library behind the Ensemble Lab course."""

from ensemble_lab import datasets, diagnostics, theory
from ensemble_lab.ensembles import (
    BaggingClassifier,
    BaggingRegressor,
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from ensemble_lab.learners import KNeighborsClassifier
from ensemble_lab.trees import DecisionTreeClassifier, DecisionTreeRegressor

__version__ = "0.1.0"

__all__ = [
    "BaggingClassifier",
    "BaggingRegressor",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "KNeighborsClassifier",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "datasets",
    "diagnostics",
    "theory",
]
