"""Keep arithmetic on huge or tiny numbers finite."""

import numpy as np

from ensemble_lab._types import Array


def unit_of(values: Array, axis: int | None = None) -> Array:
    """A power of two near the largest magnitude. Dividing by it is exact, and squares then fit."""
    return np.ldexp(0.5, np.frexp(np.abs(values).max(axis=axis))[1])
