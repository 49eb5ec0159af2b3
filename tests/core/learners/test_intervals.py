"""The default method's 95% intervals, against the distributions that the samples are drawn from."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter

import oppcore as oc

DIRECTORY = Path(__file__).parent


def predict_bounds(model, X):
    X = np.reshape(X, (len(X), -1))
    answers = model.solve(0.0, near=X, fixed=range(X.shape[1]))
    return answers.low.to_numpy(), answers.high.to_numpy()


def compute_coverage(model, X, truth):
    low, high = predict_bounds(model, X)
    return np.mean(truth.cdf(high) - truth.cdf(np.nextafter(low, -np.inf)))


def compute_surface(X):
    return np.sin(3 * X[:, 0]) + X[:, 0] * X[:, 1]


def simulate_drift(rng, correlation, shape):
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=shape), axis=0)


@pytest.mark.parametrize(
    "distribution",
    [
        lambda x: stats.norm(np.sin(x), 0.05),
        lambda x: stats.norm(100 / x, 2 / x),
        lambda x: stats.norm(np.exp(x), 0.05 * np.exp(x)),
        lambda x: stats.poisson(2 * x**2),
        lambda x: stats.lognorm(0.4, scale=50 * x**2),
    ],
    ids=["constant", "100/x", "exp", "counts", "log-normal"],
)
def test_intervals_on_curves_cover_and_are_about_as_narrow_as_the_noise(distribution):
    rng, grid, coverages, widths = np.random.default_rng(0), np.linspace(1.2, 9.8, 100), [], []
    for _ in range(4):
        x = rng.uniform(1, 10, 150)
        y = distribution(x).rvs(random_state=rng)
        model = oc.OppositeLearner().fit(x, y)
        coverages.append(compute_coverage(model, grid, distribution(grid)))
        low, high = predict_bounds(model, grid)
        widths.append(np.median((high - low) / np.diff(distribution(grid).interval(0.95), axis=0)))
        assert y.min() < 0 or low.min() >= 0
    assert np.mean(coverages) > 0.92 and np.mean(widths) < 1.25


@pytest.mark.parametrize("seed", range(3))
def test_a_steep_end_with_proportional_noise_is_solved(seed):
    x = np.arange(1, 101.0)
    model = oc.OppositeLearner().fit(x, 100 / x * np.random.default_rng(seed).normal(1, 0.05, 100))
    assert model.solve(40).x.item() == pytest.approx(2.5, rel=0.08) and not len(model.wild_rows_)


def test_a_calibration_over_decades_has_a_relative_interval():
    table = pd.read_csv(DIRECTORY / "calibration.csv")
    answer = oc.OppositeLearner().fit(table[["amount"]], table.area).solve(30).iloc[0]
    assert answer.amount == pytest.approx(10, rel=0.05)
    assert 7 < answer["amount from"] < 9 and 11 < answer["amount to"] < 13.5


def test_three_standards_are_interpolated_on_a_log_scale():
    table = pd.read_csv(DIRECTORY / "standards.csv")
    answer = oc.OppositeLearner().fit(table[["copies"]], table.ct).solve(28.4).iloc[0]
    assert answer.copies == pytest.approx(10**2.5, rel=0.02)


def test_a_target_beyond_the_curve_has_no_input_interval():
    x = np.linspace(0, 10, 50)
    answers = oc.OppositeLearner().fit(x, x + np.random.default_rng(0).normal(0, 0.1, 50)).solve([5, 20])
    assert answers.reached.tolist() == [True, False] and answers["x to"].isna().tolist() == [False, True]


def test_copied_rows_give_the_intervals_of_each_row_once():
    rng = np.random.default_rng(0)
    X = rng.random((50, 2))
    y = compute_surface(X) + rng.normal(0, 0.1, 50)
    once, twice = (oc.OppositeLearner().fit(X.repeat(count, axis=0), y.repeat(count)) for count in (1, 2))
    widths = [np.mean(np.diff(predict_bounds(model, X), axis=0)) for model in (once, twice)]
    assert widths[1] == pytest.approx(widths[0], rel=0.05)


@pytest.mark.parametrize("kind", ["drifting", "batches"])
def test_noise_that_consecutive_rows_share_is_covered(kind):
    rng, coverages = np.random.default_rng(0), []
    for _ in range(3):
        X = stats.norm.cdf(simulate_drift(rng, 0.97, (300, 2)))
        batches = 0.9 * rng.normal(size=15).repeat(20) + 0.436 * rng.normal(size=300)
        noise = simulate_drift(rng, 0.9, 300) if kind == "drifting" else batches
        model = oc.OppositeLearner().fit(X, compute_surface(X) + 0.05 * noise)
        coverages.append(compute_coverage(model, X, stats.norm(compute_surface(X), 0.05)))
    assert np.mean(coverages) > 0.88


def test_a_table_that_is_sorted_by_its_output_is_not_taken_for_drifting_noise():
    rng = np.random.default_rng(0)
    X = rng.random((150, 2))
    y = compute_surface(X) + rng.normal(0, 0.1, 150)
    rules = oc.OppositeLearner().fit(X[y.argsort()], np.sort(y)).rules_
    assert np.std(rules.predict(X)[:, 0] - compute_surface(X)) < 0.04


def test_one_factor_at_a_time_gives_wide_intervals_off_the_axes():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (60, 1)) * np.eye(2)[np.arange(60) % 2]
    model = oc.OppositeLearner().fit(X, X.sum(axis=1) + rng.normal(0, 0.02, 60))
    new = rng.uniform(-0.9, 0.9, (200, 2))
    assert compute_coverage(model, new, stats.norm(new.sum(axis=1) + new.prod(axis=1), 0.02)) > 0.9
    assert np.diff(predict_bounds(model, X), axis=0).max() < 0.15


def test_a_gap_in_an_input_gets_no_spike_and_a_wider_interval():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.random(200), rng.uniform(0.6, 1, 200) * (np.arange(200) % 2)])
    model = oc.OppositeLearner().fit(X, np.sin(4 * X[:, 0]) + np.sin(9 * X[:, 1]) / 2 + rng.normal(0, 0.02, 200))
    line = np.column_stack([np.full(21, 0.5), np.linspace(0, 1, 21)])
    widths = np.diff(predict_bounds(model, line), axis=0)[0]
    assert np.abs(model.rules_.predict(line)).max() < 2 and widths[6] > 3 * widths[[0, 16]].max()


def test_a_jump_in_a_surface_reaches_no_target_between_its_sides():
    X = np.random.default_rng(0).uniform(0, 10, (400, 2))
    model = oc.OppositeLearner().fit(X, X[:, 1] + 50 * (X[:, 0] > 5))
    assert model.solve([5, 20, 30, 40, 55], near=X[:1]).reached.tolist() == [True, False, False, False, True]
    assert len(model.rules_) == 2 and not len(model.wild_rows_)
