"""The small chart under the Clusters slider. Its fits are made beside the player, never in its way."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from oppapp.charts.chart import Chart, Picture
from oppapp.charts.figure import Figure
from oppapp.runtime.updates import UpdateQueue
from oppapp.runtime.workers import Job, launch, reporting
from oppapp.state.lab import LabState, Snapshot
from oppapp.state.settings import FILE, FORMULA
from oppapp.views.captions import settings_caption
from oppapp.views.rule_limits import limits_chart, what_the_limit_does
from oppapp.widgets.card import Card
from oppcore.analysis.rule_limits import LimitTrial, try_rule_limits

_TITLE, _HEIGHT = "What it buys", 112
_SETTLE = 0.4  # seconds, in which a slider that is still moving supersedes the work
_IRRELEVANT = ("clusters", "compare", "first_batch")
_MOST_SHARED = 200
_shared: dict[tuple, list[LimitTrial]] = {}  # for built-in functions, since a class asks for the same ones


class ClustersChart:
    def __init__(self, lab: LabState, updates: UpdateQueue, redraw: Callable[[], None]) -> None:
        self._lab, self._redraw = lab, redraw
        self._asked: tuple | None = None
        self._trials: list[LimitTrial] | None = None
        self._drawn: tuple | None = None
        self._chart: Chart | None = None
        self._task: asyncio.Task[None] | None = None
        self._card = Card(_TITLE, '"limits" 1fr / 1fr', least=_HEIGHT)
        self._card.title.seen = False
        # Only then is the work worth doing. A notebook would also lose what is sent before its cell is shown.
        self._card.title.param.watch(lambda _: redraw(), "seen")
        self._card.figure_to_save = self._figure
        self.layout = self._card.layout
        updates.on_close(self._stop)

    def explanation(self) -> str:
        return what_the_limit_does(self._lab.snapshot.scene, self._trials) if self._lab.snapshot else ""

    def draw(self) -> None:
        if not (snapshot := self._lab.snapshot) or not self._card.title.seen:
            return
        settings = {name: value for name, value in snapshot.settings.values().items() if name not in _IRRELEVANT}
        private = settings["function"] in (FILE, FORMULA) or snapshot.settings.own()
        own_source = snapshot.run.source if settings["function"] == FILE else None
        if (asked := (*settings.values(), own_source)) != self._asked:
            self._asked, self._trials = asked, _shared.get(asked)
            self._stop()
            if self._trials is None and snapshot.scene.has_rules:
                self._task = launch(self._study(snapshot, None if private else asked))
        if (state := (asked, snapshot.settings.clusters, self._trials)) != self._drawn:
            self._drawn = state
            self._show(snapshot)

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _study(self, snapshot: Snapshot, share_as: tuple | None) -> None:
        job = Job()

        def work() -> list[LimitTrial]:
            trials = []
            for trial in try_rule_limits(snapshot.run):
                trials.append(trial)
                job.check()
            return trials

        await asyncio.sleep(_SETTLE)
        trials: list[LimitTrial] = []
        with reporting(lambda problem: None):  # the run itself says what is wrong with its samples
            trials = await job.run(work)
        if share_as and trials and len(_shared) < _MOST_SHARED:
            _shared[share_as] = trials
        self._trials = trials
        self._redraw()

    def _show(self, snapshot: Snapshot) -> None:
        trials = self._trials
        self.layout.visible = snapshot.scene.has_rules and trials != []
        if not trials:
            empty = {"limits": replace(self._chart, layers=[])} if self._chart else {}
            self._card.draw(Picture(empty, "Working it out…"))
            return
        chart = limits_chart(snapshot.scene, trials)
        self._chart = replace(chart, y=replace(chart.y, label="error", ticks=3))
        self._card.draw(Picture({"limits": self._chart}, _caption(trials)))

    def _figure(self) -> Figure:
        snapshot, trials = self._lab.snapshot, self._trials
        if not (snapshot and trials):
            raise ValueError("The chart is still being worked out; save it when it is drawn.")
        caption = [_caption(trials), *settings_caption(snapshot.scene, at_point=False)]
        return Figure("Error against rules", [limits_chart(snapshot.scene, trials)], caption=caption)


def _caption(trials: list[LimitTrial]) -> str:
    return f"Fresh fits to {trials[0].samples:,} samples."
