import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator, make_smoothing_spline

import oppcore as oc
from oppcore.experiments import beside_published, table1


def learned(func, low, high, n=200, **options):
    problem = oc.Problem(lambda X: func(X[:, 0]), [(low, high)])
    return oc.OppositeLearner().fit(*problem.sample(n, **options))


def test_every_branch_of_a_sine():
    model = learned(np.sin, 0, 6 * np.pi)
    first = np.arcsin(model.opposite_output(-0.5)[0])
    expected = np.sort([root + 2 * np.pi * turn for root in (first, np.pi - first) for turn in range(3)])
    assert np.allclose(model.all_opposites(4, -0.5)[:, 0], expected, atol=1e-3)
    assert model.opposite([8.5, 0], [-0.5, -0.5])[:, 0] == pytest.approx(expected[[3, 0]], abs=1e-3)  # the nearest


def test_kinks_hide_no_opposite():
    model = learned(lambda x: np.abs(x % 2 - 1), 0, 6)
    wanted = model.opposite_output(0.995)[0]
    assert np.allclose(
        model.all_opposites(0, 0.995)[:, 0], np.add.outer([1, 3, 5], [-wanted, wanted]).ravel(), atol=1e-6
    )


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_flat_stretch_is_reported_once(noise):
    model = learned(lambda x: np.clip(3 - np.abs(x), 0, 1), -3, 3, noise=noise)
    ((x,),) = model.all_opposites(-3, model.y_.min())
    assert -2 <= x <= 2


def test_an_output_beyond_the_range_gets_the_nearest_one():
    assert learned(np.square, 1, 3).opposite([0, 9], [-50, 50])[:, 0] == pytest.approx([3, 1])


def test_a_jump_makes_no_ringing():
    model = learned(lambda x: x + 3 * (x > 5), 0, 10)
    assert {len(model.all_opposites(0, y)) for y in np.linspace(0, 13, 300)} == {1}


def test_table_1_with_adaptive_samples():
    table = beside_published(table1(["inverse"], n_samples=100, runs=2, design="adaptive"))
    gain = table["published_type-II"] / table["measured_inverse"]
    assert gain.min() >= 2 and gain.median() >= 1000


def test_a_tenth_of_pchips_error():
    ratios = []
    for seed, (func, inverse) in enumerate([(np.exp, np.log), (np.tanh, np.arctanh), (np.log1p, np.expm1)] * 3):
        model, x = learned(func, 0, 3, 100, seed=seed), np.linspace(0, 3, 101)
        wanted, order = model.opposite_output(func(x)), np.argsort(model.y_)
        errors = model.opposite(x, func(x))[:, 0], PchipInterpolator(model.y_[order], model.X_[order, 0])(wanted)
        ratios.append(np.divide(*np.abs(errors - inverse(wanted)).mean(axis=1)))
    assert np.exp(np.mean(np.log(ratios))) < 0.1


@pytest.mark.parametrize("n", [36, 300])
def test_noise_is_smoothed_as_by_scipy_and_makes_no_branches(n):
    grid, errors = np.linspace(0, 3, 200), []
    for seed in range(8):
        model = learned(lambda x: np.exp(-x), 0, 3, n, noise=0.03, seed=seed)
        order = np.argsort(model.X_[:, 0])
        spline = make_smoothing_spline(model.X_[order, 0], model.y_[order])
        errors.append(np.abs([model.rules_.predict(grid)[:, 0], spline(grid)] - np.exp(-grid)).mean(axis=1))
        assert {len(model.all_opposites(0, y)) for y in model.y_[:36]} == {1}
    assert np.divide(*np.mean(errors, axis=0)) < 1.3


@pytest.mark.parametrize("seed", range(5))
def test_a_lone_outlier_makes_no_branch(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 10, 100))
    y = x + 0.1 * rng.normal(size=100)
    y[20] = 8
    model = oc.OppositeLearner().fit(x, y)
    assert np.abs(model.opposite(x, y)[:, 0] - model.opposite_output(y)).max() < 0.4


@pytest.mark.parametrize(
    ("func", "x"),
    [
        (lambda x: np.tanh(8 * (x - 5.2)), np.linspace(0, 10, 41)),
        (lambda x: np.exp(3 * x), np.arange(11.0)),
        (np.log, np.geomspace(1e-6, 1e3, 50)),
        (lambda x: 1.0 * (x > 4), np.linspace(0, 10, 15)),
        (lambda x: np.maximum(x - 4, 0), np.linspace(0, 10, 10)),
    ],
)
def test_a_sharp_curve_on_few_exact_samples_is_not_taken_for_noise(func, x):
    y = func(x)
    model = oc.OppositeLearner().fit(x, y)
    assert np.allclose(model.rules_.predict(x)[:, 0], y, rtol=0, atol=1e-6 * np.ptp(y))
    assert {len(model.all_opposites(*sample)) for sample in zip(x, y, strict=True)} == {1}


@pytest.mark.parametrize("levels", [2, 3])
def test_an_input_with_few_levels(levels):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.uniform(-1, 1, 100), rng.integers(0, levels, 100)])
    y = X @ [3, 2]
    model = oc.OppositeLearner().fit(X, y)
    found = model.opposite(X, y)
    assert np.allclose(found @ [3, 2], model.opposite_output(y), atol=1e-6)
    assert set(found[:, 1]) == set(range(levels))


def test_repeated_inputs_are_averaged():
    x = np.repeat(np.arange(6.0), 10)
    model = oc.OppositeLearner().fit(x, x + np.tile([-1, 1], 30))
    assert model.opposite([1], [1])[0, 0] == pytest.approx(4, abs=0.01)


def rastrigin(X):
    return (X**2 - 10 * np.cos(2 * np.pi * X)).sum(axis=1)


@pytest.mark.parametrize(
    ("problem", "most"),
    [
        (oc.get_problem("booth"), 1e-4),
        (oc.get_problem("bukin4"), 0.05),
        (oc.get_problem("bukin6"), 0.7),
        (oc.get_problem("ackley"), 1),
        (oc.Problem(rastrigin, [(-5, 5)] * 3), 1),
        (oc.Problem(lambda X: np.sin(X).sum(axis=1), [(0, 6)] * 5), 0.5),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_several_inputs_miss_less_than_the_mined_sample(problem, most):
    (X, y), (probes, outputs) = problem.sample(1000), problem.sample(200, seed=1)
    model = oc.OppositeLearner().fit(X, y)
    wanted = model.opposite_output(outputs)
    mined = np.abs(y - wanted[:, None]).min(axis=1)
    assert np.abs(problem(model.opposite(probes, outputs)) - wanted).mean() <= most * mined.mean() * (1 + 1e-9)


def test_a_level_set_is_covered_on_both_walls_where_algorithm_1_averages():
    problem = oc.get_problem("bukin4")
    X, y = problem.sample(1000)
    points = oc.OppositeLearner().fit(X, y).all_opposites([-10, 1], 100)
    assert np.allclose(problem(points), y.min() + y.max() - 100, atol=0.5)
    assert all(np.ptp(wall[:, 0]) > 7 for wall in (points[points[:, 1] > 0], points[points[:, 1] < 0]))
    assert oc.evaluate(oc.OppositeLearner("fcm").fit(X, y), problem).miss_mean["fcm"] > 0.5


@pytest.mark.parametrize("d", [2, 4])
def test_with_noise_the_rules_beat_any_one_sample(d):
    problem = oc.Problem(lambda X: X.sum(axis=1) + X[:, 0] ** 2, [(0, 1)] * d)
    X, y = problem.sample(1000, noise=0.02)
    model, middle = oc.OppositeLearner().fit(X, y), np.abs(y - y.mean()) < y.std()
    assert np.abs(problem(model.opposite(X, y)) - model.opposite_output(y))[middle].mean() < 0.3 * np.std(
        y - problem(X)
    )
