"""What a reel and a replay hold. tests/browser/test_replay.py plays them."""

import base64
import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest
from bokeh.document import Document
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

import oppapp as lab
import oppcore as oc
from oppapp.charts.live import LiveChart
from oppapp.charts.reel import Grid, Part, Reel
from oppapp.export import replay
from oppapp.export.downloads import DOWNLOADS
from oppapp.export.replay.page import Preface
from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.lessons import LESSONS
from oppapp.state.scene import Focus, Scene
from oppapp.state.settings import Settings
from oppapp.views import VIEWS


def unpacked(reel):
    content = zlib.decompress(base64.b64decode(reel))
    end = 4 + int.from_bytes(content[:4], "little")
    return json.loads(content[4:end]), content[end:]


def film_of(html):
    return json.loads(re.search(r'id="film">(.*?)</script>', html)[1])


@given(
    st.floats(-1e9, 1e9),
    st.floats(1e-3, 1e12),
    st.lists(st.floats(-1000, 1000) | st.just(np.nan), min_size=1, max_size=9),
)
def test_places_keep_a_fraction_of_a_pixel_wherever_the_axis_lies(start, width, shares):
    reel, places = Reel(), start + width * np.array(shares)
    reel.add("0", {"part": Part({"x": places}, {"x": Grid.along(start, start + width)})})
    index, content = unpacked(reel.packed())
    *_, origin, unit = index["arrays"][0]
    levels = np.frombuffer(content, "<i4").cumsum()
    np.testing.assert_allclose(np.where(levels == -(2**30), np.nan, origin + unit * levels), places, 0, width / 4000)


def test_a_recording_holds_all_that_drawing_changes():
    sources = "figure1", "bukin6", oc.Problem.from_formula("log(x)", [(1, 1e6)])
    scenes = [Scene.of(oc.Run(source, budget=24, first_batch=20).advance_to(), n) for n, source in enumerate(sources)]
    for view in VIEWS.values():
        first, *others = (view.picture(scene).charts for scene in scenes)
        for name, chart in first.items():
            live, document, changed = LiveChart(chart), Document(), set()
            document.add_root(live.figure)
            document.on_change(lambda event, changed=changed: changed.add((event.model, event.attr)))
            for charts in others:
                live.draw(charts[name])
            assert changed and changed <= set(live.moving_parts().values())


def test_a_run_that_is_too_long_keeps_fewer_steps_and_says_so(tmp_path, monkeypatch):
    run, path = oc.Run("f4", method=LinearRegression(), budget=27, first_batch=20).advance_to(23), tmp_path / "run.html"
    lab.save_replay(run, path)
    whole = film_of(path.read_text("utf-8"))
    assert [steps for steps, _ in whole["reels"]] == [list(range(8))] and len(run.frames) == 4
    assert "has no rules" in unpacked(whole["reels"][0][1])[0]["versions"]["rules/legend"][0]
    monkeypatch.setattr(replay, "_MOST_BYTES", limit := path.stat().st_size - len(whole["reels"][0][1]) // 3)
    lab.save_replay(run, path)
    ((steps, _),) = film_of(html := path.read_text("utf-8"))["reels"]
    assert path.stat().st_size <= limit and {0, 3, 7} <= set(steps) and f"holds {len(steps)} of the run" in html


def test_a_lesson_keeps_its_question(tmp_path, monkeypatch):
    request = RunRequest(Settings().changed(budget=7, compare=None, clusters=2), step=1, focus=Focus(point=(2.0,)))
    monkeypatch.setitem(LESSONS, "short", replace(LESSONS["three"], request=request))
    lab.save_replay("short", tmp_path / "lesson.html")
    snapshot = replace(ActiveRun(request).show(lambda: 1, request.focus, {}), lesson="short")
    for html in ((tmp_path / "lesson.html").read_text("utf-8"), DOWNLOADS["replay.html"].make(snapshot)):
        film = film_of(html)
        assert LESSONS["three"].question in html and LESSONS["three"].notice in html
        assert film["step"] == 1 and film["points"][film["chosen"]["point"]] == [2]


@pytest.mark.parametrize(
    ("run", "name", "options", "message"),
    [
        ("three", "run.png", {}, "end its name in .html"),
        ("f4", "run.html", {}, "lesson"),
        (oc.OppositeLearner(), "run.html", {}, "give a Run"),
        ("three", "run.html", {"x": [[1], [2]]}, "one point"),
        ("three", "run.html", {"question": 3}, "as text"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, run, name, options, message):
    with pytest.raises(ValueError, match=message):
        lab.save_replay(run, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_no_replay_asks_for_a_control_that_it_lacks(tmp_path):
    for name in LESSONS.keys() - {"ask"}:
        assert not re.search("slide|turn on|lock|More settings", Preface.of(LESSONS[name]).question)
    with pytest.raises(ValueError, match=r"The least change.* a replay lacks"):
        lab.save_replay("ask", tmp_path / "ask.html")
