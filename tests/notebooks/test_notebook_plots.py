from functools import cache

import holoviews as hv
import numpy as np
import pytest
from bokeh.models import LogScale, Plot

import oppapp as lab
import oppcore as oc
from oppapp.state.scene import Focus, Scene
from oppapp.views import VIEWS
from oppapp.views.plots import CHARTS

NEED_A_RUN = ("errors", "running errors", "lineage", "rule count", "error by rules")


@cache
def run_of(function, method="inverse"):
    return oc.Run(oc.get_problem(function), method=method, first_batch=30, budget=36).advance_to()


def ranges(figure):
    return [figure.x_range.start, figure.x_range.end, figure.y_range.start, figure.y_range.end]


def by_title(layout):
    return {figure.title.text: figure for figure in hv.render(layout).select({"type": Plot})}


@pytest.mark.parametrize(("function", "method"), [("figure1", "inverse"), ("booth", "fcm")])
@pytest.mark.parametrize("kind", CHARTS)
def test_every_kind_renders_and_composes(kind, function, method, caplog):
    chart = lab.plot(kind, run_of(function, method))
    assert type(chart) is hv.Overlay
    figure = hv.render(chart * hv.Scatter([(1, 1)], label="mine"))
    assert figure.title.text
    assert type(chart + chart) is hv.Layout
    assert len(figure.renderers) == len(chart) + 1 > 2
    assert "mine" in [item.label.value for item in figure.legend.items]
    assert np.isfinite(ranges(figure)).all()
    assert isinstance(figure.y_scale, LogScale) == (kind in ("errors", "error along x", "error by rules"))
    assert not caplog.records


@pytest.mark.parametrize("function", ["f4", "booth"])
@pytest.mark.parametrize("kind", [kind for kind in CHARTS if kind not in NEED_A_RUN])
def test_a_model_plots_with_or_without_its_problem(kind, function):
    run = run_of(function)
    assert len(lab.plot(kind, run.model, run.source)) > 1
    assert len(lab.plot(kind, run.model)) > 1


def test_the_chosen_point_has_its_opposites_drawn():
    valley = oc.Problem.from_formula("x^2", [(-10, 10)])
    model = oc.OppositeLearner().fit([-10, -5, 0, 5, 10], [100, 25, 0, 25, 100])
    (found,) = (element for element in lab.plot("type2", model, valley, x=6) if element.label == "Solved rules")
    np.testing.assert_allclose(found.array([0, 1]), [[-8, 64], [8, 64]], atol=1e-4)


def test_axes_grow_to_hold_what_is_added():
    figure = hv.render(lab.plot("type2", run_of("f4")) * hv.Scatter([(3000, 5e6)]))
    left, right, bottom, top = ranges(figure)
    assert left < 1 and right >= 3000 and bottom < 1 and top >= 5e6
    assert (figure.xaxis.axis_label, figure.yaxis.axis_label) == ("x", "y")


def test_charts_side_by_side_keep_their_own_axes():
    large, small = (
        (lab.plot("type2", run_of(name)) * hv.Scatter([(2, 2)])).opts(title=name) for name in ("f4", "figure1")
    )
    figures = by_title(large + small)
    assert ranges(figures["figure1"]) == pytest.approx(ranges(hv.render(small)))
    assert figures["figure1"].x_range.end < 11 < 1000 < figures["f4"].x_range.end


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_shows_outside_a_notebook_too(view):
    root = lab.show(view, "booth", x=[1, 2], method="fcm", step=1).get_root()
    picture = VIEWS[view].draw(Scene.of(run_of("booth", "fcm"), 1, Focus()))
    assert {figure.name for figure in root.select({"type": Plot})} == set(picture.charts)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lab.plot("curve", run_of("f4")), "'curve'"),
        (lambda: lab.plot("type2", oc.get_problem("f4")), "OppositeLearner or a Run"),
        (lambda: lab.plot("type2", oc.OppositeLearner()), "not fitted"),
        (lambda: lab.plot("type2", run_of("f4").model, "f4"), "give a Problem"),
        (lambda: lab.plot("type2", run_of("f4").model, oc.get_problem("booth")), "the problem it learned"),
        (lambda: lab.plot("type2", run_of("f4"), x=[1, 2]), "one point"),
        (lambda: lab.plot("lineage", run_of("f4").model), "needs a Run"),
        (lambda: lab.show("figure9"), "'figure9'"),
        (lambda: lab.show("figure1", run_of("f4")), "a Problem or a Dataset"),
        (lambda: lab.show("figure1", "f4", x=[1, 2]), "one point"),
        (lambda: lab.show("figure1", step=-1), "step"),
        (lambda: lab.show_dashboard(colour="red"), "'colour'"),
    ],
)
def test_bad_input_says_what_is_wrong(call, message):
    with pytest.raises(ValueError, match=message):
        call()
