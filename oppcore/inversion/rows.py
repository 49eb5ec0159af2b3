"""Samples as answers, for where a model would do worse, and as places to start from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices
from oppcore.inversion.nearest import NearestPoints

NO_ROW = -1


class Answers(NamedTuple):
    """k answers, in order of the target that each belongs to."""

    targets: Indices
    points: Array  # (k, d)
    predicted: Array | None  # (k, m), where it is known better than the model alone knows it
    rows: Indices  # the sample that each is a copy of, or `NO_ROW`


def least_of_each(groups: Indices, values: Array) -> Indices:
    """Where each group has its least value, first. ``groups`` ascend."""
    opens = np.ones(len(groups), dtype=bool)
    opens[1:] = groups[1:] != groups[:-1]
    return np.lexsort((values, groups))[opens]


@dataclass(frozen=True, eq=False)
class Rows:
    """Points X (n, d) with their heights (n, m). ``numbers`` says which sample each is, or `NO_ROW`."""

    X: Array
    heights: Array
    numbers: Indices

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(self.heights[:, 0], kind="stable" if len(self.X) < 10_000 else None)

    @cached_property
    def _ascending(self) -> Array:
        return self.heights[self._order, 0]

    @cached_property
    def _in_space(self) -> NearestPoints:
        return NearestPoints(self.heights)

    def nearest(self, wanted: Array) -> Indices:
        """For each wanted height (n, m), the place of the nearest."""
        pairs = self.around(wanted, 2)
        gaps = ((self.heights[pairs] - wanted[:, None]) ** 2).sum(axis=2)
        return np.where(gaps[:, 0] <= gaps[:, 1], pairs[:, 0], pairs[:, 1])

    def around(self, wanted: Array, count: int) -> Indices:
        """The places (n, count) of heights near each wanted one: with one output, half below and half above."""
        if wanted.shape[1] > 1:
            return self._in_space.around(wanted, count)
        places = self._ascending.searchsorted(wanted[:, 0])[:, None] + np.arange(-(count // 2), count // 2)
        return self._order[np.minimum(np.maximum(places, 0), len(self.X) - 1)]

    def distances(self, places: Indices, points: Array, weights: Array) -> Array:
        """From each point (n, d) to the rows at its places (n, k), with each input multiplied by its weight."""
        (n, count), d = places.shape, len(weights)
        squares, weights = np.empty((n, count)), np.tile(weights, count)
        for block in row_blocks(n, 2 * count * d):  # flat, since NumPy is slow along an axis as short as d
            gaps = self.X.take(places[block].ravel(), axis=0) - points[block].repeat(count, axis=0)
            gaps = np.square(gaps.reshape(-1, count * d) * weights)
            squares[block] = (gaps.reshape(-1, d) @ np.ones(d)).reshape(-1, count)
        return np.sqrt(squares)
