"""A researcher's own regressor, scheme and problem, in every way in."""

from dataclasses import replace
from urllib.parse import parse_qsl

import holoviews as hv
import numpy as np
import pytest
from bokeh.models import LogScale
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import oppapp as lab
import oppcore as oc
from oppapp.export.downloads import DOWNLOADS
from oppapp.export.snippet import as_python
from oppapp.pages.dashboard import Dashboard
from oppapp.state.lab import RunRequest
from oppapp.state.links import PAGES, Link, read_link
from oppapp.state.settings import Settings
from oppapp.views import VIEWS
from oppapp.widgets.text import Text

SQUARE = oc.Problem(lambda X: X[:, 0] ** 2, [(0, 10)], name="square")


def polynomial(degree):
    return make_pipeline(PolynomialFeatures(degree), LinearRegression())


def median(values, y):
    return 2 * np.median(y) - values


def dashboard(**settings):
    return Dashboard(Link(RunRequest(Settings().changed(function="file", budget=20, **settings), SQUARE)))


def texts(layout):
    return " ".join(text.content for text in layout.select(Text))


def test_two_regressors_of_one_class_have_labels_colours_and_answers_of_their_own():
    run = oc.Run(SQUARE, method=polynomial(2), compare=polynomial(1), budget=30, first_batch=29)
    marks = {each.label: each for each in lab.plot("type2", run, x=6) if each.label.startswith("Pipeline")}
    assert set(marks) == {"Pipeline", "Pipeline 2"}
    assert marks["Pipeline"]["x"] == pytest.approx([8]) and marks["Pipeline 2"]["x"] != pytest.approx([8], abs=1e-4)
    assert len({each.opts.get().kwargs["color"] for each in marks.values()}) == 2


@pytest.mark.parametrize("kind", ["rules", "terms", "lineage", "rule count", "error by rules"])
def test_a_plot_that_needs_rules_says_so(kind):
    with pytest.raises(ValueError, match="Pipeline has no rules"):
        lab.plot(kind, oc.Run(SQUARE, method=polynomial(2), budget=10))


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_shows_or_says_that_it_needs_rules(view):
    shown = texts(lab.show(view, SQUARE, method=polynomial(2), compare="inverse", scheme=median))
    assert "Pipeline" in shown and "Solved rules" in shown
    assert ("has no rules" in shown) == (view not in ("figure1", "pairs", "errors", "answer", "trust"))


def test_the_dashboard_goes_from_a_regressor_to_rules_and_back():
    board = dashboard(method=polynomial(2), scheme=median)
    menu = board.sidebar.controls[0].widgets["method"]
    assert (
        menu.choices[menu.position] == "Pipeline" and "No effect" in board.sidebar.controls[0].widgets["clusters"].help
    )
    for position, has_rules in [(0, True), (menu.last, False)]:
        menu.receive({"position": position})
        for page in ("rules", "lab"):
            board.open(page)
            shown = texts(board.pages[page].layout)
            assert ("THEN" in shown, "has no rules" in shown, board.lab.message) == (has_rules, not has_rules, "")
    board.open("export")
    assert board.page_name in PAGES and "my_method" in texts(board.pages["export"].layout)


def test_what_is_taken_away_is_truthful():
    snapshot = dashboard(method=polynomial(2), scheme=median).lab.snapshot
    names = {"my_problem": SQUARE, "my_method": polynomial(2), "my_scheme": median}
    exec(as_python(snapshot), names)
    assert names["run"].summary()["mean"].tolist() == snapshot.run.summary()["mean"].tolist()
    _, complaint = read_link(dict(parse_qsl(Link(snapshot.request).query()[1:])))
    assert "'Pipeline'" in complaint and "'median'" in complaint
    for name, message in [
        ("model.json", "cannot be saved|Cannot save"),
        ("rules.csv", "no rules"),
        ("events.csv", "no rules"),
    ]:
        with pytest.raises(ValueError, match=message):
            DOWNLOADS[name].make(snapshot)


def test_a_method_added_to_the_registry_is_plotted_and_offered(monkeypatch):
    monkeypatch.setitem(oc.METHODS, "mine", replace(oc.METHODS["ets"], name="mine", label="My rules"))
    run = oc.Run(SQUARE, method="mine", budget=20, first_batch=18).advance_to()
    assert "My rules" in [each.label for each in lab.plot("errors", run)] and len(lab.plot("rules", run)) > 2
    assert "My rules (mine)" in dashboard(method="mine").sidebar.controls[0].widgets["method"].choices


def test_a_comparison_is_drawn_as_mean_error_against_budget():
    table = oc.compare({"line": polynomial(1), "fcm": "fcm"}, ["f4", "booth"], budgets=[20, 40], seeds=3, n_jobs=1)
    charts = lab.plot_comparison(table)
    assert len(charts) == 2
    for problem, chart in zip(["f4", "booth"], charts, strict=True):
        curves = {each.label: each for each in chart if type(each) is hv.Curve}
        means = table[table["problem"] == problem].groupby(["method", "budget"])["miss"].mean()
        assert curves["line"].array().tolist() == [[n, pytest.approx(means["line", n])] for n in (20, 40)]
        figure = hv.render(chart)
        assert figure.title.text == problem and isinstance(figure.y_scale, LogScale) and len(curves) == 2
    with pytest.raises(ValueError, match="several inputs"):
        lab.plot_comparison(table[table["problem"] == "booth"], "distance")
