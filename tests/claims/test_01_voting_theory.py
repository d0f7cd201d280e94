"""The lesson's exact figures are in tests/test_theory.py."""

import numpy as np
import pandas as pd
import pytest

from tests.claims.rerun import lesson_fixture

lesson = lesson_fixture("01", n_seeds=20)


def test_the_simulated_dots_lie_on_the_curves(lesson):
    np.testing.assert_allclose(lesson.simulated, lesson.formula.iloc[10::20], atol=0.035)


def test_correlation_keeps_the_ink_and_loses_more_votes(lesson):
    grids = [
        lesson.theory.simulate_mistakes(11, 0.25, 2000, correlation=rho, random_state=lesson.SEED)
        for rho in (0, 0.5)
    ]
    assert [grid.mean() for grid in grids] == pytest.approx([0.25, 0.25], abs=0.02)
    assert (grids[1].sum(0) > 5).mean() > 3 * (grids[0].sum(0) > 5).mean()


def test_real_voters(lesson):
    whole, member, independent, correlated, vote = pd.DataFrame(lesson.results).mean()
    assert member == pytest.approx(0.155, abs=0.01)
    assert vote == pytest.approx(0.08, abs=0.005)
    assert independent < 0.01
    assert abs(correlated - vote) < 0.012
    assert 0.005 < whole - vote < 0.03
    assert min(lesson.correlations) > 0.2


def test_scikit_learn_votes_alike(lesson):
    np.testing.assert_array_equal(lesson.ours, lesson.theirs)
