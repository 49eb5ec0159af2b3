"""Visitors share runs of built-in functions, and nothing of their own."""

import asyncio
import gc
import threading
import time
import weakref
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import oppcore as oc
from oppapp.runtime import turns
from oppapp.runtime.turns import Turn, clicks_first
from oppapp.runtime.updates import UpdateQueue
from oppapp.state import sharing
from oppapp.state.lab import ActiveRun, LabState, RunRequest
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from oppapp.views import views_named
from oppapp.widgets.workspace import Workspace


@pytest.fixture(autouse=True)
def nothing_shared_yet(monkeypatch):
    monkeypatch.setattr(sharing, "_recent", sharing.Cache(2))
    monkeypatch.setattr(sharing, "_watched", weakref.WeakValueDictionary())


def visitor(own=None, **settings):
    return ActiveRun(RunRequest(Settings().changed(budget=20, **settings), own))


def look(active, step, focus=Focus(), views=("figure1", "errors")):  # noqa: B008
    return active.show(lambda: step, focus, views_named(*views))


def test_a_class_learns_and_draws_each_step_once(monkeypatch):
    learned, advance = Counter(), oc.Run.advance
    monkeypatch.setattr(oc.Run, "advance", lambda run: learned.update([len(run.frames)]) or advance(run))
    seen = []
    threads = [threading.Thread(target=lambda: seen.append(look(visitor(), 9))) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert learned == Counter(range(1, 10))
    assert len(seen) == 8 and len({id(snapshot.pictures["figure1"]) for snapshot in seen}) == 1
    alone = Settings().changed(budget=20).start(None).advance_to(seen[0].run.stops[9])
    pd.testing.assert_frame_equal(seen[0].run.errors(), alone.errors())
    pd.testing.assert_frame_equal(seen[0].run.history.events(), alone.history.events())


def test_one_visitor_sees_nothing_of_where_another_has_been():
    ahead, behind = look(visitor(), 15, Focus(point=(2.0,))), look(visitor(), 3)
    assert len(behind.run.frames) == len(behind.run.history.steps()) == 4 < len(ahead.run.history.steps())
    moved = look(visitor(), 3, Focus(point=(2.0,)))
    assert moved.pictures["errors"] is behind.pictures["errors"]
    assert moved.pictures["figure1"].caption != behind.pictures["figure1"].caption
    assert not np.array_equal(visitor(seed=1).run.X, behind.run.X)


def table(slope):
    x = np.linspace(0, 1, 40)
    return oc.Dataset(pd.DataFrame({"x": x, "y": slope * x}), output="y")


@pytest.mark.parametrize(
    "private",
    [
        {"function": "file", "own": table(1)},
        {"function": "file", "own": oc.get_problem("f4")},
        {"function": "formula", "formula": "x^2"},
        {"method": LinearRegression()},
        {"scheme": lambda values, y: y.min() + y.max() - values},
    ],
)
def test_what_a_visitor_brings_is_never_shared(private):
    first, second = look(visitor(**private), 2), look(visitor(**private), 2)
    assert first.run.frames[2] is not second.run.frames[2]
    assert first.pictures["figure1"] is not second.pictures["figure1"]
    assert len(sharing._recent) == len(sharing._watched) == 0


def test_a_shared_run_keeps_no_earlier_upload_or_formula():
    upload = table(7)
    first = look(visitor(upload, function="f4", formula="x + 1234"), 2)
    second = look(visitor(function="f4"), 2)
    assert second.run.frames[2] is first.run.frames[2] and "1234" not in second.settings.formula
    upload = weakref.ref(upload)
    del first
    gc.collect()
    assert upload() is None


def test_runs_that_nobody_watches_are_dropped_but_not_one_in_use():
    watching = visitor(seed=0)
    for seed in range(1, 6):
        look(visitor(seed=seed), 1)
    gc.collect()
    assert len(sharing._watched) == 3
    assert visitor(seed=0).run.shared is watching.run.shared
    for x in np.linspace(1, 9, 60):
        look(watching, 0, Focus(point=(x,)), ["figure1"])
    assert len(watching.run.shared.pictures) < 60


def test_players_take_turns_but_a_slow_frame_or_a_click_holds_up_nobody():
    order = []

    async def play(name, frame, clicked=None):
        with Turn() as turn:
            order.append((name, await turn.comes(unless=clicked or asyncio.Event())))
            await frame()
            order.append(name)

    async def scenario():
        released, clicked = asyncio.Event(), asyncio.Event()
        clicked.set()
        slow = asyncio.create_task(play("slow", released.wait))
        quick = partial(asyncio.sleep, 0)
        await asyncio.gather(play("a", quick), play("click", quick, clicked), play("b", quick))
        released.set()
        await slow

    asyncio.run(scenario())
    assert order == [("slow", True), ("click", False), "click", ("a", True), "a", ("b", True), "b", "slow"]


def test_a_visitor_with_costly_frames_lets_later_ones_go_first():
    order = []

    async def play(name, last_took, takes=0):
        with Turn(last_took) as turn:
            await turn.comes(unless=asyncio.Event())
            order.append(name)
            await asyncio.sleep(takes)
        return turn.seconds

    async def scenario():
        return await asyncio.gather(play("at work", 9, takes=0.02), play("costly", 1), play("cheap", 0))

    assert asyncio.run(scenario())[0] >= 0.019
    assert order == ["at work", "cheap", "costly"]


def test_recording_waits_for_a_burst_of_clicks(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_WAIT", 5)
    answered = []

    async def burst():
        for click in range(8):
            time.sleep(0.002)
            answered.append(click)
            await asyncio.sleep(0)

    async def scenario():
        clicks = asyncio.create_task(burst())
        loop = asyncio.get_running_loop()
        return await asyncio.to_thread(lambda: clicks_first(loop) or len(answered)), clicks

    assert asyncio.run(scenario())[0] == 8


def test_play_replaces_the_tables_every_half_second_of_steps_and_when_a_rule_is_picked():
    lab = LabState(request=RunRequest(Settings().changed(first_batch=50), step=0))
    workspace = Workspace(lab, UpdateQueue())
    workspace.show({"rules": (card := workspace.card("rules"))})
    workspace.player.close()  # the test plays
    active, shown = ActiveRun(lab.request), []
    for step, rule in ((0, None), (9, None), (10, None), (11, 0)):
        snapshot = active.show(lambda step=step: step, Focus(rule=rule), lab.views)
        lab.param.update(snapshot=snapshot, step=step, playing=True)
        shown.append(card.moving_parts()["table"][0].content == snapshot.pictures["rules"].table())
    assert shown == [True, False, True, True]
