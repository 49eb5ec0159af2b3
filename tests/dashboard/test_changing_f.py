"""A function that changes, on the screen."""

from urllib.parse import parse_qsl

import pytest

import oppcore as oc
from oppapp.export.snippet import as_python
from oppapp.state.lab import ActiveRun, LabState, RunRequest
from oppapp.state.links import Link, read_link
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from tests.dashboard.test_views import assert_drawn, snapshot


def layers(screen, view, chart):
    return {layer.label: layer.data for layer in screen.pictures[view].charts[chart].layers if len(layer)}


def test_the_ghost_the_faded_samples_and_the_marks():
    options = {"function": "f4", "change": "abrupt at 60", "compare": "unforgetting", "first_batch": 58, "budget": 100}
    before, after = snapshot(1, **options), snapshot(42, **options)
    assert not {"earlier f", "forgotten"} & set(layers(before, "pairs", "links"))
    drawn, model = layers(after, "pairs", "links"), after.scene.model
    assert drawn["earlier f"]["y"] == pytest.approx(drawn["earlier f"]["x"] ** 2) != drawn["f"]["y"]
    assert drawn["forgotten"]["x"].tolist() == model.X_[model.forgotten_rows_, 0].tolist()
    assert len(drawn["forgotten"]["x"]) + len(drawn["samples"]["x"]) == 100
    for view in ("errors", "lineage"):
        marks = layers(after, view, view)
        assert (marks["f changes"]["x"][0], marks["noticed"]["x"][0]) == (60, model.changes_[0].noticed)
    assert "A change of f is noticed" in after.pictures["events"].table()


@pytest.mark.parametrize(("function", "change"), [("figure1", "gradual"), ("booth", "local"), ("step", "recurring")])
def test_every_view_draws_a_change(function, change):
    assert_drawn(snapshot(12, function=function, change=change, first_batch=20, budget=35))


def test_the_button_gives_a_run_that_its_link_and_its_snippet_repeat(capsys):
    request = RunRequest(Settings().changed(function="f4", method="fcm", compare=None, budget=30, change="local"))
    old = ActiveRun(request).show(lambda: 6, Focus(), {})
    lab = LabState(request=request, snapshot=old)
    lab.change_f()
    active = ActiveRun(lab.request)
    new = active.show(lambda: 25, Focus(), {})
    assert lab.settings.change == "local at 11" and lab.playing and active.first_step == 6
    assert new.run.frames[3] is old.run.frames[3]  # not learned again
    link, complaint = read_link(dict(parse_qsl(Link(new.request).query()[1:])))
    assert not complaint and link.request.settings.start(None).advance_to().errors().equals(new.run.errors())
    exec(as_python(new), {})
    assert str(new.run.summary()) in capsys.readouterr().out
    assert not LabState(snapshot=new).can_change_f and lab.settings.changed(budget=10).change == "local"


@pytest.mark.parametrize(
    "field", [{"change": "sudden"}, {"change": "abrupt at soon"}, {"memory": "1"}, {"memory": "x"}]
)
def test_bad_fields_of_a_link_are_left_out(field):
    link, complaint = read_link(field)
    assert complaint and link.request.settings == Settings()


def test_a_live_view_refuses_a_problem_that_no_link_could_hold():
    with pytest.raises(ValueError, match="make a Run"):
        Settings().changed(change=oc.ProblemChange("abrupt", to="f4"))


def test_the_running_errors_stand_on_an_even_axis_from_zero():
    chart = snapshot(5, Focus(errors="running"), function="f4").pictures["errors"].charts["errors"]
    assert not chart.y.scale.log and 0 < chart.y.share(0) < 0.1 and chart.y.range[1] > 100
