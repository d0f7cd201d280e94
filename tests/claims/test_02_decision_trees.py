import numpy as np
import pandas as pd
import pytest

from ensemble_lab.trees import textbook
from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("02", n_seeds=12)


def test_the_examples_by_hand():
    four = np.array([0, 0, 0, 1]), np.ones(4)
    assert (textbook.gini(*four), round(textbook.entropy(*four), 3)) == (0.375, 0.811)
    assert textbook.squared_error(np.array([3, 4, 5]), np.ones(3)) == pytest.approx(2 / 3)
    six = np.array([182, 190, 196, 204, 210, 220]), np.array([0, 0, 0, 1, 0, 1]), np.ones(6)
    gains = dict(zip(*textbook.sweep(*six, textbook.gini), strict=True))
    assert [gains[193], gains[200], gains[215]] == pytest.approx([0.111, 0.222, 0.178], abs=5e-4)


def test_the_penguin_tree(lesson):
    nodes, X = lesson.tree.tree_, lesson.X
    assert (len(X), nodes.feature[0], nodes.threshold[0]) == (342, 0, 206.5)
    assert lesson.y[nodes.n_node_samples[lesson.tree.apply(X)] == 1].tolist() == ["Adelie"]
    by_hand = [textbook.predict_row(lesson.by_hand, row) for row in lesson.rows]
    assert lesson.tree.predict(X).tolist() == lesson.theirs.predict(X).tolist() == by_hand


def test_weights_change_which_species_is_given_up(lesson):
    named = [(s.tree_.feature[0], set(s.predict(lesson.X))) for s in lesson.stumps.values()]
    assert named == [(0, {"Adelie", "Gentoo"}), (1, {"Adelie", "Chinstrap"})]


def test_the_deep_staircase_drops_by_hundreds_of_grams(lesson):
    assert np.diff(lesson.steps).min() < -300


def test_underfitting_and_overfitting(lesson):
    new, training = lesson.by_depth.mean()["new rows"], lesson.by_depth.mean()["training rows"]
    assert new.idxmin() in (2, 3)
    assert min(new[1], new[12]) > new.min() + 0.025
    assert training.is_monotonic_decreasing
    assert training[12] < 0.005


def test_instability(lesson):
    ties, six, thirty = pd.DataFrame(lesson.changed).mean()
    assert ties == pytest.approx(0.085, abs=0.02)
    assert thirty == pytest.approx(0.2, abs=0.03)
    assert ties < six < thirty
    assert thirty > 2 * ties


def test_about_one_tree_in_three_opens_with_the_bill(lesson):
    X, y = lesson.X, lesson.y
    stump, rng = lesson.DecisionTreeClassifier(max_depth=1), lesson.rng
    quarters = (rng.choice(X.index, 85, replace=False) for _ in range(200))
    opens = [stump.fit(X.loc[rows], y.loc[rows]).tree_.feature[0] for rows in quarters]
    assert np.mean(opens) == pytest.approx(1 / 3, abs=0.1)
