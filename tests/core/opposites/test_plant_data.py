"""Several inputs as a plant or a laboratory records them."""

import numpy as np
import pytest

import oppcore as oc


@pytest.fixture(params=range(2))
def rng(request):
    return np.random.default_rng(request.param)


def test_jitter_about_set_points_leaves_the_room_between_them(rng):
    def f(X):
        return 3 * X[:, 0] + X[:, 0] * X[:, 1] - X[:, 1] ** 2

    X = np.tile(np.mgrid[-1:2, -1:2].reshape(2, -1).T, (5, 1)) + rng.normal(0, 0.002, (45, 2))
    model = oc.OppositeLearner().fit(X, f(X) + rng.normal(0, 0.05, 45))
    answer = model.solve(f(np.array([[0.5, 0.5]])), near=[[0, 0.5]], fixed=[1])
    assert answer["reached"].all() and answer["x1"].item() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("seed", range(6))
def test_noise_on_the_jitter_of_two_levels_is_no_bend(seed):
    def f(X):
        return 3 * X[:, 0] + X[:, 1] + X[:, 0] * X[:, 1]

    rng = np.random.default_rng(seed)
    X = np.tile([[-1, -1], [-1, 1], [1, -1], [1, 1]], (10, 1)) + rng.normal(0, 0.01, (40, 2))
    model, between = oc.OppositeLearner().fit(X, f(X) + rng.normal(0, 0.08, 40)), rng.uniform(-1, 1, (50, 2))
    np.testing.assert_allclose(model.rules_.predict(between)[:, 0], f(between), atol=0.08)


def test_a_bend_that_the_jitter_does_show_is_learned(rng):
    X = np.tile([[-1, -1], [-1, 1], [1, -1], [1, 1]], (10, 1)) + rng.normal(0, 0.03, (40, 2))
    model = oc.OppositeLearner().fit(X, X[:, 0] ** 2 + X.sum(axis=1) + rng.normal(0, 0.002, 40))
    assert model.rules_.predict([[0, 0]]).item() == pytest.approx(0, abs=0.05)


def test_a_trace_ingredient_takes_part_in_the_sum(rng):
    trace, main = rng.uniform(0.1, 1, 60), rng.uniform(20, 80, 60)
    X = np.column_stack([trace, main, 100 - trace - main])
    y = 20 * trace + 0.2 * main + rng.normal(0, 0.1, 60)
    np.testing.assert_allclose(oc.OppositeLearner().fit(X, y).opposite(X, y).sum(axis=1), 100, atol=1e-6)


def test_a_mixtures_trends_are_told_with_its_sum_kept(rng):
    X = rng.dirichlet([1, 1, 1], 60)
    words = str(oc.OppositeLearner().fit(X, X @ [12, 20, 10] + rng.normal(0, 0.02, 60)).rules_)
    assert "rises with x2" in words and "falls with x3" in words


def test_a_clipped_output_gets_intervals_of_its_errors_size(rng):
    X = rng.random((120, 3))
    y = np.maximum(X @ [5, 3, 2] - 6.8 + rng.normal(0, 0.2, 120), 0)
    answers = oc.OppositeLearner().fit(X, y).solve(np.linspace(0.3, 1.5, 9))
    assert (answers["high"] - answers["low"]).max() < 1.5 * np.ptp(y)
