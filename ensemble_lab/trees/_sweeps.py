"""Sweeps: move rows from the right side of a cut to the left, and note where the gain peaks.

Each returns the best gain and how many items lie left of that cut, or 0 items if no cut beats
`best`. A sweep tries no cut with fewer than `first` items on its left.
"""

import numpy as np

from ensemble_lab._types import Array
from ensemble_lab.trees._compile import step
from ensemble_lab.trees._state import ENTROPY, Node, Rules, Sample, Scratch


@step
def purity_term(amount: float, weight: float, criterion: int) -> float:
    """One sum's part in a side's purity: minus its weighted impurity, up to a constant."""
    if criterion != ENTROPY:
        return amount * amount / weight
    return amount * np.log2(amount / weight) if amount > 0 else 0.0


@step
def gain_of_cut(left_sums: Array, left_weight: float, node: Node, criterion: int) -> float:
    right_weight = node.weight - left_weight
    if right_weight <= 0:  # rows so light that they vanish in the node's total
        return -np.inf
    gain = -node.purity
    for slot in range(len(left_sums)):
        gain += purity_term(left_sums[slot], left_weight, criterion)
        gain += purity_term(node.sums[slot] - left_sums[slot], right_weight, criterion)
    return gain


@step
def clear(sums: Array) -> None:
    for slot in range(len(sums)):
        sums[slot] = 0


@step
def sweep_rows(
    rows: Array, ranks: Array, first: int, best: float,
    node: Node, sample: Sample, rules: Rules, scratch: Scratch,
) -> tuple[float, int]:  # fmt: skip
    """Sweep sorted rows, for any criterion."""
    left_sums, left_weight, best_cut = scratch.left_sums, 0.0, 0
    clear(left_sums)
    for place in range(len(rows) - rules.min_samples_leaf):
        row = rows[place]
        left_sums[sample.slot[row]] += sample.amount[row]
        left_weight += sample.weight[row]
        if place + 1 >= first and ranks[row] != ranks[rows[place + 1]]:
            gain = gain_of_cut(left_sums, left_weight, node, rules.criterion)
            if gain > best + node.tie:
                best, best_cut = gain, place + 1
    return best, best_cut


@step
def sweep_rows_with_one_sum(
    rows: Array, ranks: Array, first: int, best: float,
    node: Node, sample: Sample, rules: Rules,
) -> tuple[float, int]:  # fmt: skip
    """Sweep sorted rows for squared error: the hot loop of regression and of two classes.

    The amounts sum to zero, so the gain is left^2 * weight / (left weight * right weight).
    Cross-multiplied, most rows cost neither a division nor a look at their rank.
    """
    left, left_weight, best_cut = 0.0, 0.0, 0
    bar = (best + node.tie) / node.weight
    for place in range(len(rows) - rules.min_samples_leaf):
        row = rows[place]
        left += sample.amount[row]
        left_weight += sample.weight[row]
        balance = left_weight * (node.weight - left_weight)
        if left * left > bar * balance:  # noqa: SIM102 (the cheap test stands alone on purpose)
            if balance > 0 and place + 1 >= first and ranks[row] != ranks[rows[place + 1]]:
                best, best_cut = left * left * node.weight / balance, place + 1
                bar = (best + node.tie) / node.weight
    return best, best_cut


@step
def sweep_bins(
    bins: Array, first: int, best: float, node: Node, rules: Rules, scratch: Scratch
) -> tuple[float, int]:
    """Sweep a tally, moving a whole bin of rows at a time."""
    left_sums, left_weight, left_rows, best_cut = scratch.left_sums, 0.0, 0, 0
    most_rows = node.end - node.start - rules.min_samples_leaf
    clear(left_sums)
    for place in range(len(bins) - 1):
        bin_ = bins[place]
        left_rows += scratch.bin_rows[bin_]
        left_weight += scratch.bin_weight[bin_]
        for slot in range(len(left_sums)):
            left_sums[slot] += scratch.bin_sums[bin_, slot]
        if place + 1 >= first and rules.min_samples_leaf <= left_rows <= most_rows:
            gain = gain_of_cut(left_sums, left_weight, node, rules.criterion)
            if gain > best + node.tie:
                best, best_cut = gain, place + 1
    return best, best_cut
