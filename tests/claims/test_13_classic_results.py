import pytest

from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("13", n_seeds=3)


def agrees(table):
    return table["same"]


def test_bagging_reproduces(lesson):
    assert agrees(lesson.bagging).xs("bagging", level="method").all()
    ours = lesson.bagging["ours"].unstack()
    assert (1 - ours["bagging"] / ours["single tree"]).mean() == pytest.approx(0.3, abs=0.06)
    assert ours.loc["glass", "single tree"] > 30.4


def test_neighbours_gain_nothing_from_bagging_and_depend_on_scale(lesson):
    scaled, bagged, unscaled = lesson.neighbours["ours"]
    assert bagged == pytest.approx(scaled, abs=0.6)
    assert scaled - unscaled == pytest.approx(2, abs=0.7)
    assert agrees(lesson.neighbours).iloc[:2].all()


def test_forests_and_adaboost_reproduce(lesson):
    assert (~agrees(lesson.forests)).sum() <= 2
    assert abs(lesson.overall.diff().iloc[-1]) < 1.5
    generated = lesson.forests.loc[["waveform", "twonorm", "threenorm", "ringnorm"]]
    assert (generated["ours"] - generated["published"]).abs().max() < 1.3
    assert lesson.forests.loc[["glass", "sonar"], "standard error"].mean() * 15**0.5 > 7


def test_only_real_adaboost_reaches_the_books_figure(lesson):
    assert agrees(lesson.spheres).tolist() == [True, False, True]
    assert lesson.spheres["ours"].iloc[1] == pytest.approx(11, abs=1)


def test_the_test_error_falls_after_the_training_error_is_zero(lesson):
    test, training = (lesson.errors[column] for column in lesson.errors)
    assert (test[[1, 5, 100]] - lesson.reported["test error"]).abs().max() < 0.012
    assert training.idxmin() <= 6
    assert training.min() == 0
    assert test[100] < test[training.idxmin()] / 2
