"""What the inputs of the rows leave unknown, whatever their outputs are.

References
----------
Cook (1979), Influential observations in linear regression. JASA 74, 169–174.
"""

from functools import cached_property

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array

# Prior standard deviations of a quadratic's coefficients on [−1, 1], in standard deviations of the output.
_INTERACTION_PRIOR, _CURVATURE_PRIOR = 2.0, 0.25
MIN_DESIGN_NOISE = 1e-6  # a variance that keeps the design's matrix well conditioned
_EXTRAPOLATION_SLOPE = 2.0  # in ranges of the output per range of an input
_VALIDATED_QUANTILE = 0.95


class Design:
    """The variance that cross-validation cannot measure, because no row lies where it would show.

    ``points`` (k, d) are standardized inputs, and ``noise`` is the variance of an output with variance 1.
    """

    def __init__(self, points: Array, noise: float, output_range: float) -> None:
        self._low, self._high, self._output_range = points.min(axis=0), points.max(axis=0), output_range
        self._points, self._noise = points, max(noise, MIN_DESIGN_NOISE)

    def _expand(self, points: Array) -> Array:
        """Return a quadratic's terms, each multiplied by its prior standard deviation."""
        first, second = np.triu_indices(points.shape[1])
        coded = 2 * points
        products = coded[:, first] * coded[:, second] * np.where(first == second, _CURVATURE_PRIOR, _INTERACTION_PRIOR)
        return np.column_stack([np.full(len(points), _INTERACTION_PRIOR), _INTERACTION_PRIOR * coded, products])

    @cached_property
    def _posterior(self) -> tuple[Array, float]:
        """The covariance of the quadratic's coefficients, and its largest variance at a row that is left out."""
        terms = self._expand(self._points)
        covariance = np.linalg.inv(terms.T @ terms / self._noise + np.eye(terms.shape[1]))
        variances = ((terms @ covariance) * terms).sum(axis=1)
        left_out = variances / np.maximum(1 - variances / self._noise, 1e-12)
        return covariance, float(np.quantile(left_out, _VALIDATED_QUANTILE))

    def compute_hidden_variances(self, points: Array) -> Array:
        """Return the variance of a quadratic that the rows do not determine, beyond that at a row that is left out."""
        variances = np.zeros(len(points))
        if points.shape[1] > 1:
            covariance, validated = self._posterior
            for block in row_blocks(len(points), len(covariance)):
                terms = self._expand(np.clip(points[block], self._low, self._high))
                variances[block] = np.maximum(((terms @ covariance) * terms).sum(axis=1) - validated, 0)
        return variances

    def compute_variances(self, points: Array) -> Array:
        """Add the variance of extrapolation: beyond the rows, f may go on more steeply than it crosses its range."""
        distances = points - np.clip(points, self._low, self._high)
        return self.compute_hidden_variances(points) + (_EXTRAPOLATION_SLOPE * self._output_range) ** 2 * (
            distances**2
        ).sum(axis=1)
