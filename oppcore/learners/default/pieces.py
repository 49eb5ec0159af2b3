"""Polynomial pieces that approximate a regression curve between given borders."""

from dataclasses import dataclass

import numpy as np

from oppcore.checks import NO_ROWS, Array, Indices
from oppcore.learners.default.criterion import CURVE_PENALTY, CURVE_RULE_SIZE, MIN_MASS, RELATIVE_ACCURACY
from oppcore.stats.regression import Regression
from oppcore.stats.scales import Scale
from oppcore.stats.spline import Spline

MAX_DEGREE = 3
# Gauss-Lobatto quadrature, which includes the nodes and is exact for the square of a cubic.
_PROBES, _PROBE_WEIGHTS = np.array([-1, -((3 / 7) ** 0.5), 0, (3 / 7) ** 0.5, 1]), np.array([9, 49, 64, 49, 9]) / 90
_OVERLAPS = np.array([1 / 3, 1 / 6, 1 / 16])  # of the narrower neighbour's width
_MAX_DISAGREEMENT = 30  # of the pieces' own RMS error: blending them then adds as much error again
_MONOTONE_DISAGREEMENT = 0.02  # of the pieces' rise: a smaller one cannot reverse the blend's slope


@dataclass(frozen=True)
class Pieces:
    starts: Indices  # each piece's first gap
    intervals: Array  # (2, pieces)
    cubics: Array  # (4, pieces), in t from −1 to 1
    losses: Array
    costs: Array  # loss + penalty
    weights: Array  # the loss of an error of 1 throughout the piece

    @property
    def errors(self) -> Array:
        return np.sqrt(self.losses / self.weights)


class CurveTarget:
    """The regression's mean at quadrature points in every gap between nodes, weighted by its precision.

    Parameters
    ----------
    regression : Regression
    row : ndarray of shape (d,)
        Gives the inputs that are constant.
    limits : ndarray of shape (2,)
        The lowest and highest value of the input that varies.
    scale : Scale
        The scale of the rules' input.
    degree : int or None
    max_rules : int or None
        With a limit, the variance between exact samples counts, so that each rule must be worth its cost.
    """

    def __init__(
        self, regression: Regression, row: Array, limits: Array, scale: Scale, degree: int | None, max_rules: int | None
    ) -> None:
        model, smoother = regression.model, regression.model.smoother
        nodes, corners, jumps = smoother.observations.points[:, 0], NO_ROWS, NO_ROWS
        if isinstance(smoother, Spline):
            nodes, corners, jumps = smoother.interpolant.u, smoother.interpolant.corners, smoother.interpolant.jumps
        x = model.form.inputs.inverse(nodes[None])[:, 0]
        x[[0, -1]] = limits
        positions = scale.forward(x)

        def to_rows(values: Array) -> Array:
            return np.where(np.arange(len(row)) == regression.axes[0], values.reshape(-1, 1), row)

        means = regression.predict_mean(to_rows(x))
        if max_rules:
            jumps = np.sort(jumps[np.argsort(-np.abs(np.diff(means)[jumps]))[: max_rules - 1]])
        gaps = np.setdiff1d(np.flatnonzero(np.diff(positions) > 0), jumps)
        self.degree = MAX_DEGREE if degree is None else min(degree, MAX_DEGREE)
        self.left, self.right = positions[gaps], positions[gaps + 1]
        self._probes = self.left + (_PROBES[:, None] + 1) / 2 * (self.right - self.left)
        predictions = regression.predict(to_rows(scale.inverse(self._probes)))
        values, variances, noise = (part.reshape(self._probes.shape) for part in predictions)
        if regression.has_noise:  # smoothing a few rows may overshoot them all
            values = np.clip(values, *model.form.restore(np.sort(smoother.observations.values)[[0, -1]]))
            variances = variances + noise
        else:
            variances = np.full(values.shape, np.median(variances[len(_PROBES) // 2]) if max_rules else 0.0)
        self._level = float(means.mean())
        self.output_range = float(np.ptp(means)) or abs(self._level) or 1.0
        self._values = (values - self._level) / self.output_range
        row_counts = np.interp(nodes, smoother.observations.points[:, 0], model.counts)
        masses = _PROBE_WEIGHTS[:, None] * (row_counts[gaps] + row_counts[gaps + 1]) / 4
        masses *= max(MIN_MASS / masses.sum(), 1) if regression.has_noise else 1
        self._weights = masses / (variances / self.output_range**2 + RELATIVE_ACCURACY**2)
        self.is_corner = np.zeros(len(gaps) + 1, dtype=bool)  # at each gap's start
        self.is_corner[self.left.searchsorted(positions[corners])] = True
        self.jump_starts = self.left.searchsorted(positions[jumps])

    def __len__(self) -> int:
        return len(self.left)

    def find_nearest_gaps(self, positions: Array) -> Indices:
        """Return the gaps that start nearest to ``positions``."""
        return ((self.left[1:] + self.left[:-1]) / 2).searchsorted(positions)

    def fit(self, starts: Indices) -> Pieces:
        """Fit each piece by Stieltjes's orthogonal polynomials, up to the degree with the lowest cost."""
        ends = np.append(starts[1:], len(self.left))
        sizes, low, high = ends - starts, self.left[starts], self.right[ends - 1]
        t = (2 * self._probes - (low + high).repeat(sizes)) / (high - low).repeat(sizes)

        def integrate(values: Array) -> Array:
            return np.add.reduceat(values.sum(axis=0), starts)

        # Each orthogonal polynomial is held as its values at the probes, and as its monomial coefficients.
        values, powers = np.ones(t.shape), np.eye(MAX_DEGREE + 1, 1) * np.ones(len(starts))
        previous_values, previous_powers, previous_norms = 0 * values, 0 * powers, np.ones(len(starts))
        residuals, cubics, losses = self._values, [0 * powers], []
        for degree in range(self.degree + 1):
            weighted = self._weights * values
            norms = integrate(weighted * values)
            coefficients = integrate(weighted * residuals) / norms
            residuals = residuals - coefficients.repeat(sizes) * values
            cubics.append(cubics[-1] + coefficients * powers)
            losses.append(integrate(self._weights * residuals * residuals))
            if degree < self.degree:
                shifts, ratios = integrate(weighted * values * t) / norms, norms / previous_norms
                next_values = (t - shifts.repeat(sizes)) * values - ratios.repeat(sizes) * previous_values
                next_powers = np.roll(powers, 1, axis=0) - shifts * powers - ratios * previous_powers
                previous_values, previous_powers, previous_norms = values, powers, norms
                values, powers = next_values, next_powers
        costs = np.array(losses) + CURVE_PENALTY * (CURVE_RULE_SIZE + np.arange(len(losses)))[:, None]
        best, pieces = costs.argmin(axis=0), np.arange(len(starts))
        chosen = np.array(cubics)[best + 1, :, pieces].T
        loss = np.array(losses)[best, pieces]
        return Pieces(starts, np.array([low, high]), chosen, loss, costs[best, pieces], integrate(self._weights))

    def restore_cubics(self, pieces: Pieces) -> Array:
        """Return the pieces' coefficients in the output's own units."""
        return pieces.cubics * self.output_range + self._level * np.eye(MAX_DEGREE + 1, 1)

    def choose_overlaps(self, pieces: Pieces) -> Array:
        """Let neighbours overlap as far as they agree, so that each rule is true wherever it fires."""
        widths = pieces.intervals[1] - pieces.intervals[0]
        trials = _OVERLAPS[:, None] * np.minimum(widths[1:], widths[:-1])
        offsets = 2 * np.array([trials, -trials])
        from_left = np.polynomial.polynomial.polyval(1 + offsets / widths[:-1], pieces.cubics[:, :-1], tensor=False)
        from_right = np.polynomial.polynomial.polyval(offsets / widths[1:] - 1, pieces.cubics[:, 1:], tensor=False)
        errors, rises = np.sqrt((pieces.losses + CURVE_PENALTY) / pieces.weights), np.abs(pieces.cubics[1:]).sum(axis=0)
        tolerances = np.maximum(
            _MAX_DISAGREEMENT * np.maximum(errors[1:], errors[:-1]),
            _MONOTONE_DISAGREEMENT * np.minimum(rises[1:], rises[:-1]),
        )
        agrees = np.abs(from_left - from_right).max(axis=0) <= tolerances
        return (trials * agrees).max(axis=0) * ~self.is_corner[pieces.starts[1:]]
