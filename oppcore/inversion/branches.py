"""Where a tabulated curve reaches a level: once on each of its rising or falling branches."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oppcore.checks import Array, Indices


class Crossings(NamedTuple):
    """One entry per (level, branch), in order of level and then of position along the curve.

    The curve first reaches the level between nodes ``first`` and ``first + 1``, and last between ``last``
    and ``last + 1``. They differ where it is flat.
    """

    level: Indices  # which of the levels
    target: Array  # that level, or the nearest one the curve reaches
    first: Indices
    last: Indices
    rising: np.ndarray


class Branches:
    """A curve through ``heights``, monotone between nodes. Turns smaller than ``band`` are not counted.

    It jumps between nodes i and i + 1 for each i in ``jumps``, and reaches no level there.
    """

    def __init__(self, heights: Array, band: float, jumps: Iterable[int] = ()) -> None:
        self.heights, self.band = heights, band
        ends: list[tuple[int, int]] = []
        reach = []
        for before, last in pairwise([-1, *map(int, jumps), len(heights) - 1]):
            part = heights[before + 1 : last + 1]
            ends += pairwise(before + 1 + turn for turn in _significant_turns(part, band))
            reach.append((part.min(), part.max()))
        self._reach = sorted(reach)
        self.lowest, self.highest = self._reach[0][0], max(high for _, high in reach)
        self.starts, self._ends = np.array(ends).T
        self._signs = np.where(heights[self._ends] >= heights[self.starts], 1.0, -1.0)
        # Complex numbers sort by their real part first, so one array holds every branch's climb in order.
        sizes = self._ends - self.starts + 1
        offsets = sizes.cumsum() - sizes
        self._shifts = self.starts - offsets
        branch = np.arange(len(ends)).repeat(sizes)
        climbs = branch + 1j * (self._signs[branch] * heights[np.arange(len(branch)) + self._shifts[branch]])
        self._ceiling, self._floor = np.maximum.accumulate(climbs), np.minimum.accumulate(climbs[::-1])[::-1].copy()
        self._bottoms, self._tops = self._floor[offsets].imag, self._ceiling[offsets + sizes - 1].imag

    def __len__(self) -> int:
        return len(self.starts)

    def reachable(self, levels: Array) -> Array:
        """Each level, or else the nearest that the curve takes."""
        if len(self._reach) == 1:
            return np.minimum(np.maximum(levels, self.lowest), self.highest)
        lows, highs = np.array(self._reach).T
        below = np.maximum(lows.searchsorted(levels, "right") - 1, 0)
        lower = np.clip(levels, lows[0], np.maximum.accumulate(highs)[below])
        upper = np.append(lows, np.inf)[below + 1]
        return np.where(np.abs(levels - lower) <= upper - levels, lower, upper)

    def cross(self, levels: Array, slack: float, among: Indices | None = None) -> Crossings:
        """A branch that stops within ``slack`` of a level counts as reaching it.

        ``among`` (levels, k) lists, in order, the only branches to try for each level.
        """
        tried = slice(None) if among is None else among
        wanted = self.reachable(levels)[:, None] * self._signs[tried]
        level, column = ((wanted >= self._bottoms[tried] - slack) & (wanted <= self._tops[tried] + slack)).nonzero()
        branch = column if among is None else among[level, column]
        target = np.minimum(np.maximum(wanted[level, column], self._bottoms[branch]), self._tops[branch])
        keys = branch + 1j * target
        found = np.array([self._ceiling.searchsorted(keys), self._floor.searchsorted(keys, "right")])
        start, sign = self.starts[branch], self._signs[branch]
        first, last = np.maximum(np.minimum(found + self._shifts[branch], self._ends[branch]) - 1, start)
        return Crossings(level, sign * target, first, last, sign > 0)

    def stretches(self, crossings: Crossings, left: Array, right: Array) -> tuple[Indices, Array, Array]:
        """Level, left end and right end of each stretch, from those of each crossing.

        Two crossings are one stretch if only a turn within half the band lies between them.
        """
        if len(self) == 1 or len(crossings.level) <= 1:
            return crossings.level, left, right
        branch = self.starts.searchsorted(crossings.first, "right") - 1
        turn = self.starts[branch[1:]]
        adjacent = (crossings.level[1:] == crossings.level[:-1]) & (turn == self._ends[branch[:-1]])
        apart = ~(adjacent & (np.abs(self.heights[turn] - crossings.target[1:]) <= self.band / 2))
        opens, closes = np.concatenate([[True], apart]), np.concatenate([apart, [True]])
        return crossings.level[opens], left[opens], right[closes]


def _significant_turns(heights: Array, band: float) -> list[int]:
    """Both ends, and each peak or trough from which the curve then moves back by more than ``band``."""
    steps = heights[1:] - heights[:-1]
    moving = (np.abs(steps) > 1e-6 * band).nonzero()[0]  # rounding would otherwise propose a turn at every border
    rising = steps[moving] > 0
    candidates = [*moving[1:][rising[1:] != rising[:-1]].tolist(), len(heights) - 1]
    turns, direction = [0], 0
    top = bottom = 0
    for node in candidates:
        top = node if heights[node] > heights[top] else top
        bottom = node if heights[node] < heights[bottom] else bottom
        if direction <= 0 and heights[node] > heights[bottom] + band:
            turns += [bottom] if direction else []
            direction, top = 1, node
        elif direction >= 0 and heights[node] < heights[top] - band:
            turns += [top] if direction else []
            direction, bottom = -1, node
    return [*turns, len(heights) - 1]
