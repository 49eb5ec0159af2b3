"""The paper's way: mine a partner for each sample, and learn the map from (x, y) to the partner's x."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.records import Record
from oppcore.inversion.forward import Forward
from oppcore.inversion.rows import NO_ROW, Answers
from oppcore.learners.default.learner import DefaultLearner
from oppcore.opposites.backlog import LONG_STREAM, Backlog
from oppcore.opposites.columns import Names
from oppcore.opposites.mining import nearest_rows
from oppcore.opposites.notes import Numbering, notes_on_inputs
from oppcore.opposites.options import Options
from oppcore.opposites.samples import Samples
from oppcore.opposites.schemes import Extent
from oppcore.opposites.strategy import Strategy, Taught


@dataclass(frozen=True, eq=False)
class _TaughtPairs(Taught):
    partners: Indices

    @cached_property
    def forward(self) -> Forward:
        """The mined rules know opposites and nothing of f, so the default learner is asked when that is needed."""
        learner = DefaultLearner(None, self.options.seed, self.options.degree, self.options.reject_outliers)
        fit = learner.learn(self.samples.X, self.samples.Y)
        return self.forward_model(fit, learner, self.find_possible(fit))


@dataclass(frozen=True, eq=False)
class Mined(Strategy):
    what_rules_say = "These rules go straight from a sample to its mined opposite; the answer is their weighted mean."
    how_rules_answer = (
        "The input and its output fire the rules. The answer is the sum of share × proposal, kept within the bounds."
    )

    taught: _TaughtPairs

    @classmethod
    def learn(cls, options: Options, samples: Samples) -> Self:
        partners = _partners(options, samples)
        fit = options.learner.learn(*cls._pairs(samples, partners))
        return cls(_TaughtPairs(options, samples, fit, partners), samples)

    @classmethod
    def restore(cls, options: Options, samples: Samples, record: Record) -> Self:
        partners = _partners(options, samples)
        fit = options.saved_learner.from_record(record, *cls._pairs(samples, partners))
        return cls(_TaughtPairs(options, samples, fit, partners), samples)

    def _updated(self, samples: Samples) -> Self:
        before, options = self.taught, self.taught.options
        partners = _partners(options, samples)
        revised = (partners[: before.samples.n] != before.partners).nonzero()[0]
        fit = options.learner.update(before.fit, *self._pairs(samples, partners), revised)
        return type(self)(_TaughtPairs(options, samples, fit, partners), samples)

    @classmethod
    def _pairs(cls, samples: Samples, partners: Indices) -> tuple[Array, Array]:
        return cls.rule_points(samples.X, samples.Y), cls.rule_targets(samples.X, samples.Y, partners)

    def _backlog_after(self, samples: Samples) -> Backlog | None:
        if self.taught.samples.n < LONG_STREAM:
            return None
        backlog = self.backlog or Backlog(self.taught.samples)
        return backlog.after(samples, self.samples.n, samples.n - self.samples.n)

    @property
    def extent(self) -> Extent:
        return self.taught.options.extent(self.samples.output_extent)

    @property
    def forward(self) -> Forward:
        return self.taught.forward

    def opposites(self, X: Array, Y: Array) -> Answers:
        points = self.taught.possible.nearest(self.taught.fit.infer(self.rule_points(X, Y)))
        return Answers(np.arange(len(X)), points, None, np.full(len(X), NO_ROW))

    def notes(self, names: Names, numbers: Numbering) -> list[str]:
        return notes_on_inputs(self.taught.possible, names)

    @staticmethod
    def rule_points(X: Array, y: Array) -> Array:
        return np.column_stack([X, y])

    @staticmethod
    def rule_targets(X: Array, y: Array, partners: Indices) -> Array:
        return X.take(partners, axis=0)

    @staticmethod
    def rule_names(inputs: Sequence[str], outputs: Sequence[str]) -> tuple[list[str], list[str]]:
        return [*inputs, *outputs], [f"opposite {name}" for name in inputs]

    @staticmethod
    def firing_points(x: Array, y: Array | float, opposites: Array) -> Array:
        return np.append(x, y)[None]


def _partners(options: Options, samples: Samples) -> Indices:
    """Algorithm 1's partner of each sample, by the samples' own range unless one is given."""
    return nearest_rows(samples.Y, options.scheme.printed(samples.Y, options.extent(samples.output_extent)))
