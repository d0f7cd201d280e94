"""A fitted tree: the Python side of the engine, which allocates all that the kernels use."""

from typing import Any

import numpy as np

from ensemble_lab._scales import unit_of
from ensemble_lab._types import Array
from ensemble_lab.trees._grow import grow
from ensemble_lab.trees._predict import find_leaves
from ensemble_lab.trees._presort import SortedFeatures
from ensemble_lab.trees._state import (
    GINI,
    LEAF,
    SQUARED_ERROR,
    TALLIED,
    Nodes,
    Rules,
    Sample,
    Scratch,
)

FEW_LEVELS = 32  # up to here, tallying a feature in each node is cheaper than keeping it sorted


class Tree:
    """The arrays of `Nodes` as attributes, laid out like scikit-learn's `tree_`."""

    def __init__(self, nodes: Nodes, max_depth: int, gains: Array) -> None:
        self.nodes = nodes
        self.max_depth = max_depth
        self.gains = gains  # [feature]: the impurity that its splits removed, in no fixed unit

    def __getattr__(self, name: str) -> Any:
        if name not in Nodes._fields:
            raise AttributeError(f"A tree has no attribute {name!r}.")
        return getattr(self.nodes, name)

    @property
    def node_count(self) -> int:
        return len(self.nodes.feature)

    @property
    def n_leaves(self) -> int:
        return (self.node_count + 1) // 2

    def gains_in_own_units(self) -> Array:
        """Like `gains`, but comparable between trees that were fitted to different targets."""
        return _gains(self.nodes, len(self.gains))

    def set_leaf_values(self, values: Array) -> None:
        """Give a regression tree new values, by node. The last node is always a leaf."""
        self.nodes.value[:, 0, 0] = values

    def leaves(self, columns: Array) -> Array:
        """The leaf of each row, for data from `as_columns`."""
        n_rows = columns.shape[1]
        leaves, stack = np.empty(n_rows, np.int64), np.empty((self.max_depth + 1, 3), np.int64)
        find_leaves(self.nodes, columns, np.arange(n_rows, dtype=np.uint32), stack, leaves)
        return leaves

    def values(self, columns: Array) -> Array:
        """The class shares, or the mean, in the leaf of each row."""
        return self.nodes.value[:, 0].take(self.leaves(columns), axis=0)


def grow_tree(
    X: SortedFeatures, target: Array, weight: Array, n_classes: int, rules: Rules, seed: int
) -> Tree:
    """Grow a tree on class numbers or, if `n_classes` is 0, on quantities."""
    if n_classes == 2 and rules.criterion == GINI:
        return _grow_two_classes(X, target, weight, rules, seed)
    # Dividing by a power of two is exact, and keeps the squares of huge or tiny numbers finite.
    weight_unit = unit_of(weight)
    target_unit = 1.0 if n_classes else unit_of(target[weight > 0])
    with np.errstate(over="ignore"):
        sample = _sample(X, target / target_unit, weight / weight_unit, rules)
        nodes, depth = _run_kernel(X, sample, max(n_classes, 1), rules, seed)
        gains = _gains(nodes, len(X.ranks))
        nodes.weighted_n_node_samples[:] *= weight_unit
        nodes.value[:] *= target_unit
        nodes.impurity[:] = nodes.impurity * target_unit * target_unit
    return Tree(nodes, depth, gains)


def _grow_two_classes(
    X: SortedFeatures, target: Array, weight: Array, rules: Rules, seed: int
) -> Tree:
    """Gini impurity is twice the variance of a 0-or-1 target, and variance has the faster sweep."""
    tree = grow_tree(X, target, weight, 0, rules._replace(criterion=SQUARED_ERROR), seed)
    shares = np.concatenate([1 - tree.value, tree.value], axis=2)
    nodes = tree.nodes._replace(value=shares, impurity=2 * tree.impurity)
    return Tree(nodes, tree.max_depth, tree.gains)


def _sample(X: SortedFeatures, target: Array, weight: Array, rules: Rules) -> Sample:
    rows = np.flatnonzero(weight > 0)
    is_sorted = (X.n_levels > FEW_LEVELS) & (not rules.random_cuts)
    lanes = np.empty((1 + is_sorted.sum(), len(rows)), np.uint32)
    lanes[0] = rows
    lane_of = np.where(is_sorted, np.cumsum(is_sorted), TALLIED)
    slot = np.zeros(len(target)) if rules.criterion == SQUARED_ERROR else target
    return Sample(target, weight, slot.astype(np.uint32), weight.copy(), lanes, lane_of)


def _run_kernel(
    X: SortedFeatures, sample: Sample, n_sums: int, rules: Rules, seed: int
) -> tuple[Nodes, int]:
    most_leaves = min(sample.lanes.shape[1], 2 ** min(rules.max_depth, 32))
    nodes = empty_nodes(2 * most_leaves - 1, n_sums)
    n_nodes, depth = grow(X, sample, rules, seed, _scratch(X, most_leaves, n_sums), nodes)
    return Nodes(*(part[:n_nodes].copy() for part in nodes)), depth


def empty_nodes(size: int, n_sums: int) -> Nodes:
    return Nodes(
        children_left=np.empty(size, np.int32),
        children_right=np.empty(size, np.int32),
        feature=np.empty(size, np.int32),
        threshold=np.empty(size),
        missing_go_to_left=np.empty(size, np.bool_),
        value=np.empty((size, 1, n_sums)),
        impurity=np.empty(size),
        n_node_samples=np.empty(size, np.int32),
        weighted_n_node_samples=np.empty(size),
    )


def _scratch(X: SortedFeatures, most_leaves: int, n_sums: int) -> Scratch:
    n_features, n_rows = X.ranks.shape
    n_bins = FEW_LEVELS + 1
    return Scratch(
        features=np.arange(n_features),
        stack=np.empty((most_leaves + 1, 4), np.int64),
        spare=np.empty(n_rows, np.uint32),
        goes_left=np.empty(n_rows, np.bool_),
        node_sums=np.empty(n_sums),
        left_sums=np.empty(n_sums),
        bins=np.empty(n_bins, np.uint32),
        bin_rows=np.zeros(n_bins, np.int64),
        bin_weight=np.zeros(n_bins),
        bin_sums=np.zeros((n_bins, n_sums)),
    )


def _gains(nodes: Nodes, n_features: int) -> Array:
    splits = np.flatnonzero(nodes.children_left != LEAF)
    mess = nodes.weighted_n_node_samples * nodes.impurity
    removed = mess[splits] - mess[nodes.children_left[splits]] - mess[nodes.children_right[splits]]
    return np.bincount(nodes.feature[splits], np.maximum(removed, 0), minlength=n_features)
