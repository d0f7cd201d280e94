import numpy as np
import pytest

from ensemble_lab import metrics
from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("12", n_seeds=4)


def test_the_first_model_takes_most_of_the_gain(lesson):
    score, size = lesson.comparison.table["score"], lesson.comparison.table["size_kb"]
    leaders = score[["gradient boosting", "voting", "stacking"]]
    assert list(score[["commonest class", "linear"]]) == pytest.approx([0.24, 0.15], abs=0.02)
    assert 0 < score["linear"] - leaders.min() < 0.018
    assert np.ptp(leaders) < 0.01
    assert score[["bagging", "random forest"]].min() > score["linear"]
    assert list(size[["linear", "gradient boosting"]]) == pytest.approx([1, 160], rel=0.35)
    assert size["gradient boosting"] > 100 * size["linear"]
    assert size["random forest"] > 2000 * size["linear"]


def test_both_finalists_are_nearly_calibrated(lesson):
    for p in [*lesson.raw.values(), *lesson.calibrated.values()]:
        happened, said = metrics.calibration_curve(lesson.y_test, p, n_bins=10, strategy="quantile")
        assert np.abs(happened - said).mean() < 0.02


def test_the_threshold_saves_more_than_the_ensemble(lesson):
    threshold, ensemble = lesson.savings.values()
    assert ensemble.low > 0
    assert 10 <= round(ensemble.estimate) <= 25
    assert threshold.estimate > 2.5 * ensemble.estimate
    assert lesson.cost(lesson.y_test, lesson.flags["linear"]) == pytest.approx(270, abs=20)


def test_both_miss_more_women_and_small_groups_say_little(lesson):
    for recalls in lesson.recalls.values():
        by_group = {name.split()[0]: interval for name, interval in recalls.items()}
        assert by_group["Female"][2] < by_group["Male"][1]
        assert max(np.ptp(interval) for interval in by_group.values()) > 0.3


def test_marriage_explains_the_gap(lesson):
    unmarried, married, share = lesson.by_marriage.to_numpy().T
    assert unmarried == pytest.approx([0.5, 0.5], abs=0.13)
    assert married.min() > 0.83
    assert 0.32 < share[0] < 0.42
    assert share[1] == pytest.approx(0.1, abs=0.02)


def test_on_concrete_an_ensemble_takes_off_a_third(lesson):
    best = lesson.concrete.table.groupby("kind")["score"].min()
    assert best["ensemble"] / best["single model"] == pytest.approx(2 / 3, abs=0.07)


def test_the_example_file(lesson):
    assert "'ring_id' looks like an identifier" in lesson.own.warnings[0]
    assert "An ensemble is not" in lesson.own.verdict
    assert lesson.own.table.loc["linear", "score"] < 0.02


def test_scikit_learn_costs_the_same(lesson):
    costs = [
        lesson.cost(lesson.y_test, f) for f in (lesson.flags["boosting"], lesson.their_p >= 0.25)
    ]
    assert np.ptp(costs) < 6
