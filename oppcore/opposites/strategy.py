"""What the two ways to an opposite have in common. An instance is all that a fitted learner knows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from oppcore.checks import NO_ROWS, Array, Indices
from oppcore.fuzzy.curve_rules import CurveRules
from oppcore.fuzzy.learning import Fit, RuleLearner
from oppcore.fuzzy.records import Record
from oppcore.inversion.curve_models import AnyCurve, DefaultCurve
from oppcore.inversion.forward import Forward
from oppcore.inversion.possible import Possible
from oppcore.inversion.rows import Answers
from oppcore.inversion.surface_models import AnySurface, DefaultSurface
from oppcore.learners.default.learner import DefaultFit
from oppcore.opposites.backlog import Backlog
from oppcore.opposites.columns import Names
from oppcore.opposites.notes import Numbering
from oppcore.opposites.options import Options
from oppcore.opposites.samples import Samples
from oppcore.opposites.schemes import Extent


@dataclass(frozen=True, eq=False)
class Taught:
    """A fit and the samples that it was taught. Later states share it, and what is cached on it, while rows wait."""

    options: Options
    samples: Samples
    fit: Fit

    @property
    def bounds(self) -> Array:
        return self.samples.input_limits.T if self.options.bounds is None else self.options.bounds

    def find_possible(self, fit: Fit) -> Possible:
        """Return the possible answers of a model of f: it is not extrapolated beyond the rows that it retains."""
        X, limits = self.samples.X, self.samples.input_limits.T
        if isinstance(fit, DefaultFit) and len(fit.outliers):
            X, limits = np.delete(X, fit.outliers, axis=0), fit.rules.domain.T
        if self.options.bounds is not None:
            limits = np.clip(limits, *self.options.bounds.T[:, :, None])
        return Possible.of(X, limits, self.options.discrete)

    @cached_property
    def possible(self) -> Possible:
        return Possible.of(self.samples.X, self.bounds, self.options.discrete)

    def forward_model(self, fit: Fit, learner: RuleLearner, possible: Possible) -> Forward:
        """A model of f on these samples, ready to be solved."""
        low, high = fit.rules.domain if isinstance(fit, DefaultFit) else self.samples.input_limits
        kind: type[Forward]
        if isinstance(fit, DefaultFit) and isinstance(fit.rules, CurveRules):
            kind = DefaultCurve
        elif np.count_nonzero(high > low) == self.samples.Y.shape[1] == 1:
            kind = AnyCurve
        else:
            kind = DefaultSurface if isinstance(fit, DefaultFit) else AnySurface
        return kind(fit, learner, self.samples.X, self.samples.Y, possible)


@dataclass(frozen=True, eq=False)
class Strategy(ABC):
    """It never changes, so a copy of a learner is an exact snapshot and a failed update is harmless."""

    what_rules_say: ClassVar[str]
    how_rules_answer: ClassVar[str]

    taught: Taught
    samples: Samples  # those taught, and then any that wait
    backlog: Backlog | None = None

    @classmethod
    @abstractmethod
    def learn(cls, options: Options, samples: Samples) -> Self:
        """Learn from nothing."""

    @classmethod
    @abstractmethod
    def restore(cls, options: Options, samples: Samples, record: Record) -> Self:
        """The state whose rules, taught all these samples, were saved as ``record``."""

    @abstractmethod
    def _updated(self, samples: Samples) -> Self:
        """Teach the rules every row."""

    @abstractmethod
    def _backlog_after(self, samples: Samples) -> Backlog | None:
        """The rows that wait once the samples have grown to these, or None if they must be taught now."""

    def extended(self, samples: Samples) -> Self:
        """The state after more rows. They wait only while they would not change an answer."""
        backlog = self._backlog_after(samples)
        return self._updated(samples) if backlog is None else replace(self, samples=samples, backlog=backlog)

    def with_waiting(self, samples: Samples) -> Self:
        """The state in which the rows beyond those taught were waiting when it was saved."""
        return replace(self, samples=samples, backlog=self._backlog_after(samples))

    @property
    @abstractmethod
    def extent(self) -> Extent:
        """The minimum, maximum and mean that the scheme uses."""

    def wanted(self, Y: Array) -> Array:
        return self.taught.options.scheme(Y, self.extent)

    @property
    @abstractmethod
    def forward(self) -> Forward:
        """A model of f, which answers for any target and predicts what any answer gives."""

    @abstractmethod
    def opposites(self, X: Array, Y: Array) -> Answers:
        """One opposite per row."""

    def every(self, X: Array, Y: Array) -> Answers:
        """All the opposites that are known for each row."""
        return self.opposites(X, Y)

    @property
    def wild_rows(self) -> Indices:
        return NO_ROWS

    @property
    def log_inputs(self) -> tuple[int, ...]:
        return ()

    @abstractmethod
    def notes(self, names: Names, numbers: Numbering) -> list[str]:
        """What a user should know before trusting the answers."""

    @staticmethod
    @abstractmethod
    def rule_points(X: Array, y: Array) -> Array:
        """Samples as the rules take them."""

    @staticmethod
    @abstractmethod
    def rule_targets(X: Array, y: Array, partners: Indices) -> Array:
        """What the rules are taught to give for each sample, (n, outputs of the rules)."""

    @staticmethod
    @abstractmethod
    def rule_names(inputs: Sequence[str], outputs: Sequence[str]) -> tuple[list[str], list[str]]:
        """The names of the rules' inputs and outputs."""

    @staticmethod
    @abstractmethod
    def firing_points(x: Array, y: Array | float, opposites: Array) -> Array:
        """Where the rules fire to give these opposites (k, d) of the point x (d,)."""
