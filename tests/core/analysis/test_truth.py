import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oppcore as oc
from oppcore.analysis.truth import Truth


def truth_of(formula, low, high):
    return Truth(oc.Problem.from_formula(formula, [(low, high)]))


def test_numerical_truth_agrees_with_the_analytic_inverse():
    wanted = np.linspace(1, 1e6, 50)
    _, low, high = truth_of("x^2", 1, 1000).opposites(wanted)
    assert np.allclose([low, high], np.sqrt(wanted), rtol=1e-10)


def test_a_plateau_is_one_stretch_and_distance_to_it_is_zero():
    truth = Truth(oc.get_problem("plateau"))
    assert np.allclose(truth.opposites(np.array([0.0, 25]))[1:], [[0, 7], [2, 10]], atol=1e-3)
    assert truth.distances(np.array([[8.0], [5.0]]), np.array([25.0, 25])) == pytest.approx([0, 2], abs=1e-3)


def test_most_points_of_figure1_have_three_opposites():
    truth = Truth(oc.get_problem("figure1"))
    assert np.mean(np.bincount(truth.opposites(oc.opposite_outputs(truth.y)).level) == 3) > 0.6


@pytest.mark.parametrize("high", [9.95, 10])
def test_a_jump_is_never_a_root(high):
    truth = truth_of("x % 5", 0, high)
    assert truth.opposites(np.array([1.0])).low == pytest.approx([1, 6])
    assert truth.distances(np.array([[4.99]]), np.array([1.0])) == pytest.approx(1.01)


def test_a_steep_curve_is_no_jump():
    truth = truth_of("tanh(1e6*(x - 0.3))", 0, 1)
    assert truth.has_opposite(np.array([0.5])).all()
    assert truth.opposites(np.array([0.5])).low == pytest.approx(0.3 + np.arctanh(0.5) / 1e6, abs=1e-10)


def test_an_output_that_is_skipped_stands_for_the_nearest_one():
    wanted = np.array([5.9, 7.5, 9, 14])
    truth = Truth(oc.get_problem("step"))
    assert truth.has_opposite(wanted).tolist() == [True, False, True, False]
    assert truth.distances(np.full((4, 1), 2.0), wanted) == pytest.approx([3.9, 4, 4, 8])
    falling_back = truth_of("x - 13*floor(x/6)", 0, 10)  # 0 to 6, then -7 to -3
    assert falling_back.opposites(np.array([-1.0, -2.5])).low == pytest.approx([0, 10])


def test_a_lone_point_between_two_jumps_is_a_root():
    _, low, high = truth_of("sign(x)", -1, 1).opposites(np.array([0.0, 1]))
    assert np.allclose([low, high], [[0, 0], [0, 1]])


SINE = truth_of("sin(2*pi*x)", 0, 700)


@given(st.floats(1, 699), st.floats(-1, 1))
def test_hundreds_of_cycles(x, wanted):
    phase = np.arcsin(wanted) / (2 * np.pi)
    roots = np.arange(700)[:, None] + [phase, 0.5 - phase]
    assert SINE.distances(np.array([[x]]), np.array([wanted])) == pytest.approx(np.abs(roots - x).min(), abs=1e-7)


def test_every_peak_of_hundreds_is_one_root():
    assert SINE.opposites(np.array([1.0])).low == pytest.approx(np.arange(700) + 0.25, abs=1e-6)


def test_an_answer_outside_the_bounds_is_judged_by_f_where_it_is_defined():
    assert truth_of("sqrt(x)", 1, 4).output_at(np.array([[9.0], [-1]])).tolist() == [3, 1]


def shown_and_true_miss(f, x, noise, n_clusters=None):
    rng = np.random.default_rng(1)
    table = oc.Dataset(pd.DataFrame({"x": x, "y": f(x) + rng.normal(0, noise, len(x))}), "y")
    found = oc.Run(table, first_batch=len(x), n_clusters=n_clusters).frames[-1].evaluation
    measured = f(found.opposites[1, :, 0]) + rng.normal(0, noise, (200, len(found.wanted)))
    return found.errors["miss"][1].mean(), np.abs(measured - found.wanted).mean() / np.ptp(f(x))


def test_a_table_is_not_charged_for_its_steep_end():
    shown, true = shown_and_true_miss(lambda x: 68 * np.exp(-x / 20), np.arange(60.0), 0.2)
    assert shown == pytest.approx(true, rel=0.3)


def test_models_of_a_titration_are_ranked_as_the_truth_ranks_them():
    x = np.r_[0:24:2, 24.03:26:0.1, 26.5:50:3]
    scores = [shown_and_true_miss(lambda x: np.arcsinh((x - 25) * 300) / 1.9, x, 0.03, k) for k in (1, 2, 12)]
    shown, true = np.transpose(scores)
    assert shown.argsort().tolist() == true.argsort().tolist() and shown == pytest.approx(true, rel=0.5)
