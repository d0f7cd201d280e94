"""The one tie rule of the library: among equals, the first class in sorted order wins."""

import numpy as np

from ensemble_lab._types import Array


def level_ties(shares: Array) -> Array:
    """Make shares that differ from the largest only by rounding equal to it.

    Without this, 0.1 + 0.2 would beat 0.3, and the winner would depend on the order of a sum.
    """
    largest = shares.max(axis=-1, keepdims=True)
    return np.where(shares >= largest * (1 - 1e-12), largest, shares)


def winner(shares: Array, classes: Array) -> Array:
    """The class with the largest share. A tie goes to the one that comes first."""
    return classes[level_ties(shares).argmax(axis=-1)]
