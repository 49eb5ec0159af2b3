"""Play for a class. Frames are recorded once for all who play the same run, and each browser plays them by itself."""

import asyncio
import contextlib
import random
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

from oppapp.charts.recorder import Recorder
from oppapp.charts.reel import Part, Reel
from oppapp.runtime.components import Component, OverridableComponent
from oppapp.runtime.turns import clicks_first
from oppapp.runtime.updates import UpdateQueue
from oppapp.runtime.workers import Job
from oppapp.state.lab import LabState, Snapshot
from oppapp.state.pace import Playing, all_frames, tables_are_due
from oppapp.state.scene import Focus, Scene
from oppapp.state.sharing import FollowingRun, SharedRun, shared_by
from oppapp.views import VIEWS
from oppapp.views.readout import readout
from oppapp.widgets.card import Card
from oppapp.widgets.playback import PlaybackBar
from oppcore.analysis.runs import Run

type Frames = tuple[tuple[int, float], ...]  # each step, and the seconds for which it stays

_FRAMES_IN_A_REEL = 10  # few enough that the first to press Play waits little, while they are learned and drawn
_SETTLE = 0.2  # seconds, in which a press becomes a click, or a point that is being dragged moves again
# Seconds until the rest of the page is brought to the browser's step. They vary, or a class would all ask at once.
_catch_up_delay = partial(random.Random().uniform, 2, 5)
_PATIENCE = 4  # seconds beyond a reel's length, after which the tab is taken to be closed or hidden


def _scenes(shared: SharedRun, focus: Focus, frames: Frames, loop: asyncio.AbstractEventLoop) -> Iterator[Scene]:
    """Each as someone sees it who has played up to it."""
    run = FollowingRun(shared)
    opening = Scene.of(run)
    for step, _ in frames:
        clicks_first(loop)
        run.advance_to(run.stops[step])
        yield opening.at(step, focus)


def _record_view(shared: SharedRun, name: str, magnified: bool, scenes: Iterator[Scene], speed: int) -> str:
    recorder, lock = shared.reels.get(
        (name, magnified), lambda: (Recorder(name, magnified=magnified), threading.Lock())
    )
    reel, tabled = Reel(), None
    for scene in scenes:
        if tabled is None or tables_are_due(shared.run, tabled, scene.step, speed):
            tabled = scene.step
        picture = VIEWS[name].picture(scene)
        with lock:
            reel.add(str(scene.step), recorder.parts(picture, table=tabled == scene.step))
    return reel.packed()


def _record_bar(scenes: Iterator[Scene]) -> str:
    reel = Reel()
    for scene in scenes:
        reel.add(str(scene.step), {"readout": Part(str(readout(scene))), "timeline": Part(scene.step)})
    return reel.packed()


class Projector(Component):
    """Sends reels ahead of the browser. A *take* is one stretch of playing, which any act of the visitor ends."""

    script, helpers = "projector.js", ("reel.js",)

    def __init__(self, lab: LabState, updates: UpdateQueue, playback: PlaybackBar) -> None:
        super().__init__(width=0, height=0, margin=0)
        self._lab, self._updates, self._playback = lab, updates, playback
        self.cards: dict[str, Card] = {}
        self._take = 0
        self._playing: Playing | None = None
        self._focus, self._held_at = lab.focus, 0.0
        self._outdated: Snapshot | None = None  # the browser has gone on from it
        self._lent: dict[tuple[Any, str], Any] = {}  # what the server's models held when the browser took them over
        self._override_events: set[str] = set()  # of the components whose value the browser has overridden
        self._heard = asyncio.Event()

    def suits(self, run: Run) -> bool:
        """Whether another visitor is playing this run too. For one alone, recording would only add work."""
        if not (self._updates.served and (shared := shared_by(run))):
            return False
        shared.audience.add(self._lab)
        others = (lab.snapshot for lab in shared.audience if lab is not self._lab and lab.playing)
        return any(snapshot and shared_by(snapshot.run) is shared for snapshot in others)

    @property
    def in_charge(self) -> bool:
        """Whether the browser shows later frames than the server has, so that the server must draw none."""
        lab = self._lab
        return bool(self._playing) or (lab.snapshot is self._outdated and not (lab.progress or lab.message))

    def hand_back(self) -> None:
        """Call after drawing. Bokeh sends only what has changed on the server, and the browser has changed more."""
        lent, self._lent = self._lent, {}
        for (model, attribute), value in lent.items():
            if getattr(model, attribute) is value:
                model.trigger(attribute, value, value)
        if self._override_events:
            self.send(restore=list(self._override_events))
            self._override_events.clear()

    async def play(self, playing: Playing) -> None:
        """Until the run ends, or the visitor acts."""
        lab = self._lab
        if lab.focus != self._focus or time.monotonic() < self._held_at + _SETTLE:
            self._focus = lab.focus
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(playing.interrupted.wait(), _SETTLE)
        await self._updates.drawn()
        if playing.interrupted.is_set():
            return
        self._playing = playing
        self._take += 1
        sending = asyncio.create_task(self._send_reels(playing))
        interrupted = asyncio.create_task(playing.interrupted.wait())
        try:
            await asyncio.wait([sending, interrupted], return_when=asyncio.FIRST_COMPLETED)
            if sending.done():
                sending.result()
        finally:
            sending.cancel()
            interrupted.cancel()
            self._playing, self._outdated = None, lab.snapshot
            self._take += 1
            self._updates.draw(partial(self.send, take=self._take))

    def receive(self, message: dict[str, Any]) -> None:
        playing, step = self._playing, message.get("step")
        if playing and message.get("take") == self._take and isinstance(step, int) and not playing.interrupted.is_set():
            playing.reached(min(max(step, 0), len(playing.run.stops) - 1))
            if message.get("held"):
                self._held_at = time.monotonic()
                playing.interrupted.set()
            self._heard.set()

    async def _send_reels(self, playing: Playing) -> None:
        """The browser always has the next reel while it plays one."""
        lab, run = self._lab, playing.run
        assert isinstance(run, FollowingRun)
        # Cut from the start of the run, so that all visitors get the same reels, wherever they press Play.
        frames = all_frames(run, lab.speed)
        cuts = [tuple(frames[start : start + _FRAMES_IN_A_REEL]) for start in range(0, len(frames), _FRAMES_IN_A_REEL)]
        cuts, catch_up_at = [cut for cut in cuts if cut[-1][0] > lab.step], time.monotonic() + _catch_up_delay()
        for number, cut in enumerate(cuts):
            reels = await self._reels(run.shared, cut)
            if number > 1 and not await self._reaches(cuts[number - 2]):
                return
            coming = [list(frame) for frame in cut if frame[0] > lab.step]
            self._updates.draw(partial(self._send_reel, self._take, reels, coming, first=not number))
            if time.monotonic() > catch_up_at:
                await playing.catch_up()
                catch_up_at = time.monotonic() + _catch_up_delay()
        for cut in cuts[-2:]:
            if not await self._reaches(cut):
                return

    async def _reaches(self, frames: Frames) -> bool:
        """Wait until the browser has shown these. If it never does, pause."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(sum(seconds for _, seconds in frames) + _PATIENCE):
                while self._lab.step < frames[-1][0]:
                    self._heard.clear()
                    await self._heard.wait()
                return True
        self._lab.playing = False
        return False

    async def _reels(self, shared: SharedRun, frames: Frames) -> list[str]:
        """One for the playback bar and one for each view, so that a point of one's own costs only one view."""
        focus = self._lab.focus
        scenes = partial(_scenes, shared, focus, frames, asyncio.get_running_loop())
        recipes: dict[Hashable, Callable[[], str]] = {frames: partial(_record_bar, scenes())}
        for name, card in self.cards.items():
            key = (frames, name, card.magnified, *(getattr(focus, part) for part in VIEWS[name].depends))
            recipes[key] = partial(_record_view, shared, name, card.magnified, scenes(), self._lab.speed)
        if all(ready := [shared.reels.ready(key) for key in recipes]):
            return ready
        job = Job()

        def record(key: Hashable) -> str:
            job.check()
            return shared.reels.get(key, recipes[key])

        return await job.run(lambda: [record(key) for key in recipes])

    def _send_reel(self, take: int, reels: list[str], frames: list, *, first: bool) -> None:
        if take == self._take:
            self.send(take=take, reels=reels, frames=frames, **self._lend() if first else {})

    def _lend(self) -> dict[str, dict[str, Any]]:
        """Leave the moving parts to the browser. Return each one's Bokeh model and property, or its override event."""
        bar = self._playback
        parts = {"readout": (bar.readout, "content"), "timeline": (bar.timeline, "position")}
        for view, card in self.cards.items():
            parts |= {f"{view}/{name}": part for name, part in card.moving_parts().items()}
        places: dict[str, list[str]] = {}
        override_events: dict[str, str] = {}
        for name, (owner, attribute) in parts.items():
            if isinstance(owner, OverridableComponent):
                override_events[name] = owner.override_event
            elif owner.document:
                places[name] = [owner.id, attribute]
                self._lent[owner, attribute] = getattr(owner, attribute)
        self._override_events.update(override_events.values())
        return {"places": places, "overrideEvents": override_events}
