"""What f is at each sample of a stream that changes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from oppcore.checks import Array, Indices, as_count, look_up, quote
from oppcore.problems.altering import Stretch, blended, half, patched
from oppcore.problems.catalogue import as_problem
from oppcore.problems.problem import Problem

CHANGES = {
    "abrupt": "f changes everywhere at once.",
    "gradual": "f drifts to its new shape.",
    "local": "f changes in one half of its bounds.",
    "recurring": "f goes back and forth between two shapes.",
}
_STAGES = 50  # of a gradual change: each moves f by far less than any noise, and each keeps a survey in memory
_MOST_CHANGES = 20  # each makes f dearer to call
_BEFORE_THE_CHANGE = 0.4  # of the stream, by default: time to settle, and more to recover
_PARTS_OF_THE_REST = {"gradual": 2, "recurring": 3}  # by default, one drift or one spell takes such a part
_TEXT = re.compile(r"\s*([a-z]+)(?:\s+at\s+(\d{1,9}))?(?:\s+over\s+(\d{1,9}))?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class ProblemChange:
    """One change of f. Text such as "abrupt" or "gradual at 80 over 60" will do in its place.

    Parameters
    ----------
    kind : {"abrupt", "gradual", "local", "recurring"}
    at : int, optional
        How many samples come before it. By default, two fifths of the stream.
    over : int, optional
        The samples that a gradual change takes, or one spell of a recurring one. By default, a half and a third of
        those that remain.
    to : Problem or str, optional
        The new f, with the same bounds. By default the old one with its inputs stretched, which keeps its range.
    """

    kind: str
    at: int | None = None
    over: int | None = None
    to: Problem | str | None = None

    def __str__(self) -> str:
        return self.kind + "".join(
            f" {word} {n}" for word, n in (("at", self.at), ("over", self.over)) if n is not None
        )


type Changes = str | ProblemChange | Sequence[str | ProblemChange] | None


def as_changes(given: Any) -> list[ProblemChange]:
    """Changes from one, from a list, or from text with commas between them."""
    if isinstance(given, list | tuple):
        return [change for each in given for change in as_changes(each)]
    if given is None or isinstance(given, ProblemChange):
        return [] if given is None else [replace(given, kind=_kind(given.kind))]
    matches = [_TEXT.fullmatch(part) for part in str(given).split(",") if part.strip()]
    if not isinstance(given, str) or not all(matches):
        raise ValueError(f"change is {quote(given)}; give {', '.join(CHANGES)}, or such as 'gradual at 80 over 60'.")
    return [ProblemChange(_kind(m[1]), int(m[2]) if m[2] else None, int(m[3]) if m[3] else None) for m in matches if m]


def _kind(name: Any) -> str:
    return look_up({kind: kind for kind in CHANGES}, name, "change")


class _Era:
    """From one change to the next."""

    def __init__(self, old: Problem, change: ProblemChange) -> None:
        self.old, self.change, self.start, self.over = old, change, change.at or 0, change.over or 1
        self._to = None if change.to is None else as_problem(change.to)
        self._stages = {0: old}
        if self._to and not (np.array_equal(self._to.bounds, old.bounds) and self._to.n_outputs == old.n_outputs):
            raise ValueError(f"{quote(old)} cannot change into {quote(self._to)}; give it the same bounds and outputs.")

    @cached_property
    def _stretch(self) -> Stretch:
        return Stretch.most_felt(self.old, local=self.change.kind == "local")

    def stage_of(self, samples: Indices) -> Indices:
        since = samples - self.start
        if self.change.kind == "gradual":
            return np.minimum(-(-(since + 1) * _STAGES // self.over), _STAGES)
        back = (since // self.over % 2 == 1) & (self.change.kind == "recurring")
        return np.where(back, 0, _STAGES)

    def problem(self, stage: int) -> Problem:
        if stage not in self._stages:
            self._stages[stage] = self._made(stage / _STAGES)
        return self._stages[stage]

    def _made(self, share: float) -> Problem:
        if self._to is None:
            return self._stretch.of(self.old, share)
        if self.change.kind == "local":
            first_that_varies = int(np.ptp(self.old.bounds, axis=1).nonzero()[0][0])
            return patched(self.old, self._to, half(self.old.bounds, first_that_varies, 1))
        return self._to if share == 1 else blended(self.old, self._to, share)


class Timeline:
    """A problem and its changes. Samples are counted from 0, and a change ends the one before it.

    Parameters
    ----------
    problem : Problem or str
    change : str or ProblemChange, or a list of them
    length : int
        The number of samples.
    start : int, default 1
        No change comes before this many.

    Attributes
    ----------
    changes : tuple of ProblemChange
        With every moment filled in. ``str(timeline)`` gives them as text, without any ``to``.

    Examples
    --------
    >>> timeline = Timeline("f3", "recurring at 10", 40)
    >>> str(timeline), timeline.moments(), [round(timeline.at(n)([500.5])[0]) for n in (9, 10, 20)]
    ('recurring at 10 over 10', [10, 20, 30], [1001, 502, 1001])
    """

    def __init__(self, problem: Problem | str, change: Changes, length: int, start: int = 1) -> None:
        self.problem, self.length, self.start = as_problem(problem), as_count(length, "length"), start
        self.changes: tuple[ProblemChange, ...] = ()
        self._eras: list[_Era] = []
        for each in as_changes(change):
            self._add(each)

    def _add(self, change: ProblemChange) -> None:
        first = self._eras[-1].start + 1 if self._eras else self.start
        if first >= self.length:
            raise ValueError(f"No sample is left for the change {quote(str(change))}; give a budget above {first:,}.")
        if len(self.changes) == _MOST_CHANGES:
            raise ValueError(f"f can change at most {_MOST_CHANGES} times; for more, choose a recurring change.")
        at = first + int(_BEFORE_THE_CHANGE * (self.length - first)) if change.at is None else change.at
        at, over = as_count(at, f"The moment of the {change.kind} change", first, self.length - 1), change.over
        if change.kind in _PARTS_OF_THE_REST:
            usual = -(-(self.length - at) // _PARTS_OF_THE_REST[change.kind])
            over = usual if over is None else as_count(over, "over")
        elif over is not None:
            raise ValueError(f"Only a gradual or recurring change takes time; leave over out of {quote(str(change))}.")
        self.changes += (replace(change, at=at, over=over),)
        self._eras = [*self._eras, _Era(self.at(at - 1), self.changes[-1])]

    def with_change(self, change: ProblemChange) -> Timeline:
        """The same up to the moment of this change, which takes the place of any later ones."""
        timeline = Timeline(self.problem, None, self.length, self.start)
        timeline._eras = [era for era in self._eras if change.at is None or era.start < change.at]
        timeline.changes = self.changes[: len(timeline._eras)]
        timeline._add(change)
        return timeline

    def _era(self, sample: int) -> _Era | None:
        return next((era for era in reversed(self._eras) if era.start <= sample), None)

    def at(self, sample: int) -> Problem:
        """The f that a sample comes from."""
        era = self._era(sample)
        return era.problem(int(era.stage_of(np.array(sample)))) if era else self.problem

    def before(self, sample: int) -> Problem | None:
        """What f was before it last changed, or None if it has not."""
        if (era := self._era(sample)) is None:
            return None
        return era.problem(_STAGES) if self.at(sample) is era.old else era.old

    def _spans(self) -> list[tuple[_Era, Indices]]:
        ends = [*(era.start for era in self._eras[1:]), self.length]
        return [(era, np.arange(era.start, end)) for era, end in zip(self._eras, ends, strict=False)]

    def moments(self) -> list[int]:
        """The numbers of samples after which a change begins, with each turn of a recurring one."""
        turns = [
            samples[:: era.over if era.change.kind == "recurring" else self.length] for era, samples in self._spans()
        ]
        return [int(moment) for each in turns for moment in each]

    def drifts(self) -> list[tuple[int, int]]:
        """The numbers of samples at which each gradual change begins and ends."""
        gradual = [(era, len(samples)) for era, samples in self._spans() if era.change.kind == "gradual"]
        return [(era.start, era.start + min(era.over, length)) for era, length in gradual]

    def outputs(self, X: Array, y: Array) -> Array:
        """Samples of the unchanged problem, as they are under the changes. Each keeps its noise."""
        y = y.copy()
        for era, samples in self._spans():
            stages = era.stage_of(samples)
            for stage in np.unique(stages).tolist():
                rows = samples[stages == stage]
                y[rows] = era.problem(stage)(X[rows]) + (y[rows] - self.problem(X[rows]))
        return y

    def __str__(self) -> str:
        return ", ".join(map(str, self.changes))
