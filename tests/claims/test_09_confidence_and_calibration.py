import numpy as np
import pytest

from ensemble_lab import metrics
from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("09", n_seeds=10)


def band(lesson, name, low, high):
    """What was said and what happened, for the test emails scored within a range."""
    rows = (lesson.raw[name] >= low) & (lesson.raw[name] <= high)
    return lesson.raw[name][rows].mean(), lesson.is_spam[lesson.test][rows].mean()


def test_each_filter_is_off_in_its_own_way(lesson):
    assert np.mean(np.abs(lesson.raw["naive Bayes"] - 0.5) > 0.49) > 0.95
    assert band(lesson, "naive Bayes", 6 / 7, 1) == pytest.approx((1, 0.7), abs=0.08)
    assert band(lesson, "forest", 5 / 7, 6 / 7) == pytest.approx((0.8, 0.9), abs=0.07)
    said, happened = band(lesson, "forest", 1 / 7, 2 / 7)
    assert happened < said
    said, happened = band(lesson, "boosting", 0, 1 / 7)
    assert said < 0.01
    assert happened > 3 * said


def test_what_calibration_changes(lesson):
    brier, loss, error = (lesson.grades[column].unstack() for column in lesson.grades)
    gain = -brier[["Platt", "isotonic"]].sub(brier["raw"], axis=0)
    assert (gain > 0).all(axis=None)
    assert gain.loc["naive Bayes"].min() > 5 * gain.loc[["forest", "boosting"]].max(axis=None)
    assert brier.loc["naive Bayes"].idxmin() == "isotonic"
    assert error.loc["naive Bayes"].idxmax() == "raw"
    for name in ("forest", "boosting"):
        assert np.ptp(error.loc[name]) < 0.005
        assert loss.loc[name].idxmin() == "Platt"


def test_platts_slopes(lesson):
    bayes, forest, boosting = lesson.slopes.values()
    assert 0.005 < bayes < 0.025
    assert forest > 1.2
    assert 0.3 < boosting < 0.5


def test_platt_scaling_keeps_the_order(lesson):
    fixed = lesson.calibrated(lesson.filters["forest"], "sigmoid", lesson.spare)
    p, truth = fixed.predict_proba(lesson.emails[lesson.test])[:, 1], lesson.is_spam[lesson.test]
    area = metrics.roc_auc_score(truth, lesson.raw["forest"])
    assert metrics.roc_auc_score(truth, p) == pytest.approx(area, abs=1e-5)


def test_few_rows_do_harm_and_isotonic_needs_more(lesson):
    by_size, loss = lesson.by_size["Brier score"], lesson.by_size["log loss"]
    assert by_size.loc[25].idxmin() == "not calibrated"
    assert by_size.loc[200, "Platt"] < by_size.loc[200, "not calibrated"]
    assert (loss["isotonic"] > loss["Platt"]).all()
    assert loss.loc[[25, 50], "isotonic"].mean() > 2 * loss.loc[25, "not calibrated"]


def test_calibrating_on_training_rows_is_far_worse(lesson):
    spare, training = (grades["log loss"] for grades in lesson.leak.values())
    assert training > 2 * spare


def test_scikit_learn_agrees(lesson):
    assert lesson.svm_brier["ours"] == pytest.approx(lesson.svm_brier["scikit-learn"], abs=1e-5)
