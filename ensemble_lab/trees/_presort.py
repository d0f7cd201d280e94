"""Sort every feature once, so that no tree and no node has to sort again."""

from typing import NamedTuple

import numpy as np

from ensemble_lab._types import Array


class SortedFeatures(NamedTuple):
    """X, one feature to a row, with each value replaced by its rank among that feature's levels.

    A missing value counts as infinity, so its rank is the one after the last real level.
    """

    order: Array  # [feature, place]: the rows, from the smallest value to the largest
    ranks: Array  # [feature, row]
    levels: Array  # [feature, rank]: the distinct values, then infinity
    n_levels: Array  # [feature]: the number of real levels, and so the rank of a missing value

    def take(self, features: Array) -> "SortedFeatures":
        return SortedFeatures(*(part[features] for part in self))


def presort(X: Array) -> SortedFeatures:
    n_rows, n_features = X.shape
    order = np.empty((n_features, n_rows), np.uint32)
    ranks = np.empty((n_features, n_rows), np.uint32)
    distinct = []
    for feature in range(n_features):
        values = np.where(np.isnan(X[:, feature]), np.inf, X[:, feature])
        order[feature] = rows = np.argsort(values)
        ascending = values[rows]
        is_new = np.concatenate([[True], ascending[1:] > ascending[:-1]])
        ranks[feature, rows] = np.cumsum(is_new) - 1
        distinct.append(ascending[is_new & (ascending < np.inf)])
    n_levels = np.array([len(values) for values in distinct], np.int64)
    levels = np.full((n_features, n_levels.max() + 1), np.inf)
    for feature, values in enumerate(distinct):
        levels[feature, : len(values)] = values
    return SortedFeatures(order, ranks, levels, n_levels)
