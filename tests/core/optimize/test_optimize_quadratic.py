import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oppcore.optimize.quadratic import Quadratic, fit_quadratic

# 2 + (x1 − 1)² + (x2 − x1)², lowest at (1, 1)
TILTED = Quadratic(3.0, np.array([-2.0, 0.0]), np.array([[2.0, -1.0], [-1.0, 1.0]]))
FAR = np.full(2, 100.0)


@given(n_inputs=st.integers(1, 6), seed=st.integers(0, 999))
def test_fit_recovers_any_quadratic(n_inputs, seed):
    rng = np.random.default_rng(seed)
    slope, matrix = rng.normal(size=n_inputs), rng.normal(size=(n_inputs, n_inputs))
    X = rng.normal(size=(80, n_inputs))
    y = np.array([3 + slope @ x + x @ matrix @ x for x in X])
    model = fit_quadratic(X[:60], y[:60])
    assert model(X[60:]) == pytest.approx(y[60:], abs=1e-7)


def test_noise_is_not_fitted_with_cross_terms():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 8))
    model = fit_quadratic(X, (X**2).sum(axis=1) + rng.normal(size=200))
    assert model.curvature.diagonal() == pytest.approx(1, abs=0.3)
    assert not np.triu(model.curvature, 1).any()


def test_lowest_point_free_bounded_and_out_of_reach():
    start = np.array([-3.0, 0.0])
    point, cut_short = TILTED.lowest_point(start, 50, -FAR, FAR)
    assert point == pytest.approx([1, 1]) and not cut_short
    point, _ = TILTED.lowest_point(start, 50, -FAR, np.array([-1.0, 100]))
    assert point == pytest.approx([-1, -1])
    point, cut_short = TILTED.lowest_point(start, 1, -FAR, FAR)
    assert cut_short and np.linalg.norm(point - start) <= 1
    assert TILTED(point) < TILTED(start)


@pytest.mark.parametrize("start", [(1.0, 1.0), (-2.0, 3.0)])
def test_climb_rises_by_the_amount_asked(start):
    rises = np.linspace(0, 9, 20)
    x1, x2 = TILTED.climb(np.array(start), rises, 100, np.random.default_rng(0)).T
    heights = (x1 - 1) ** 2 + (x2 - x1) ** 2
    assert heights == pytest.approx((start[0] - 1) ** 2 + (start[1] - start[0]) ** 2 + rises)
