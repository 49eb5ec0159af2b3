"""The nearest of many points, also from far away.

Several outputs often lie along a curve or a sheet, and their opposites far from it. A k-d tree's upright boxes fit
such a set so loosely that it visits most points. Boxes that lie along the points leave a few to visit at each level.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices
from oppcore.inversion.descent import lengths
from oppcore.inversion.moves import dots, sizes

_FEW = 2048  # points: a k-d tree is quick enough from any distance
_NEARBY = 8  # times the points' typical spacing: so is it from this near
_LEAF = 4
_ROUNDING = 1e-14  # of a distance between points whose coordinates span about 1
_MOST_PAIRS = 1 << 15  # of a place and a box, at a time


class _Level(NamedTuple):
    """Box k holds boxes 2k and 2k + 1 of the next level."""

    middles: Array  # (m, k): one of each box's points
    axes: Array  # (m, m, k), as rows
    low: Array  # (m, k), along the axes from the middle
    high: Array


class NearestPoints:
    """Points and places are both worked through in order of position, so that what is looked up stays in cache."""

    def __init__(self, points: Array) -> None:
        rows = _first_of_repeats(points)  # repeats would all be visited
        self._rows = rows[_by_position(points.take(rows, axis=0))]
        self._given, self._points = points, points.take(self._rows, axis=0)
        self._tree = KDTree(self._points, balanced_tree=False)

    def first(self, places: Array) -> Indices:
        """For each place, the index of the nearest point; of equally near ones, the lowest."""
        order, nearest = _by_position(places), np.empty(len(places), dtype=np.intp)
        for block in row_blocks(len(places), 2 * _LEAF):
            nearest[order[block]] = self._first(places.take(order[block], axis=0))
        return nearest

    def _first(self, places: Array) -> Indices:
        distances, found = self._tree.query(places, 2, distance_upper_bound=self._nearby)
        nearest = self._rows.take(found[:, 0], mode="clip")
        unsure, columns = np.flatnonzero(distances[:, 1] <= distances[:, 0] + _ROUNDING), places.T.copy()
        pending: list[tuple[np.ndarray, np.ndarray, int]] = []
        pending += [(unsure, np.zeros(len(unsure), dtype=np.intp), 0)] if len(unsure) else []
        while pending:
            asked, boxes, depth = pending.pop()
            if len(asked) > _MOST_PAIRS and asked[0] != asked[-1]:
                cut = asked.searchsorted((asked[0] + asked[-1]) // 2, "right")
                pending += [(asked[:cut], boxes[:cut], depth), (asked[cut:], boxes[cut:], depth)]
            elif depth < len(self._boxes[0]):
                kept = _may_hold_the_nearest(self._boxes[0][depth], boxes, columns, asked).nonzero()[0]
                halves = (2 * boxes.take(kept)).repeat(2)
                halves[1::2] += 1
                pending.append((asked.take(kept).repeat(2), halves, depth + 1))
            else:
                members = self._boxes[1].take(boxes, axis=0)
                asked, members = asked.repeat(members.shape[1]), members.ravel()
                gaps = lengths(self._points.take(members, axis=0) - places.take(asked, axis=0))
                best = (gaps <= _least(gaps, asked) + _ROUNDING).nonzero()[0]
                nearest[asked[best]] = _least(self._rows[members[best]], asked[best])
        return nearest

    def around(self, places: Array, count: int) -> Indices:
        """For each place, ``count`` distinct points near it, beginning with the nearest."""
        back: Indices | slice = slice(None)
        if len(self._points) > _FEW:  # far places share few nearest points
            distinct, back = np.unique(self.first(places), return_inverse=True)
            places = self._given.take(distinct, axis=0)
        order, ranks = _by_position(places), np.minimum(np.arange(count), len(self._points) - 1) + 1
        around = np.empty((len(places), count), dtype=np.intp)
        around[order] = self._rows[self._tree.query(places[order], ranks)[1]]
        return around[back]

    @cached_property
    def _nearby(self) -> float:
        if len(self._points) <= _FEW:
            return np.inf
        return _NEARBY * float(np.median(self._tree.query(self._points[:: len(self._points) // 100], [2])[0]))

    @cached_property
    def _boxes(self) -> tuple[list[_Level], Indices]:
        """The levels, and the points in each box below the last. Some points come twice, to fill the boxes evenly."""
        n = len(self._points)
        depth, levels = (n // _LEAF).bit_length(), []
        members = np.resize(np.arange(n), (1, -(-n >> depth) << depth))
        for _ in range(depth):
            points = self._points.take(members, axis=0).mT.copy()  # (boxes, m, members)
            centred = points - points.mean(axis=2, keepdims=True)
            axes = np.linalg.eigh(centred @ centred.mT)[1].mT
            along, half, each = axes @ centred, members.shape[1] // 2, np.arange(len(members))
            order = along[:, -1].argpartition(half, axis=1)
            middles, offsets = points[each, :, order[:, half]], along[each, :, order[:, half]]
            parts = middles, axes, along.min(axis=2) - offsets, along.max(axis=2) - offsets
            levels.append(_Level(*(np.moveaxis(part, 0, -1).copy() for part in parts)))
            members = np.take_along_axis(members, order, axis=1).reshape(-1, half)
        return levels, members


def _first_of_repeats(points: Array) -> Indices:
    """The lowest row of each distinct point. Only those that share their first coordinate need a full sort."""
    order = points[:, 0].argsort()
    same = np.concatenate([[False], np.diff(points[order, 0]) == 0, [False]])
    doubtful = np.sort(order[same[1:] | same[:-1]])
    doubtful = doubtful[np.lexsort(points[doubtful].T)]
    return np.delete(np.arange(len(points)), doubtful[1:][~np.diff(points[doubtful], axis=0).any(axis=1)])


def _by_position(points: Array) -> Indices:
    """An order that goes through the cells of a grid on the first two coordinates."""
    if len(points) <= _FEW:
        return np.arange(len(points))
    cells = np.zeros(len(points), dtype=np.uint16)
    for column in points.T[:2]:
        cells = 256 * cells + ((column - column.min()) / (np.ptp(column) or 1) * 255).astype(np.uint16)
    return cells.argsort(kind="stable")  # a radix sort


def _may_hold_the_nearest(level: _Level, boxes: Indices, places: Array, asked: Indices) -> np.ndarray:
    middles, axes, low, high = (part.take(boxes, axis=-1) for part in level)
    along = dots(axes, places.take(asked, axis=1) - middles)
    outside = along - np.minimum(np.maximum(along, low), high)
    surely_within = _least(sizes(along), asked)
    return sizes(outside) <= surely_within + _ROUNDING * (2 + surely_within)


def _least(values: np.ndarray, asked: Indices) -> np.ndarray:
    """For each value, the least of those for the same place. ``asked`` ascends."""
    places = asked - asked[0]
    least = np.full(places[-1] + 1, values.max())
    np.minimum.at(least, places, values)
    return least.take(places)
