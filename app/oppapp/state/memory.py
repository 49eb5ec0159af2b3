"""Bounding what a run holds: a step keeps its rules, but only a few keep the tables that solve them."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from oppcore.analysis.runs import Frame, Run

MOST_RULES_HELD = 200_000  # over all steps: some 70 MB. Only a run without a limit on its rules can get there.
_STEPS_KEPT_READY = 8
_MANY_RULES, _MANY_SAMPLES = 30, 500  # below both, a whole run takes a few megabytes, and going back stays instant
# Cached properties, each worked out again when it is next asked for.
_TABLES = (
    "_solver",
    "_table",
    "_named",
    "_errors",
    "_variances",
    "interpolant",
    "leave_one_out",
    "node_predictions",
    "_noise",
    "counts",
)


def _count_rules(run: Run, frame: Frame) -> int:
    return len(getattr(frame.models[run.method].fit_, "rules", ()))


class RunMemory:
    """``is_full`` once the steps so far hold as many rules as one visitor may."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._ready: deque[int] = deque()
        self._rules_held = 0

    @property
    def is_full(self) -> bool:
        return self._rules_held > MOST_RULES_HELD

    def learned(self) -> None:
        """Note that the run has gone on by a step."""
        before, now = self._run.frames[-2:]
        if now.models[self._run.method].fit_ is not before.models[self._run.method].fit_:
            self._rules_held += _count_rules(self._run, now)
        self.used(len(self._run.frames) - 1)

    def used(self, step: int) -> None:
        """Note that a step was learned or drawn, and sweep the one that was used longest ago."""
        if step not in self._ready:
            self._ready.append(step)
        if len(self._ready) <= _STEPS_KEPT_READY:
            return
        frames = self._run.frames
        old = frames[self._ready.popleft()]
        if old.n_seen <= _MANY_SAMPLES and _count_rules(self._run, old) <= _MANY_RULES:
            return
        in_use = {id(part) for kept in (step, -1) for part in _parts(frames[kept].models)}  # steps share some
        for part in list(_parts(old.models)):
            if id(part) not in in_use:
                for name in _TABLES:
                    if name == "_named" or hasattr(type(part), name):
                        vars(part).pop(name, None)


def _parts(whole: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """The library's objects within a model."""
    seen = set() if seen is None else seen
    if id(whole) in seen:
        return
    seen.add(id(whole))
    if isinstance(whole, dict | tuple):
        children = list(whole.values() if isinstance(whole, dict) else whole)
    elif type(whole).__module__.startswith("oppcore") and hasattr(whole, "__dict__"):
        yield whole
        children = [value for name, value in list(vars(whole).items()) if name not in _TABLES]
    else:
        return
    for child in children:
        yield from _parts(child, seen)
