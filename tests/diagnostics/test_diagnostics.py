import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, inspection

from ensemble_lab import RandomForestClassifier, RandomForestRegressor, diagnostics
from ensemble_lab.datasets import load, make_sine, make_waveform

X, y = make_waveform(200, random_state=0)


def test_bias_and_variance_sum_to_the_squared_error():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=50)
    predictions = truth + 2 + rng.normal(0, 3, (400, 50))
    parts = diagnostics.bias_variance(predictions, truth)
    assert parts == pytest.approx((4, 9), abs=0.3)
    assert sum(parts) == pytest.approx(np.mean((predictions - truth) ** 2))


def test_correlation_leaves_out_members_that_never_vary():
    assert diagnostics.mean_correlation([[0, 1], [1, 0], [0, 0]]) == pytest.approx(-1)
    assert np.isnan(diagnostics.mean_correlation([[0, 1], [0, 0]]))


def test_member_predictions_are_in_the_original_labels():
    forest = RandomForestClassifier(4, random_state=0).fit(X, np.array(list("abc"))[y])
    expected = [tree.predict(X) for tree in forest.estimators_]
    np.testing.assert_array_equal(diagnostics.member_predictions(forest, X), expected)


@pytest.mark.filterwarnings("ignore:Only")
@pytest.mark.parametrize("size", [1, 3, 20])
def test_a_point_on_a_curve_is_the_smaller_ensemble(size):
    large = RandomForestClassifier(20, random_state=0).fit(X, y)
    small = RandomForestClassifier(size, oob_score=True, random_state=0).fit(X, y)
    error, coverage = diagnostics.out_of_bag_curve(large, X, y).loc[size]
    assert error == pytest.approx(1 - small.oob_score_)
    assert coverage == np.isfinite(small.oob_decision_function_[:, 0]).mean()
    assert diagnostics.error_curve(large, X + 1, y)[size] == pytest.approx(
        1 - small.score(X + 1, y)
    )


def test_regression_curves_are_in_squared_error():
    X, y = make_sine(random_state=0)
    forest = RandomForestRegressor(40, oob_score=True, random_state=0).fit(X, y)
    curve = diagnostics.out_of_bag_curve(forest, X, y)
    assert curve["error"][40] == pytest.approx(np.mean((forest.oob_prediction_ - y) ** 2))


@pytest.mark.parametrize("form", [pd.DataFrame.copy, pd.DataFrame.to_numpy])
def test_permutation_importance_agrees_with_scikit_learn(form):
    table, strength = load("concrete")
    train, test = form(table[::2]), form(table[1::2])
    forest = RandomForestRegressor(20, random_state=0).fit(train, strength[::2])
    ours, theirs = (
        library.permutation_importance(forest, test, strength[1::2], n_repeats=10, random_state=0)
        for library in (diagnostics, inspection)
    )
    assert ours.importances.shape == (8, 10)
    np.testing.assert_allclose(ours.importances_mean, theirs.importances_mean, atol=0.06)
    np.testing.assert_array_equal(test, table[1::2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: diagnostics.bias_variance([[1, 2]], [1, 2, 3]), "one prediction for each"),
        (lambda: diagnostics.mean_correlation([["a"], ["b"]]), "pass the mistakes"),
        (lambda: diagnostics.member_predictions(ensemble.BaggingClassifier(), X), "sklearn's"),
        (
            lambda: diagnostics.out_of_bag_curve(RandomForestClassifier(2).fit(X, y), X[:9], y[:9]),
            "Pass its training data",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
