"""Turns a visitor's requests into pictures: learns in worker threads, paces Play, and drops stale work."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from oppapp.runtime.turns import Turn
from oppapp.runtime.workers import Job, launch, reporting
from oppapp.state.lab import ActiveRun, LabState, RunRequest
from oppapp.state.pace import Playing, Projecting, next_frame
from oppapp.state.scene import Focus
from oppapp.state.starting import nearest_possible

_PROMPT = 0.08  # seconds, after which a new run shows what it has, so that the old picture does not linger
_FEW_STEPS = 20
_REST = 0.3  # of a frame's time, left idle: under load frames slow down, and clicks still get through


class Player:
    """Keeps ``lab.snapshot`` up to date. ``drawn`` is awaited after each picture, until the screen has it."""

    def __init__(self, lab: LabState, drawn: Callable[[], Awaitable[None]] | None = None) -> None:
        self.lab, self._drawn = lab, drawn
        self.projector: Projecting | None = None
        self._active: ActiveRun | None = None
        self._tried: RunRequest | None = None
        self._granted = lab.request  # the last that was possible
        self._task: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._started = self._own_change = False
        self._watcher = lab.param.watch(
            self._on_change, ["request", "focus", "step", "events_to_skip", "playing", "views"]
        )

    def show_now(self) -> None:
        """Make the first picture in this thread. An impossible request raises."""
        lab, self._started = self.lab, True
        self._active, self._tried = ActiveRun(lab.request), lab.request
        step = self._active.first_step
        focus = lab.request.focus or Focus()
        self._set(step=step, focus=focus, snapshot=self._active.show(lambda: step, focus, lab.views))

    def wake(self, *, supersede: bool = False) -> None:
        self._started = True
        if self.busy and not supersede:
            self._changed.set()
            return
        if self._task:
            self._task.cancel()
        self._task = launch(self._work())

    def close(self) -> None:
        self._watcher = self._watcher and self.lab.param.unwatch(self._watcher)
        if self._task:
            self._task.cancel()
        self._active = None

    @property
    def busy(self) -> bool:
        return bool(self._task and not self._task.done())

    def _on_change(self, *events: Any) -> None:
        if self._started and not self._own_change:
            self.wake(supersede=any(event.name == "request" for event in events))

    def _set(self, **values: Any) -> None:
        """Change the lab without waking ourselves."""
        self._own_change = True
        try:
            self.lab.param.update(**values)
        finally:
            self._own_change = False

    async def _work(self) -> None:
        lab, due, turn = self.lab, 0.0, Turn()
        self._changed = asyncio.Event()
        with reporting(lambda text: self._set(message=text, playing=False, events_to_skip=0, progress="")):
            while True:
                self._changed.clear()
                started, made = time.monotonic(), False
                if lab.request is not self._tried:
                    replacing = self._active is not None
                    await self._start_run(lab.request)
                    if replacing and lab.request is self._tried and self._is_far_behind():
                        await self._show(within=_PROMPT)
                elif lab.events_to_skip and self._active:
                    await self._skip_to_event(self._active)
                elif lab.playing and self._active and self.projector and self.projector.suits(self._active.run):
                    run, reached = self._active.run, lambda step: self._set(step=step)
                    await self.projector.play(Playing(run, reached, self._show, self._changed))
                    started = time.monotonic()
                elif lab.playing and self._active and started >= due:
                    with (turn := Turn(turn.seconds)):
                        if made := await turn.comes(unless=self._changed):
                            due = started + self._play_on(self._active)
                            await self._make_snapshot()
                await (self._on_screen() if made else self._show())
                if not (lab.playing or lab.events_to_skip or self._changed.is_set()):
                    return
                if lab.playing:
                    now = time.monotonic()
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(self._changed.wait(), max(due - now, _REST * min(now - started, 1)))

    def _is_far_behind(self) -> bool:
        active = self._active
        return bool(active and self.lab.request.samples and self.lab.step - len(active.run.frames) > _FEW_STEPS)

    def _play_on(self, active: ActiveRun) -> float:
        """Go to the next frame's step. Returns the seconds for which it should stay."""
        step, seconds = next_frame(active.run, min(self.lab.step, active.last_step), self.lab.speed)
        self._set(step=step)
        return seconds

    async def _start_run(self, request: RunRequest) -> None:
        """Start the requested run. If it is impossible, say why, and put the settings back to those of the picture."""
        active, refusals, first = None, list[str](), self._active is None

        def waiting() -> None:
            self._set(progress="Learning the first batch…")

        with reporting(refusals.append):
            active = await Job().run(lambda: ActiveRun(request), waiting)
        if active is None and first:
            active, outcome = await Job().run(lambda: nearest_possible(request), waiting)
            refusals.append(outcome)
        elif active is None:
            refusals.append("The settings are as they were.")
        if active:
            self._set(step=active.first_step, focus=request.focus or self._carried_focus(active))
            self._active, self._granted = active, replace(request, settings=active.settings)
        self._tried = replace(self._granted) if refusals else request
        self._set(request=self._tried, message=" ".join([self.lab.message] * first + refusals).strip())

    def _carried_focus(self, active: ActiveRun) -> Focus:
        """The rules are new, and the point means something only within the same bounds."""
        focus = self.lab.focus
        if self._active and self._active.run.source.bounds.tolist() == active.run.source.bounds.tolist():
            return replace(focus, rule=None)
        return Focus(errors=focus.errors, wording=focus.wording)

    async def _skip_to_event(self, active: ActiveRun) -> None:
        lab, job = self.lab, Job()
        start, direction = lab.step, 1 if lab.events_to_skip > 0 else -1
        step = await job.run(
            lambda: active.event_step(start, direction, job.check), lambda: self._set(progress="Looking for an event…")
        )
        if lab.events_to_skip:  # or else the visitor has gone elsewhere meanwhile
            self._set(step=step, events_to_skip=lab.events_to_skip - direction)

    async def _show(self, within: float = math.inf) -> None:
        await self._make_snapshot(within)
        await self._on_screen()

    async def _make_snapshot(self, within: float = math.inf) -> None:
        """Draw the wanted step, or the last that can be learned ``within`` so many seconds."""
        lab, active, job = self.lab, self._active, Job()
        assert active
        focus, views, step, hurried = lab.focus, lab.views, lab.step, lab.playing

        deadline = time.monotonic() + within

        def target() -> int:
            job.check()
            if time.monotonic() > deadline:
                return min(step, len(active.run.frames) - 1)
            return min(step, lab.step) if len(active.run.frames) <= step else step

        def waiting() -> None:
            seen, wanted = active.run.frames[-1].n_seen, active.run.stops[min(step, active.last_step)]
            self._set(progress=f"Learning: {seen:,} of {wanted:,} samples…" if seen < wanted else "Drawing…")

        snapshot = await job.run(lambda: active.show(target, focus, views, hurried=hurried), waiting)
        self._set(snapshot=snapshot, progress="", playing=lab.playing and lab.step < active.last_step)

    async def _on_screen(self) -> None:
        if self._drawn:
            await self._drawn()
