"""The records that the engine's kernels hand to each other."""

from typing import NamedTuple

from ensemble_lab._types import Array

SQUARED_ERROR, GINI, ENTROPY = range(3)
LEAF, UNDEFINED = -1, -2  # a leaf's children, and its feature and threshold, as in scikit-learn
LEFT, RIGHT, UNSEEN = range(3)  # where missing values go; UNSEEN if the node holds none
TALLIED = -1  # the lane of a feature that is not kept sorted


class Rules(NamedTuple):
    criterion: int
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    random_cuts: bool


class Sample(NamedTuple):
    """The rows that one tree learns from.

    Every criterion is a function of a few sums, to which each row adds its `amount` at its `slot`.
    For classes, that is its weight at its class. For a quantity there is one sum, and the amount
    is the row's weight times its distance from the mean of its current node.
    """

    target: Array  # [row]
    weight: Array  # [row]
    slot: Array  # [row]
    amount: Array  # [row]
    # A node owns the same stretch of every lane. Lane 0 lists its rows in their original order;
    # each other lane lists them in the order of one feature.
    lanes: Array  # [lane, place]
    lane_of: Array  # [feature]


class Node(NamedTuple):
    start: int
    end: int
    weight: float
    sums: Array
    purity: float
    tie: float  # gains that are closer than this count as equal, and the first one found stays


class Split(NamedTuple):
    gain: float
    feature: int
    threshold: float
    missing: int


class Scratch(NamedTuple):
    """Working space, allocated once for a tree."""

    features: Array  # shuffled as features are drawn
    stack: Array  # nodes that wait to be grown
    spare: Array  # rows on their way somewhere else
    goes_left: Array  # [row]
    node_sums: Array
    left_sums: Array
    bins: Array  # the bins that hold rows, in order
    bin_rows: Array  # [bin]; these three are all zero between tallies
    bin_weight: Array  # [bin]
    bin_sums: Array  # [bin, slot]


class Nodes(NamedTuple):
    """A tree as flat arrays with one entry for each node, under scikit-learn's names."""

    children_left: Array
    children_right: Array
    feature: Array
    threshold: Array
    missing_go_to_left: Array
    value: Array  # [node, 0, class]: the classes' shares, or the mean
    impurity: Array
    n_node_samples: Array
    weighted_n_node_samples: Array
