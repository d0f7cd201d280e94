"""Grow a tree depth first, with a stack in place of recursion, so that no tree is too deep."""

import numpy as np

from ensemble_lab._types import Array
from ensemble_lab.trees._compile import kernel, step
from ensemble_lab.trees._presort import SortedFeatures
from ensemble_lab.trees._search import best_split
from ensemble_lab.trees._state import (
    GINI,
    LEAF,
    LEFT,
    SQUARED_ERROR,
    TALLIED,
    UNDEFINED,
    UNSEEN,
    Node,
    Nodes,
    Rules,
    Sample,
    Scratch,
    Split,
)
from ensemble_lab.trees._sweeps import clear, purity_term

TIE = 1e-9  # as a share of the node's impurity: far above rounding, far below any real difference


@kernel
def grow(
    X: SortedFeatures, sample: Sample, rules: Rules, seed: int, scratch: Scratch, nodes: Nodes
) -> tuple[int, int]:
    """Fill `nodes`, and return how many there are and how deep they go."""
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator, of which each thread has one)
    goes_left, spare = scratch.goes_left, scratch.spare
    fill_lanes(X, sample, spare)
    stack, n_waiting, n_nodes, deepest = scratch.stack, 1, 0, 0
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, sample.lanes.shape[1], 0, LEAF
    while n_waiting:
        n_waiting -= 1
        start, end, depth, parent = stack[n_waiting]
        n_nodes, deepest = n_nodes + 1, max(deepest, depth)
        index = n_nodes - 1
        if parent != LEAF:  # a right child; a left one is simply the node after its parent
            nodes.children_right[parent] = index
        node = add_leaf(nodes, index, start, end, sample, rules, scratch.node_sums)
        if depth == rules.max_depth or end - start < rules.min_samples_split or node.tie < 0:
            continue
        split = best_split(X, node, sample, rules, scratch)
        if split.feature == UNDEFINED:
            continue
        missing_go_left = choose_sides(X, split, node, sample, goes_left)
        nodes.feature[index], nodes.threshold[index] = split.feature, split.threshold
        nodes.children_left[index], nodes.missing_go_to_left[index] = index + 1, missing_go_left
        n_lanes = 1 if depth + 1 == rules.max_depth else len(sample.lanes)  # leaves need no order
        middle = start
        for lane in range(n_lanes):
            middle = start + partition(sample.lanes[lane][start:end], goes_left, spare)
        right, left = stack[n_waiting], stack[n_waiting + 1]
        right[0], right[1], right[2], right[3] = middle, end, depth + 1, index
        left[0], left[1], left[2], left[3] = start, middle, depth + 1, LEAF
        n_waiting += 2
    return n_nodes, deepest


@step
def fill_lanes(X: SortedFeatures, sample: Sample, spare: Array) -> None:
    """Copy each sorted feature's order into its lane, leaving out the rows of zero weight."""
    for feature in range(len(sample.lane_of)):
        if sample.lane_of[feature] != TALLIED:
            n_kept = 0
            for row in X.order[feature]:
                spare[n_kept] = row
                n_kept += sample.weight[row] > 0
            lane = sample.lanes[sample.lane_of[feature]]
            for place in range(n_kept):
                lane[place] = spare[place]


@step
def add_leaf(
    nodes: Nodes, index: int, start: int, end: int, sample: Sample, rules: Rules, sums: Array
) -> Node:
    """Record a node as a leaf. If its rows agree, so that it must stay one, its tie is negative."""
    rows, value = sample.lanes[0][start:end], nodes.value[index, 0]
    weight, is_mixed = 0.0, False
    for row in rows:
        weight += sample.weight[row]
        is_mixed |= sample.target[row] != sample.target[rows[0]]
    clear(sums)
    if rules.criterion == SQUARED_ERROR:
        purity, impurity = 0.0, centre(rows, weight, sample, value)
    else:
        purity = count_classes(rows, weight, sample, rules.criterion, sums, value)
        impurity = max(0.0, (1.0 if rules.criterion == GINI else 0.0) - purity / weight)
    nodes.children_left[index] = nodes.children_right[index] = LEAF
    nodes.feature[index] = nodes.threshold[index] = UNDEFINED
    nodes.missing_go_to_left[index], nodes.impurity[index] = False, impurity
    nodes.n_node_samples[index], nodes.weighted_n_node_samples[index] = len(rows), weight
    return Node(start, end, weight, sums, purity, TIE * weight * impurity if is_mixed else -1.0)


@step
def centre(rows: Array, weight: float, sample: Sample, value: Array) -> float:
    """Store the mean, measure the amounts from it, and return the variance.

    Working with distances keeps small differences between huge targets from being rounded away.
    """
    anchor, offset, spread = sample.target[rows[0]], 0.0, 0.0
    for row in rows:
        offset += sample.weight[row] * (sample.target[row] - anchor)
    offset /= weight
    for row in rows:
        distance = sample.target[row] - anchor - offset
        sample.amount[row] = sample.weight[row] * distance
        spread += sample.amount[row] * distance
    value[0] = anchor + offset
    return spread / weight


@step
def count_classes(
    rows: Array, weight: float, sample: Sample, criterion: int, sums: Array, value: Array
) -> float:
    """Store each class's weight and share, and return the node's purity."""
    for row in rows:
        sums[sample.slot[row]] += sample.weight[row]
    purity = 0.0
    for slot in range(len(sums)):
        value[slot] = sums[slot] / weight
        purity += purity_term(sums[slot], weight, criterion)
    return purity


@step
def choose_sides(
    X: SortedFeatures, split: Split, node: Node, sample: Sample, goes_left: Array
) -> bool:
    """Mark each row's side. Return the side for missing values: the heavier, if none were seen."""
    ranks, levels, left_weight = X.ranks[split.feature], X.levels[split.feature], 0.0
    for row in sample.lanes[0][node.start : node.end]:
        value = levels[ranks[row]]
        goes_left[row] = split.missing == LEFT if value == np.inf else value <= split.threshold
        left_weight += goes_left[row] * sample.weight[row]
    if split.missing == UNSEEN:
        return 2 * left_weight > node.weight * (1 + TIE)
    return split.missing == LEFT


@step
def partition(rows: Array, goes_left: Array, spare: Array) -> int:
    """Move the left rows to the front, keeping both sides in order, and count them.

    Each row is written to both sides and only one counter moves on. An `if` here would be a coin
    toss for the processor, and its wrong guesses would cost more than the extra write.
    """
    n_left = n_right = np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        rows[n_left] = spare[n_right] = row
        side = np.uint64(goes_left[row])
        n_left += side
        n_right += np.uint64(1) - side
    right = rows[int(n_left) :]
    for place in range(len(right)):
        right[place] = spare[place]
    return int(n_left)
