"""The solved way: learn f itself, and solve it for the opposite output."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from oppcore.checks import NO_ROWS, Array, Indices
from oppcore.fuzzy.records import Record
from oppcore.inversion.forward import Forward
from oppcore.inversion.possible import Possible
from oppcore.inversion.rows import Answers
from oppcore.learners.default.learner import DefaultFit
from oppcore.opposites.backlog import LONG_STREAM, Backlog
from oppcore.opposites.columns import Names
from oppcore.opposites.notes import Numbering, notes_on_fit, notes_on_inputs
from oppcore.opposites.options import Options
from oppcore.opposites.samples import Samples
from oppcore.opposites.schemes import Extent
from oppcore.opposites.strategy import Strategy, Taught

_FORETOLD = 1e-7  # of the range: a row that the rules miss by less teaches them nothing
_MOST_NEWS = 400  # from one row, or every typo would count as a discovery
_RECORD_MISS, _LEAST_RECORD = 2.0, 1e-3  # times the largest miss among the rows taught; and of the range
_ROWS_FOR_MISSES = 20_000


@dataclass(frozen=True, eq=False)
class _TaughtFunction(Taught):
    @cached_property
    def possible(self) -> Possible:
        return self.find_possible(self.fit)

    @cached_property
    def forward(self) -> Forward:
        return self.forward_model(self.fit, self.options.learner, self.possible)

    @cached_property
    def learned_extent(self) -> Extent | None:
        """None where it is the samples' own."""
        forward = self.forward
        if forward.outputs is forward.Y and not len(forward.wild):
            return None
        extent = Extent.of(forward.outputs[forward.kept])
        if isinstance(self.fit, DefaultFit) and self.fit.output_extent is not None:
            low, high, mean = self.fit.output_extent
            return replace(extent, low=low, high=high, mean=mean)
        return extent

    def misses(self, X: Array, Y: Array) -> Array:
        """How far the rules miss each row, as a share of the range."""
        return (np.abs(Y - self.fit.infer(X)) / self.forward.unit).max(axis=1)

    @cached_property
    def own_misses(self) -> tuple[float, float]:
        """The usual square of a miss on the rows taught, and the largest miss."""
        forward = self.forward
        rows = np.concatenate([forward.wild, forward.kept[:: 1 + self.samples.n // _ROWS_FOR_MISSES]])
        misses = self.misses(forward.X[rows], forward.Y[rows])
        usual = float(np.mean(misses[len(forward.wild) :] ** 2))
        return max(usual, _FORETOLD**2), max(float(misses.max()), _LEAST_RECORD)


@dataclass(frozen=True, eq=False)
class Solved(Strategy):
    what_rules_say = "These rules describe f itself, piece by piece, and are solved for the opposite output."
    how_rules_answer = "The rules describe f, so the answer is an input at which their blend gives the opposite output."

    taught: _TaughtFunction

    @classmethod
    def learn(cls, options: Options, samples: Samples) -> Self:
        return cls(_TaughtFunction(options, samples, options.learner.learn(samples.X, samples.Y)), samples)

    @classmethod
    def restore(cls, options: Options, samples: Samples, record: Record) -> Self:
        fit = options.saved_learner.from_record(record, samples.X, samples.Y)
        return cls(_TaughtFunction(options, samples, fit), samples)

    def _updated(self, samples: Samples) -> Self:
        options = self.taught.options
        fit = options.learner.update(self.taught.fit, samples.X, samples.Y, NO_ROWS)
        return type(self)(_TaughtFunction(options, samples, fit), samples)

    def _backlog_after(self, samples: Samples) -> Backlog | None:
        taught = self.taught
        X, Y = samples.X[self.samples.n :], samples.Y[self.samples.n :]
        backlog = self.backlog or Backlog(taught.samples)
        if taught.samples.n < LONG_STREAM:
            if not (isinstance(taught.fit, DefaultFit) and np.array_equal(samples.limits, taught.samples.limits)):
                return None
            return backlog if taught.fit.can_defer(X, Y, samples.n, taught.forward.unit) else None
        misses = taught.misses(X, Y)
        usual, largest = taught.own_misses
        if misses.max() > _RECORD_MISS * largest:
            return None
        return backlog.after(samples, self.samples.n, float(np.clip(misses**2 / usual, 1, _MOST_NEWS).sum()))

    @property
    def extent(self) -> Extent:
        return self.taught.options.extent(self.taught.learned_extent or self.samples.output_extent)

    @property
    def forward(self) -> Forward:
        return self.taught.forward

    def opposites(self, X: Array, Y: Array) -> Answers:
        return self.forward.best(self.wanted(Y), X)

    def every(self, X: Array, Y: Array) -> Answers:
        return self.forward.every(self.wanted(Y), X)

    @property
    def wild_rows(self) -> Indices:
        return self.forward.wild

    @property
    def log_inputs(self) -> tuple[int, ...]:
        return self.forward.log_inputs

    def notes(self, names: Names, numbers: Numbering) -> list[str]:
        return notes_on_fit(self.forward, self.wanted, names, numbers) + notes_on_inputs(self.taught.possible, names)

    @staticmethod
    def rule_points(X: Array, y: Array) -> Array:
        return X

    @staticmethod
    def rule_targets(X: Array, y: Array, partners: Indices) -> Array:
        return y.reshape(len(X), -1)

    @staticmethod
    def rule_names(inputs: Sequence[str], outputs: Sequence[str]) -> tuple[list[str], list[str]]:
        return list(inputs), list(outputs)

    @staticmethod
    def firing_points(x: Array, y: Array | float, opposites: Array) -> Array:
        return opposites if len(x) == 1 else opposites[:1]
