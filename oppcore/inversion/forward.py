"""A fitted model of f, with what is known of its errors: all that is needed to ask it for inputs."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
lazy from scipy.spatial import KDTree

from oppcore.checks import Array, Indices, spans
from oppcore.fuzzy.learning import Fit, RuleLearner
from oppcore.inversion.possible import Possible
from oppcore.inversion.rows import NO_ROW, Answers
from oppcore.learners.default.learner import DefaultFit, DefaultLearner
from oppcore.stats.diagnostics import is_noisy
from oppcore.stats.intervals import CrossValidatedIntervals, Intervals

HARMLESS = 0.004  # of the range: an answer that is expected to miss by less is as good as exact
MOST_ROWS_JUDGED = 2000
_FOLDS = 5


class Forward(ABC):
    """X is (n, d) and Y is (n, m). Unless it judges itself, a model is taken at its word: it sets no row aside,
    and no sample answers in its place."""

    judges_itself = False
    wild: Indices = np.empty(0, dtype=np.intp)
    log_inputs: tuple[int, ...] = ()

    def __init__(self, fit: Fit, learner: RuleLearner, X: Array, Y: Array, possible: Possible) -> None:
        self.fit, self.learner, self.X, self.Y, self.possible = fit, learner, X, Y, possible

    def __reduce__(self) -> tuple[type[Forward], tuple]:
        """Pickle without the cached solvers."""
        return type(self), (self.fit, self.learner, self.X, self.Y, self.possible)

    @cached_property
    def noisy(self) -> bool:
        """Whether the samples deviate from f. If not, they are the last word on it."""
        fit = self.fit
        regressions = (
            fit.regressions if isinstance(fit, DefaultFit) else DefaultLearner().fit_regressions(self.X, self.Y)
        )
        return any(is_noisy(regression.model) for regression in regressions)

    @property
    def predicts(self) -> bool:
        """Whether the inputs tell anything of the output."""
        return True

    @abstractmethod
    def answers(self, wanted: Array, near: Array | None, held: tuple[int, ...] = ()) -> Answers:
        """One answer for each wanted output (n, m): the least change from ``near``, or else the surest."""

    @abstractmethod
    def every(self, wanted: Array, near: Array | None = None) -> Answers:
        """Several answers for each wanted output: one per branch, or well-spread points of the level set."""

    def best(self, wanted: Array, X: Array) -> Answers:
        """The answers nearest to the rows X, unless much surer ones lie elsewhere."""
        return self.answers(wanted, X)

    def predicted(self, answers: Answers) -> Array:
        """The outputs to expect, (k, m). A sample that is exact knows its own."""
        predicted = self.fit.infer(answers.points) if answers.predicted is None else answers.predicted
        copied = (answers.rows != NO_ROW)[:, None]
        if not self.predicts:
            return self.fit.infer(answers.points)
        return predicted if self.noisy else np.where(copied, self.Y[answers.rows], predicted)

    @cached_property
    def unseen(self) -> tuple[Indices, Array]:
        """Some rows, and their outputs less what a model that has not seen them predicts, (k, m)."""
        ends = self._never_left_out
        rows = np.random.default_rng(0).permutation(np.setdiff1d(self.kept, ends))[: _FOLDS * MOST_ROWS_JUDGED]
        errors = self.Y[rows]
        for fold in np.arange(min(_FOLDS, len(rows))):
            out = np.arange(len(rows)) % _FOLDS == fold
            taught = np.append(rows[~out], ends)
            errors[out] -= self.learner.learn(self.X[taught], self.Y[taught]).infer(self.X[rows[out]])
        return rows, errors

    @property
    def _never_left_out(self) -> Indices:
        return np.arange(0)

    def chance_errors(self, points: Array) -> Array:
        """Errors such as new measurements at these points would show, (k, m); the same whenever they are asked for.

        Not the nearest row but the next lends its own: an answer may be that very row, picked for its noise.
        """
        tree, errors = self._lenders
        return errors[tree.query(points / self.range, [min(2, tree.n)])[1][:, 0]]

    @cached_property
    def _lenders(self) -> tuple[KDTree, Array]:
        rows, errors = self.unseen
        tame = ~np.isin(rows, self.wild)
        return KDTree(self.X[rows[tame]] / self.range), errors[tame]

    @cached_property
    def error(self) -> Array:
        """The root mean square error to expect on a new row, noise included, (m,)."""
        return np.sqrt(np.mean(self.unseen[1] ** 2, axis=0))

    @cached_property
    def intervals(self) -> list[Intervals]:
        """The 95% intervals of each output."""
        rows, residuals = self.unseen
        retained = self.X[self.kept[:: 1 + len(self.kept) // (_FOLDS * MOST_ROWS_JUDGED)]]
        pairs = zip(self.Y[rows].T, residuals.T, strict=True)
        return [CrossValidatedIntervals(self.X[rows], y, each, retained, self._limits) for y, each in pairs]

    def input_intervals(self, answers: Answers, low: Array, high: Array) -> dict[int, tuple[Array, Array]]:
        """For a single input: how far it can go from each answer while the output stays within these."""
        return {}

    @cached_property
    def kept(self) -> Indices:
        return np.delete(np.arange(len(self.Y)), self.wild)

    @cached_property
    def unit(self) -> Array:
        """The range of each output, (m,)."""
        kept = self.Y[self.kept]
        return spans(kept.min(axis=0), kept.max(axis=0))

    @cached_property
    def _limits(self) -> tuple[Array, Array]:
        retained = self.X[self.kept] if len(self.wild) else self.X
        return retained.min(axis=0), retained.max(axis=0)

    @property
    def range(self) -> Array:
        """The range of each input, (d,)."""
        return spans(*self._limits)

    @cached_property
    def outputs(self) -> Array:
        """f as learned at each sample, within the range of those that are kept."""
        if not (self.noisy and self.predicts):
            return self.Y
        kept = self.Y[self.kept]
        learned = np.clip(self.fitted, kept.min(axis=0), kept.max(axis=0))
        return np.where(np.ptp(learned, axis=0) > 0, learned, self.Y)

    @cached_property
    def fitted(self) -> Array:
        return self.fit.infer(self.X)

    @cached_property
    def inside(self) -> Indices:
        """The kept rows that are within the bounds."""
        within = np.asarray(((self.possible.low <= self.X) & (self.possible.high >= self.X)).all(axis=1))
        within[self.wild] = False
        return within.nonzero()[0]
