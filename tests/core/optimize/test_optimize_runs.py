import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import Bounds, OptimizeResult, differential_evolution

import oppcore as oc
from oppcore.optimize import OPPOSITIONS

BOX = [(-5, 5)] * 3
each_opposition = pytest.mark.parametrize("opposition", OPPOSITIONS)


def bowl(X):
    return ((X - 1.5) ** 2).sum(axis=1)


def ackley(X):
    z = X - 1.5
    ripples = np.exp(np.cos(2 * np.pi * z).mean(axis=1))
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=1))) - ripples


def rosenbrock(X):
    return (100 * (X[:, 1:] - X[:, :-1] ** 2) ** 2 + (1 - X[:, :-1]) ** 2).sum(axis=1)


def recorded(func):
    batches = []

    def spy(X):
        batches.append(X.copy())
        return func(X)

    return spy, batches


@each_opposition
def test_finds_booths_minimum(opposition):
    booth = oc.get_problem("booth")
    result = oc.minimize(booth, booth.bounds, opposition, target=1e-10)
    assert isinstance(result, OptimizeResult)
    assert (result.success, result.stop) == (True, "target")
    assert result.x == pytest.approx([1, 3], abs=1e-4)


@given(
    opposition=st.sampled_from(list(OPPOSITIONS)),
    boxes=st.lists(st.tuples(st.floats(-1e3, 1e3), st.sampled_from([0, 1e-9, 1, 1e6])), max_size=5),
    max_evals=st.integers(1, 400),
    size=st.integers(4, 40),
    seed=st.integers(0, 99),
)
def test_accounts_for_every_evaluation(opposition, boxes, max_evals, size, seed):
    bounds = np.array([(-1, 2)] + [(low, low + width) for low, width in boxes])
    spy, batches = recorded(ackley)
    result = oc.minimize(spy, bounds, opposition, max_evals, seed=seed, population_size=size)
    seen = np.concatenate(batches)
    assert result.nfev == len(seen) == max_evals
    assert np.all((bounds[:, 0] <= seen) & (seen <= bounds[:, 1]))
    assert result.fun == pytest.approx(ackley(seen).min())
    assert result.fun == pytest.approx(ackley(result.x[None])[0])


@pytest.mark.parametrize("func", [ackley, lambda X: np.abs(X - 1.5).sum(axis=1)])
def test_type2_needs_under_half_the_evaluations_of_type1(func):
    first, second = (oc.minimize(func, [(-9, 9)] * 6, name, 30_000, 1e-6) for name in ("type1", "type2"))
    assert first.success and second.success
    assert second.nfev < first.nfev / 2


def test_type2_follows_a_curved_valley():
    assert oc.minimize(rosenbrock, [(-5, 5)] * 5, target=1e-8).x == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("n_inputs", [1, 20, 40])
def test_few_and_many_inputs(n_inputs):
    assert oc.minimize(bowl, [(-5, 5)] * n_inputs, max_evals=2_000, target=1e-9).success


@each_opposition
def test_the_seed_alone_decides(opposition):
    before = np.random.get_state()  # noqa: NPY002
    first, again, other = (oc.minimize(ackley, BOX, opposition, 400, seed=seed).x for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


@pytest.mark.parametrize("opposition", ["type1", "type2"])
@pytest.mark.parametrize("failure", [np.nan, np.inf, -np.inf, 1.7e308])
def test_searches_around_failures(opposition, failure):
    result = oc.minimize(lambda X: np.where(X[:, 0] < 1, failure, bowl(X)), BOX, opposition, target=1e-8)
    assert result.x == pytest.approx(1.5, abs=1e-3)


@each_opposition
@pytest.mark.parametrize("width", [1e-322, 1e-300, 1e100])
def test_extreme_bounds(opposition, width):
    spy, batches = recorded(lambda X: np.abs(X).sum(axis=1))
    result = oc.minimize(spy, [(-width, width)] * 2, opposition, 1000)
    assert np.abs(np.concatenate(batches)).max() <= width
    assert result.fun <= width / 100  # 1,000 random points would come within about a thirtieth


def test_stop_reasons():
    def outcome(func, target):
        result = oc.minimize(func, BOX, max_evals=200, target=target)
        assert result.message.startswith(result.stop)
        return result.stop, result.success

    assert outcome(bowl, None) == ("max_evals", True)
    assert outcome(bowl, -1) == ("max_evals", False)
    assert outcome(lambda X: np.full(len(X), np.nan), None) == ("no_finite_value", False)


def test_a_function_may_overwrite_its_input():
    def careless(X):
        X -= 1.5
        return (X**2).sum(axis=1)

    assert oc.minimize(careless, BOX, target=1e-9).x == pytest.approx(1.5, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"func": "x^2"}, "func is 'x\\^2'"),
        ({"func": lambda X: X**2}, "one value per row"),
        ({"batched": "yes"}, "batched is 'yes'"),
        ({"bounds": Bounds([0, 0], np.inf)}, "infinity"),
        ({"func": lambda X: None}, "values are None"),
        ({"func": lambda X: X[:, 0] * 1j}, "real numbers"),
        ({"func": lambda X: [[1], [1, 2]]}, "real numbers"),
        ({"bounds": [(1, 0)]}, "reversed"),
        ({"bounds": [(1, 1)]}, "no width"),
        ({"bounds": [(0, np.inf)]}, "infinity"),
        ({"opposition": "type3"}, "'type3'; choose one of none, type1"),
        ({"max_evals": 0}, "max_evals is 0"),
        ({"target": np.nan}, "target is nan"),
        ({"seed": -1}, "seed is -1"),
        ({"population_size": 3}, "population_size is 3"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        oc.minimize(**{"func": bowl, "bounds": BOX, **change})


@each_opposition
def test_opposed_population_is_the_best_of_what_was_evaluated(opposition):
    spy, batches = recorded(bowl)
    population = oc.opposed_population(spy, BOX, 20, opposition)
    assert population.shape == (20, 3)
    seen = np.concatenate(batches)
    assert len(seen) == 22 if opposition == "none" else 22 < len(seen) <= 40
    assert np.sort(bowl(population)) == pytest.approx(np.sort(bowl(np.unique(seen, axis=0)))[:20])


def test_opposed_population_too_small_to_learn_from():
    start = oc.DifferentialEvolution([(-5, 5)] * 8, population_size=5).ask()
    assert oc.opposed_population(bowl, [(-5, 5)] * 8, 5).tolist() == start.tolist()


def test_scipys_bounds_are_lows_and_highs_not_pairs():
    result = oc.minimize(bowl, Bounds([-5, 2], [1, 5]), max_evals=3000)
    assert result.x == pytest.approx([1, 2], abs=1e-6)
    assert oc.Problem(bowl, Bounds([-5, 2], 5)).bounds.tolist() == [[-5, 5], [2, 5]]


def test_opposed_population_starts_scipy():
    start = oc.opposed_population(ackley, BOX, 30)
    result = differential_evolution(lambda x: ackley(x[None])[0], BOX, init=start, atol=1e-6, rng=0)
    assert result.x == pytest.approx(1.5, abs=1e-4)


def test_import_is_light():
    code = "import sys, oppcore.optimize; print({'sklearn', 'scipy.stats', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
