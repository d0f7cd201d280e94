import numpy as np
import pandas as pd
import pytest

from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("08", n_seeds=10)


def test_the_tree_asks_about_the_face_first_and_about_fur_in_between(lesson):
    assert lesson.judge.tree_.feature[0] == 0
    probes = pd.DataFrame(
        [[0.02, 0.9], [0.98, 0.1], [0.5, 0.05], [0.5, 0.95]], columns=["face", "fur"]
    )
    assert lesson.judge.predict(probes).tolist() == ["cat", "dog", "cat", "dog"]


def test_every_judge_beats_both_members(lesson):
    face, fur, vote, tree, linear, log_odds = pd.DataFrame(lesson.results).mean()
    assert vote < min(face, fur) - 0.04
    assert vote - np.array([tree, linear, log_odds]) == pytest.approx([0.02] * 3, abs=0.01)
    assert tree > linear - 0.003
    assert abs(linear - log_odds) < 0.005


def test_the_linear_judge_discounts_the_fur(lesson):
    assert lesson.w_face == pytest.approx(1.3, abs=0.4)
    assert lesson.w_fur == pytest.approx(0.4, abs=0.12)


def test_the_stack_keeps_the_votes_gain_and_avoids_its_loss(lesson):
    matched, uneven = (pd.DataFrame(errors).mean().to_numpy() for errors in lesson.rematch.values())
    assert matched[4:].max() < matched[:4].min() - 0.01
    assert uneven[4] > uneven[:4].min() + 0.015
    assert uneven[5] == pytest.approx(uneven[:4].min(), abs=0.015)


def test_the_leak_rewards_the_memoriser(lesson):
    training, new, weight = (lesson.members[column] for column in lesson.members)
    assert training["full tree"] < 0.003
    assert (weight.idxmax(), new.idxmin()) == ("full tree", "linear")


def test_the_leaky_stack_loses_and_both_cures_work(lesson):
    race = pd.DataFrame(lesson.race)
    linear, leaky, out_of_fold, blend = race.mean()
    assert (race["leaky stack"] > race["out-of-fold stack"]).all()
    assert [linear, leaky] == pytest.approx([0.07, 0.12], abs=0.01)
    assert leaky - out_of_fold == pytest.approx(0.05, abs=0.01)
    assert 0 < linear - out_of_fold < 0.007
    assert 0 < blend - out_of_fold < 0.01


def test_shuffled_folds_mislead_on_grouped_rows(lesson):
    expects, gets, grouped_expects, grouped_gets = pd.DataFrame(lesson.records).mean()
    assert expects < 0.025
    assert gets == pytest.approx(0.4, abs=0.05)
    assert abs(gets - grouped_gets) < 0.04
    assert 0.28 < grouped_expects < grouped_gets


def test_honest_weights_match_scikit_learns_and_demote_the_tree(lesson):
    np.testing.assert_allclose(*lesson.weights, atol=1e-3)
    assert lesson.names[lesson.weights[0].argmax()] != "full tree"
    assert lesson.weights[0][0] < lesson.leaky.final_estimator_.coef_[0, 0] / 2
