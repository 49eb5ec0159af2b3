"""The default learner along one input, against f itself and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

import oppcore as oc

seeds = st.integers(0, 10**6)


def rules_for(x, y, **options):
    return oc.OppositeLearner(**options).fit(x, y).rules_


def test_exact_samples_of_a_smooth_curve_give_scipys_spline():
    x = np.sort(np.random.default_rng(0).uniform(0, 3, 25))
    grid = np.linspace(x[0], x[-1], 500)
    assert np.allclose(rules_for(x, np.exp(x)).predict(grid)[:, 0], CubicSpline(x, np.exp(x))(grid), atol=2e-5)


def test_a_kink_between_samples_is_found_exactly():
    x = np.random.default_rng(0).uniform(0, 1, 60)
    rules = rules_for(x, np.abs(x - 0.3137))
    assert len(rules) == 2 and rules.predict([0.3137, 0.31])[:, 0] == pytest.approx([0, 0.0037], abs=1e-9)


@given(seeds, st.integers(4, 30), st.booleans())
def test_samples_that_only_rise_give_a_curve_that_only_rises(seed, n, decades):
    rng = np.random.default_rng(seed)
    x, y = np.cumsum(rng.exponential(size=n) + 0.01), np.cumsum(rng.exponential(size=n) ** 2)
    x = np.exp(x) if decades else x
    heights = rules_for(x, y).predict(np.linspace(x[:-1], x[1:], 30).T.ravel())[:, 0]
    assert (np.maximum.accumulate(heights) - heights).max() < 0.015 * np.ptp(y)
    assert y[0] - 0.015 * np.ptp(y) < heights.min() and heights.max() < y[-1] + 0.015 * np.ptp(y)


@pytest.mark.parametrize("formula", ["x*sin(x)", "exp(-x)*cos(2x)", "ln(1 + x^2)", "abs(sin(x/2))", "tanh(2x - 7)"])
def test_a_dozen_rules_are_accurate_and_each_is_true_on_its_own(formula):
    problem, grid = oc.Problem.from_formula(formula, [(0, 10)]), np.linspace(0, 10, 1000)
    rules, truth = rules_for(*problem.sample(200), n_clusters=12), problem(grid)
    shares, proposals = rules.firing(grid), rules.proposals(grid)[:, :, 0]
    assert len(rules) <= 12 and np.allclose((shares * proposals).sum(axis=1), rules.predict(grid)[:, 0])
    assert np.std(rules.predict(grid)[:, 0] - truth) < 2.5e-4 * np.ptp(truth)
    assert np.abs(proposals - truth[:, None])[shares > 0.01].max() < 0.01 * np.ptp(truth)
    assert 0.1 < np.mean(shares.max(axis=1) < 0.99) < 0.8  # the terms overlap


def test_with_a_degree_the_rules_have_no_more_coefficients_than_there_are_rows():
    counts = [len(rules_for(*oc.get_problem("figure1").sample(n), n_clusters=12, degree=1)) for n in (6, 12, 40)]
    assert counts[0] <= 3 and counts[1] <= 6 and counts[2] == 12


def test_a_polynomial_takes_one_rule_and_noise_only_those_that_pay():
    assert len(rules_for(*oc.get_problem("f7").sample(200))) == 1
    assert 3 <= len(rules_for(*oc.get_problem("figure1").sample(200, noise=0.03))) <= 8


def test_watched_rules_split_one_at_a_time_and_keep_their_identity():
    problem = oc.get_problem("figure1")
    run = oc.Run(problem, n_clusters=12, first_batch=5).advance_to()
    events = run.history.events().query("samples > 5")
    splits = events.query("event == 'split'")
    assert splits.samples.is_unique and len(splits) >= 9 and set(events.event) <= {"split", "moved"}
    assert (splits.cause.dropna() == splits.samples[splits.cause.notna()] - 1).all()
    fresh = oc.OppositeLearner(n_clusters=12).fit(run.X, run.y)
    assert oc.evaluate(run.model, problem).miss_mean.iloc[1] < 2 * oc.evaluate(fresh, problem).miss_mean.iloc[1]


@given(seeds, st.integers(2, 60), st.sampled_from([None, 1, 3]))
def test_any_rows_give_answers_within_their_range(seed, n, n_clusters):
    rng = np.random.default_rng(seed)
    x = [rng.standard_cauchy(n), 10 ** rng.uniform(-8, 8, n), rng.integers(0, 9, n), rng.random(n) + 1e9][seed % 4]
    t = x.argsort().argsort() / n
    y = [t * 5 % 1, np.floor(5 * t), 1 / (t + 1e-6), rng.standard_cauchy(n), t + rng.normal(size=n) / 20][seed % 5]
    x, y = np.append(x, x.max() + 1), np.append(y, y.max() + 1)
    model = oc.OppositeLearner(n_clusters=n_clusters).fit(x[1:], y[1:]).partial_fit(x[0], y[0])
    found, extent = model.opposite(x, y), model.output_extent_
    assert x.min() <= found.min() <= found.max() <= x.max() and y.min() <= extent.low < extent.high <= y.max()
    assert len(model.rules_) <= (n_clusters or n + 1) and "nan" not in str(model.rules_) + " ".join(model.notes_)
