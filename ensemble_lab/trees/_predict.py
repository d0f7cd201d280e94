"""Send rows down a fitted tree."""

import numpy as np

from ensemble_lab._types import Array
from ensemble_lab.trees._compile import kernel, step
from ensemble_lab.trees._state import LEAF, Nodes


def as_columns(X: Array) -> Array:
    """X with one feature to a row. A copy, since numba compiles anew for a read-only view."""
    return np.array(X.T, dtype=np.float64, order="C")


@kernel
def find_leaves(nodes: Nodes, columns: Array, rows: Array, stack: Array, leaves: Array) -> None:
    """Fill `leaves` with the node where each row ends.

    All the rows go down together and are parted at each node. Walking them one by one would make
    the processor guess, and often guess wrong, at every step.
    """
    stack[0, 0], stack[0, 1], stack[0, 2] = 0, 0, len(rows)
    n_waiting = 1
    while n_waiting:
        n_waiting -= 1
        node, start, end = stack[n_waiting]
        while start < end and nodes.children_left[node] != LEAF:
            values, threshold = columns[nodes.feature[node]], nodes.threshold[node]
            middle = start + part(
                rows[start:end], values, threshold, nodes.missing_go_to_left[node]
            )
            waiting = stack[n_waiting]
            waiting[0], waiting[1], waiting[2] = nodes.children_right[node], middle, end
            n_waiting += 1
            node, end = nodes.children_left[node], middle
        for row in rows[start:end]:
            leaves[row] = node


@step
def part(rows: Array, values: Array, threshold: float, missing_go_left: bool) -> int:
    """Swap the rows that go left to the front, without a branch, and count them."""
    n_left = np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        rows[place], rows[n_left] = rows[n_left], row
        # Every comparison with NaN is false, so the form of the question decides its side.
        goes_left = not values[row] > threshold if missing_go_left else values[row] <= threshold
        n_left += np.uint64(goes_left)
    return int(n_left)
