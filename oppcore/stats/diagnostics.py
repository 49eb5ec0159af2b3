"""Tests on a regression's residuals: whether the inputs predict the output, and whether the residuals are noise.

References
----------
Daniel and Wood (1980), Fitting Equations to Data, section 7.5: near neighbours as replicates. Wiley.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri

from oppcore.checks import Array, Indices
from oppcore.stats.model import Model
from oppcore.stats.nodes import NEGLIGIBLE_VARIANCE

NEGLIGIBLE_NOISE = 1e-3  # of the output's standard deviation: as from printing four digits
_SIGNIFICANCE = 1e-3
_NEAREST_FRACTION = 0.1  # of the nodes, whose nearest neighbours stand in for replicates
_MIN_NUGGET_FRACTION = 0.25  # of the leave-one-out variance
_MIN_CORRELATION = 0.5  # of near replicates' residuals: above it, most of their variance is not noise


def is_predictive(model: Model, y: Array) -> bool:
    """Return whether the model's leave-one-row-out error is below that of the mean, by the margin of BIC."""
    smoother, values = model.smoother, model.form.standardize(y[model.rows])
    if not (model.within or smoother.nugget):
        return True
    # The worst row may be the only one that shows a feature, as the center of a design is.
    squares = np.sort((values - model.cross_validate_rows(y)[1]) ** 2)
    error = min(np.mean(squares), 2 * np.mean(squares[:-1] if len(squares) > 1 else squares)) + model.serial_variance
    count = model.counts.sum()
    gain = count * np.log(values.var() * (count / max(count - 1, 1)) ** 2 / error + 1e-300)
    return bool(gain > 2 * np.log(count))


def is_noisy(model: Model) -> bool:
    """Return whether the residuals are measurement noise, and not detail of f that the rows fail to resolve."""
    noise = model.within + model.serial_variance + model.smoother.nugget
    if model.form.spline_order or model.within or model.serial_variance:
        return noise > NEGLIGIBLE_VARIANCE
    return _has_nugget(model) and not has_unresolved_detail(model)


def _has_nugget(model: Model) -> bool:
    """Return whether the nugget is a large part of the errors, and they are not negligible."""
    smoother = model.smoother
    residuals, variances = smoother.leave_one_out
    fractions = smoother.observations.get_variances(smoother.nugget) / variances
    return bool(np.median(np.abs(residuals)) > NEGLIGIBLE_NOISE and np.median(fractions) > _MIN_NUGGET_FRACTION)


def has_unresolved_detail(model: Model) -> bool:
    """Return whether what the model takes for noise is correlated between neighbours, as fine ripples are."""
    if model.form.spline_order or model.within or model.serial_variance or not _has_nugget(model):
        return False
    residuals, variances = model.smoother.leave_one_out
    return _are_neighbors_correlated(model.smoother.observations.points, np.clip(residuals / np.sqrt(variances), -2, 2))


def _are_neighbors_correlated(points: Array, residuals: Array) -> bool:
    """Test the closest pairs in the whole space, and then, for additive ripples, the neighbours along each input."""
    critical_value = -ndtri(_SIGNIFICANCE)

    def correlate(first: Indices, second: Indices) -> Array:
        """Return a correlation and its variance."""
        squares = residuals[first] @ residuals[first] + residuals[second] @ residuals[second]
        return np.array([2 * residuals[first] @ residuals[second] / (squares + 1e-300), 1 / max(len(first), 1)])

    distances, nearest = KDTree(points).query(points, [2])
    closest = distances[:, 0].argsort()[: int(_NEAREST_FRACTION * len(points)) + 1]
    pairs = np.unique(np.sort([closest, nearest[closest, 0]], axis=0), axis=1)
    orders = [column.argsort() for column in points.T if len(np.unique(column)) == len(column)]
    additive = sum((correlate(order[1:], order[:-1]) for order in orders), np.zeros(2))
    tests = correlate(*pairs), additive
    return any(value > max(_MIN_CORRELATION, critical_value * np.sqrt(variance)) for value, variance in tests)
