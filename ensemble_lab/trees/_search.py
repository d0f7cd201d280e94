"""Find a node's best split among randomly drawn features.

A feature with many levels is swept along its sorted lane. One with few levels is tallied into a
bin for each level, which spares keeping it sorted. Missing values come last, so a sweep sends
them right; a second sweep with them moved to the front sends them left, and the better one wins.
"""

import numpy as np

from ensemble_lab._types import Array
from ensemble_lab.trees._compile import step
from ensemble_lab.trees._presort import SortedFeatures
from ensemble_lab.trees._state import (
    LEFT,
    RIGHT,
    SQUARED_ERROR,
    TALLIED,
    UNDEFINED,
    UNSEEN,
    Node,
    Rules,
    Sample,
    Scratch,
    Split,
)
from ensemble_lab.trees._sweeps import clear, sweep_bins, sweep_rows, sweep_rows_with_one_sum


@step
def best_split(
    X: SortedFeatures, node: Node, sample: Sample, rules: Rules, scratch: Scratch
) -> Split:
    """Try `max_features` features, and go on drawing for as long as none of them can split."""
    best = Split(
        -node.weight, UNDEFINED, 0.0, UNSEEN
    )  # even a gain of zero is a split: think of XOR
    for n_drawn in range(len(scratch.features)):
        if n_drawn >= rules.max_features and best.feature != UNDEFINED:
            break
        feature = draw_feature(scratch.features, n_drawn)
        if rules.random_cuts:
            best = try_random_cut(X, feature, best, node, sample, rules, scratch)
        elif sample.lane_of[feature] == TALLIED:
            best = try_levels(X, feature, best, node, sample, rules, scratch)
        else:
            best = try_lane(X, feature, best, node, sample, rules, scratch)
    return best


@step
def draw_feature(features: Array, n_drawn: int) -> int:
    """Draw one of the features that this node has not tried yet: one step of a shuffle."""
    pick = n_drawn + int(np.random.random() * (len(features) - n_drawn))  # noqa: NPY002
    features[n_drawn], features[pick] = features[pick], features[n_drawn]
    return features[n_drawn]


@step
def try_lane(
    X: SortedFeatures, feature: int, best: Split,
    node: Node, sample: Sample, rules: Rules, scratch: Scratch,
) -> Split:  # fmt: skip
    rows = sample.lanes[sample.lane_of[feature]][node.start : node.end]
    ranks, levels = X.ranks[feature], X.levels[feature]
    n_missing = 0
    while n_missing < len(rows) and ranks[rows[-1 - n_missing]] == X.n_levels[feature]:
        n_missing += 1
    first = rules.min_samples_leaf
    for sweep in range(2 if n_missing else 1):
        missing = RIGHT if n_missing else UNSEEN
        if sweep == 1:
            move_to_front(rows, n_missing, scratch.spare)
            rows = scratch.spare[: len(rows)]
            missing, first = LEFT, max(first, n_missing + 1)
        if rules.criterion == SQUARED_ERROR:
            gain, cut = sweep_rows_with_one_sum(rows, ranks, first, best.gain, node, sample, rules)
        else:
            gain, cut = sweep_rows(rows, ranks, first, best.gain, node, sample, rules, scratch)
        if cut:
            threshold = midpoint(levels[ranks[rows[cut - 1]]], levels[ranks[rows[cut]]])
            best = Split(gain, feature, threshold, missing)
    return best


@step
def try_levels(
    X: SortedFeatures, feature: int, best: Split,
    node: Node, sample: Sample, rules: Rules, scratch: Scratch,
) -> Split:  # fmt: skip
    ranks, levels = X.ranks[feature], X.levels[feature]
    tally(sample.lanes[0][node.start : node.end], ranks, sample, scratch)
    gain, below, above, missing = cut_tally(X.n_levels[feature], best.gain, node, rules, scratch)
    if gain > best.gain:
        return Split(gain, feature, midpoint(levels[below], levels[above]), missing)
    return best


@step
def try_random_cut(
    X: SortedFeatures, feature: int, best: Split,
    node: Node, sample: Sample, rules: Rules, scratch: Scratch,
) -> Split:  # fmt: skip
    """Extra trees: draw the threshold, and tally three bins, for below, above and missing."""
    rows = sample.lanes[0][node.start : node.end]
    ranks, levels, n_levels = X.ranks[feature], X.levels[feature], X.n_levels[feature]
    low, high = n_levels, np.int64(0)
    for row in rows:
        rank = np.int64(ranks[row])
        low, high = min(low, rank), max(high, rank * (rank < n_levels))
    share = np.random.random()  # noqa: NPY002
    threshold = (1 - share) * levels[low] + share * levels[high]
    if not levels[low] <= threshold < levels[high]:
        threshold = levels[low]
    for row in rows:
        scratch.spare[row] = int(levels[ranks[row]] > threshold) + int(ranks[row] == n_levels)
    tally(rows, scratch.spare, sample, scratch)
    missing_bin = np.int64(2)
    gain, _, above, missing = cut_tally(missing_bin, best.gain, node, rules, scratch)
    if gain > best.gain:
        return Split(gain, feature, np.inf if above == missing_bin else threshold, missing)
    return best


@step
def tally(rows: Array, bin_of: Array, sample: Sample, scratch: Scratch) -> None:
    for row in rows:
        bin_ = bin_of[row]
        scratch.bin_rows[bin_] += 1
        scratch.bin_weight[bin_] += sample.weight[row]
        scratch.bin_sums[bin_, sample.slot[row]] += sample.amount[row]


@step
def cut_tally(
    missing_bin: np.int64, best: float, node: Node, rules: Rules, scratch: Scratch
) -> tuple[float, int, int, int]:
    """The best gain, the bins beside its cut, and the missing side. Empties the tally."""
    n_bins = 0
    for bin_ in range(missing_bin + 1):
        scratch.bins[n_bins] = bin_
        n_bins += scratch.bin_rows[bin_] > 0
    bins, has_missing = scratch.bins[:n_bins], scratch.bin_rows[missing_bin] > 0
    below, above, missing = 0, 0, RIGHT if has_missing else UNSEEN
    for sweep in range(2 if has_missing else 1):
        if sweep == 1:
            move_to_front(bins, sweep, scratch.spare)
            bins = scratch.spare[:n_bins]
        best, cut = sweep_bins(bins, 1 + sweep, best, node, rules, scratch)
        if cut:
            below, above, missing = bins[cut - 1], bins[cut], LEFT if sweep == 1 else missing
    for bin_ in bins:
        scratch.bin_rows[bin_], scratch.bin_weight[bin_] = 0, 0
        clear(scratch.bin_sums[bin_])
    return best, below, above, missing


@step
def move_to_front(items: Array, n_last: int, spare: Array) -> None:
    """Copy the items into `spare`, with the last few in front."""
    for place in range(len(items)):
        spare[place] = items[place - n_last]


@step
def midpoint(below: float, above: float) -> float:
    """A threshold that parts two values, be they huge or adjacent floats."""
    if above == np.inf:  # the cut between all the values and the missing ones
        return np.inf
    middle = below / 2 + above / 2
    return middle if below <= middle < above else below
