"""Every view, for every function, scheme and method, at the ends of every slider."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from bokeh.core.serialization import Serializer

import oppcore as oc
from oppapp.charts.live import LiveChart
from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.scene import ERROR_MODES, Focus
from oppapp.state.settings import Settings
from oppapp.views import VIEWS
from oppapp.widgets.settings_controls import SLIDER_STOPS


def snapshot(step, focus=None, own=None, **settings):
    session = ActiveRun(RunRequest(Settings().changed(**settings), own))
    return session.show(lambda: step, focus or Focus(), VIEWS)


def assert_drawn(screen):
    for name, picture in screen.pictures.items():
        assert set(" ".join(VIEWS[name].areas.split('"')[1::2]).split()) == {
            *picture.charts,
            *["table"] * bool(picture.table),
        }
        assert not re.search(r"\bnan\b", picture.caption + (picture.table() if picture.table else ""))
        for part, chart in picture.charts.items():
            (left, right), (bottom, top) = chart.x.ends, chart.y.ends
            assert left < right and bottom < top and np.isfinite([left, right, bottom, top]).all(), part
            assert {each.kind for each in chart.layers} <= {"line", "scatter", *chart.kinds}, part
            marks = [each.data for each in chart.layers if each.kind != "image"]
            shares = np.hstack([[chart.x.share(data["x"]), chart.y.share(data["y"])] for data in marks])
            assert (np.abs(shares - 0.5) <= 0.5).all(axis=0).any() or (part == "errors" and not screen.scene.step), part


ENDS = [
    dict(zip(SLIDER_STOPS, ends, strict=True))
    for ends in itertools.product(*((stops[0], stops[-1]) for stops in SLIDER_STOPS.values()))
]


@pytest.mark.parametrize("name", oc.PROBLEMS)
def test_every_function_scheme_and_method(name):
    offset = list(oc.PROBLEMS).index(name)
    for count, (scheme, method) in enumerate(itertools.product(oc.SCHEMES, oc.METHODS), start=offset):
        ends = ENDS[count % len(ENDS)]  # each of the 16 corners of the sliders, for every function
        bound = oc.get_problem(name).bounds[:, count % 2]
        focus = Focus(point=tuple(bound), rule=0, errors=ERROR_MODES[count % 3])
        try:
            screen = snapshot(
                2, focus, function=name, scheme=scheme, method=method, compare="none", ends=count % 3 > 0, **ends
            )
        except ValueError as error:
            assert scheme == "T2" and "wrap" in str(error)
        else:
            assert_drawn(screen)


@pytest.mark.parametrize("method", oc.METHODS)
@pytest.mark.parametrize("n_inputs", [1, 2, 5])
def test_a_file_is_drawn_and_never_called_true(method, n_inputs):
    X = np.random.default_rng(0).random((80, n_inputs))
    X[:, 1:2] = 3  # a constant column
    table = pd.DataFrame(X).add_prefix("in").assign(out=X[:, 0] ** 2)
    screen = snapshot(5, Focus(axes=(4, 0)), oc.Dataset(table, "out"), function="file", method=method)
    assert_drawn(screen)
    words = [picture.caption for picture in screen.pictures.values()]
    for chart in (chart for picture in screen.pictures.values() for chart in picture.charts.values()):
        words += [chart.y.label, *(layer.label for layer in chart.layers)]
    assert "cross-validated" in screen.pictures["errors"].charts["errors"].y.label
    assert "true" not in " ".join(words) and "truth" not in " ".join(words)


@pytest.mark.parametrize("formula", ["x1*x2 + x3", "sin(200x)", "floor(x)"])
def test_formulas(formula):
    assert_drawn(snapshot(3, function="formula", formula=formula, bounds="0 to 2pi"))


def layer(chart, label):
    return next(each.data for each in chart.layers if each.label == label)


def test_figure_1_marks_the_right_places():
    charts = snapshot(20, Focus(point=(600.0,)), function="f4", degree="auto").pictures["figure1"].charts
    assert layer(charts["type1"], "type-I")["x"] == [401]
    for label in ("true opposite", "Solved rules"):
        assert layer(charts["type2"], label)["x"] == pytest.approx([800], abs=0.01)


def test_the_contour_holds_true_opposites():
    screen = snapshot(20, Focus(point=(8.0, 8.0)), function="booth")
    contour = layer(screen.pictures["figure1"].charts["type2"], "④ true opposites")
    points = np.column_stack([contour["x"], contour["y"]])
    points = points[np.isfinite(points[:, 0])]
    assert len(points) > 5 and np.allclose(oc.get_problem("booth")(points), screen.scene.construction.wanted, rtol=1e-3)


@pytest.mark.parametrize("name", ["figure1", "booth"])
def test_going_back_sends_exactly_what_was_shown(name):
    session = ActiveRun(RunRequest(Settings(function=name)))

    def at(step):
        pictures = session.show(lambda: step, Focus(), VIEWS).pictures
        return [chart for picture in pictures.values() for chart in picture.charts.values()]

    def contents():
        return Serializer(deferred=False).encode(
            [dict(r.data_source.data) for live in lives for r in live.figure.renderers]
        )

    lives = [LiveChart(chart) for chart in at(30)]
    then = contents()
    for step, hurried in ((31, True), (90, True), (30, True), (30, False)):
        for live, chart in zip(lives, at(step), strict=True):
            live.draw(chart, hurried=hurried)
        assert step == 30 or contents() != then
    assert contents() == then
