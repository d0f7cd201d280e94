"""Keep each node's rows together, and in every feature's order, without sorting again."""

import numpy as np

from ensemble_lab._types import Array
from ensemble_lab.trees._compile import step
from ensemble_lab.trees._state import LEFT, TALLIED, Sample, Split


@step
def fill_lanes(order: Array, sample: Sample, is_kept: Array, spare: Array) -> None:
    """Copy each sorted feature's order into its lane, leaving out the rows of zero weight."""
    for row in range(len(is_kept)):  # a byte for each row stays in the cache, as its load would not
        is_kept[row] = sample.loads[row].weight > 0
    for feature in range(len(order)):
        if sample.lane_of[feature] != TALLIED:
            rows, lane = order[feature], sample.lanes[sample.lane_of[feature]]
            if len(lane) < len(rows):
                n_kept = np.uint64(0)
                for row in rows:
                    spare[n_kept] = row
                    n_kept += is_kept[row]
                rows = spare
            copy(rows, lane)


@step
def choose_sides(
    rows: Array, ranks: Array, missing_rank: int, split: Split, goes_left: Array
) -> int:
    """Mark each row's side, and count those that go left."""
    n_left, also_left = 0, missing_rank if split.missing == LEFT else -1
    for row in rows:
        side = (ranks[row] <= split.last_left) | (ranks[row] == also_left)
        goes_left[row] = side
        n_left += side
    return n_left


@step
def partition(rows: Array, goes_left: Array, spare: Array) -> None:
    """Move the left rows to the front, keeping both sides in order.

    Each row is written to both sides and only one side moves on. An `if` here would be a coin
    toss for the processor, and its wrong guesses would cost more than the extra write.
    """
    n_left = np.uint64(0)  # unsigned, which spares numba's check for a negative index
    for place in range(len(rows)):
        row = rows[place]
        rows[n_left] = spare[np.uint64(place) - n_left] = row
        n_left += goes_left[row]
    copy(spare, rows[np.int64(n_left) :])


@step
def copy(source: Array, destination: Array) -> None:
    for place in range(len(destination)):
        destination[place] = source[place]
