"""Single models, other than trees, that serve as members of ensembles."""

from ensemble_lab.learners._neighbors import KNeighborsClassifier

__all__ = ["KNeighborsClassifier"]
