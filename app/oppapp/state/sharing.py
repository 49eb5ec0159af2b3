"""What visitors share: a run of a built-in function is learned once and drawn once, however many watch it.

An upload, a typed formula, and a notebook's own regressor or scheme never come here.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet, WeakValueDictionary

from oppapp.state.settings import Settings
from oppcore.analysis.history import RuleHistory, RuleStep
from oppcore.analysis.runs import Frame, Run
from oppcore.problems.catalogue import MULTI_OUTPUT_PROBLEMS, PROBLEMS
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem

_MOST_IDLE_RUNS = 4  # beside those that someone is watching
_MOST_PICTURES = 48  # of a run: a dozen moments of a page
_MOST_REELS = 400  # of a run: every view of both pages for its whole length, at some 10 kB each
_TYPED = ("formula", "bounds")  # they stay in the settings, unused, once a built-in function is chosen


@dataclass
class _Entry:
    value: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Cache:
    """Keeps the ``size`` values last used. Threads that ask for the same one wait for the first to make it."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()

    def __len__(self) -> int:
        return len(self._entries)

    def get[T](self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        with entry.lock:
            if entry.value is None:
                entry.value = make()
            return entry.value

    def ready(self, key: Hashable) -> Any:
        """The value if it has been made, and otherwise None. This never waits."""
        entry = self._entries.get(key)
        return entry and entry.value


class SharedRun:
    """One run, and what has been made of it for those who follow it."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.pictures, self.reels = Cache(_MOST_PICTURES), Cache(_MOST_REELS)
        self.audience: WeakSet[Any] = WeakSet()  # the states of the visitors who have played it
        self._lock = threading.Lock()

    def frame(self, step: int) -> Frame:
        while len(self.run.frames) <= step:
            with self._lock:  # for one step at a time, so that a visitor who jumps far holds up nobody
                if len(self.run.frames) <= step:
                    self.run.advance()
        return self.run.frames[step]

    def rule_steps(self, last: int) -> list[RuleStep]:
        with self._lock:
            return self.run.history.steps(last)


class _FollowingHistory(RuleHistory):
    def __init__(self, shared: SharedRun, frames: Sequence[Frame]) -> None:
        super().__init__(frames, shared.run.method)
        self._shared = shared

    def steps(self, last: int | None = None) -> list[RuleStep]:
        count = len(self._frames) if last is None else last + 1
        if len(self._steps) < count:
            self._steps = self._shared.rule_steps(count - 1)
        return self._steps[:count]


class FollowingRun(Run):
    """One visitor's progress through a shared run. It knows nothing of the steps that only others have reached."""

    def __init__(self, shared: SharedRun) -> None:
        vars(self).update(vars(shared.run))
        self.shared, self.frames = shared, shared.run.frames[:1]
        self.history = _FollowingHistory(shared, self.frames)

    def advance(self) -> Frame:
        if not shared_by(self):
            return super().advance()
        if not self.finished:
            self.frames.append(self.shared.frame(len(self.frames)))
        return self.frames[-1]


_watched: WeakValueDictionary[Hashable, SharedRun] = WeakValueDictionary()
_recent = Cache(_MOST_IDLE_RUNS)


def start_run(settings: Settings, own: Problem | Dataset | None, known_frames: Sequence[Frame] = ()) -> Run:
    """The run that the settings ask for, which follows a shared one if nothing in it is the visitor's own."""

    def start() -> Run:
        return settings.start(own).resume(known_frames) if known_frames else settings.start(own)

    if settings.own() or settings.function not in (*PROBLEMS, *MULTI_OUTPUT_PROBLEMS):
        return start()
    key = tuple(value for name, value in settings.values().items() if name not in _TYPED)
    shared = _recent.get(key, lambda: _watched.get(key) or _watched.setdefault(key, SharedRun(start())))
    return FollowingRun(shared)


def drawn_once[T](run: Run, key: Hashable, draw: Callable[[], T]) -> T:
    """A picture of the run, which another visitor may have drawn already."""
    return shared.pictures.get(key, draw) if (shared := shared_by(run)) else draw()


def shared_by(run: Run) -> SharedRun | None:
    """The shared run that this one follows, if any. It goes its own way once its function is changed."""
    return run.shared if isinstance(run, FollowingRun) and run.timeline is run.shared.run.timeline else None
