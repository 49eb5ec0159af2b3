"""Jumps in a curve, found by comparing a line on each side of every gap.

References
----------
Qiu and Yandell (1998), A local polynomial jump-detection algorithm in nonparametric regression. Technometrics 40,
141–152.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtrit

from oppcore.checks import NO_ROWS, Array, Indices

_WINDOW, _MIN_WINDOW = 8, 3  # nodes on each side of a gap
_MAX_RAMP = 0.25  # of the rise: a node beside the gap that is further on the way shows a ramp
_SIGNIFICANCE = 1e-3  # for all gaps together


def find_jumps(u: Array, y: Array, min_variance: float) -> Indices:
    """Return each i for which the curve jumps between nodes i and i + 1. ``min_variance`` bounds the noise below."""
    window = min(_WINDOW, len(u) // 4)
    if window < _MIN_WINDOW:
        return NO_ROWS
    inputs, outputs = sliding_window_view(u, window), sliding_window_view(y, window)
    centers, levels = inputs.mean(axis=1), outputs.mean(axis=1)
    offsets, deviations = inputs - centers[:, None], outputs - levels[:, None]
    spreads = (offsets**2).sum(axis=1)
    slopes = (offsets * deviations).sum(axis=1) / spreads
    squares = ((deviations - slopes[:, None] * offsets) ** 2).sum(axis=1)

    gaps = np.arange(window - 1, len(u) - window)
    sides = np.array([gaps - window + 1, gaps + 1])
    distances = u[np.array([gaps, gaps + 1])][:, None] - centers[sides]  # (end of the gap, side, gap)
    steps = np.diff(levels[sides] + slopes[sides] * distances, axis=1)[:, 0]
    dof = 2 * window - 4
    variances = np.maximum(squares[sides].sum(axis=0) / dof, min_variance)
    errors = np.sqrt(variances * (1 / window + distances**2 / spreads[sides]).sum(axis=1))
    # At a kink the lines cross within the gap, so the step must have the sign of the rise at both of its ends.
    statistics = (steps * np.sign(np.diff(y)[gaps]) / errors).min(axis=0)
    is_narrow = np.diff(u)[gaps] < np.ptp(inputs, axis=1)[sides].min(axis=0)
    rises = np.diff(y)
    is_abrupt = (rises[np.array([gaps - 1, gaps + 1])] * rises[gaps] < _MAX_RAMP * rises[gaps] ** 2).all(axis=0)
    return gaps[is_narrow & is_abrupt & (statistics > -stdtrit(dof, _SIGNIFICANCE / len(gaps)))]
