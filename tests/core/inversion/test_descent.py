"""Walks on functions whose answers are known, with their exact slopes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear, minimize

from oppcore.inversion.descent import Surface, descend
from oppcore.inversion.possible import Possible

CUBE = Possible.of(
    np.vstack([np.random.default_rng(0).random((50, 3)), [[0] * 3, [1] * 3]]), np.tile([0.0, 1], (3, 1)), ()
)


def walk(value, gradient, starts, targets):
    """Where the walks end, and how many points each had to ask about."""
    asked = []

    def both(X):
        asked.append(len(X))
        return value(X), gradient(X)

    surface = Surface(value, both, np.ones(targets.shape[1]), CUBE.span, CUBE.centre)
    return descend(surface, CUBE, starts, targets, 1e-10), sum(asked) / len(starts)


def walk_on_planes(weights, starts, targets):
    return walk(lambda X: X @ weights, lambda X: np.tile(weights, (len(X), 1, 1)), starts, targets)


@given(st.integers(0, 10_000))
def test_one_step_on_a_plane_is_the_least_change_within_the_bounds(seed):
    rng = np.random.default_rng(seed)
    weights, start = rng.normal(size=(3, 1)), rng.choice([0, 0.05, 0.5, 0.95, 1], (1, 3))
    target = np.clip(start + rng.uniform(-0.3, 0.3, 3), 0, 1) @ weights
    on_it = {"type": "eq", "fun": lambda x: x @ weights - target[0]}
    least = minimize(lambda x: ((x - start) ** 2).sum(), start[0], bounds=[(0, 1)] * 3, constraints=on_it, tol=1e-12)
    ends, asked = walk_on_planes(weights, start, target)
    assert ends.points[0] == pytest.approx(least.x, abs=1e-4) and asked <= 2


@pytest.mark.parametrize("n_outputs", [2, 3, 4])
def test_targets_that_cannot_all_be_met_are_missed_by_the_least(n_outputs):
    rng = np.random.default_rng(0)
    weights, targets = rng.normal(size=(3, n_outputs)), 2 * rng.normal(size=(40, n_outputs))
    least = [np.linalg.norm(lsq_linear(weights.T, target, (0, 1), tol=1e-12).fun) for target in targets]
    assert walk_on_planes(weights, rng.random((40, 3)), targets)[0].misses == pytest.approx(least, abs=2e-3)


def test_the_top_of_a_hill_is_found_in_a_few_steps():
    starts = np.random.default_rng(0).random((50, 3))
    hill = lambda X: -((X - 0.4) ** 2).sum(axis=1, keepdims=True), lambda X: -2 * (X - 0.4)[:, :, None]
    ends, asked = walk(*hill, starts, np.ones((50, 1)))
    assert np.abs(ends.points - 0.4).max() < 0.01 and asked < 4
