"""The default learner's options, and its state after some rows."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np

from oppcore.checks import NO_ROWS, Array, Indices, as_count, quote
from oppcore.fuzzy.curve_rules import CurveRules
from oppcore.fuzzy.gaussian import column_ranges
from oppcore.fuzzy.records import Record, read_array, read_indices, require
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.fuzzy.tree_rules import TreeRules
from oppcore.learners.default.criterion import RELATIVE_ACCURACY
from oppcore.learners.default.curve import find_monotone_alternative, fit_curve_rules
from oppcore.learners.default.records import dump_rules, load_rules
from oppcore.learners.default.regression_records import dump_regression, load_regression
from oppcore.learners.default.surface import SurfaceProjection
from oppcore.learners.default.targets import MAX_DEGREE
from oppcore.stats.regression import Regression, fit_regression

type Degree = int | Literal["auto"]

_MAX_PENDING_FRACTION = 0.04  # of the fitted rows: so many more shrink a standard error by 2%
_MAX_REPRODUCED_FRACTION = 0.25  # the same for rows that the rules reproduce, and that teach them nothing


def as_degree(value: Any) -> Degree:
    """Validate the option ``degree``."""
    if not isinstance(value, str):
        return as_count(value, "degree", 0, MAX_DEGREE)
    if value.strip().lower() != "auto":
        raise ValueError(f'degree is {quote(value)}; give "auto" or a whole number from 0 to {MAX_DEGREE}.')
    return "auto"


@dataclass(frozen=True, eq=False)
class DefaultFit:
    """Rules, and the regression of each output that they approximate.

    Attributes
    ----------
    rules : RuleBase
    regressions : tuple of Regression
    n_rows : int
    output_extent : ndarray of shape (3, m), or None
        The minimum, maximum and mean of f, if a saved model gives them.
    """

    rules: RuleBase
    regressions: tuple[Regression, ...]
    n_rows: int
    output_extent: Array | None = None

    @cached_property
    def outliers(self) -> Indices:
        return reduce(np.union1d, (regression.outliers for regression in self.regressions), NO_ROWS)

    def infer(self, X: Array) -> Array:
        return self.rules.infer(X)

    def can_defer(self, X: Array, Y: Array, row_count: int, output_ranges: Array) -> bool:
        """Return whether new rows, which bring the total to ``row_count``, are few and as the regressions predict."""
        growth = row_count / self.n_rows - 1
        if growth > _MAX_REPRODUCED_FRACTION or not isinstance(self.rules, CurveRules | TreeRules):
            return False
        if (np.abs(self.rules.infer(X) - Y) <= 5 * RELATIVE_ACCURACY * output_ranges).all():
            return True
        if growth > _MAX_PENDING_FRACTION:
            return False
        return all(regression.is_expected(X, y) for regression, y in zip(self.regressions, Y.T, strict=True))


@dataclass(frozen=True)
class DefaultLearner:
    max_rules: int | None = None
    seed: int = 0
    degree: Degree = "auto"
    reject_outliers: bool = True

    def learn(self, X: Array, Y: Array) -> DefaultFit:
        return self.update(None, X, Y, NO_ROWS)

    def fit_regressions(self, X: Array, Y: Array, before: DefaultFit | None = None) -> tuple[Regression, ...]:
        starts = before.regressions if before else [None] * Y.shape[1]
        pairs = zip(Y.T, starts, strict=True)
        return tuple(
            fit_regression(X, y, start, outliers=None if self.reject_outliers else NO_ROWS) for y, start in pairs
        )

    def update(self, fit: DefaultFit | None, X: Array, Y: Array, revised: Indices) -> DefaultFit:
        """Rules of another kind, as when a constant input begins to vary, are replaced."""
        regressions = self.fit_regressions(X, Y, fit)
        inliers = np.delete(np.arange(len(X)), np.concatenate([each.outliers for each in regressions]))
        inliers = inliers if len(inliers) else regressions[0].model.rows
        domain = column_ranges(X[inliers] if len(inliers) < len(X) else X)[0]
        degree = None if self.degree == "auto" else self.degree
        new_row_count = len(X) - fit.n_rows if fit else len(X)
        before = fit.rules if fit else None
        max_rules = self.max_rules
        if max_rules and degree is not None:  # no more coefficients than rows, so that rules appear as rows arrive
            max_rules = min(max_rules, max(len(inliers) // (1 + min(degree, 1) * len(regressions[0].axes)), 1))
        rules: RuleBase
        if len(regressions) == len(regressions[0].axes) == 1 and np.ptp(domain, axis=0).any():
            curve = before if isinstance(before, CurveRules) and before.axis == regressions[0].axes[0] else None
            rules = fit_curve_rules(regressions[0], X, domain, degree, max_rules, curve, new_row_count)
            if interpolation := find_monotone_alternative(regressions[0], rules, X, Y[:, 0]):
                rules = fit_curve_rules(interpolation, X, domain, degree, max_rules, curve, new_row_count)
        else:
            projection = SurfaceProjection(regressions, X, Y, inliers, domain, degree, max_rules, self.seed)
            rules = projection.fit(before if isinstance(before, TreeRules) else None, new_row_count)
        return DefaultFit(rules, regressions, len(X))

    def to_record(self, fit: DefaultFit) -> dict[str, Any]:
        regressions = [dump_regression(regression) for regression in fit.regressions]
        return {**dump_rules(fit.rules), "regressions": regressions, "output_extent": fit.output_extent}

    def from_record(self, record: Record, X: Array, Y: Array) -> DefaultFit:
        """A record without regressions has its ``outliers`` instead, and the regressions are fitted to the others."""
        rules = load_rules(record, X.shape[1], Y.shape[1])
        if record["regressions"] is None:
            outliers = read_indices(record, "outliers", len(X), -1)
            regressions = tuple(fit_regression(X, y, None, outliers=outliers) for y in Y.T)
        else:
            regressions = tuple(load_regression(each, *X.shape) for each in record["regressions"])
        require(len(regressions) == Y.shape[1], "regressions")
        extent = None if record["output_extent"] is None else read_array(record, "output_extent", 3, Y.shape[1])
        return DefaultFit(rules, regressions, len(X), extent)
