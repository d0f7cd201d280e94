"""The kernel of histogram boosting: grow one tree from per-bin sums, best leaf first.

Each row brings a pull (its weighted residual) and a curvature. A leaf will step by their ratio,
and a split is worth the fall in loss that its two steps promise.
"""

from typing import NamedTuple

from ensemble_lab._types import Array
from ensemble_lab.trees._bins import MISSING_BIN, BinnedFeatures
from ensemble_lab.trees._compile import kernel, step
from ensemble_lab.trees._state import LEAF, UNDEFINED, Nodes

PULL, CURVATURE, COUNT = range(3)  # the sums in a bin
START, END, DEPTH, LAST_LEFT_BIN, FEATURE, MISSING_LEFT, SLOT = range(7)  # a node's plan


class HistogramRules(NamedTuple):
    max_leaves: int
    best_first: bool  # with no limit on leaves, depth first gives the same tree in less memory
    max_depth: int
    min_samples_leaf: int
    l2: float
    max_step: float


class Work(NamedTuple):
    pull: Array  # [row]
    curvature: Array  # [row]
    rows: Array  # each node owns a stretch of these
    spare: Array
    histograms: Array  # [slot, feature, bin, sum]: one slot for each leaf that may yet be split
    free_slots: Array
    waiting: Array  # those leaves
    plans: Array  # [node, field]
    gains: Array  # [node]


@kernel
def grow_from_histograms(
    X: BinnedFeatures, rules: HistogramRules, work: Work, nodes: Nodes
) -> tuple[int, int]:
    """Fill the structure of `nodes`, and return how many there are and how deep they go."""
    plans, n_nodes, deepest = work.plans, 1, 0
    plans[0, START], plans[0, END], plans[0, DEPTH], plans[0, SLOT] = 0, len(work.rows), 0, 0
    n_free = len(work.free_slots) - 1
    fill(work.histograms[0], X, work.rows, work.pull, work.curvature)
    work.waiting[0] = 0
    n_waiting = int(plan_split(X, n_nodes - 1, rules, work, nodes))
    while n_waiting and n_nodes < 2 * rules.max_leaves - 1:
        parent = take_next(work.waiting[:n_waiting], work.gains, rules.best_first)
        n_waiting -= 1
        larger, smaller = split_node(X, parent, n_nodes, work, nodes)
        n_nodes, deepest, n_free = n_nodes + 2, max(deepest, plans[smaller, DEPTH]), n_free - 1
        # Count only the smaller child. The larger is what remains of the parent.
        plans[larger, SLOT], plans[smaller, SLOT] = plans[parent, SLOT], work.free_slots[n_free]
        rows = work.rows[plans[smaller, START] : plans[smaller, END]]
        if may_split(plans[larger], rules):
            histogram = work.histograms[plans[smaller, SLOT]]
            fill(histogram, X, rows, work.pull, work.curvature)
            subtract(work.histograms[plans[larger, SLOT]], histogram, X.n_bins)
        for child in (larger, smaller):
            if plan_split(X, child, rules, work, nodes):
                work.waiting[n_waiting] = child
                n_waiting += 1
            else:
                work.free_slots[n_free] = plans[child, SLOT]
                n_free += 1
    return n_nodes, deepest


@step
def fill(histogram: Array, X: BinnedFeatures, rows: Array, pull: Array, curvature: Array) -> None:
    """One pass over the rows, each of which adds itself to one bin of every feature."""
    bins = X.bins
    for feature in range(len(histogram)):
        for place in range(X.n_bins[feature] + 1):
            sums = histogram[feature, bin_at(place, X.n_bins[feature])]
            sums[PULL] = sums[CURVATURE] = sums[COUNT] = 0
    for row in rows:
        its_pull, its_curvature = pull[row], curvature[row]
        for feature in range(len(histogram)):
            sums = histogram[feature, bins[row, feature]]
            sums[PULL] += its_pull
            sums[CURVATURE] += its_curvature
            sums[COUNT] += 1


@step
def bin_at(place: int, n_bins: int) -> int:
    """A feature's own bins, and then the missing one. A 0-or-1 feature need not visit all 256."""
    return MISSING_BIN if place == n_bins else place


@step
def subtract(parent: Array, child: Array, n_bins: Array) -> None:
    for feature in range(len(parent)):
        for place in range(n_bins[feature] + 1):
            bin_ = bin_at(place, n_bins[feature])
            for kind in range(3):
                parent[feature, bin_, kind] -= child[feature, bin_, kind]


@step
def promise(pull: float, curvature: float, rules: HistogramRules) -> float:
    """Twice the fall in loss from a leaf's bounded Newton step."""
    stiffness = max(curvature + rules.l2, 1e-150)
    size = min(abs(pull) / stiffness, rules.max_step)
    return size * (2 * abs(pull) - stiffness * size)


@step
def may_split(plan: Array, rules: HistogramRules) -> bool:
    return plan[DEPTH] < rules.max_depth and plan[END] - plan[START] >= 2 * rules.min_samples_leaf


@step
def plan_split(
    X: BinnedFeatures, node: int, rules: HistogramRules, work: Work, nodes: Nodes
) -> bool:
    """Record a leaf, find its best split, and say whether that is worth making."""
    plan, histogram = work.plans[node], work.histograms[work.plans[node, SLOT]]
    n_rows, pull, curvature = plan[END] - plan[START], 0.0, 0.0
    nodes.children_left[node] = nodes.children_right[node] = LEAF
    nodes.feature[node] = nodes.threshold[node] = UNDEFINED
    nodes.missing_go_to_left[node], nodes.n_node_samples[node] = False, n_rows
    if not may_split(plan, rules):
        return False
    for place in range(X.n_bins[0] + 1):
        bin_ = bin_at(place, X.n_bins[0])
        pull, curvature = pull + histogram[0, bin_, PULL], curvature + histogram[0, bin_, CURVATURE]
    best = unsplit = promise(pull, curvature, rules)
    for feature in range(len(histogram)):
        sums, has_missing = histogram[feature], histogram[feature, MISSING_BIN, COUNT] > 0
        for missing_left in range(2 if has_missing else 1):
            value, bin_, n_left = sweep(
                sums, X.n_bins[feature], missing_left, n_rows, pull, curvature, rules
            )
            if value > best * (1 + 1e-9):
                best, plan[FEATURE], plan[LAST_LEFT_BIN] = value, feature, bin_
                plan[MISSING_LEFT] = missing_left if has_missing else 2 * n_left > n_rows
    work.gains[node] = best - unsplit
    return best > unsplit


@step
def sweep(
    sums: Array, n_bins: int, missing_left: int,
    n_rows: int, pull: float, curvature: float, rules: HistogramRules,
) -> tuple[float, int, float]:  # fmt: skip
    """The best cut's promise, its last bin on the left, and its number of rows on the left."""
    missing = sums[MISSING_BIN]
    left_pull, left_curvature = missing_left * missing[PULL], missing_left * missing[CURVATURE]
    n_left, best = missing_left * missing[COUNT], (0.0, 0, 0.0)
    for bin_ in range(n_bins):
        if sums[bin_, COUNT] == 0:
            continue
        left_pull += sums[bin_, PULL]
        left_curvature += sums[bin_, CURVATURE]
        n_left += sums[bin_, COUNT]
        if rules.min_samples_leaf <= n_left <= n_rows - rules.min_samples_leaf:
            value = promise(left_pull, left_curvature, rules)
            value += promise(pull - left_pull, curvature - left_curvature, rules)
            if value > best[0] * (1 + 1e-9):
                best = value, bin_, n_left
    return best


@step
def take_next(waiting: Array, gains: Array, best_first: bool) -> int:
    """Move the leaf that is split next to the end of the list, and return it."""
    if best_first:
        for place in range(len(waiting) - 1):
            if gains[waiting[place]] > gains[waiting[-1]]:
                waiting[place], waiting[-1] = waiting[-1], waiting[place]
    return waiting[-1]


@step
def split_node(
    X: BinnedFeatures, node: int, left: int, work: Work, nodes: Nodes
) -> tuple[int, int]:
    """Carry out a node's plan, and return its larger child and its smaller."""
    plan, right = work.plans[node], left + 1
    rows, feature = work.rows[plan[START] : plan[END]], plan[FEATURE]
    n_left = n_right = 0
    for row in rows:
        bin_ = X.bins[row, feature]
        goes_left = plan[MISSING_LEFT] if bin_ == MISSING_BIN else int(bin_ <= plan[LAST_LEFT_BIN])
        rows[n_left] = work.spare[n_right] = row
        n_left, n_right = n_left + goes_left, n_right + 1 - goes_left
    for place in range(n_right):
        rows[n_left + place] = work.spare[place]
    nodes.children_left[node], nodes.children_right[node] = left, right
    nodes.feature[node], nodes.threshold[node] = feature, X.edges[feature, plan[LAST_LEFT_BIN]]
    nodes.missing_go_to_left[node] = plan[MISSING_LEFT]
    work.plans[left, START], work.plans[right, END] = plan[START], plan[END]
    work.plans[left, END] = work.plans[right, START] = plan[START] + n_left
    work.plans[left, DEPTH] = work.plans[right, DEPTH] = plan[DEPTH] + 1
    return (left, right) if n_left > n_right else (right, left)
