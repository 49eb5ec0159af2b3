import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from oppcore.inversion.nearest import NearestPoints

SHAPES = {
    "a curve": lambda t, s: [t, t**2],
    "a thick curve": lambda t, s: [t, t**3 + s / 100],
    "a circle": lambda t, s: [np.sin(7 * t) / 2, np.cos(7 * t) / 2],
    "a sheet": lambda t, s: [t, s, t * s],
    "a square": lambda t, s: [t, s],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_it_finds_what_comparing_every_pair_finds(shape):
    rng = np.random.default_rng(0)
    points = np.column_stack(SHAPES[shape](*rng.random((2, 5000))))
    places = np.concatenate([1 - points[:600], points[:50] + 1e-5, rng.normal(size=points[:300].shape)])
    search, expected = NearestPoints(points), cdist(places, points).argmin(axis=1)
    assert np.array_equal(search.first(places), expected)
    assert np.array_equal(search.around(places, 5)[:, 0], expected)


@given(st.integers(0, 10_000), st.integers(1, 60), st.integers(2, 4))
def test_of_equally_near_points_the_first_wins(seed, n, m):
    rng = np.random.default_rng(seed)
    points, places = rng.integers(0, 4, (n, m)) / 4, rng.integers(-2, 10, (20, m)) / 8
    assert np.array_equal(NearestPoints(points).first(places), cdist(places, points, "sqeuclidean").argmin(axis=1))
