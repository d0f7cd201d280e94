"""Replace each value by the number of its bin, so that a split search need only count."""

from typing import NamedTuple

import numpy as np

from ensemble_lab._types import Array
from ensemble_lab.trees.textbook import midpoints

MISSING_BIN = 255  # so that a bin's number fits in one byte


class BinnedFeatures(NamedTuple):
    bins: Array  # [row, feature]
    edges: Array  # [feature, bin]: the largest value in the bin; infinity for the last one
    n_bins: Array  # [feature], without the bin for missing values


def bin_edges(x: Array, max_bins: int) -> Array:
    """Thresholds that cut one feature into bins of about equally many rows.

    A feature with few distinct values gets a bin for each, and so loses nothing.

    >>> bin_edges(np.arange(8.0), max_bins=4)
    array([1.5, 3.5, 5.5])
    """
    values, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    gaps = midpoints(values)
    if len(values) <= max_bins:
        return gaps
    quantiles = np.arange(1, max_bins) * counts.sum() / max_bins
    return np.unique(gaps[np.searchsorted(counts.cumsum(), quantiles).clip(max=len(gaps) - 1)])


def into_bins(X: Array, counted: Array, max_bins: int) -> BinnedFeatures:
    """All of X in bins, whose edges come from the `counted` rows alone."""
    bins, edges = np.empty(X.shape, np.uint8), np.full((X.shape[1], MISSING_BIN), np.inf)
    for feature, x in enumerate(X.T):
        cuts = bin_edges(x[counted], max_bins)
        edges[feature, : len(cuts)] = cuts
        bins[:, feature] = np.where(np.isnan(x), MISSING_BIN, np.searchsorted(cuts, x))
    return BinnedFeatures(bins, edges, np.isfinite(edges).sum(axis=1) + 1)
