import asyncio
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import oppcore as oc
from oppapp.runtime.workers import Cancelled, Job
from oppapp.state import memory
from oppapp.state.lab import ActiveRun, LabState, RunRequest
from oppapp.state.player import Player
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from oppapp.widgets.playback import PlaybackBar
from oppcore.learners.default.learner import DefaultFit


def started(**settings):
    lab = LabState(request=RunRequest(Settings().changed(**settings)))
    player = Player(lab)
    player.show_now()
    return lab, player


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


def test_play_runs_to_the_end_and_goes_on_from_where_it_was_scrubbed():
    lab, _ = started(budget=150, first_batch=130)
    steps = []
    lab.param.watch(lambda event: steps.append(event.new.scene.step), "snapshot")
    lab.speed = 100
    lab.toggle_play()
    assert steps == [8, 12, 16, 20] and not lab.playing
    lab.go_to(11)
    lab.toggle_play()
    assert steps[4:] == [11, 15, 19, 20]


def test_an_impossible_setting_is_taken_back_so_that_settings_and_picture_agree():
    lab, _ = started(function="f4", scheme="T2")
    run = lab.snapshot.run
    lab.configure(function="bukin4")
    lab.go_to(3)
    assert "wrap" in lab.message and lab.snapshot.run is run and lab.snapshot.scene.step == 3
    assert lab.settings == lab.snapshot.settings == Settings(function="f4", scheme="T2")
    lab.configure(function="booth")
    assert lab.message == "" and lab.snapshot.settings == Settings(function="booth", scheme="T2")


@pytest.mark.parametrize(
    ("asked", "dropped"),
    [
        ({"function": "f4", "budget": 9000, "seed": 3}, ["budget"]),
        ({"function": "bukin4", "scheme": "T2", "seed": 3}, ["scheme"]),
        ({"function": "formula", "formula": "sinn(x)", "seed": 3}, ["function", "formula"]),
        ({"function": "file", "method": "ets"}, ["function"]),
    ],
)
def test_an_impossible_link_keeps_its_good_fields(asked, dropped):
    lab = LabState(request=RunRequest(Settings().changed(**asked)))
    Player(lab).wake()
    assert lab.settings.differences() == {name: value for name, value in asked.items() if name not in dropped}
    assert lab.snapshot.settings == lab.settings and f"link's {dropped[0]} was left out" in lab.message


def seen(lab):
    return len(lab.snapshot.scene.model.y_)


def test_a_changed_setting_goes_on_from_the_same_samples_unless_the_function_is_new():
    lab, _ = started(function="f2", budget=50)
    lab.go_to(10**6)
    samples = lab.snapshot.scene.model.X_
    for change in ({"budget": 100}, {"clusters": 3}, {"method": "ets"}):
        lab.configure(**change)
        assert (samples == lab.snapshot.scene.model.X_).all() and lab.snapshot.settings == lab.settings
    lab.configure(budget=20)
    assert seen(lab) == 20
    lab.configure(function="f4")
    assert seen(lab) == 9


@pytest.mark.parametrize(("budget", "first_batch"), [(10, 5), (20, 30), (20, 20), (3, 500)])
def test_play_always_has_something_to_play(budget, first_batch):
    lab, _ = started(budget=budget, first_batch=first_batch)
    assert first_batch < budget or seen(lab) == budget
    lab.go_to(10**6)
    counts = []
    lab.param.watch(lambda _: counts.append(seen(lab)), "snapshot")
    lab.speed = 100
    lab.toggle_play()
    assert counts[-1] == budget and lab.snapshot.run.stops[0] < budget and not lab.playing


def test_leaving_a_short_file_brings_back_the_budget():
    table = oc.Dataset(pd.DataFrame({"x": range(11), "y": range(11)}), "y")
    assert Settings().for_table(table).changed(function="formula") == Settings(function="formula")


def test_a_job_stops_within_a_long_formula():
    formula = Settings(function="formula", formula="sin(x)").source(None)
    entered, outcomes = threading.Event(), []

    def endless():
        try:
            while not outcomes:
                entered.set()
                formula(np.zeros(10))
        except Cancelled:
            outcomes.append("stopped")

    async def scenario():
        task = asyncio.create_task(Job().run(endless))
        await until(entered.is_set)
        task.cancel()
        await until(lambda: outcomes)

    try:
        asyncio.run(scenario())
    finally:
        outcomes.append("the test is over")
    assert outcomes[0] == "stopped"


def test_a_changed_setting_supersedes_a_running_fit_and_another_visitor_is_served_meanwhile():
    release = threading.Event()
    slow = oc.Problem(lambda X: release.wait(30) * X[:, 0], [(0, 1)])

    async def scenario():
        (lab, player), (other, _) = started(), started()
        lab.request = RunRequest(Settings(function="file"), slow)
        await until(lambda: lab.progress)
        other.go_to(25)
        await until(lambda: other.snapshot.scene.step == 25)
        lab.configure(function="f2")
        await until(lambda: not player.busy)
        release.set()
        await asyncio.sleep(0.2)
        assert lab.snapshot.run.source.name == "f2" and lab.progress == "" and other.settings == Settings()

    try:
        asyncio.run(scenario())
    finally:
        release.set()


def test_a_step_before_a_links_first_picture_does_not_lose_its_place():
    async def scenario():
        lab = LabState(request=RunRequest(Settings(function="f4"), step=12))
        bar, player = PlaybackBar(lab), Player(lab)
        bar.draw()
        assert "Step" in bar.moves.disabled and bar.timeline.disabled
        player.wake()
        while not lab.step:
            await asyncio.sleep(0)
        assert lab.snapshot is None
        lab.go_to(lab.step + 1)
        await until(lambda: not player.busy)
        bar.draw()
        assert lab.snapshot.step == 12 and not bar.moves.disabled and not bar.timeline.disabled

    asyncio.run(scenario())


def test_closing_in_mid_play_leaves_no_task():
    async def scenario():
        lab, player = started()
        lab.toggle_play()
        await until(lambda: lab.step > 5)
        player.close()
        await asyncio.sleep(0.1)
        lab.go_to(2)
        assert len(asyncio.all_tasks()) == 1

    asyncio.run(scenario())


def test_a_fault_of_ours_is_logged_and_the_page_carries_on(caplog):
    lab, _ = started()
    lab.request = RunRequest(Settings(function="file"), oc.Problem(lambda X: 1 // 0, [(0, 1)]))
    assert (
        "ZeroDivisionError" in lab.message
        and "A job failed" in caplog.text
        and lab.snapshot.run.source.name == "figure1"
    )


@pytest.mark.parametrize("method", ["inverse", "ets"])
def test_next_and_previous_event_stop_at_every_event_and_nowhere_else(method):
    lab, _ = started(method=method, budget=40)
    run = oc.Run(oc.get_problem("figure1"), **lab.settings.run_options(oc.get_problem("figure1"))).advance_to()
    eventful = sorted(set(run.history.events()["samples"]))
    assert 3 < len(eventful) < len(run.stops)

    def walk(direction, count):
        for _ in range(count):
            lab.skip_to_event(direction)
            yield len(lab.snapshot.scene.model.y_)

    lab.go_to(0)
    assert list(walk(1, len(eventful))) == [*eventful[1:], 40]
    earlier = [seen for seen in reversed(eventful) if seen < 40]
    assert list(walk(-1, len(earlier) + 1)) == [*earlier, 5]


def test_quick_presses_of_next_event_all_count():
    async def scenario():
        lab, player = started()
        lab.go_to(0)
        for _ in range(3):
            lab.skip_to_event(1)
        await until(lambda: not player.busy)
        assert lab.snapshot.scene.step == lab.snapshot.run.history.event_steps()[3]

    asyncio.run(scenario())


def test_old_steps_of_a_large_run_hold_little_and_answer_the_same(monkeypatch):
    monkeypatch.setattr(DefaultFit, "can_defer", lambda *_: False)  # every step has a fit of its own
    settings = Settings(
        function="formula", formula="sin(40x)", clusters=0, degree="auto", compare="none", budget=1040, first_batch=1000
    )
    active = ActiveRun(RunRequest(settings))

    def answers(step):
        return active.show(lambda: step, Focus(), {}).scene.construction.learned["inverse"]

    first = answers(1)
    tracemalloc.start()
    try:
        answers(15)
        early = tracemalloc.get_traced_memory()[0]
        answers(30)
        late = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert late - early < 0.5 * early
    assert len(first) > 20 and answers(1).tolist() == first.tolist()


def test_a_run_that_holds_too_many_rules_ends_early_and_says_so(monkeypatch):
    monkeypatch.setattr(memory, "MOST_RULES_HELD", 100)
    lab, _ = started(seed=41)
    lab.go_to(150)
    assert 10 < lab.snapshot.step == lab.snapshot.last_step < 30 and "too many rules" in lab.snapshot.notes[-1]
