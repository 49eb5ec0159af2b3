"""One of SELM's boxes, and fitting its polynomial."""

import math
from dataclasses import dataclass, replace

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices
from oppcore.fuzzy.gaussian import column_ranges
from oppcore.fuzzy.selm.basis import Basis
from oppcore.fuzzy.selm.boxes import box_coordinates

_RIDGES = 10.0 ** np.arange(-13, 2.1, 0.5)  # relative to the largest eigenvalue
_DECAY = 0.7  # each further degree is expected to matter this much less
_HALO, _HALO_WEIGHT = 0.3, 0.6  # rows within this many half-widths of a box count at most this much
_COST_OF_FREEDOM = 1.3  # plain generalised cross-validation (1) overfits small regions
_EXACT = 1e-24  # a mean square, in ranges of the outputs, that is only rounding
_ROUNDING = 1e-14  # of the squares summed: what the normal equations cannot resolve
_NEARLY_EXACT = 1e-9  # of the squared error before a fit: worth a second pass
_FIRST_ROWS, _HIGHEST_POWER = 64, 3  # most inputs show more values than any power needs within these rows


@dataclass(frozen=True)
class Cut:
    """Where a region was split, and the squared error that its two halves had left."""

    axis: int
    at: float
    whole: Region
    squared_error: float


@dataclass(frozen=True)
class Region:
    """A box and its polynomial: ``prior``, handed down by Theorem 1, plus a ridge fit of what that missed."""

    low: Array
    high: Array
    rows: Indices
    nearby: Indices  # rows that may lie just outside; they steady the fit where the box's own rows thin out
    prior: Array
    coefficients: Array
    squared_error: float = 0.0
    expected_error: float = 0.0  # the mean square expected on new rows
    gain: float = 0.0  # rows/2 · log(cross-validated error before the correction / after it)
    cut: Cut | None = None  # the one that made it, if that was in this update

    def resized(self, basis: Basis, low: Array, high: Array) -> Region:
        """The same polynomials on another box."""
        prior, coefficients = self.prior, self.coefficients
        for axis in np.flatnonzero((low != self.low) | (high != self.high)).tolist():
            start, end = box_coordinates(np.array([low[axis], high[axis]]), self.low[axis], self.high[axis])
            prior, coefficients = (
                basis.substitute(part, axis, (end - start) / 2, (end + start) / 2) for part in (prior, coefficients)
            )
        return replace(self, low=low, high=high, prior=prior, coefficients=coefficients)

    def split(self, basis: Basis, X: Array, axis: int, cut: float) -> tuple[Region, Region]:
        """Two regions that together give exactly this one's output (Theorem 1)."""
        at_cut = np.arange(len(self.low)) == axis
        below = X[self.rows, axis] <= cut
        parent = replace(self, prior=self.coefficients)
        lower = parent.resized(basis, self.low, np.where(at_cut, cut, self.high))
        upper = parent.resized(basis, np.where(at_cut, cut, self.low), self.high)
        return (
            replace(lower, rows=self.rows[below], nearby=np.concatenate([self.rows[~below], self.nearby])),
            replace(upper, rows=self.rows[~below], nearby=np.concatenate([self.rows[below], self.nearby])),
        )


class RegionFitter:
    """Fits regions on one set of rows. Errors are measured in ``unit``, the range of each output.

    No fit takes a rule's proposal, anywhere in its box, more than ``overshoot`` ranges beyond the outputs.
    """

    def __init__(self, X: Array, Y: Array, domain: Array, unit: Array, basis: Basis, overshoot: float) -> None:
        self.X, self.Y, self.domain, self.unit, self.basis, self.overshoot = X, Y, domain, unit, basis, overshoot
        self._outputs = column_ranges(Y) if overshoot < math.inf else None
        # k distinct values of an input say nothing of its k-th power, which must then not take a share.
        supported = (basis.powers < count_levels(X)).all(axis=1)
        self._weights = (_DECAY**basis.degrees * supported)[:, None]

    def misses(self, region: Region, rows: Indices, coefficients: Array) -> tuple[Array, Array]:
        """Weighted monomials (p, n), and what the polynomial leaves of Y (n, m)."""
        monomials = self.basis.evaluate(box_coordinates(self.X[rows], region.low, region.high))
        misses = (self.Y[rows] - monomials.T @ coefficients) / self.unit
        monomials *= self._weights
        return monomials, misses

    def _normal_equations(
        self, region: Region, rows: Indices, weights: Array | None = None
    ) -> tuple[Array, Array, float]:
        """For a correction to the prior: the Gram matrix, its right side, and the squared error without it."""
        p = len(self.basis)
        gram, moment, total = np.zeros((p, p)), np.zeros((p, self.Y.shape[1])), 0.0
        for block in row_blocks(len(rows), p // 4):
            monomials, misses = self.misses(region, rows[block], region.prior)
            if weights is not None:
                monomials *= weights[block]
                misses *= weights[block, None]
            gram += monomials @ monomials.T
            moment += monomials @ misses
            total += float(np.vdot(misses, misses))
        return gram, moment, total

    def _halo(self, region: Region) -> tuple[Indices, Array]:
        """The rows just outside the box, with weights that fade with distance."""
        beyond = np.zeros(len(region.nearby))
        for axis in np.flatnonzero((region.low > self.domain[0]) | (region.high < self.domain[1])):
            u = box_coordinates(self.X[region.nearby, axis], region.low[axis], region.high[axis])
            np.maximum(beyond, np.abs(u) - 1, out=beyond)
        near = beyond < _HALO
        return region.nearby[near], _HALO_WEIGHT * (1 - beyond[near] / _HALO)

    def fit(self, region: Region, *, polish: bool = True) -> Region:
        """Correct the prior by a cross-validated ridge fit, if that lowers the error (so Theorem 2 holds)."""
        n, m = len(region.rows), self.Y.shape[1]
        gram, moment, total = self._normal_equations(region, region.rows)
        halo, weights = self._halo(region)
        region = replace(
            region,
            nearby=halo,
            coefficients=region.prior,
            squared_error=total,
            expected_error=total / (n * m),
            gain=0,
        )
        if total < _EXACT * n:
            return region
        halo_gram, halo_moment, _ = self._normal_equations(region, halo, weights)
        # In the eigenvectors' coordinates, every ridge is tried at once.
        spectrum, directions = np.linalg.eigh(gram + halo_gram)
        damping = 1 / (np.maximum(spectrum, 0) + _RIDGES[:, None] * spectrum[-1])
        steps = damping[:, :, None] * (directions.T @ (moment + halo_moment))
        gram, moment = directions.T @ gram @ directions, directions.T @ moment
        rounding = _ROUNDING * (total + spectrum[-1] * (steps**2).sum(axis=(1, 2)))
        errors = np.maximum(total + (steps * (gram @ steps - 2 * moment)).sum(axis=(1, 2)), 0) + rounding
        used = damping @ np.diag(gram)
        spare = np.maximum(1 - _COST_OF_FREEDOM * used / n, 1e-9)
        gains = m * n / 2 * np.log(total / errors * spare**2)
        if self._outputs is not None:
            gains[self.overshoots(region.prior + self._weights * (directions @ steps) * self.unit)] = 0
        best = gains.argmax()
        if gains[best] <= 0:
            return region
        fitted = replace(
            region,
            coefficients=region.prior + self._weights * (directions @ steps[best]) * self.unit,
            squared_error=errors[best],
            expected_error=n * errors[best] / (m * (n - used[best]) ** 2),
            gain=gains[best],
        )
        if polish and errors[best] < _NEARLY_EXACT * total:  # a second pass removes the ridge's trace
            return replace(
                self.fit(replace(fitted, prior=fitted.coefficients), polish=False), prior=region.prior, gain=fitted.gain
            )
        return fitted

    def overshoots(self, coefficients: Array) -> np.ndarray:
        """Whether each of these polynomials (..., p, m) has a rule that overshoots.

        Samples often lie along a curve in their box, and a light ridge lets the fit do anything beside it.
        """
        if self._outputs is None:
            return np.zeros(coefficients.shape[:-2], dtype=bool)
        ends, span = self._outputs
        consequents = self.basis.to_consequents @ coefficients[..., None, :, :]
        swing = np.abs(consequents[..., 0, :] - ends.mean(axis=0)) + np.abs(consequents[..., 1:, :]).sum(axis=-2)
        return (swing > (0.5 + self.overshoot) * span).any(axis=(-2, -1))

    def level(self, rows: Indices | slice) -> Array:
        """The constant polynomial (p, m) at the mean of these rows."""
        coefficients = np.zeros((len(self.basis), self.Y.shape[1]))
        coefficients[0] = self.Y[rows].mean(axis=0)
        return coefficients


def count_levels(X: Array) -> Indices:
    """How many distinct values each input takes: exactly if few, and otherwise at least four."""
    levels = 1 + np.count_nonzero(np.diff(np.sort(X[:_FIRST_ROWS], axis=0), axis=0), axis=0)
    for axis in np.flatnonzero(levels <= _HIGHEST_POWER):
        levels[axis] = len(np.unique(X[:, axis]))
    return levels
