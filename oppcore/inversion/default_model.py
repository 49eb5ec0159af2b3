"""What the default learner's regressions tell a solver: outliers, errors and intervals."""

from functools import cached_property

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.inversion.forward import MOST_ROWS_JUDGED, Forward
from oppcore.learners.default.learner import DefaultFit
from oppcore.stats.diagnostics import is_predictive
from oppcore.stats.intervals import Intervals, ModelIntervals


class DefaultForward(Forward):
    judges_itself = True
    fit: DefaultFit

    @property
    def wild(self) -> Indices:  # type: ignore[override]
        return self.fit.outliers

    @property
    def log_inputs(self) -> tuple[int, ...]:  # type: ignore[override]
        rules = self.fit.rules
        variables = {variable for rule in {0, len(rules) - 1} for variable in rules.consequent(rule).variables}
        inputs = (variable for variable in variables if not variable.is_mix)
        return tuple(sorted(variable.axes[0] for variable in inputs if variable.scales[0].kind != "linear"))

    @cached_property
    def predicts(self) -> bool:
        return any(is_predictive(each.model, y) for each, y in zip(self.fit.regressions, self.Y.T, strict=True))

    @cached_property
    def intervals(self) -> list[Intervals]:
        return [ModelIntervals(each, y) for each, y in zip(self.fit.regressions, self.Y.T, strict=True)]

    @cached_property
    def unseen(self) -> tuple[Indices, Array]:
        """The rules' residuals, plus what leaving each row out changes in the regression that they approximate."""
        regressions = self.fit.regressions
        rows = np.setdiff1d(regressions[0].model.rows, self.wild, assume_unique=True)
        rows = rows[:: 1 + len(rows) // MOST_ROWS_JUDGED] if len(rows) else regressions[0].model.rows
        changes = np.column_stack(
            [each.compute_influences(rows, y) for each, y in zip(regressions, self.Y.T, strict=True)]
        )
        return rows, self.Y[rows] - self.fit.infer(self.X[rows]) + changes
