import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import rosen

import oppcore as oc


@pytest.mark.parametrize(
    ("formula", "bounds", "low", "high", "mean"),
    [
        ("1/x", [(1, 1000)], 0.001, 1, np.log(1000) / 999),
        ("x + 3*floor(x/6)", [(0, 10)], 0, 13, 6.2),
        ("sqrt(abs(x - 0.36))", [(0, 1)], 0, 0.8, (0.6**3 + 0.8**3) / 1.5),
        ("sin(x)", [(0, 3000)], -1, 1, (1 - np.cos(3000)) / 3000),
        ("exp(-(ln(x) + 7)^2)", [(1e-6, 1000)], 0, 1, np.sqrt(np.pi) * np.exp(-6.75) / 1000),
        ("(x1 + 2*x2 - 7)^2 + (2*x1 + x2 - 5)^2", [(-10, 10)] * 2, 0, 2594, 1222 / 3),
        ("x1*x2", [(-1, 3), (2, 2)], -2, 6, 2),
    ],
)
def test_range_and_mean_by_hand(formula, bounds, low, high, mean):
    problem = oc.Problem.from_formula(formula, bounds)
    assert problem.output_range == pytest.approx((low, high), abs=1e-7 * (high - low))
    assert problem.output_mean == pytest.approx(mean, abs=1e-7 * (high - low))


@settings(max_examples=8)
@given(st.lists(st.floats(-30, 30), min_size=2, max_size=6))
def test_ackleys_funnel_is_found_wherever_it_is(centre):
    def ackley(X):
        ripples = np.exp(np.cos(2 * np.pi * (X - centre)).mean(axis=1))
        return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(((X - centre) ** 2).mean(axis=1))) - ripples

    low, high = oc.Problem(ackley, [(-35, 35)] * len(centre)).output_range
    farthest_crest = centre - np.copysign(np.floor(34.5 + np.abs(centre)) + 0.5, centre)
    assert abs(low) < 1e-6 and high == pytest.approx(ackley(farthest_crest[None])[0], abs=1e-3)


def test_a_valley_a_corner_and_a_narrow_well():
    assert oc.Problem(lambda X: rosen(X.T), [(-5, 5)] * 5).output_range == pytest.approx((0, 360_144), abs=1e-6)
    assert oc.Problem(lambda X: X.prod(axis=1), [(0, 1)] * 15).output_range == (0, 1)
    well = oc.Problem(lambda X: X[:, 0] - 2 * np.exp(-((X - 0.83) ** 2).sum(axis=1) / 1e-4), [(0, 1)] * 2)
    assert well.output_range[0] == pytest.approx(-1.17, abs=1e-4)


def test_the_survey_is_made_once():
    calls = []
    problem = oc.Problem(lambda X: calls.append(len(X)) or X.sum(axis=1), [(0, 1)] * 2)
    assert problem.output_range == (0, 2)
    calls.clear()
    assert problem.output_mean == pytest.approx(1) and problem.output_range == (0, 2) and not calls


def test_a_hole_is_passed_over_and_a_pole_is_named():
    assert oc.Problem(lambda X: np.sin(X) / X, [(-3, 3)]).output_range == pytest.approx((np.sin(3) / 3, 1))
    with pytest.raises(ValueError, match="-inf at x1 = 0,"):
        _ = oc.Problem(lambda X: np.log(X[:, 0]) + X[:, 1], [(0, 1)] * 2).output_range
    for n_inputs in (1, 2):
        with pytest.raises(ValueError, match=r"pole at x1? = 1\.5708"):
            _ = oc.Problem(lambda X: np.tan(X[:, 0]), [(0, 3)] * n_inputs).output_range
    assert oc.Problem(lambda X: X**-3, [(1e-15, 1)]).output_range == pytest.approx((1, 1e45))
