"""Problems and tables of several outputs, on the screen."""

import numpy as np
import pandas as pd
import pytest

import oppapp as lab
import oppcore as oc
from oppapp.export.downloads import DOWNLOADS
from oppapp.export.snippet import as_python
from oppapp.state.scene import ERROR_MODES, Focus
from oppapp.views.plots import CHARTS
from tests.dashboard.test_changing_f import layers
from tests.dashboard.test_views import assert_drawn, snapshot

RING = {"function": "formula", "formula": "a = x1*cos(x2); b = x1*sin(x2)", "bounds": "0.5, 1; 0, pi"}
TABLE = pd.DataFrame(np.column_stack(oc.get_problem("arm").sample(40, noise=0.01)), columns=["s", "e", "x", "z"])
SOURCES = {
    "arm": {"function": "arm", "change": "gradual"},
    "curve": {"function": "formula", "formula": "x^2; sin(x)", "bounds": "0, 3"},
    "thin": {"function": "formula", "formula": "x1 + x2; 2*x1 + 2*x2", "bounds": "0, 3"},
    "three": {"function": "formula", "formula": "x1*x2; x2 + x3; x3^2", "bounds": "0, 3"},
    "table": {"function": "file", "own": oc.Dataset(TABLE, ["x", "z"])},
    "table of one input": {"function": "file", "own": oc.Dataset(TABLE, ["x", "z"], ["s"])},
}


@pytest.mark.parametrize("method", ["inverse", "ets"])
@pytest.mark.parametrize("name", SOURCES)
def test_every_view_draws(name, method):
    focus = Focus(rule=0, errors=ERROR_MODES[len(name) % 3])
    assert_drawn(snapshot(3, focus, method=method, first_batch=20, budget=24, **SOURCES[name]))


def test_a_joint_opposite_in_the_hollow_of_an_arch_is_shown_out_of_reach():
    screen = snapshot(0, Focus(point=(0.9, np.pi / 2)), known_range=True, first_batch=150, **RING)
    drawn = layers(screen, "figure1", "type2")
    radius = np.hypot(drawn["within reach"]["x"], drawn["within reach"]["y"])
    assert (np.nanmin(radius), np.nanmax(radius)) == pytest.approx((0.5, 1), abs=0.03)
    nearest = np.abs([drawn["nearest possible"]["x"][0], drawn["nearest possible"]["y"][0]])
    assert np.hypot(*nearest) == pytest.approx(0.5) and "No input gives ③" in screen.pictures["figure1"].caption
    inside = snapshot(0, Focus(point=(0.9, 0.6)), known_range=True, first_batch=20, **RING)
    assert "No input gives" not in inside.pictures["figure1"].caption


@pytest.mark.parametrize("name", ["arm", "table"])
def test_plots_and_exports(name):
    screen = snapshot(2, first_batch=20, budget=22, **SOURCES[name])
    assert all(len(lab.plot(kind, screen.run)) for kind in CHARTS)
    first, second = screen.run.source.outputs
    assert f"opposite {first},opposite {second}" in DOWNLOADS["opposites.csv"].make(screen)
    again = {"table": TABLE}
    exec(as_python(screen), again)
    assert again["run"].errors().equals(screen.run.errors())
