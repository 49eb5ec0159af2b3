"""The noise model: a variance function, variance components for replicates, and Student's t for the tails.

References
----------
Davidian and Carroll (1987), Variance function estimation. JASA 82, 1079–1091.
Lange, Little and Taylor (1989), Robust statistical modeling using the t distribution. JASA 84, 881–896.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln

from oppcore.checks import Array
from oppcore.stats.nodes import Nodes, Observations

_TAIL_DOFS = np.array([1e3, 4, 2])  # the candidates for Student's t; the first is normal for practical purposes
_BIN_COUNTS = (2, 4, 8)
_MIN_BIN_DOF = 8  # estimates a standard deviation to a quarter
MIN_RELATIVE_VARIANCE = 0.01  # of the mean variance: a stretch of equal outputs would otherwise outweigh all others


@dataclass(frozen=True, eq=False)
class VarianceFunction:
    """A relative standard deviation that is piecewise linear in one covariate: an input, or after those the mean."""

    covariate: int
    knots: Array
    deviations: Array

    def __call__(self, points: Array, means: Array) -> Array:
        """Return the relative variance at standardized inputs (n, d) where f has these ``means``."""
        values = means if self.covariate == points.shape[1] else points[:, self.covariate]
        return np.interp(values, self.knots, self.deviations) ** 2


CONSTANT = VarianceFunction(0, np.zeros(1), np.ones(1))


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """Replicates differ with variance ``within * relative``, and share a further ``nugget * relative``."""

    function: VarianceFunction
    relative: Array  # (k,): ``function`` at the nodes
    weights: Array  # (k,): the EM weights of Student's t
    within: float

    @classmethod
    def of(cls, nodes: Nodes, function: VarianceFunction, means: Array, weights: Array | None = None) -> NoiseModel:
        relative = function(nodes.points, means)
        within = (nodes.scatter / relative).sum() / max((nodes.counts - 1).sum(), 1)
        return cls(function, relative, np.ones(len(means)) if weights is None else weights, float(within))

    def observe(self, nodes: Nodes) -> Observations:
        relative = self.relative / self.weights
        return Observations(nodes.points, nodes.values, nodes.times, self.within * relative / nodes.counts, relative)


def update_noise(noise: NoiseModel, nodes: Nodes, nugget: float, residuals: Array, variances: Array) -> NoiseModel:
    """Take one EM step from the nodes' leave-one-out ``residuals`` and their predictive ``variances``."""
    own = noise.observe(nodes).get_variances(nugget)
    dofs = np.minimum(own / variances, 1)  # 1 − leverage
    squares = dofs * residuals**2 / variances
    means = nodes.values - dofs * residuals
    replicate_squares = nodes.scatter / (noise.within or 1)
    covariates = np.column_stack([nodes.points, means])
    function = fit_variance_function(covariates, squares * noise.relative + replicate_squares, dofs + nodes.counts - 1)
    # The weights follow the new variance function, or a noisy region would pass for heavy tails.
    ratios = function(nodes.points, means) / noise.relative
    ratios *= (dofs * noise.relative).sum() / (dofs * noise.relative * ratios).sum() if function is CONSTANT else 1
    weights = compute_tail_weights(residuals**2 / (variances - own + own * noise.weights * ratios))
    updated = NoiseModel.of(nodes, function, means, weights)
    if not noise.within:
        return updated
    # The nodes' residuals bear on the variance between replicates too, and outweigh it if replicates are few.
    fractions, replicate_dof = noise.observe(nodes).known / own, (nodes.counts - 1).sum()
    from_nodes = noise.within * fractions @ (squares * noise.relative / updated.relative)
    within = (updated.within * replicate_dof + from_nodes) / (replicate_dof + fractions @ dofs)
    return replace(updated, within=min(float(within), updated.within))


def fit_variance_function(covariates: Array, squares: Array, dofs: Array) -> VarianceFunction:
    """Choose a covariate (k, c) and a number of bins by BIC, from sums of ``squares`` with these ``dofs``."""
    total = dofs.sum()
    if total < 2 * _MIN_BIN_DOF or not squares.any():
        return CONSTANT
    overall = squares.sum() / total
    best, best_gain = CONSTANT, 2 * np.log(covariates.shape[1])
    for index, covariate in enumerate(covariates.T):
        order = covariate.argsort()
        ranks = (dofs[order].cumsum() - dofs[order] / 2) / total
        ranks = ranks[covariate[order].searchsorted(covariate)]  # equal values share a bin
        for count in (count for count in _BIN_COUNTS if total >= count * _MIN_BIN_DOF):
            bins = np.minimum(ranks * count, count - 1).astype(np.intp)
            bin_dofs, sums, moments = (np.bincount(bins, part) for part in (dofs, squares, dofs * covariate))
            used = bin_dofs >= 1
            ratios = np.maximum(sums[used] / bin_dofs[used] / overall, MIN_RELATIVE_VARIANCE)
            gain = -bin_dofs[used] @ np.log(ratios) - (used.sum() - 1) * 2 * np.log(total)
            if gain > best_gain:
                best, best_gain = VarianceFunction(index, moments[used] / bin_dofs[used], np.sqrt(ratios)), gain
    return best


def compute_t_deviance(squares: Array, dof: Array | float) -> Array:
    """Return −2 log density of Student's t at standardized residuals with these ``squares``."""
    constant = 2 * (gammaln(dof / 2) - gammaln((dof + 1) / 2)) + np.log(dof * np.pi)
    return constant + (dof + 1) * np.log1p(squares / dof)


def compute_tail_weights(squares: Array) -> Array:
    """Fit the scale and degrees of freedom of Student's t by BIC, and return each residual's EM weight."""
    dofs = _TAIL_DOFS[:, None]
    scales = np.full(dofs.shape, squares.mean() + 1e-12)
    for _ in range(4):
        weights = (dofs + 1) / (dofs + squares / scales)
        scales = (weights * squares).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True) + 1e-12
    deviances = (compute_t_deviance(squares / scales, dofs) + np.log(scales)).sum(axis=1)
    best = np.argmin(deviances + np.log(len(squares)) * (_TAIL_DOFS[0] > _TAIL_DOFS))
    return weights[best] if best else np.ones(len(squares))
