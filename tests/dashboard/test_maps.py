import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oppcore as oc
from oppapp.charts.maps import levels_of, shaded_map
from oppapp.state.scene import Scene
from oppapp.views.backdrop import backdrop

TICKS = np.linspace(-10, 10, 121)
X, Y = np.meshgrid(TICKS, TICKS)


def told(layer):
    return np.array(layer.label.split(" = ")[1].replace("−", "-").split(", "), dtype=float)


def test_contours_lie_at_the_levels_that_the_legend_names():
    shades, lines = shaded_map(TICKS, TICKS, X**2 + 3 * Y**2)
    heights = lines.data["x"] ** 2 + 3 * lines.data["y"] ** 2
    nearest = np.abs(heights[np.isfinite(heights), None] - told(lines))
    assert nearest.min(axis=1).max() < 0.05 and set(nearest.argmin(axis=1)) == set(range(5))
    assert np.ptp(shades.data["image"][0]) == 1


@given(st.floats(-1e6, 1e6), st.integers(-3, 9), st.integers(1, 4))
def test_levels_rise_within_the_range_at_any_size(offset, decades, power):
    values = offset + 10.0**decades * (X / 10) ** power
    assert (np.diff([values.min(), *levels_of(values), values.max()]) > 0).all() and len(levels_of(values)) == 5


def test_a_steep_corner_does_not_take_all_the_contrast():
    shades = shaded_map(TICKS, TICKS, (X + Y + 20) ** 4)[0].data["image"][0]
    assert np.median(shades) > 0.2  # an even scale gives 0.06


def test_a_flat_map_has_no_contours_and_a_rippled_one_says_that_it_is_smoothed():
    assert not len(shaded_map(TICKS, TICKS, 0 * X)[1])
    assert shaded_map(TICKS, TICKS, X + np.sin(9 * Y))[1].label.startswith("smoothed f")


def test_a_table_has_contours_only_near_its_rows():
    a, b = np.random.default_rng(0).uniform(size=(2, 300))
    table = pd.DataFrame({"a": a, "b": b, "sum": a + 2 * b}).query("b < a")
    scene = Scene.of(oc.Run(oc.Dataset(table, "sum"), first_batch=len(table)))
    lines = backdrop(scene, through=scene.point)[0]
    x, y = (lines.data[name][np.isfinite(lines.data[name])] for name in "xy")
    assert np.abs((x + 2 * y)[:, None] - told(lines)).min(axis=1) == pytest.approx(0, abs=1e-6)
    assert 0 < (y - x).max() < 0.25
