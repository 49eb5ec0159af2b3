"""The rows that are trusted, and how arrivals change that."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from oppcore.checks import NO_ROWS, Array, Indices, as_count, look_up
from oppcore.opposites.memory.noticing import WINDOWS, alarm, contradict, reference, stale
from oppcore.opposites.memory.surprises import Space
from oppcore.opposites.samples import Samples
from oppcore.stats.outliers import find_code_rows

AUTO, ALL = "auto", "all"
_BATCH = 8  # rows are looked at together, which costs little more than one
_MOST_SCORED, _SHORTEST_STRETCH, _STRETCHES = 32, 64, 8  # a block is sampled, in stretches of an eighth of the past
_HELD_BACK = 32  # the latest rows are no witnesses: they may be part of the change
_FEWEST_WITNESSES = 16
_REVIEWS = 4  # as the rows since a change double, the old ones are heard again
_WORTH_RELEARNING = 0.05  # of the trusted rows
_WINDOW_SLACK = 0.1  # a window drops this share at once, since the rules are then learned again


def as_memory(value: Any) -> str | int:
    if isinstance(value, str):
        return look_up({AUTO: AUTO, ALL: ALL}, value, "memory (or give a number of rows)")
    return as_count(value, "memory", 2)


@dataclass(frozen=True, eq=False)
class Change:
    """A change of f that was noticed. Rows are counted from 0.

    Attributes
    ----------
    noticed : int
        How many rows had arrived by then.
    began : int
        The first row that is taken for the new f.
    forgotten : int
        How many earlier rows were no longer trusted.
    size : float
        By how much the new rows differed from the old ones nearby, as a share of the range.
    abrupt : bool
        False for a drift.
    box : ndarray of shape (2, d), or None
        The lowest and highest inputs of the forgotten rows, if others were kept.
    text : str
        All that in a few sentences.
    """

    noticed: int
    began: int
    forgotten: int
    size: float
    abrupt: bool
    box: Array | None
    text: str = ""


@dataclass(frozen=True, eq=False)
class Memory:
    """Trusted are the rows in ``kept``, and all from ``since`` on."""

    limit: str | int
    samples: Samples
    kept: Indices = field(default_factory=lambda: NO_ROWS)
    since: int = 0
    changes: tuple[Change, ...] = ()
    disputed: Indices = field(default_factory=lambda: NO_ROWS)  # those trusted until the last change
    next_review: int = 0  # the number of rows at which they are heard again; 0 for never
    watched: int = 0  # the rows that have been looked at
    scored: tuple[Indices, Array, Indices] | None = None  # the latest of them, their surprises and their partners
    n_scored: int = 0

    @classmethod
    def of(cls, limit: str | int, samples: Samples, *, forgets: bool = True) -> Memory:
        """A first batch is taken as one f, whatever its order."""
        return cls(limit if forgets else ALL, samples, watched=samples.n)._within_window(0)

    @cached_property
    def trusted(self) -> Indices:
        return np.concatenate([self.kept, np.arange(self.since, self.samples.n)])

    def trusts_the_same(self, earlier: Memory) -> bool:
        """Whether it has only added rows to those of an earlier state."""
        return self.since == earlier.since and self.kept is earlier.kept

    def trusted_samples(self) -> Samples:
        samples = self.samples
        return Samples.of(samples.X[self.trusted], samples.Y[self.trusted]) if self.since else samples

    def extended(self, X: Array, Y: Array) -> Memory:
        memory = replace(self, samples=self.samples.extended(X, Y))
        if self.limit != AUTO:
            return memory._within_window(_WINDOW_SLACK if len(X) == 1 else 0)
        while (n := memory.samples.n) - memory.watched >= _BATCH:
            memory = memory._looked_at(min(n, memory.watched + max(_SHORTEST_STRETCH, memory.watched // _STRETCHES)))
        return memory

    def _within_window(self, slack: float) -> Memory:
        if isinstance(self.limit, str) or self.samples.n - self.since <= self.limit:
            return self
        return self._trusting(NO_ROWS, self.samples.n - self.limit + int(slack * self.limit)) or self

    def _trusting(self, kept: Indices, since: int) -> Memory | None:
        """None if those rows would leave nothing to oppose."""
        memory = replace(self, kept=kept, since=since)
        X, Y = (np.ptp(part[memory.trusted], axis=0) for part in (self.samples.X, self.samples.Y))
        return memory if X.any() and Y.all() else None

    def _trusted_before(self, end: int) -> Indices:
        """As witnesses. Of a long past only some, so that the time per row does not grow."""
        recent = max(end - 2 * WINDOWS[-1], self.since)
        older = np.arange(self.since, recent, 1 + (recent - self.since) // (2 * WINDOWS[-1]))
        kept = self.kept[:: 1 + len(self.kept) // (2 * WINDOWS[-1])]
        return np.concatenate([kept, older, np.arange(recent, end)])

    def _looked_at(self, end: int) -> Memory:
        """Score the rows up to ``end``, and act on what the latest ones show."""
        space, start = Space(self.samples), self.watched
        witnesses = self._trusted_before(max(start - _HELD_BACK, (self.since + start) // 2))
        if len(witnesses) < _FEWEST_WITNESSES:
            return replace(self, watched=end)._reviewed(space)
        rows = np.arange(end - 1, start - 1, -(1 + (end - start - 1) // _MOST_SCORED))[::-1]
        witnesses, rows = self._drop_codes(witnesses, rows)
        if not len(rows) or len(witnesses) < _FEWEST_WITNESSES:
            return replace(self, watched=end)
        sizes, partners, _ = space.surprises(rows, reference(witnesses))
        latest, contested = (rows, sizes, partners), contradict(sizes[partners < self.since])
        if self.scored:
            known, sizes, partners = (
                np.concatenate(both)[-2 * WINDOWS[-1] :] for both in zip(self.scored, latest, strict=True)
            )
            latest = known, sizes, partners
        memory = replace(self, watched=end, scored=latest, n_scored=self.n_scored + len(rows))
        if contested and self.next_review:  # the last change may reach further than could be seen
            reviewed = memory._heard_again(space)
            if not reviewed.trusts_the_same(memory):
                return replace(reviewed, scored=None, n_scored=0)
        for window in WINDOWS:  # each is looked at whenever a quarter of it is new
            due = 4 * memory.n_scored // window > 4 * self.n_scored // window and 2 * memory.n_scored > window
            if due and (found := alarm(space, *latest, window, witnesses)):
                return memory._changed(space, *found) or memory
        return memory._reviewed(space)

    def _drop_codes(self, earlier: Indices, new: Indices) -> tuple[Indices, Indices]:
        """A missing-value code says nothing of f."""
        rows = np.concatenate([earlier, new])
        is_code = find_code_rows(np.column_stack([self.samples.X[rows], self.samples.Y[rows]]))
        return earlier[~is_code[: len(earlier)]], new[~is_code[len(earlier) :]]

    def _changed(self, space: Space, began: int, abrupt: bool) -> Memory | None:
        old = self.trusted[self.trusted < began]
        if len(old) < _FEWEST_WITNESSES:
            return None
        wrong, size = stale(space, old, np.arange(began, self.watched), abrupt=abrupt)
        if not wrong.any() or not (memory := self._trusting(old[~wrong], began)):
            return None
        change = Change(self.watched, began, int(wrong.sum()), size, abrupt, self._box(old, wrong))
        review = (2 * self.watched - began) * abrupt
        return replace(
            memory, changes=(*self.changes, change), disputed=old, next_review=review, scored=None, n_scored=0
        )

    def _box(self, old: Indices, wrong: np.ndarray) -> Array | None:
        X = self.samples.X[old[wrong]]
        return None if wrong.all() or not wrong.any() else np.array([X.min(axis=0), X.max(axis=0)])

    def _reviewed(self, space: Space) -> Memory:
        """With more rows of the new f, the part that has changed is known better."""
        if not 0 < self.next_review <= self.watched:
            return self
        last = self.changes[-1]
        again = self.watched - last.began < 2**_REVIEWS * (last.noticed - last.began)
        return replace(self, next_review=(2 * self.watched - last.began) * again)._heard_again(space)

    def _heard_again(self, space: Space) -> Memory:
        *earlier, last = self.changes
        wrong = stale(space, self.disputed, np.arange(last.began, self.watched), abrupt=True)[0]
        kept = self.disputed[~wrong]
        if np.isin(self.kept, kept).all() and len(kept) - len(self.kept) < _WORTH_RELEARNING * len(self.trusted):
            return self
        last = replace(last, forgotten=int(wrong.sum()), box=self._box(self.disputed, wrong))
        return replace(self, changes=(*earlier, last))._trusting(kept, self.since) or self
