import copy
import hashlib
import json
from functools import reduce
from itertools import pairwise
from operator import getitem

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oppcore as oc
from oppcore.fuzzy.reasons import EVERY_RULE
from oppcore.fuzzy.rulebase import RuleBase


def booth(X):
    x, y = 20 * X.T - 10
    return (x + 2 * y - 7) ** 2 + (2 * x + y - 5) ** 2


def friedman(X):
    return 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]


def ridge(X):
    return np.tanh(12 * (X[:, 0] + 0.6 * X[:, 1] - 0.8))


def cone(X):
    return np.linalg.norm(X - 0.6, axis=1)


def trench(X):
    return np.sqrt(np.abs(6 * X[:, 1] - 3 - (X[:, 0] - 1.5) ** 2))


def ackley(X):
    Z = 70 * X - 35
    return 20 - 20 * np.exp(-0.2 * np.sqrt((Z**2).mean(axis=1))) + np.e - np.exp(np.cos(2 * np.pi * Z).mean(axis=1))


def points(n, d, seed=0):
    return np.random.default_rng(seed).random((n, d))


def noisy(y, share, seed=5):
    return y + share * np.ptp(y) * np.random.default_rng(seed).normal(size=len(y))


def learn(X, y, most_rules=12):
    return oc.OppositeLearner(n_clusters=most_rules, discrete=[], memory="all").fit(X, y)


def error(fit, f, summary=lambda errors: np.sqrt(np.mean(errors**2))):
    """Against the true function, over its range."""
    X = points(2000, fit.rules_.domain.shape[1], seed=99)
    return summary(fit.rules_.predict(X)[:, 0] - f(X)) / np.ptp(f(X))


def streamed(X, y, first=5, step=1, most_rules=12):
    fits = [learn(X[:first], y[:first], most_rules)]
    for n in range(first + step, len(X) + 1, step):
        fits.append(copy.copy(fits[-1]).partial_fit(X[n - step : n], y[n - step : n]))
    return fits


@pytest.fixture(scope="module")
def slanted():
    """Two outputs, a mix, and an input on a log scale."""
    U = points(250, 3)
    X = np.column_stack([U[:, 0], U[:, 1], 10 ** (4 * U[:, 2])])
    Y = np.column_stack([noisy(ridge(U), 0.002), noisy(1000 * U[:, 2] ** 2, 0.02)])
    return X, Y, learn(X[:200], Y[:200], 6)


def test_a_polynomial_is_learned_to_rounding_by_one_rule():
    fit = learn(X := points(40, 2), booth(X), None)
    assert len(fit.rules_) == 1
    assert error(fit, booth) < 1e-12


def test_noise_is_averaged_away_and_the_unseen_errors_are_honest():
    fit = learn(X := points(300, 8), noisy(friedman(X), 0.05), None)
    assert error(fit, friedman) < 0.025
    later = points(3000, 8, seed=1)
    misses = (
        noisy(friedman(later), 0.05 * np.ptp(friedman(X)) / np.ptp(friedman(later))) - fit.rules_.predict(later)[:, 0]
    )
    assert 0.92 < np.mean(np.abs(misses) < np.quantile(np.abs(fit.forward_.unseen[1]), 0.95)) < 0.98


def test_equation_4_of_the_rules_as_read_is_the_answer(slanted):
    X, _, fit = slanted
    assert len(fit.rules_.tree.mixes) and fit.log_inputs_.tolist() == [False, False, True]
    X = np.vstack([X, 3 * X - 1])
    shares = RuleBase._shares(fit.rules_, X)  # from the premises' terms
    assert np.allclose(shares, fit.rules_.firing(X))
    assert np.allclose(np.einsum("nr,nrm->nm", shares, fit.rules_.proposals(X)), fit.rules_.predict(X))


@pytest.mark.parametrize("most_rules", [1, 6])
def test_the_gradient_is_that_of_the_answer(slanted, most_rules):
    X, Y, _ = slanted
    fit = learn(X[:200], Y[:200], most_rules)
    X = np.vstack([X, 1.5 * X])
    values, gradients = fit.rules_.value_and_gradient(X)
    assert np.allclose(values, fit.rules_.predict(X))
    for axis, step in enumerate(1e-7 * np.eye(3)):
        differences = (fit.rules_.predict(X + step) - fit.rules_.predict(X - step)) / 2e-7
        assert np.allclose(gradients[:, axis], differences, rtol=1e-3, atol=1e-4)


def test_each_output_has_its_own_noise(slanted):
    X, Y, fit = slanted
    misses = np.median(np.abs(Y[200:] - fit.rules_.predict(X[200:])), axis=0) / np.ptp(Y, axis=0)
    assert (misses < [0.004, 0.025]).all()


def test_a_saved_fit_goes_on_exactly(slanted):
    X, Y, fit = slanted
    original, opened = copy.copy(fit), oc.OppositeLearner.from_json(fit.to_json())
    for rows in np.split(np.arange(200, 250), [0, 1]):
        assert np.array_equal(*(each.partial_fit(X[rows], Y[rows]).rules_.predict(X) for each in (original, opened)))


@pytest.mark.parametrize(
    ("path", "value"),
    [(("splits", "node"), [7]), (("consequents", "unit"), 0), (("regressions", 0, "prior", "logs"), [1.0])],
)
def test_a_damaged_record_is_refused_by_name(slanted, path, value):
    document = json.loads(slanted[2].to_json())
    reduce(getitem, path[:-1], document["model"]["rules"])[path[-1]] = value
    document["sha256"] = hashlib.sha256(json.dumps(document["model"], sort_keys=True).encode()).hexdigest()
    with pytest.raises(ValueError, match=f"damaged \\('{path[-1]}'"):
        oc.OppositeLearner.from_json(json.dumps(document))


def test_a_slant_is_used_where_it_pays_and_only_there():
    X = points(300, 3)
    along = learn(X, ridge(X), 6)
    assert error(along, ridge) < error(oc.SELMRegressor(6).fit(X, ridge(X)), ridge) / 10
    weights = along.rules_.tree.mixes[0] / along.rules_.scaling.spans
    assert np.allclose(weights / weights[0], [1, 0.6, 0], atol=0.01)
    assert not len(learn(X, noisy(np.tanh(12 * X[:, 0] - 5) + X[:, 1], 0.02)).rules_.tree.mixes)


@pytest.mark.parametrize("f", [ridge, cone])
def test_a_dozen_rules_are_accurate_and_each_is_true_on_its_own(f):
    rules = learn(X := points(300, 2), f(X)).rules_
    later = points(1000, 2, seed=1)
    alone = rules.proposals(later)[np.arange(len(later)), rules.firing(later).argmax(axis=1), 0]
    assert 1 < len(rules) <= 12
    assert np.std(rules.predict(later)[:, 0] - f(later)) < 0.003 * np.ptp(f(later))
    assert np.sqrt(np.mean((alone - f(later)) ** 2)) < 0.05 * np.ptp(f(later))


def test_exact_samples_of_a_sharp_trench_give_no_swings():
    X = points(400, 2)
    assert error(learn(X, trench(X)), trench, lambda errors: np.abs(errors).max()) < 0.25


def test_crowded_samples_and_far_points_give_no_wild_answers():
    X = points(150, 2, seed=1)
    X[:100] /= 100
    answers = learn(X, y := ackley(X)).rules_.predict(20 * points(1000, 2) ** 4 - 1)
    assert y.min() - 2 * np.ptp(y) < answers.min() < answers.max() < y.max() + 2 * np.ptp(y)


@pytest.mark.parametrize("noise", [0, 0.03])
def test_typos_are_set_aside(noise):
    y = noisy(friedman(X := points(200, 5)), noise)
    y[[3, 50, 51, 120]] = -999, -999, 100 * y[51], 10 * y[120]
    fit = learn(X, y, 2)
    assert fit.wild_rows_.tolist() == [3, 50, 51, 120]
    assert not np.isin(fit.forward_.unseen[0], fit.wild_rows_).any()
    assert error(fit, friedman) < 0.001 + noise / 1.5


@pytest.mark.parametrize(
    "f", [ackley, lambda X: np.exp(-200 * cone(X) ** 2), lambda X: np.exp(10 * X.sum(axis=1)), lambda X: X[:, 0] > 0.95]
)
def test_real_extremes_stay(f):
    for seed in range(3):
        X = points(120, 2, seed)
        assert not len(learn(X, 1.0 * f(X), 3).wild_rows_)


def test_heavy_tails_do_not_drag_the_fit():
    X = points(400, 2)
    assert error(learn(X, cone(X) + 0.02 * np.random.default_rng(1).standard_t(1.5, 400)), cone) < 0.025


def test_idle_columns_do_no_harm():
    def table(U):
        return np.column_stack([U[:, 0], 0 * U[:, 0] + 7, 3 * U[:, 0], U[:, 1], 1 - U[:, 0] - U[:, 1], U[:, 2] > 0.5])

    def f(U):
        return np.sin(3 * U[:, 0]) * U[:, 1] + (U[:, 2] > 0.5)

    fit, later = learn(table(U := points(200, 3)), noisy(f(U), 0.01)), points(500, 3, seed=1)
    assert np.std(fit.rules_.predict(table(later))[:, 0] - f(later)) < 0.015


def test_units_and_offsets_do_not_matter():
    y = noisy(cone(X := points(150, 2)), 0.01)
    moved = X * [1e-9, 1e12] + [1e-7, -5e12]
    assert np.allclose(
        learn(moved, 1e-30 * (y + 50)).rules_.predict(moved) * 1e30 - 50, learn(X, y).rules_.predict(X), atol=1e-5
    )


def test_rows_beyond_the_search_count_and_are_checked():
    y = noisy(booth(X := points(30_000, 2)), 0.05)
    y[29_000] *= -1000
    fit = learn(X, y, None)
    assert fit.wild_rows_.tolist() == [29_000]
    assert error(fit, booth) < 0.002


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.integers(2, 30), st.integers(1, 4), st.sampled_from([1, 2, 3, 1000]), st.sampled_from([1, 2, 1000]), st.data()
)
def test_any_small_table_gives_finite_answers_in_batch_and_stream(n, d, levels, outputs, data):
    rng = np.random.default_rng(data.draw(st.integers(0, 100)))
    X, y = rng.integers(levels, size=(n, d)) ** 3.0, rng.integers(outputs, size=n) * 1.0
    stream = oc.RuleRegressor(3)
    for rows in np.array_split(np.arange(n), min(n, 4)):
        stream.partial_fit(X[rows], y[rows])
    for fit in (oc.RuleRegressor(3).fit(X, y), stream):
        assert len(fit.rules_) <= 3 and np.isfinite(fit.predict(2 * X - 1)).all()
        assert np.ptp(y) or np.allclose(fit.predict(X), y[0])


def test_a_stream_keeps_its_rules_and_says_why_they_came():
    fits = streamed(X := points(205, 2), cone(X), step=2)
    assert error(fits[-1], cone) < 0.004
    assert len(fits[0].rules_) == 1 and len(fits[-1].rules_) > 4
    changes = [(set(before.rules_.ids), set(after.rules_.ids), after.rules_) for before, after in pairwise(fits)]
    assert max(len(was - now) for was, now, _ in changes) <= 1
    for (was, now, rules), before in zip(changes, fits, strict=False):
        assert min(now - was, default=np.inf) >= before.rules_.tree.next_id
        assert all("miss" in (rules.reasons.get(rule) or rules.reasons[EVERY_RULE]).text for rule in now ^ was)


def test_a_stream_sets_a_typo_aside_and_follows_a_range_that_grows():
    X = points(205, 2)
    X[:100] /= 100
    y = noisy(ridge(X) + X[:, 1], 0.005)
    y[150] = -999
    fit = streamed(X, y, step=2)[-1]
    assert fit.wild_rows_.tolist() == [150]
    assert error(fit, lambda X: ridge(X) + X[:, 1]) < 0.05


def test_rules_that_were_made_for_a_corner_give_way_on_new_ground():
    X = points(700, 2)
    X[:300] /= 100
    fits = streamed(X, ridge(X), first=300, step=20)
    assert error(fits[-1], ridge) < 0.001
    assert any("fresh search" in fit.rules_.reasons[EVERY_RULE].text for fit in fits[1:] if fit.rules_.reasons)


def test_a_stream_leaves_a_log_scale_that_a_new_row_rules_out():
    U = points(101, 2)
    X = np.column_stack([10 ** (4 * U[:, 0]), U[:, 1]])
    X[100, 0], y = 0, np.tanh(6 * U[:, 0] - 3) + U[:, 1]
    y[100] = U[100, 1] - 1
    before, after = streamed(X, y, first=100)
    assert [fit.rules_.scaling.scales[0].kind for fit in (before, after)] == ["log", "asinh"]
    assert np.abs(after.rules_.predict(X)[:, 0] - y).max() < 0.05


def test_a_lower_limit_merges_rules():
    regressor = oc.RuleRegressor(12).fit(X := points(200, 2), y := cone(X))
    ids = set(regressor.rules_.ids)
    fewer = regressor.set_params(n_rules=2).partial_fit(X[:1], y[:1]).rules_
    assert len(fewer) == 2 and set(fewer.ids) < ids


@pytest.mark.parametrize("first", [4, 8])
def test_a_quadric_is_learned_from_barely_enough_rows(first):
    X, grid = points(8, 2), 0.3 + 0.4 * points(50, 2, seed=1)
    fit = learn(X[:first], booth(X[:first]), None).partial_fit(X[first:], booth(X[first:]))
    assert fit.rules_.predict(grid)[:, 0] == pytest.approx(booth(grid), abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_tidying_exact_rules_keeps_them_exact(seed):
    X = points(1000, 2, seed) * [10, 6] - [15, 3]
    y = 100 * X[:, 1:] ** 2 + 0.01 * np.abs(X[:, :1] + 10)
    assert np.abs(learn(X, y, None).rules_.predict(X) - y).mean() < 1e-5 * np.ptp(y)


def test_ripples_that_no_single_split_shows_are_learned_at_once_and_in_a_stream():
    def daily(X):
        return np.cos(44 * X[:, 0]) * (1 + X[:, 1]) + X[:, 2]

    X = points(1200, 3)
    y = noisy(daily(X), 0.03)
    assert error(learn(X, y), daily) < 0.03  # the mean has 0.22
    assert error(streamed(X, y, first=200, step=100)[-1], daily) < 0.1


@pytest.mark.parametrize("seed", range(4))
def test_rules_do_not_climb_in_stairs_between_the_levels_of_a_grid(seed):
    def rate(X):
        return (0.05 + X[:, 1]) * np.exp(6 * X[:, 0])

    X = np.mgrid[0:1:6j, 0:1:5j].reshape(2, -1).T
    assert error(learn(X, rate(X) * np.random.default_rng(seed).normal(1, 0.03, len(X))), rate) < 0.012


def test_a_log_input_that_almost_reaches_zero_gives_finite_rules():
    X = points(300, 3)
    X[0, 0] = 1e-4
    y = X[:, 0] / (0.15 + X[:, 0]) * X[:, 1] / (0.4 + X[:, 1]) * np.exp(-X[:, 2])
    assert learn(X, y).rules_.predict(X)[:, 0] == pytest.approx(y, abs=0.01)


@pytest.mark.parametrize("input_count", [4, 5])
def test_ripples_on_a_faint_trend_are_answered_no_worse_than_by_the_nearest_sample(input_count):
    def salomon(X):
        radii = np.linalg.norm(10 * X - 5, axis=1)
        return 1 - np.cos(2 * np.pi * radii) + 0.1 * radii

    X, later = points(1000, input_count), points(100, input_count, seed=1)
    model = learn(X, y := salomon(X), None)
    expected = model.opposite_output(salomon(later))
    misses = np.abs(salomon(model.opposite(later, salomon(later))) - expected)
    assert misses.mean() < 1.01 * np.abs(y - expected[:, None]).min(axis=1).mean()


def test_many_cycles_along_each_input_are_learned():
    def rastrigin(X):
        return ((6 * X - 3) ** 2 - 10 * np.cos(12 * np.pi * X)).sum(axis=1)

    X = points(1000, 2)
    assert error(learn(X, noisy(rastrigin(X), 0.03), None), rastrigin) < 0.02
