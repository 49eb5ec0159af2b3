"""The banded linear algebra of a difference prior, in time proportional to the number of nodes.

A node's value is f plus noise of variance S. The divided differences D·f are independent with variance T. So z = D·y
has the banded covariance C = T + D·S·Dᵀ, which gives the smoothed values, the likelihood and every leave-one-out
residual. Unlike the penalized least-squares form, this stays exact as S goes to 0.

References
----------
Reinsch (1967), Smoothing by spline functions. Numerische Mathematik 10, 177–183.
Hutchinson and de Hoog (1985), Smoothing noisy data with spline functions. Numerische Mathematik 47, 99–106.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpbtrf, dpbtrs, dtbtrs

from oppcore.checks import Array, Indices

_JITTER = 1e-14  # keeps C positive definite in floating point; it acts as a roughness, so it must be small


class Solution(NamedTuple):
    """A node's residual is S · ``scores``, and its leave-one-out residual is ``scores / precisions``."""

    scores: Array  # per node: Dᵀ·C⁻¹·z
    precisions: Array  # per node: the diagonal of Dᵀ·C⁻¹·D
    difference_scores: Array  # C⁻¹·z
    difference_precisions: Array  # the diagonal of C⁻¹
    deviance: float  # −2 log likelihood, up to a constant


class Differences:
    """The divided differences of ``y`` at ascending ``u``, except across ``jumps`` (the indices of gaps).

    Attributes
    ----------
    weights : ndarray of shape (order + 1, n − order)
        The rows of D, each scaled to length 1.
    values : ndarray of shape (n − order,)
        z.
    unit_variances : ndarray of shape (n − order,)
        T for a roughness of 1.
    """

    def __init__(self, u: Array, y: Array, jumps: Indices, order: int) -> None:
        count = len(u) - order
        self.order = order
        self.nodes = np.arange(order + 1)[:, None] + np.arange(count)
        self.used = np.ones(count, dtype=bool)
        self.used[np.clip(jumps[:, None] - np.arange(order), 0, count - 1)] = False
        points = u[self.nodes]
        weights = 1 / (points[:, None] - points + np.eye(order + 1)[:, :, None]).prod(axis=1)
        squares = (weights * weights).sum(axis=0)
        self.weights = weights * (self.used / np.sqrt(squares))
        self.values = (self.weights * y[self.nodes]).sum(axis=0)
        self.unit_variances = 1 / (squares * (points[-1] - points[0]))
        self._products = np.zeros((order + 1, order + 1, count))  # [lag, k, j]: rows j and j + lag at node j + k
        for lag in range(min(order + 1, count)):
            products = self.weights[lag:, : count - lag] * self.weights[: order + 1 - lag, lag:]
            self._products[lag, lag:, : count - lag] = products

    def _factorize(self, noise: Array, roughness: Array | float) -> tuple[Array, Array, float]:
        bands = np.einsum("lkj,kj->lj", self._products, noise[self.nodes])
        bands[0] = np.where(self.used, bands[0] * (1 + _JITTER) + roughness * self.unit_variances, 1)
        factor = dpbtrf(bands, lower=1)[0]
        scores = dpbtrs(factor, self.values, lower=1)[0]
        return factor, scores, float(2 * np.log(factor[0]).sum() + scores @ self.values)

    def compute_deviance(self, noise: Array, roughness: Array | float) -> float:
        return self._factorize(noise, roughness)[2]

    def solve(self, noise: Array, roughness: Array) -> Solution:
        """``noise`` is S at each node, and ``roughness`` scales T at each difference."""
        factor, scores, deviance = self._factorize(noise, roughness)
        count, order = len(scores), self.order
        steps, lags, offsets = _index_recurrence(order)
        system = np.zeros((count, order + 1, order**2 + 1))
        system[:, lags, offsets] = (factor[steps] / factor[0]).T
        sources = np.zeros((count, order + 1))
        sources[:, 0] = factor[0] ** -2.0
        inverse = dtbtrs(system.reshape(-1, order**2 + 1).T, sources.reshape(-1, 1), "L", "T", "U")[0]
        inverse = inverse.reshape(count, order + 1)
        inverse[:, 1:] *= 2  # the band lies on both sides of the diagonal
        nodes = self.nodes.ravel()
        precisions = np.bincount(nodes, np.einsum("lkj,jl->kj", self._products, inverse).ravel())
        node_scores = np.bincount(nodes, (self.weights * scores).ravel())
        return Solution(node_scores, np.maximum(precisions, 0), scores, inverse[:, 0] * self.used, deviance)


@cache
def _index_recurrence(order: int) -> tuple[Indices, Indices, Indices]:
    """Index Takahashi's recurrence for the band of C⁻¹ as one triangular system."""
    lags, steps = (grid.ravel() for grid in np.meshgrid(np.arange(order + 1), np.arange(1, order + 1)))
    return steps, lags, np.minimum(steps, lags) * (order + 1) + np.abs(steps - lags) - lags
