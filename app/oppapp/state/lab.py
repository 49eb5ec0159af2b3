"""One visitor's state. It has no widgets, so it can be tested by setting parameters."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Protocol

import param

from oppapp.state.choices import CHOICES
from oppapp.state.memory import RunMemory
from oppapp.state.notes import scene_notes
from oppapp.state.pace import NORMAL_SPEED
from oppapp.state.scene import Focus, Scene
from oppapp.state.settings import Settings
from oppapp.state.sharing import drawn_once, start_run
from oppcore.analysis.frames import Frame
from oppcore.analysis.runs import Run
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem
from oppcore.problems.timeline import ProblemChange

_OPENING_STEPS, _STEPS_BETWEEN_NOTES = 4, 10
_FULL = "The run ends here, since its steps hold too many rules to keep more. Set Clusters to go further."
_STARTING_AFRESH = {"function", "formula", "bounds", "first_batch"}
_SHORT_STREAM = 70  # steps: as many as can be learned one by one while the visitor waits


class Drawable(Protocol):
    """What the state needs to know of a view."""

    @property
    def depends(self) -> tuple[str, ...]: ...

    def picture(self, scene: Scene) -> Any: ...

    def __hash__(self) -> int: ...


@dataclass(frozen=True, eq=False)
class HeadStart:
    """Frames that a run with these settings would begin with, and so need not learn again."""

    settings: Settings
    frames: Sequence[Frame]


@dataclass(frozen=True, eq=False)
class RunRequest:
    """The run that the visitor asks for, which may be impossible."""

    settings: Settings = field(default_factory=Settings)
    own: Problem | Dataset | None = None
    step: int | None = None  # None opens the run a little way in
    focus: Focus | None = None  # None keeps looking at the same point, where that makes sense
    samples: int | None = None  # in place of a step: open where about as many have been seen
    head_start: HeadStart | None = None

    @property
    def known_frames(self) -> Sequence[Frame]:
        return self.head_start.frames if self.head_start and self.head_start.settings == self.settings else ()


def opening_step(run: Run, settings: Settings) -> int:
    """A few steps in, so that there is a history to show. A table opens with all its rows learned."""
    last = len(run.stops) - 1
    if settings.learns_all_at_once:
        return last
    return last if isinstance(run.source, Dataset) else min(_OPENING_STEPS, last)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What is on the screen. The end of a long table is shown without the stream before it, as a run of one step."""

    settings: Settings
    run: Run
    scene: Scene
    pictures: dict[str, Any]
    notes: list[str]
    step: int  # on the timeline
    last_step: int
    lesson: str = ""  # filled in for a file that keeps its question

    @property
    def request(self) -> RunRequest:
        """The request that gives this screen again."""
        step = None if self.scene.step == opening_step(self.run, self.settings) else self.step
        return RunRequest(self.settings, step=step, focus=self.scene.focus)


class ActiveRun:
    """A request granted: its run, and the pictures last made of it. Its methods run in worker threads."""

    def __init__(self, request: RunRequest) -> None:
        self.settings = request.settings
        self.run = start_run(request.settings, request.own, request.known_frames)
        self.last_step = len(self.run.stops) - 1
        step = request.step if request.samples is None else int(self.run.stops.searchsorted(request.samples))
        self.first_step = opening_step(self.run, self.settings) if step is None else min(step, self.last_step)
        self._opening = Scene.of(self.run)
        self._memory = RunMemory(self.run)
        self._notes: tuple[float, list[str]] = math.inf, []  # and the step that they are of
        self._lock = threading.Lock()  # a superseded worker may still be finishing its step
        self._made: dict[str, tuple[tuple, Any]] = {}

    def show(
        self, target: Callable[[], int], focus: Focus, views: Mapping[str, Drawable], *, hurried: bool = False
    ) -> Snapshot:
        """Learn up to the target step, which may change meanwhile, and draw the views that need it.

        While ``hurried``, the notes are not worked out for every step: they take answers of their own.
        """
        with self._lock:
            while len(self.run.frames) <= (step := min(target(), self.last_step)) and not self._skips_to(step):
                self._advance()
            if step < len(self.run.frames):
                self._memory.used(step)
            scene = self._end.at(0, focus) if self._skips_to(step) else self._opening.at(step, focus)
            for name, view in views.items():
                key = (step, len(self.run.frames), *(getattr(focus, part) for part in view.depends))
                if name not in self._made or self._made[name][0] != key:
                    self._made[name] = key, drawn_once(self.run, (view, *key), partial(view.picture, scene))
            pictures = {name: self._made[name][1] for name in views}
            if not hurried or step == self.last_step or not 0 <= step - self._notes[0] < _STEPS_BETWEEN_NOTES:
                self._notes = step, scene_notes(scene)
            notes = [*self._notes[1], *[_FULL] * (self.last_step < len(self.run.stops) - 1)]
            return Snapshot(self.settings, scene.run or self.run, scene, pictures, notes, step, self.last_step)

    def _advance(self) -> None:
        self.run.advance()
        self._memory.learned()
        if self._memory.is_full:
            self.last_step = len(self.run.frames) - 1

    def _skips_to(self, step: int) -> bool:
        far = step == self.last_step and step - len(self.run.frames) > _SHORT_STREAM
        return far and self._end.run is not self.run

    @cached_property
    def _end(self) -> Scene:
        return Scene.of(self.run.all_at_once())

    def event_step(self, start: int, direction: int, check: Callable[[], None]) -> int:
        """The nearest step before (-1) or after (1) ``start`` at which a rule changes; if none does, that end."""
        with self._lock:
            step = start
            while 0 <= step + direction <= self.last_step and self._opening.has_rules:
                step += direction
                while len(self.run.frames) <= step:
                    check()
                    self._advance()
                if self.run.history.steps(step)[-1].events:
                    break
            return step


class LabState(param.Parameterized):
    """The visitor sets the first group of parameters; a `Player` answers with the last."""

    request: RunRequest = param.Parameter(RunRequest())
    focus: Focus = param.Parameter(Focus())
    step: int = param.Integer(0, bounds=(0, None))
    events_to_skip: int = param.Integer(0, doc="Forwards, or backwards if negative. The player counts it down.")
    playing: bool = param.Boolean(False)
    speed: int = param.Integer(NORMAL_SPEED, doc="Steps a second.")
    lesson: str = param.String("", doc="The name of the one whose question is shown.")
    views: Mapping[str, Drawable] = param.Dict({}, doc="The visible ones, by name.")
    choices: Mapping[str, Any] = param.Dict({}, doc="Those of CHOICES that are not at their default.")

    snapshot: Snapshot | None = param.Parameter(None)
    message: str = param.String("", doc="Why the request, or a part of the link, could not be granted.")
    progress: str = param.String("", doc="What a long piece of work has done so far.")

    @property
    def settings(self) -> Settings:
        return self.request.settings

    @property
    def at_end(self) -> bool:
        return self.snapshot is not None and self.step >= self.snapshot.last_step

    def configure(self, **values: Any) -> None:
        """Change settings, which starts a new run. On the same function it goes on from as many samples."""
        settings, samples = self.settings.changed(**values), None
        if self.snapshot and not values.keys() & _STARTING_AFRESH:
            same = self.snapshot.settings.function == settings.function
            samples = self._samples_reached(self.snapshot) if same else None
        self.request = RunRequest(settings, self.request.own, samples=samples)

    def _samples_reached(self, snapshot: Snapshot) -> int | None:
        """Those that the visitor is at or heading for; None where a table opens, which is its end under any budget."""
        if snapshot.settings != self.settings:
            return self.request.samples
        if isinstance(snapshot.run.source, Dataset) and self.at_end:
            return None
        return int(snapshot.run.stops[min(self.step, len(snapshot.run.stops) - 1)])

    def chosen(self, name: str) -> Any:
        return self.choices.get(name, CHOICES[name].default)

    def choose(self, **values: Any) -> None:
        """Change choices of a page, which leaves the run as it is."""
        chosen = {**self.choices, **values}
        self.choices = {name: value for name, value in chosen.items() if value != CHOICES[name].default}

    @property
    def can_change_f(self) -> bool:
        shown = self.snapshot
        return bool(shown and shown.run.timeline and shown.scene.step < len(shown.run.stops) - 1)

    def change_f(self) -> None:
        """Change the function after the step on the screen, in the way last chosen. It is a setting like any other."""
        if not (self.snapshot and self.can_change_f):
            return
        run, step = self.snapshot.run, self.snapshot.scene.step
        assert run.timeline
        kind = run.timeline.changes[-1].kind if run.timeline.changes else "abrupt"
        try:
            timeline = run.timeline.with_change(ProblemChange(kind, int(run.stops[step])))
        except ValueError as error:
            self.message = str(error)
            return
        settings = self.snapshot.settings.changed(change=str(timeline))
        start = HeadStart(settings, run.frames[: step + 1])
        self.param.update(
            request=RunRequest(settings, self.request.own, step, self.focus, head_start=start), playing=True
        )

    def look(self, **parts: Any) -> None:
        self.focus = replace(self.focus, **parts)

    def move_point(self, values: dict[int, float]) -> None:
        """Set some inputs of the chosen point."""
        if self.snapshot:
            self.focus = replace(self.snapshot.scene, focus=self.focus).dragged(values)

    def pick_rule(self, rule: int, step: int | None = None) -> None:
        """Select a rule, or let go of it. With the ``step`` of one of its events, go there."""
        with param.parameterized.batch_call_watchers(self):
            self.look(rule=None if rule == self.focus.rule and step is None else rule)
            if step is not None and self.snapshot:  # a table's end may be step 0 of its own run
                self.go_to(step + self.snapshot.step - self.snapshot.scene.step)

    def skip_to_event(self, direction: int) -> None:
        self.param.update(playing=False, events_to_skip=self.events_to_skip + direction)

    def toggle_play(self) -> None:
        self.param.update(playing=not self.playing, step=0 if self.at_end and not self.playing else self.step)

    def go_to(self, step: int) -> None:
        last = self.snapshot.last_step if self.snapshot else self.step  # the end is not known yet
        self.param.update(playing=False, events_to_skip=0, step=min(max(step, 0), last))
