"""Models of several inputs, or of several outputs."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from oppcore.checks import Array
from oppcore.inversion.default_model import DefaultForward
from oppcore.inversion.descent import Surface, lengths
from oppcore.inversion.forward import MOST_ROWS_JUDGED, Forward
from oppcore.inversion.least_change import least_change
from oppcore.inversion.nearest import NearestPoints
from oppcore.inversion.rows import NO_ROW, Answers, Rows
from oppcore.inversion.segments import search_segments
from oppcore.inversion.support import Support
from oppcore.inversion.surface import Drift, SurfaceSolver
from oppcore.stats.diagnostics import has_unresolved_detail

_ENOUGH_STARTS, _ENOUGH_ANSWERS = 200, 10  # within the bounds; with fewer, other samples are moved there
_AS_GOOD_AS_EXACT = (
    0.002  # of the gaps between the samples' outputs: rules that miss by less need no sample to start from
)
_MAX_UNEXPLAINED = 0.9  # of the variance of an output
_NEIGHBOURS = 4
_VERY_NOISY, _ROWS_FOR_SLOPES = 0.025, 100  # a median miss, as a share of the range
_PRECISION = 1e-4  # of the model's own error: how closely it is worth solving


class AnySurface(Forward):
    @cached_property
    def _typical_error(self) -> float:
        """The median residual, as a fraction of the range, of the output for which it is largest."""
        rows = self.kept[:: 1 + len(self.kept) // MOST_ROWS_JUDGED]
        residuals = self.unseen[1] if self.judges_itself else self.Y[rows] - self.fit.infer(self.X[rows])
        return float((np.median(np.abs(residuals), axis=0) / self.unit).max())

    @cached_property
    def _surface(self) -> Surface:
        gradient = getattr(getattr(self.fit, "rules", None), "value_and_gradient", None)
        return Surface(self.fit.infer, gradient, self.unit, self.possible.span, self.possible.centre)

    @cached_property
    def _support(self) -> Support:
        return Support(self.X, self.possible)

    def _rows(self, outputs: Array, enough: int) -> Rows:
        inside = self.inside
        rows = Rows(self.X if len(inside) == len(self.X) else self.X[inside], outputs[inside] / self.unit, inside)
        if len(inside) >= min(enough, len(self.kept)):
            return rows
        others = np.setdiff1d(self.kept, inside)
        moved = self.possible.nearest(self.X[others[:: 1 + len(others) // MOST_ROWS_JUDGED]])
        heights = np.concatenate([rows.heights, self._surface.height(moved)])
        return Rows(np.concatenate([rows.X, moved]), heights, np.append(inside, np.full(len(moved), NO_ROW)))

    @cached_property
    def _starts(self) -> Rows:
        """The samples at the heights that the model gives them."""
        return self._rows(self.fitted, _ENOUGH_STARTS)

    @cached_property
    def _solver(self) -> SurfaceSolver:
        return SurfaceSolver(self._surface, self.possible, self._support, self._starts)

    @cached_property
    def _caution(self) -> Array | None:
        """How hard each input is drawn towards the middle: by how noisy the fit is, and how much that input matters."""
        if not (self.judges_itself and self.noisy):
            return None
        slopes = self._surface.height_and_slope(self.X[self.kept[:: 1 + len(self.kept) // _ROWS_FOR_SLOPES]])[1]
        effects = np.sqrt((slopes**2).mean(axis=(0, 1)))
        return min(self._typical_error / _VERY_NOISY, 1) * effects / (effects.max() or 1)

    def answers(self, wanted: Array, near: Array | None, held: tuple[int, ...] = ()) -> Answers:
        possible, precision = self.possible.holding(held), _PRECISION * self._typical_error
        if near is None:
            answers = self._solver.surest(wanted)
        else:
            arguments = self._support, self._starts, near, wanted, precision, self._caution
            answers = least_change(self._surface, possible, *arguments)
        if self._surface.value_and_gradient:
            return answers
        return search_segments(self._surface, possible, self._starts, near, wanted, answers)

    def every(self, wanted: Array, near: Array | None = None) -> Answers:
        first = self.answers(wanted, None) if near is None else self.best(wanted, near)
        return self._solver.spread(wanted, first)


class DefaultSurface(DefaultForward, AnySurface):
    """The default learner's, which knows its errors on rows that it has not seen."""

    @cached_property
    def _is_informative(self) -> bool:
        """Whether the rules explain enough to answer better than a sample. The rest may be ripples, and not noise."""
        rows, residuals = self.unseen
        # The worst row may be the only one that shows a feature, as the center of a design is.
        variances = np.sort(residuals**2, axis=0)[: max(len(rows) - 1, 1)].mean(axis=0)
        return self.predicts and bool((variances < _MAX_UNEXPLAINED * self.Y[rows].var(axis=0)).any())

    @cached_property
    def _solver(self) -> SurfaceSolver:
        if self.noisy and self._is_informative:
            return super()._solver
        errors, (judged, misses) = np.zeros(len(self.Y)), self.unseen
        errors[judged] = lengths(misses / self.unit)
        span = self.possible.span
        has_detail = any(has_unresolved_detail(each.model) for each in self.fit.regressions)
        is_resolved = self._is_informative and not has_detail
        distinct = np.unique(self.X[judged], axis=0) / span
        spacing = float(np.median(KDTree(distinct).query(distinct, [2])[0].clip(max=1))) * is_resolved
        rows = self._rows(self.Y, _ENOUGH_STARTS if spacing else _ENOUGH_ANSWERS)
        standing, moved = np.zeros(len(rows.X)), rows.numbers == NO_ROW
        nearest = NearestPoints(self.X[judged] / span)
        if moved.any():  # the rules are as sure there as at the samples around
            standing[moved] = errors[judged[nearest.around(rows.X[moved] / span, _NEIGHBOURS)]].mean(axis=1)
        drift = Drift(np.where(moved, standing, errors[rows.numbers]), standing, self._typical_error, spacing)
        return SurfaceSolver(self._surface, self.possible, self._support, rows, drift)

    def answers(self, wanted: Array, near: Array | None, held: tuple[int, ...] = ()) -> Answers:
        return super().answers(wanted, near if self._is_informative or held else None, held)

    def best(self, wanted: Array, X: Array) -> Answers:
        """Exact samples that the rules miss are surer starts than the row itself."""
        exact_enough = (self.error < _AS_GOOD_AS_EXACT * self.unit / len(self.Y)).all()
        return self.answers(wanted, X if self.noisy or exact_enough else None)
