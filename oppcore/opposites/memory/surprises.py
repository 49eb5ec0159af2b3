"""How much rows differ from what the earlier rows around them say."""

from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from oppcore.checks import Array, Indices, spans
from oppcore.opposites.samples import Samples

LARGEST = 3.0  # standard deviations, so that a few wild rows cannot outvote the others
_MOST_INPUTS_CURVED = 3  # with more, a local fit is a plane
_MOST_LEVERAGE = 1.5  # beyond it the earlier rows would be extrapolated, and cannot be contradicted
_NEGLIGIBLE = 0.002  # of the range: smaller differences are no change, however exact the samples
_RIDGE = 1e-6
_SAME_PLACE = 0.15  # of the inputs' spread: a set point is held to within this
_OFTEN = 1 / 3  # of the rows: fewer may repeat a place, or lie out of reach, by chance
_LINKS = 3  # each row is compared with this many of its neighbours


class Surprises(NamedTuple):
    sizes: Array  # (rows, m), in standard deviations; 0 where the earlier rows cannot tell
    partners: Indices  # the nearest earlier row
    misses: Array  # (rows, m), in the outputs' units and of any size; NaN where the earlier rows cannot tell


class Space:
    """The samples, with the inputs that vary in units of their ranges."""

    def __init__(self, samples: Samples) -> None:
        self.samples, (low, high) = samples, samples.input_limits
        self._axes = (high > low).nonzero()[0]
        self._low, self._span = low[self._axes], (high - low)[self._axes]

    def points(self, rows: Indices) -> Array:
        return (self.samples.X.take(rows, axis=0).take(self._axes, axis=1) - self._low) / self._span

    def negligible(self, rows: Indices) -> Array:
        Y = self.samples.Y.take(rows, axis=0)
        return _NEGLIGIBLE * spans(Y.min(axis=0), Y.max(axis=0))

    def surprises(self, rows: Indices, earlier: Indices, left_out: np.ndarray | None = None) -> Surprises:
        """From a local polynomial through the nearest ``earlier`` rows, but for the pairs that are ``left_out``."""
        found = self.compared(rows, earlier, left_out)
        untold = np.isnan(found.misses[:, 0])
        if untold.mean() > _OFTEN:  # repeats may have crowded out the other places that a polynomial needs
            firsts = np.unique(runs(self.points(earlier)), return_index=True)[1]
            if len(firsts) < (1 - _OFTEN) * len(earlier):
                left_out = None if left_out is None else left_out[untold][:, firsts]
                again = self.compared(rows[untold], earlier[firsts], left_out)
                found.sizes[untold], found.misses[untold] = again.sizes, again.misses
        return found

    def compared(self, rows: Indices, earlier: Indices, left_out: np.ndarray | None = None) -> Surprises:
        """The same, with each repeat as a neighbour of its own."""
        points, known, Y = self.points(rows), self.points(earlier), self.samples.Y.take(earlier, axis=0)
        first, second = _terms(points.shape[1])
        count = min(5 * len(first) // 2 + 3, len(earlier) - 2)
        if count < len(first) + 2:
            sizes = np.zeros((len(rows), Y.shape[1]))
            return Surprises(sizes, earlier[:1].repeat(len(rows)), sizes + np.nan)
        distances = squared_distances(points, known)
        if left_out is not None:
            distances[left_out] = np.inf
        near = distances.argpartition(count, axis=1)[:, :count]
        offsets = np.ones((*near.shape, points.shape[1] + 1))
        offsets[:, :, 1:] = known[near] - points[:, None]
        offsets[:, :, 1:] /= np.abs(offsets[:, :, 1:]).max(axis=(1, 2), keepdims=True) + 1e-12
        design, around = offsets[:, :, first] * offsets[:, :, second], Y[near] - self.samples.Y[rows, None]
        inverse = np.linalg.inv(design.transpose(0, 2, 1) @ design + _RIDGE * np.eye(len(first)))
        fits = inverse @ (design.transpose(0, 2, 1) @ around)
        scatter = ((around - design @ fits) ** 2).sum(axis=1) / (count - len(first))
        leverage = inverse[:, :1, 0]
        misses = -fits[:, 0] / np.sqrt(1 + leverage)
        sizes = misses / np.sqrt(scatter + self.negligible(earlier) ** 2)
        inside = ((points >= known.min(axis=0)) & (points <= known.max(axis=0))).all(axis=1, keepdims=True)
        told = inside & (leverage < _MOST_LEVERAGE)
        if left_out is not None:
            told &= (~left_out).sum(axis=1, keepdims=True) >= count
        sizes = np.minimum(np.maximum(sizes, -LARGEST), LARGEST) * told
        return Surprises(sizes, earlier[distances.argmin(axis=1)], np.where(told, misses, np.nan))


def runs(points: Array) -> Indices:
    """A number for each row, which consecutive rows at one set point share."""
    near = _SAME_PLACE * np.quantile(np.abs(points - np.median(points, axis=0)).max(axis=1), 0.75)
    steps = np.append(np.inf, np.abs(np.diff(points, axis=0)).max(axis=1))
    starts, numbers = (steps > near).nonzero()[0], (steps > near).cumsum() - 1
    widths = (np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)).max(axis=1)
    held = (steps <= near) & (widths[numbers] <= 2 * near)  # a slow sweep also takes small steps
    return (~held if held.mean() > _OFTEN else steps > 0).cumsum()


@cache
def _terms(n_inputs: int) -> tuple[Indices, Indices]:
    """The two factors of each term, where 0 stands for the constant 1."""
    pairs = combinations_with_replacement(range(n_inputs + 1), 2)
    first, second = np.array([pair for pair in pairs if n_inputs <= _MOST_INPUTS_CURVED or pair[0] == 0]).T
    return first, second


def squared_distances(points: Array, others: Array) -> Array:
    return (points * points).sum(axis=1)[:, None] + ((others * others).sum(axis=1) - points @ (2 * others.T))


def links(points: Array) -> tuple[Indices, Indices]:
    """The pairs in which one point is among the other's nearest."""
    distances = squared_distances(points, points)
    distances.flat[:: len(points) + 1] = np.inf
    linked = np.zeros(distances.shape, dtype=bool)
    linked[np.arange(len(points))[:, None], distances.argpartition(_LINKS, axis=1)[:, :_LINKS]] = True
    first, second = (linked | linked.T).nonzero()
    return first[first < second], second[first < second]
