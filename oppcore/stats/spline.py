"""The prior for a curve: a smoothing spline whose roughness varies along the input.

References
----------
MacKay (1992), Bayesian interpolation. Neural Computation 4, 415–447.
Ruppert and Carroll (2000), Spatially-adaptive penalties for spline fitting. Australian and New Zealand Journal of
Statistics 42, 205–223.
Moré and Wild (2011), Estimating computational noise. SIAM Journal on Scientific Computing 33, 1292–1314.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from oppcore.checks import Array, Indices
from oppcore.stats.differences import Differences, Solution
from oppcore.stats.interpolation import Interpolant
from oppcore.stats.jumps import find_jumps
from oppcore.stats.nodes import MIN_VARIANCE, NEGLIGIBLE_VARIANCE, STRONG_EVIDENCE, Observations, find_rounding_step
from oppcore.stats.noise import MIN_RELATIVE_VARIANCE

_EM_STEPS = 4
_WINDOW = 2.5  # the degrees of freedom of the fit, on each side, that estimate a local roughness
_SHRINKAGE = 1.5  # the degrees of freedom with which the mean log roughness enters each local one
_START_RATIOS = 10.0 ** np.arange(-10, 3, 2.0)  # of roughness to noise
_POLYNOMIAL_ROUGHNESS = 1e-3  # of the noise variance, over an input range of 1
_SHARP_THRESHOLD = 5.0  # in standard deviations of the noise
_NOISE_ORDERS = range(2, 7)
_DIFFUSE_VARIANCE = 100.0  # of a standardized output that is not observed


@dataclass(frozen=True, eq=False)
class Spline:
    """The posterior of f, whose differences of this ``order`` have variances proportional to ``roughness``."""

    observations: Observations
    order: int
    jumps: Indices
    roughness: Array  # one per difference
    nugget: float

    @cached_property
    def _u(self) -> Array:
        return self.observations.points[:, 0]

    @property
    def differences(self) -> Differences:
        return Differences(self._u, self.observations.values, self.jumps, self.order)

    @cached_property
    def _noise(self) -> Array:
        return self.observations.get_variances(self.nugget)

    @cached_property
    def leave_one_out(self) -> tuple[Array, Array]:
        """Each node's residual when it is left out, and the variance of that residual."""
        solution = self.differences.solve(self._noise, self.roughness)
        precisions = solution.precisions + 1 / _DIFFUSE_VARIANCE**2
        return solution.scores / precisions, np.maximum(1 / precisions, self._noise)

    @cached_property
    def interpolant(self) -> Interpolant:
        residuals, variances = self.leave_one_out
        values = self.observations.values - residuals * self._noise / variances
        return Interpolant.fit(self._u, values, self.jumps, find_kinks=not self._noise.any())

    @cached_property
    def unexplained_variance(self) -> float:
        """The noise variance of a new node. Few nodes may hide noise, but no more than their differences show."""
        count, observations = len(self._u), self.observations
        if observations.known.any():
            return self.nugget
        orders = [order for order in _NOISE_ORDERS if order <= max((count + 1) // 2, min(count - 1, 2))]
        sizes = [np.abs(Differences(self._u, observations.values, self.jumps, order).values) for order in orders]
        hidden = max(min(map(_estimate_deviation, sizes), default=0.0) ** 2 - self.nugget, 0)
        return self.nugget + 1.5 * hidden  # the curve has followed it, and so errs by about half as much again

    @cached_property
    def _variances(self) -> tuple[Array, Array]:
        """The posterior variance at each node, and at an unobserved node in the middle of each gap."""
        u = np.interp(np.arange(2 * len(self._u) - 1) / 2, np.arange(len(self._u)), self._u)
        refined = Differences(u, np.zeros(len(u)), self.jumps[:0], self.order)
        centers = _find_centers(self._u, self.order)
        roughness = np.exp(np.interp(_find_centers(u, self.order), centers, np.log(self.roughness)))
        at_nodes = np.maximum(self._noise - self._noise**2 / self.leave_one_out[1], 0)
        # Finite, so that subtracting it leaves digits; far above the variance of leaving out a neighbour.
        noise = np.empty(len(u))
        noise[::2] = self._noise
        noise[1::2] = _DIFFUSE_VARIANCE * np.maximum(self.leave_one_out[1][1:], self.leave_one_out[1][:-1])
        precisions = refined.solve(noise, roughness).precisions[1::2]
        in_gaps = np.clip(1 / np.maximum(precisions, 1e-300) - noise[1::2], 0, 1)
        in_gaps[self.jumps] = 0
        return at_nodes, np.maximum(in_gaps - (at_nodes[1:] + at_nodes[:-1]) / 2, 0)

    def predict_mean(self, points: Array) -> Array:
        return self.interpolant(points[:, 0])

    def predict(self, points: Array) -> tuple[Array, Array]:
        """Return the posterior mean and variance of f at standardized inputs (n, 1)."""
        u, (at_nodes, excess) = points[:, 0], self._variances
        gaps = self._u[1:-1].searchsorted(u)
        t = np.clip((u - self._u[gaps]) / (self._u[gaps + 1] - self._u[gaps]), 0, 1)
        variances = at_nodes[gaps] * (1 - t) + at_nodes[gaps + 1] * t + excess[gaps] * (4 * t * (1 - t)) ** 2
        means = self.interpolant(u)
        for end, inner in ((0, 1), (-1, -2)):
            # Beyond an end, f goes on along the last secant, with an uncertain slope, and bends as the prior allows.
            width = self._u[end] - self._u[inner]
            if (distances := np.maximum((u - self._u[end]) / width, 0)).any():
                changes = distances * np.subtract(*self.interpolant(self._u[[end, inner]]))
                means += changes
                variances += (changes / 4) ** 2 + self.roughness[end] * (distances * abs(width)) ** (2 * self.order - 1)
        return means, variances


def interpolate_nodes(observations: Observations, order: int) -> Spline:
    """Fit without a nugget. ``order`` is lowered for few nodes."""
    u, y = observations.points[:, 0], observations.values
    jumps = find_jumps(u, y, max(find_rounding_step(y) ** 2 / 12, MIN_VARIANCE))
    differences = Differences(u, y, jumps, min(order, len(u) - 1))
    roughness = _pool_variances(differences.values**2 / differences.unit_variances, differences.used * 1.0, differences)
    return Spline(observations, differences.order, jumps, _maximize(differences, observations, 0.0, roughness)[1], 0.0)


def fit_spline(observations: Observations, order: int, start: Spline | None, *, is_noisy: bool = False) -> Spline:
    """Take EM steps on the marginal likelihood, from ``start`` if it is given, and compare with no nugget.

    With ``is_noisy``, only a negligible nugget is dropped.
    """
    exact = interpolate_nodes(observations, order)
    u, order, differences = observations.points[:, 0], exact.order, exact.differences
    if start and start.order == order and start.nugget and np.ptp(start.roughness):
        centers = _find_centers(start.observations.points[:, 0], order)
        roughness = np.exp(np.interp(_find_centers(u, order), centers, np.log(start.roughness)))
        nugget = start.nugget
        roughness = np.maximum(roughness, _guess_peak_roughness(differences, observations, start))
    else:
        nugget, roughness = _guess_start(differences, observations)
    nugget, roughness, deviance = _maximize(differences, observations, nugget, roughness)
    polynomial = _fit_polynomial(differences, observations, nugget)
    if polynomial[2] < deviance + np.log(len(u)):  # BIC charges for the roughness
        nugget, roughness, deviance = polynomial
    # At the same resolution, or a stretch of equal outputs would outweigh any noise elsewhere.
    exact_deviance = differences.compute_deviance(observations.known + MIN_RELATIVE_VARIANCE * nugget, exact.roughness)
    is_exact = exact_deviance < deviance + STRONG_EVIDENCE and not is_noisy
    if is_exact or nugget * observations.relative.mean() < NEGLIGIBLE_VARIANCE:
        return exact
    return Spline(observations, order, exact.jumps, roughness, nugget)


def _maximize(
    differences: Differences, observations: Observations, nugget: float, roughness: Array
) -> tuple[float, Array, float]:
    """Return the nugget, the roughness and the deviance after some EM steps. A nugget of 0 stays 0."""
    for _ in range(_EM_STEPS if nugget or observations.known.any() else 0):
        solution = differences.solve(observations.get_variances(nugget), roughness)
        roughness = _update_roughness(differences, solution, roughness)
        ratio = observations.relative @ solution.scores**2 / (observations.relative @ solution.precisions)
        nugget = nugget and max(nugget * float(ratio), MIN_VARIANCE)
    return nugget, roughness, differences.compute_deviance(observations.get_variances(nugget), roughness)


def _fit_polynomial(differences: Differences, observations: Observations, nugget: float) -> tuple[float, Array, float]:
    """As `_maximize`, with a roughness so small that f is a polynomial of a degree below the order."""
    roughness = np.full(len(differences.values), _POLYNOMIAL_ROUGHNESS * observations.get_variances(nugget).mean())
    solution = differences.solve(observations.get_variances(nugget), roughness)
    ratio = observations.relative @ solution.scores**2 / (observations.relative @ solution.precisions)
    nugget = max(nugget * float(ratio), MIN_VARIANCE)
    return nugget, roughness, differences.compute_deviance(observations.get_variances(nugget), roughness)


def _estimate_deviation(sizes: Array) -> float:
    """Return a normal standard deviation from the upper quartile of absolute values, which kinks do not move."""
    rank = 3 * len(sizes) // 4
    return float(np.sort(sizes)[rank] / ndtri(0.5 + 0.5 * (rank + 1) / (len(sizes) + 1)))


def _find_centers(u: Array, order: int) -> Array:
    return (u[order:] + u[:-order]) / 2


def _guess_peak_roughness(differences: Differences, observations: Observations, start: Spline) -> Array:
    """EM cannot find a narrow peak from a smooth start. Allow one at adjacent new nodes that are far from it."""
    residuals = observations.values - start.predict_mean(observations.points)
    is_far = residuals**2 > _SHARP_THRESHOLD**2 * observations.get_variances(start.nugget)
    is_new = ~np.isin(observations.points[:, 0], start.observations.points[:, 0])
    has_far_neighbor = np.convolve(is_far, [1, 0, 1])[1:-1] > 0
    return (residuals**2 * (is_new & is_far & has_far_neighbor))[differences.nodes].max(
        axis=0
    ) / differences.unit_variances


def _guess_start(differences: Differences, observations: Observations) -> tuple[float, Array]:
    """Return the nugget that would explain all of the differences, and the best constant roughness for it."""
    units = (differences.weights**2 * observations.relative[differences.nodes]).sum(axis=0) + ~differences.used
    nugget = max(float(np.mean(differences.values**2 / units)), MIN_VARIANCE)
    if observations.known.any():
        nugget = min(nugget, float(np.mean(observations.known / observations.relative)))
    noise = observations.get_variances(nugget)
    level = np.exp(np.log(noise).mean() - np.log(differences.unit_variances).mean())
    best = min(level * _START_RATIOS, key=lambda roughness: differences.compute_deviance(noise, roughness))
    return nugget, np.full(len(differences.values), best)


def _update_roughness(differences: Differences, solution: Solution, roughness: Array) -> Array:
    """Apply MacKay's fixed-point update in the neighbourhood of each difference."""
    variances = roughness * differences.unit_variances
    squares = roughness * variances * solution.difference_scores**2
    return _pool_variances(squares, np.maximum(variances * solution.difference_precisions, 0), differences)


def _pool_variances(squares: Array, dofs: Array, differences: Differences) -> Array:
    """Return Σ squares / Σ dofs in a window around each entry, shrunk in logarithms towards their mean."""
    dofs = dofs + 1e-9
    masses, sums = np.append(0, dofs.cumsum()), np.append(0, squares.cumsum())
    # Two nested windows, so that nearer entries have twice the weight.
    offsets = _WINDOW * np.array([[-1], [-0.5], [0.5], [1]])
    signs = np.array([-0.5, -0.5, 0.5, 0.5])
    edges = np.clip((masses[1:] + masses[:-1]) / 2 + offsets, 0, masses[-1])
    local_sums, local_masses = np.maximum(signs @ np.interp(edges, masses, sums), 0), signs @ edges
    floor = MIN_VARIANCE / differences.unit_variances.max() + 1e-15 * sums[-1] / masses[-1]
    logs = np.log(local_sums / local_masses + floor)
    shifts = (logs @ dofs / masses[-1] - logs) * _SHRINKAGE / (local_masses + _SHRINKAGE)
    return np.exp(logs + np.maximum(shifts, -1))  # a kink among straight lines keeps its roughness
