"""Outliers: missing-value codes, and rows that a contamination model assigns to its uniform component.

A row is an outlier with prior probability `OUTLIER_PRIOR`, and its output is then uniform over the outputs' range.
Otherwise it follows the regression's predictive t distribution. The search starts without the rows that Hampel's
identifier suspects, so that outliers cannot mask each other.

References
----------
Box and Tiao (1968), A Bayesian approach to some outlier problems. Biometrika 55, 119–129.
Davies and Gather (1993), The identification of multiple outliers. JASA 88, 782–792.
Atkinson and Riani (2000), Robust Diagnostic Regression Analysis. Springer.
"""

import numpy as np
from scipy.ndimage import binary_opening
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import ndtri

from oppcore.checks import Array, Indices
from oppcore.stats.design import MIN_DESIGN_NOISE, Design
from oppcore.stats.noise import compute_t_deviance
from oppcore.stats.scales import LINEAR, Scaling

OUTLIER_PRIOR = 0.003
TAIL_DOF = 4.0  # of the predictive distribution; Lange, Little and Taylor (1989) recommend 4
CODES = (-99, -99.9, -99.99, -127, -999, -999.9, -999.25, -9999, -99999, -32768, 999, 999.9, 9999, 99999, 32767, 65535)
_MIN_DROPOUT_ROWS = 3
_NEIGHBOR_COUNT = 10  # their median withstands four outliers beside the row itself
_FLANK_THRESHOLD = 3.0  # in standard deviations
_FLANK_FRACTIONS = 0.05, 0.6  # of a peak's height
_MAX_LEVERAGE = 10.0  # the variance of a quadratic's prediction, in noise variances
_HAMPEL_THRESHOLD = 5.2  # Davies and Gather's, in standard deviations


def find_code_rows(table: Array) -> np.ndarray:
    """Return whether each row of ``table`` (n, c) has one of `CODES` in a column whose other values are far from it.

    The last column is the output, where a dropout to zero counts as a code too.
    Far means of the opposite sign, or further away than their range on a scale that is logarithmic above their median.
    """
    is_code = np.isin(table, CODES)
    is_code[:, -1] |= _find_dropouts(table[:, :-1], table[:, -1])
    for column in np.flatnonzero(is_code.any(axis=0)):
        values, others = table[is_code[:, column], column], table[~is_code[:, column], column]
        if not len(others) or others.min() == others.max():
            is_code[:, column] = False
            continue
        unit = np.median(np.abs(others[others != 0]))
        low, high = np.arcsinh(np.array([others.min(), others.max()]) / unit)
        distances = np.abs(np.arcsinh(values / unit) - (low + high) / 2)
        is_code[is_code[:, column], column] = (distances > 1.5 * (high - low)) | ((values < 0) & (low >= 0))
    return is_code.any(axis=1)


def _find_dropouts(X: Array, y: Array) -> np.ndarray:
    """Return whether each output is in a run of zeros between other readings, as a disconnected sensor gives."""
    is_zero = y == 0
    if is_zero.mean() > 0.5 or is_zero.sum() < _MIN_DROPOUT_ROWS:
        return np.zeros(len(y), dtype=bool)
    is_inside = ((X[~is_zero].min(axis=0) < X) & (X[~is_zero].max(axis=0) > X)).any(axis=1)
    is_run = binary_opening(is_zero, np.ones(_MIN_DROPOUT_ROWS))
    return is_run & bool(np.array_equal(is_run & is_inside, is_zero))


def screen_rows(X: Array, y: Array) -> tuple[Indices, np.ndarray]:
    """Apply Hampel's identifier among nearest neighbours. Return the suspect rows, and whether each is on a peak."""
    points = _compute_ranks(X)
    neighbors = KDTree(points).query(points, np.arange(1, min(_NEIGHBOR_COUNT + 1, len(y)) + 1))[1]
    medians = np.median(y[neighbors], axis=1)
    deviations = y - medians
    scale = np.median(np.abs(deviations)) / ndtri(0.75)
    local_scales = np.maximum(np.median(np.abs(y[neighbors] - medians[:, None]), axis=1) / ndtri(0.75), scale)
    suspects = np.flatnonzero((np.abs(deviations) > _HAMPEL_THRESHOLD * local_scales) & (local_scales > 0))
    if not len(suspects):
        return suspects, np.zeros(0, dtype=bool)
    rows = np.flatnonzero(np.abs(deviations) > _FLANK_THRESHOLD * scale)
    return suspects, _find_peaks(rows, deviations, neighbors[:, : 2 * X.shape[1] + 1])[rows.searchsorted(suspects)]


def _compute_ranks(X: Array) -> Array:
    """Return each column's mid-ranks, so that neighbours do not depend on the inputs' scales."""
    pairs = zip(np.sort(X, axis=0).T, X.T, strict=True)
    return np.column_stack([ordered.searchsorted(x) + ordered.searchsorted(x, "right") for ordered, x in pairs])


def _find_peaks(rows: Indices, deviations: Array, adjacent: Indices) -> np.ndarray:
    """Return whether each of ``rows`` is among three or more adjacent ones that deviate one way, with a flank.

    Independent outliers are hardly ever adjacent, and a fault that lasts shifts its rows alike.
    """
    is_alike = np.sign(deviations[adjacent[rows]]) == np.sign(deviations[rows, None])
    first, column = (np.isin(adjacent[rows], rows) & is_alike).nonzero()
    edges = first, rows.searchsorted(adjacent[rows[first], column])
    groups = connected_components(coo_array((np.ones(len(first)), edges), shape=(len(rows),) * 2), directed=False)[1]
    sizes = np.abs(deviations[rows])
    tops = np.zeros(len(rows))
    np.maximum.at(tops, groups, sizes)
    is_flank = (sizes > _FLANK_FRACTIONS[0] * tops[groups]) & (sizes < _FLANK_FRACTIONS[1] * tops[groups])
    return ((np.bincount(groups) >= 3) & (np.bincount(groups, is_flank) > 0))[groups]


def find_essential_rows(X: Array, y: Array, suspects: Indices) -> np.ndarray:
    """Return whether only the ``suspects`` determine a quadratic at their inputs, as at the center of a design.

    The other rows then cannot contradict them, unless they differ by more than the outputs' own size.
    """
    if X.shape[1] == 1 or not len(suspects):
        return np.zeros(len(suspects), dtype=bool)
    points, others = Scaling.fit(X, (LINEAR,) * X.shape[1]).forward(X).T, np.delete(y, suspects)
    design = Design(np.delete(points, suspects, axis=0), MIN_DESIGN_NOISE, 0.0)
    leverages = design.compute_hidden_variances(points[suspects]) / MIN_DESIGN_NOISE
    return (leverages > _MAX_LEVERAGE) & (np.abs(y[suspects] - np.median(others)) < np.abs(others).max())


def compute_outlier_deviances(y: Array, inliers: Array) -> Array:
    """Return −2 log of the outlier component's density at each ``y``, times its prior odds."""
    ranges = np.maximum(y, inliers.max()) - np.minimum(y, inliers.min())
    return 2 * np.log(ranges * (1 - OUTLIER_PRIOR) / OUTLIER_PRIOR + np.finfo(float).tiny)


def compute_predictive_deviance(residuals: Array, variances: Array) -> Array:
    """Return −2 log of the predictive t density at each residual."""
    return compute_t_deviance(residuals**2 / variances, TAIL_DOF) + np.log(variances)
