"""Where the samples support a model: near one of them, in a measure that knows how the inputs go together."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from oppcore.blocks import row_blocks
from oppcore.checks import Array
from oppcore.fuzzy.set_points import as_set
from oppcore.inversion.possible import Possible

_MOST_ROWS, _ROWS_FOR_SPACING = 3000, 600
_LEAST_SPREAD = 0.01  # of an input's variance, in any direction: tied inputs have none across their tie
_LONELY, _MARGIN = 0.99, 1.5  # a point is supported within this many times that quantile of the samples' own spacing
_MOST_INPUTS_FOR_A_TREE = 6  # with more, it visits most samples anyway, and a matrix product is faster
_HALVINGS, _PROBES = 6, 300


class Support:
    def __init__(self, X: Array, possible: Possible) -> None:
        self._rows, self._possible = X[:: 1 + len(X) // _MOST_ROWS], possible

    @cached_property
    def _X(self) -> Array:
        """As they were set, or a design would seem full of holes."""
        return np.column_stack([as_set(column) for column in self._rows.T])

    @cached_property
    def _whitening(self) -> Array:
        centred = (self._X - self._possible.centre) / self._possible.span
        spread = np.maximum(centred.std(axis=0), 0.1 / np.sqrt(len(centred)))
        variances, directions = np.linalg.eigh((centred / spread).T @ (centred / spread) / len(centred))
        return directions / np.sqrt(np.maximum(variances, _LEAST_SPREAD)) / (spread * self._possible.span)[:, None]

    def _white(self, X: Array) -> Array:
        return (X - self._possible.centre) @ self._whitening

    @cached_property
    def _samples(self) -> Array:
        return self._white(np.unique(self._X, axis=0))

    @cached_property
    def _tree(self) -> Any:
        return KDTree(self._samples)

    @cached_property
    def radius(self) -> float:
        """It also spans the cells of a designed grid, however finely one of its inputs is stepped."""
        if len(self._samples) < 2:
            return np.inf
        spacing = _MARGIN * np.quantile(
            self._tree.query(self._samples[:: 1 + len(self._samples) // _ROWS_FOR_SPACING], [2])[0], _LONELY
        )
        steps = (np.diff(np.unique(column)) for column in self._X.T)
        cell = np.array([np.quantile(step, 0.9) if len(step) else 0 for step in steps]) * self._possible.movable
        return float(np.hypot(spacing, np.linalg.norm(cell[:, None] / 2 * self._whitening)))

    @cached_property
    def _fills_its_box(self) -> bool:
        """Then the corners count as supported too, though with many inputs no sample is near one."""
        low, high = self._rows.min(axis=0), self._rows.max(axis=0)
        probes = low + (high - low) * np.random.default_rng(0).random((_PROBES, len(low)))
        return bool(np.mean(self._distance(self._possible.nearest(probes)) > 1) <= 1 - _LONELY)

    def distance(self, points: Array) -> Array:
        """To the nearest sample, in radii; 0 anywhere in a box that the samples fill."""
        return np.zeros(len(points)) if not len(points) or self._fills_its_box else self._distance(points)

    def _distance(self, points: Array) -> Array:
        white, samples = self._white(points), self._samples
        if white.shape[1] <= _MOST_INPUTS_FOR_A_TREE:
            return self._tree.query(white)[0] / self.radius
        squares, sizes = (white**2).sum(axis=1), (samples**2).sum(axis=1)
        factors = np.column_stack([-2 * samples, sizes]).T.astype(np.float32)
        padded = np.column_stack([white, np.ones(len(white))]).astype(np.float32)
        for rows in row_blocks(len(white), len(samples)):
            squares[rows] += (padded[rows] @ factors).min(axis=1)
        return np.sqrt(np.maximum(squares, 0)) / self.radius

    def pulled_back(self, points: Array, starts: Array, allowed: Array) -> Array:
        """The last point on the way from each start that is within ``allowed`` radii of a sample."""
        safe, beyond = starts.copy(), points.copy()
        for _ in range(_HALVINGS):
            middle = self._possible.nearest((safe + beyond) / 2)
            inside = (self.distance(middle) <= allowed)[:, None]
            safe, beyond = np.where(inside, middle, safe), np.where(inside, beyond, middle)
        return safe
