"""Models of one output along one input; any other input is constant."""

from functools import cached_property

import numpy as np
from scipy.special import ndtri

from oppcore.checks import Array, Indices
from oppcore.fuzzy.curve_rules import CurveRules
from oppcore.inversion.curve import CurveSolver, Fallback
from oppcore.inversion.default_model import DefaultForward
from oppcore.inversion.forward import HARMLESS, MOST_ROWS_JUDGED, Forward
from oppcore.inversion.rows import NO_ROW, Answers, Rows
from oppcore.inversion.tabulation import Table, tabulate, tabulate_rules
from oppcore.learners.default.criterion import RELATIVE_ACCURACY
from oppcore.stats.intervals import NORMAL_CRITICAL_VALUE

_TURN_THRESHOLD = 5.0  # standard errors that a rise and fall must exceed to count as a turn
_GOLDEN = (5**0.5 - 1) / 2  # any run of its multiples is spread evenly between whole numbers


class AnyCurve(Forward):
    @cached_property
    def axis(self) -> int:
        return int(np.subtract(*self._limits).argmin())

    @property
    def _never_left_out(self) -> Indices:
        """The two end rows: without one the model would have to extrapolate, which no answer between them does."""
        x = self.X[self.kept, self.axis]
        return self.kept[[x.argmin(), x.argmax()] if len(x) > 2 else []]

    def _height(self, x: Array) -> Array:
        return self.fit.infer(np.where(np.arange(self.X.shape[1]) == self.axis, x[:, None], self._limits[0]))[:, 0]

    def _table(self, low: float, high: float) -> Table:
        return tabulate(self._height, self.X[:, self.axis], low, high)

    def _fallback(self) -> Fallback | None:
        return None

    @cached_property
    def _solver(self) -> CurveSolver:
        table = self._table(self.possible.low[self.axis], self.possible.high[self.axis])
        return CurveSolver(table, self.axis, self._limits[0], self.possible, self.noisy, self._fallback())

    def answers(self, wanted: Array, near: Array | None, held: tuple[int, ...] = ()) -> Answers:
        if near is None:  # the lowest root
            return self._solver.nearest(np.full(len(wanted), self.possible.low[self.axis]), wanted[:, 0])
        if self.axis in held:
            return Answers(np.arange(len(near)), near.copy(), None, np.full(len(near), NO_ROW))
        answers = self._solver.nearest(near[:, self.axis], wanted[:, 0])
        for axis in held:
            answers.points[:, axis] = near[:, axis]
        return answers

    def every(self, wanted: Array, near: Array | None = None) -> Answers:
        return self._solver.every(wanted[:, 0])

    def input_intervals(self, answers: Answers, low: Array, high: Array) -> dict[int, tuple[Array, Array]]:
        return {self.axis: self._solver.stretch_within(answers.points[:, self.axis], low[:, 0], high[:, 0])}


class DefaultCurve(DefaultForward, AnyCurve):
    """The default learner's."""

    @cached_property
    def _errors(self) -> tuple[Array, Array, Array, Array]:
        """At some nodes and between them: x, the standard error of f, the rules' distance from f, and the noise."""
        regression = self.fit.regressions[0]
        nodes = regression.model.smoother.observations.points[:, 0]
        nodes = np.interp(np.arange(2 * len(nodes) - 1) / 2, np.arange(len(nodes)), nodes)
        x = regression.model.form.inputs.inverse(nodes[None])[:, 0]
        X = np.where(np.arange(self.X.shape[1]) == self.axis, x[:, None], self._limits[0])
        means, variances, noise = regression.predict(X)
        return x, np.sqrt(variances), np.abs(self.fit.infer(X)[:, 0] - means), np.sqrt(noise)

    def _interpolate_error(self, x: Array) -> Array:
        nodes, errors, distances, _ = self._errors
        return np.interp(x, nodes, np.hypot(errors, distances))

    def _interpolate_noise(self, x: Array) -> Array:
        return np.interp(x, self._errors[0], self._errors[3])

    @cached_property
    def error(self) -> Array:
        """As the regression expects it: leaving out a row at an end would measure an extrapolation."""
        expected = np.mean(np.sum(np.square(self._errors[1:]), axis=0))
        rows = self.kept[:: 1 + len(self.kept) // MOST_ROWS_JUDGED]
        return np.sqrt([max(expected, np.mean((self.Y[rows] - self.fit.infer(self.X[rows])) ** 2))])

    def chance_errors(self, points: Array) -> Array:
        x, nodes = points[:, self.axis], self._errors[0][::2]
        nearest = np.rint(np.interp(x, nodes, np.arange(len(nodes))))
        deviations = np.hypot(self._interpolate_error(x), self._interpolate_noise(x))
        return (deviations * ndtri((nearest + 0.5) * _GOLDEN % 1))[:, None]

    def _table(self, low: float, high: float) -> Table:
        assert isinstance(self.fit.rules, CurveRules)
        errors, distances = (part[::2] for part in self._errors[1:3])
        typical = max(np.median(errors), np.sqrt(np.mean(distances**2)), 10 * RELATIVE_ACCURACY * self.unit[0])
        return tabulate_rules(self.fit.rules, _TURN_THRESHOLD * float(typical), low, high)

    def _fallback(self) -> Fallback | None:
        """A sample can be surer than a root only where the rules err by more than the noise."""
        x, errors, distances, noise = self._errors
        noise = NORMAL_CRITICAL_VALUE * noise * self.noisy
        slack = HARMLESS * self.unit[0]
        if (self.predicts and (np.hypot(NORMAL_CRITICAL_VALUE * errors, distances) < noise + slack).all()) or not len(
            self.inside
        ):
            return None
        # Replicates stand together: one whose noise happens to give the target is no better an answer for that.
        _, firsts, groups, counts = np.unique_all(self.X[self.inside, self.axis])
        means = np.bincount(groups, self.Y[self.inside, 0]) / counts
        rows = Rows(self.X[self.inside[firsts]], means[:, None], self.inside[firsts])
        # A root is compared at the upper end of its interval, and so is a noisy sample.
        root_errors = np.hypot(NORMAL_CRITICAL_VALUE * errors, distances) if self.predicts else errors + 1e100
        return Fallback(rows, lambda at: np.interp(at, x, root_errors), lambda at: np.interp(at, x, noise), slack)
