"""The Python side of the histogram kernel."""

import numpy as np

from ensemble_lab._scales import unit_of
from ensemble_lab._types import Array
from ensemble_lab.trees._bins import MISSING_BIN, BinnedFeatures
from ensemble_lab.trees._histograms import SLOT, HistogramRules, Work, grow_from_histograms
from ensemble_lab.trees._state import LEAF, Nodes
from ensemble_lab.trees._tree import Tree, empty_nodes


class HistogramGrower:
    """Grows trees on one set of binned features, reusing its working space."""

    def __init__(self, X: BinnedFeatures, rules: HistogramRules) -> None:
        self.X, self.rules = X, rules
        # Depth first, with the smaller child first, at most log2(rows) leaves ever wait.
        n_slots = (rules.max_leaves if rules.best_first else len(X.bins).bit_length()) + 2
        self.histograms = np.empty((n_slots, len(X.edges), MISSING_BIN + 1, 3))

    def grow(self, residuals: Array, curvatures: Array, weights: Array) -> Tree:
        """A tree whose leaves are still to be given their values."""
        rows, unit = np.flatnonzero(weights).astype(np.uint32), float(unit_of(residuals))
        size, n_slots = 2 * self.rules.max_leaves - 1, len(self.histograms)
        work = Work(
            pull=weights * (residuals / unit),
            curvature=weights * curvatures,
            rows=rows,
            spare=np.empty_like(rows),
            histograms=self.histograms,
            free_slots=np.arange(n_slots)[::-1].copy(),
            waiting=np.empty(n_slots, np.int64),
            plans=np.empty((size, SLOT + 1), np.int64),
            gains=np.empty(size),
        )
        nodes, rules = (
            empty_nodes(size, 1),
            self.rules._replace(max_step=self.rules.max_step / unit),
        )
        n_nodes, depth = grow_from_histograms(self.X, rules, work, nodes)
        nodes = Nodes(*(part[:n_nodes].copy() for part in nodes))
        nodes.impurity[:] = nodes.weighted_n_node_samples[:] = (
            np.nan
        )  # this kernel measures neither
        splits = np.flatnonzero(nodes.children_left != LEAF)
        gains = np.bincount(nodes.feature[splits], work.gains[splits], minlength=len(self.X.edges))
        return Tree(nodes, depth, gains)
