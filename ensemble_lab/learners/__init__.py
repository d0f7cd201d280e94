"""Single models, other than trees, that serve as members of ensembles."""

from ensemble_lab.learners._linear import LinearRegression, LinearSVC, LogisticRegression
from ensemble_lab.learners._naive_bayes import GaussianNB
from ensemble_lab.learners._neighbors import KNeighborsClassifier

__all__ = [
    "GaussianNB",
    "KNeighborsClassifier",
    "LinearRegression",
    "LinearSVC",
    "LogisticRegression",
]
