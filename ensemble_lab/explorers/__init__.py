"""Sliders around a picture: the lessons' explorers, and `explore` for making your own."""

from ensemble_lab.explorers._explorer import explore
from ensemble_lab.explorers._lessons import bagging, first_forest, forest, tree, voting

__all__ = ["bagging", "explore", "first_forest", "forest", "tree", "voting"]
