"""95% prediction intervals for a new measurement: the only code that decides their width.

References
----------
Barber et al. (2021), Predictive inference with the jackknife+. Annals of Statistics 49, 486–507.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from oppcore.checks import Array
from oppcore.stats.design import Design
from oppcore.stats.model import Smoother
from oppcore.stats.nodes import MIN_VARIANCE, find_rounding_step
from oppcore.stats.noise import fit_variance_function
from oppcore.stats.process import Process, ReducedProcess
from oppcore.stats.regression import MAX_SURFACE_ROWS, Regression
from oppcore.stats.scales import LINEAR, Scaling

COVERAGE = 0.95
NORMAL_CRITICAL_VALUE = float(ndtri((1 + COVERAGE) / 2))
_MIN_QUANTILE_ROWS = round(2 / (1 - COVERAGE))  # an empirical quantile of fewer rests on under two of them
_MAX_SUPPORTED_VARIANCE = 0.25  # of the output's: with more, and more than the noise, the rows do not support a point


class Bounds(NamedTuple):
    low: Array
    high: Array
    is_supported: np.ndarray  # whether the rows determine f there


def calibrate(residuals: Array, variances: Array, noise: Array, dof: float) -> tuple[float, float]:
    """Return Student's critical value, and the factor on the ``noise`` with which it covers 95% of ``residuals``.

    ``variances`` are the other part of each residual's variance.
    """
    count, critical_value = len(residuals), float(stdtrit(max(dof, 1), (1 + COVERAGE) / 2))
    if count < _MIN_QUANTILE_ROWS:
        return critical_value, 1.0
    factors = ((residuals / critical_value) ** 2 - variances) / noise
    return critical_value, max(float(np.quantile(factors, COVERAGE * (count + 1) / count)), 1.0)


class Intervals(ABC):
    """The intervals of one output, whose retained measurements are ``y``."""

    def __init__(self, y: Array) -> None:
        self._low, self._high = float(y.min()), float(y.max())
        self._step = find_rounding_step(y)

    @abstractmethod
    def _compute_bounds(self, X: Array, predicted: Array) -> Bounds: ...

    def compute_bounds(self, X: Array, predicted: Array) -> Bounds:
        """Return the bounds around the outputs that are ``predicted`` at rows (n, d)."""
        low, high, is_supported = self._compute_bounds(X, predicted)
        if self._step:  # a continuity correction for counts and rounded readings
            rounded = self._low + np.rint((np.array([low, high]) - self._low) / self._step) * self._step
            low, high = np.minimum(low, rounded[0]), np.maximum(high, rounded[1])
        # An output that has never changed its sign is taken to keep it.
        low = np.maximum(low, 0) if self._low >= 0 else low
        high = np.minimum(high, 0) if self._high <= 0 else high
        return Bounds(np.minimum(low, predicted), np.maximum(high, predicted), is_supported)


class ModelIntervals(Intervals):
    """From the regression's posterior, for predictions that approximate its mean."""

    def __init__(self, regression: Regression, y: Array) -> None:
        super().__init__(y[regression.model.rows])
        self._regression, model = regression, regression.model
        means, variances, noise = (part[model.labels] for part in model.node_predictions)
        residuals = model.form.standardize(y[model.rows]) - means
        distinct = np.unique(np.column_stack([model.labels, residuals]), axis=0, return_index=True)[1]  # copies are one
        parts = residuals[distinct], variances[distinct], noise[distinct] + MIN_VARIANCE
        self._critical_value, self._noise_factor = calibrate(*parts, model.residual_dof)
        self._smoother: Smoother | ReducedProcess = model.smoother
        if isinstance(model.smoother, Process) and regression.row_count > 2 * MAX_SURFACE_ROWS:
            self._smoother = ReducedProcess(model.smoother)
        self._max_excess = float(np.abs(residuals).max() / self._critical_value) ** 2

    def _compute_bounds(self, X: Array, predicted: Array) -> Bounds:
        regression, form = self._regression, self._regression.model.form
        points = form.inputs.forward(X[:, regression.axes]).T
        means, variances = self._smoother.predict(points)
        noise = regression.model.compute_noise(points, means)
        variances = variances + regression.model.design.compute_variances(points)
        expected = regression.restore_mean(means, noise)
        excess = (self._noise_factor - 1) * np.maximum(noise - regression.model.serial_variance, MIN_VARIANCE)
        noise += np.minimum(excess, self._max_excess)
        half_widths = self._critical_value * np.sqrt(variances + noise)
        distances = np.array([form.restore(means - half_widths), form.restore(means + half_widths)]) - expected
        # The error of the approximation counts as a further standard deviation, on the side where the mean lies.
        errors = np.array([[-1], [1]]) * (expected - predicted)
        distances = np.hypot(distances, NORMAL_CRITICAL_VALUE * np.maximum(errors, 0))
        largest = np.finfo(float).max / 4
        low, high = np.clip(predicted + np.array([[-1], [1]]) * distances, -largest, largest)
        return Bounds(low, high, variances < np.maximum(noise, _MAX_SUPPORTED_VARIANCE))


class CrossValidatedIntervals(Intervals):
    """For any regressor, from its ``residuals`` at rows (k, d) that it was not fitted to, with outputs ``y``."""

    def __init__(self, X: Array, y: Array, residuals: Array, all_rows: Array, limits: tuple[Array, Array]) -> None:
        super().__init__(y)
        self._scaling = Scaling.fit(np.array(limits), (LINEAR,) * X.shape[1])
        points, means = self._scaling.forward(X).T, y - residuals
        self._function = fit_variance_function(np.column_stack([points, means]), residuals**2, np.ones(len(y)))
        relative = self._function(points, means)
        self._level = float(np.mean(residuals**2 / relative)) + np.finfo(float).tiny
        self._critical_value, factor = calibrate(residuals, 0 * residuals, self._level * relative, len(y) / 2)
        self._level *= factor
        self._variance = float(y.var()) or 1.0
        output_range = float(np.ptp(y) / np.sqrt(self._variance))
        self._design = Design(self._scaling.forward(all_rows).T, self._level / self._variance, output_range)

    def _compute_bounds(self, X: Array, predicted: Array) -> Bounds:
        points = self._scaling.forward(X).T
        unvalidated = self._design.compute_variances(points)
        variances = self._level * self._function(points, predicted) + self._variance * unvalidated
        half_widths = self._critical_value * np.sqrt(variances)
        return Bounds(predicted - half_widths, predicted + half_widths, unvalidated < _MAX_SUPPORTED_VARIANCE)
