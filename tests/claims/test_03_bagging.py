import numpy as np
import pandas as pd
import pytest

from ensemble_lab import DecisionTreeClassifier, datasets
from ensemble_lab.ensembles import soft_vote
from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("03", n_seeds=6)


def means(table):
    return pd.DataFrame(table).mean()


def test_the_race_on_vehicles(lesson):
    tree, rows, features, halves, bootstrap = means(lesson.race["vehicle"])
    assert [rows, halves, bootstrap] == pytest.approx([0.31, 0.26, 0.26], abs=0.02)
    assert rows > tree - 0.005
    assert features > tree + 0.1
    assert max(halves, bootstrap) < tree - 0.02
    assert abs(halves - bootstrap) < 0.012


def test_disjoint_members_are_the_most_different_and_the_least_accurate(lesson):
    error, correlation, _ = lesson.why.to_numpy().T
    assert correlation[:2].max() < correlation[2:].min() / 2
    assert error[:2].min() > error[2:].max() + 0.1


def test_the_race_on_redundant_features(lesson):
    tree, *ways = means(lesson.race["breast_cancer_wisconsin"])
    assert max(ways) < tree - 0.008
    assert abs(ways[2] - ways[3]) < 0.006


@pytest.mark.slow
def test_a_soft_vote_does_not_rescue_disjoint_features():
    (X, y), rng, errors = map(np.asarray, datasets.load("vehicle")), np.random.default_rng(0), []
    for _ in range(40):
        test, train = np.split(rng.permutation(len(y)), [len(y) // 4])
        views = [X[:, part] for part in np.array_split(rng.permutation(18), 15)]
        tree = DecisionTreeClassifier(random_state=rng)
        said = [tree.fit(view[train], y[train]).predict_proba(view[test]) for view in views]
        errors.append(np.mean(soft_vote(said, tree.classes_) != y[test]))
    assert np.mean(errors) == pytest.approx(0.39, abs=0.015)


def test_the_bootstrap_covers_about_two_thirds_of_the_dream(lesson):
    tree, bagged, fresh = means(lesson.dream)
    assert 0.6 < (tree - bagged) / (tree - fresh) < 0.78


def test_bagging_halves_the_variance(lesson):
    tree, bagged = lesson.parts.values()
    assert bagged.variance / tree.variance == pytest.approx(0.5, abs=0.07)
    assert max(tree.squared_bias, bagged.squared_bias) < 0.1 * bagged.variance + 0.001


def test_trees_gain_and_neighbours_do_not(lesson):
    tree, bagged_tree, neighbours, bagged_neighbours = means(lesson.errors)
    assert 0.02 < tree - bagged_tree < 0.05
    assert abs(neighbours - bagged_neighbours) < 0.007


def test_the_libraries_and_the_votes_agree(lesson):
    soft, hard, theirs = lesson.rival_errors.values()
    assert soft == hard
    assert abs(soft - theirs) < 0.01


def test_a_dozen_images_teach_a_pixel_or_two(lesson):
    assert max(tree.get_n_leaves() for tree in lesson.detector.estimators_) <= 3


def test_trees_from_a_dozen_images_are_not_much_better_than_a_coin(lesson):
    dozens = [lesson.draw_images(6, 6) for _ in range(30)]
    scores = [
        lesson.balanced_accuracy(lesson.tree.fit(lesson.images[a], lesson.label[a]), b)
        for a, b in dozens
    ]
    assert 0.55 < np.mean(scores) < 0.7


def test_bagging_helps_common_eights_and_hurts_rare_ones(lesson):
    tree, bagged = means(lesson.scores[50])
    assert bagged == pytest.approx(0.88, abs=0.015)
    assert 0.05 < bagged - tree < 0.085
    tree, bagged = means(lesson.scores[10])
    assert bagged < tree - 0.03
    b = np.flatnonzero(lesson.label == "8")
    found = [
        lesson.tree.fit(lesson.images[a], lesson.label[a]).predict(lesson.images[b]) == "8"
        for a, _ in lesson.draws
    ]
    assert np.mean(found) < 0.5
