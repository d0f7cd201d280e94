import numpy as np
import pandas as pd
import pytest

from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("07", n_seeds=6)


def test_the_examples_with_exact_answers(lesson):
    assert lesson.tiny.predict([[3], [90]]).tolist() == [22.5, 37.5]
    assert lesson.line.predict([[50], [100], [1000]]) == pytest.approx([50, 100, 100], abs=0.5)


def test_twelve_stumps_leave_little_but_noise(lesson):
    assert lesson.history[-1][0].std() < 0.27 < 0.6 < lesson.history[0][0].std()


def test_typos_wreck_squared_error_only(lesson):
    squared, squared_typos, absolute, absolute_typos = pd.DataFrame(lesson.typos).mean()
    assert [squared, absolute] == pytest.approx([4, 4], abs=0.4)
    assert 2.5 < squared_typos / squared < 4.5
    assert absolute_typos < 1.15 * absolute


def test_rate_and_rounds_trade(lesson):
    fast, usual, halved, slow = (lesson.rates[name] for name in lesson.settings)
    assert 10 < (usual < fast).idxmax() < 40
    assert 1.3 < fast[600] - usual[600] < 2.8
    np.testing.assert_allclose(slow[[100, 300, 600]], usual[[10, 30, 60]], rtol=0.04)
    assert abs(halved[600] - usual[600]) < 0.3


def test_more_rounds_can_make_it_worse(lesson):
    train, test = (lesson.datasets.make_sine(n, random_state=lesson.rng) for n in (80, 2000))
    model = lesson.GradientBoostingRegressor(n_estimators=120, learning_rate=0.5, max_depth=2)
    curve = lesson.error_curve(model.fit(*train), *test)
    assert curve[120] > 1.1 * curve.min()


def test_early_stopping_stops_early(lesson):
    held_out, training = lesson.patient.validation_loss_, lesson.patient.train_loss_
    assert lesson.patient.n_estimators_ < 100
    assert held_out[-1] > held_out.min() + 0.02
    assert training[-1] < 0.6 * training[lesson.patient.n_estimators_]


def test_against_wrong_labels_the_steps_matter_more_than_the_loss(lesson):
    adaboost, full_steps, exponential, log_loss, stopped = pd.DataFrame(lesson.trial).mean()
    assert full_steps > adaboost + 0.02
    assert max(exponential, log_loss) < adaboost - 0.01
    assert abs(exponential - log_loss) < 0.015
    assert stopped < min(exponential, log_loss)
    assert stopped == pytest.approx(0.105, abs=0.015)


def test_few_bins_cost_little(lesson):
    two, _, sixteen, _, exact = pd.DataFrame(lesson.binned).mean()
    assert abs(sixteen - exact) < 0.005
    assert two - exact < 0.015


def test_the_libraries_and_a_forest_are_close(lesson):
    ours, theirs, forest = lesson.rival_errors.values()
    assert abs(ours - theirs) < 0.003
    assert abs(ours - forest) < 0.008
