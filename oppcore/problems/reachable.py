"""Which outputs of a known function can be had together, and how near any input comes to those that cannot."""

from collections.abc import Callable

import numpy as np
lazy from scipy.spatial import KDTree

from oppcore.checks import Array, spans
from oppcore.problems.sampling import from_unit
from oppcore.problems.survey import Survey, even_points

_STARTS = 3  # per target: where f folds, the nearest point may lie on a sheet that ends short of it
_ROUNDS = 15  # of Levenberg-Marquardt, from a start that is already near
_SLOPE_STEP = 1e-7  # of the width: about the best for one-sided differences
_FIRST_DAMPING, _DAMPING_FACTOR, _LEAST_DAMPING = 1e-3, 10.0, 1e-9


class Reachable:
    """The image of a function's bounds. Distances are in units of each output's range.

    Attributes
    ----------
    outputs : ndarray of shape (k, m)
        The outputs at some 33,000 evenly spread inputs.
    ranges : ndarray of shape (m, 2)
    """

    def __init__(self, func: Callable[[Array], Array], bounds: Array, survey: Survey) -> None:
        self._func, self._bounds = func, bounds
        self.ranges: Array = np.reshape([survey.low, survey.high], (2, -1)).T
        self._unit = spans(*self.ranges.T)
        points = np.vstack([even_points(len(bounds)), (survey.extremes - bounds[:, 0]) / spans(*bounds.T)])
        scaled = self._scaled(points)
        defined = ~np.isnan(scaled).any(axis=1)
        self._points, self._tree = points[defined], KDTree(scaled[defined], compact_nodes=False)
        self.outputs: Array = scaled[defined] * self._unit

    def _scaled(self, points: Array) -> Array:
        return self._func(from_unit(points, self._bounds)).reshape(len(points), -1) / self._unit

    def image(self, pixels: int = 96) -> np.ndarray:
        """Whether each cell of the first two outputs' ranges is reached, as (second, first), both ascending."""
        if len(self._unit) < 2:
            raise ValueError("The reachable set is drawn for several outputs; that of one is its output_range.")
        across, up = self.outputs.T[:2]
        return np.histogram2d(up, across, pixels, self.ranges[1::-1])[0] > 0

    def nearest(self, wanted: Array) -> tuple[Array, Array]:
        """For wanted outputs (n, m), the nearest that some input gives (n, m), and the distance to them (n,)."""
        goals = wanted.reshape(len(wanted), -1) / self._unit
        points = self._points[self._tree.query(goals, _STARTS)[1].ravel()]
        gaps = self._closest(points, goals.repeat(_STARTS, axis=0)).reshape(len(goals), _STARTS, -1)
        gaps = gaps[np.arange(len(goals)), np.linalg.norm(gaps, axis=2).argmin(axis=1)]
        return (goals + gaps) * self._unit, np.linalg.norm(gaps, axis=1)

    def _closest(self, points: Array, goals: Array) -> Array:
        """What is left of f − goal after a descent from each point of the unit cube."""
        (n, d), gaps = points.shape, self._scaled(points) - goals
        damping = np.full(n, _FIRST_DAMPING)
        for _ in range(_ROUNDS):
            nudges = np.where(points > 0.5, -_SLOPE_STEP, _SLOPE_STEP)
            nudged = self._scaled((points[:, None] + nudges[:, None] * np.eye(d)).reshape(-1, d)).reshape(n, d, -1)
            differences = nudged - (goals + gaps)[:, None]
            slopes = np.nan_to_num(differences / nudges[..., None])  # (n, d, m)
            uphill = (slopes @ gaps[..., None])[..., 0]
            slopes[((points <= 0) & (uphill > 0)) | ((points >= 1) & (uphill < 0))] = 0  # pressed against a bound
            normal = slopes @ slopes.transpose(0, 2, 1)
            ridge = damping * (1 + np.trace(normal, axis1=1, axis2=2))
            steps = np.linalg.solve(normal + ridge[:, None, None] * np.eye(d), slopes @ gaps[..., None])[..., 0]
            trials = np.clip(points - steps, 0, 1)
            left = self._scaled(trials) - goals
            better = (left**2).sum(axis=1) < (gaps**2).sum(axis=1)
            points[better], gaps[better] = trials[better], left[better]
            damping = np.maximum(damping * np.where(better, 1 / _DAMPING_FACTOR, _DAMPING_FACTOR), _LEAST_DAMPING)
        return gaps
