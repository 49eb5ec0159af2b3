"""The true inputs of a known function of one input, for wanted outputs."""

from typing import NamedTuple

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices, spans
from oppcore.inversion.branches import Branches, Crossings
from oppcore.problems.problem import Problem
from oppcore.problems.survey.curve import Curve

_BISECTIONS = 12  # then a straight line across what is left errs by less than rounding
_ROUNDING = 1e-13  # of the range: a smaller turn is no turn
_REACH = 1e-9  # of the range: a peak this near an output reaches it
_AROUND = np.arange(-2, 2)  # the crossings that can be nearest: two may share the point's own cell


class Stretches(NamedTuple):
    """True opposites, in order of ``level`` (which wanted output). A flat stretch has low < high."""

    level: Indices
    low: Array
    high: Array


class Roots:
    """Solves f(x) = wanted. A jump is never a root: an output that f skips stands for the nearest that it takes."""

    def __init__(self, problem: Problem, curve: Curve) -> None:
        self._problem = problem
        self._x, heights, jumps, _ = curve
        if len(jumps):  # doubling the nodes beside a jump gives a cell to a lone point, such as sign(0)
            copies = 1 + np.isin(np.arange(len(heights)), [jumps, jumps + 1])
            self._x, heights, jumps = self._x.repeat(copies), heights.repeat(copies), copies.cumsum()[jumps] - 1
        width = np.ptp(heights)
        self._branches = Branches(heights, _ROUNDING * width, jumps)
        self._slack = _REACH * width

    def exist(self, wanted: Array) -> np.ndarray:
        """Whether f takes each output."""
        return np.abs(self._branches.reachable(wanted) - wanted) <= self._slack

    def every(self, wanted: Array) -> Stretches:
        """All the roots of each output."""
        if self._problem.inverse:
            roots = np.reshape(self._problem.inverse(self._branches.reachable(wanted)), -1)
            return Stretches(np.arange(len(wanted)), roots, roots)
        crossings = self._branches.cross(wanted, self._slack)
        return Stretches(*self._branches.stretches(crossings, *self._polish(crossings)))

    def nearest(self, x: Array, wanted: Array) -> Array:
        """For x of shape (..., n), the nearest root of each of the n outputs."""
        if self._problem.inverse:
            return np.broadcast_to(self.every(wanted).low, x.shape)
        roots = np.empty(x.shape)
        for rows in row_blocks(len(wanted), len(self._branches)):
            roots[..., rows] = self._nearest(x[..., rows], wanted[rows])
        return roots

    def _nearest(self, x: Array, wanted: Array) -> Array:
        """Only the crossings around x are polished, so that hundreds of cycles cost no more calls of f than one."""
        crossings = self._branches.cross(wanted, self._slack)
        level, stride = np.arange(len(wanted)), len(self._x) + 1
        place = (crossings.level * stride + crossings.first).searchsorted(level * stride + self._x.searchsorted(x))
        first, last = crossings.level.searchsorted(level), crossings.level.searchsorted(level, "right") - 1
        around = np.clip(np.add.outer(_AROUND, place), first, last)
        chosen, back = np.unique(around, return_inverse=True)
        selected = Crossings._make(column[chosen] for column in crossings)
        low, high = self._polish(selected)[:, back.reshape(around.shape)]
        roots = np.clip(x, low, high)
        return np.take_along_axis(roots, np.abs(roots - x).argmin(axis=0)[None], axis=0)[0]

    def _polish(self, crossings: Crossings) -> Array:
        """Shape (2, crossings): where f first reaches each target, and where it last does."""
        node = np.concatenate([crossings.first, crossings.last])
        sign, target = np.tile(np.where(crossings.rising, 1, -1), 2), np.tile(crossings.target, 2)
        is_last = np.arange(len(node)) >= len(crossings.first)
        left, right = self._x[node], self._x[node + 1]
        below, above = (sign * (self._branches.heights[end] - target) for end in (node, node + 1))
        for _ in range(_BISECTIONS):
            middle = (left + right) / 2
            height = np.nan_to_num(sign * (self._problem.unchecked(middle[:, None]) - target))
            short = (height < 0) | (is_last & (height == 0))
            left, below = np.where(short, middle, left), np.where(short, height, below)
            right, above = np.where(short, right, middle), np.where(short, above, height)
        roots = left + (right - left) * np.clip(-below / spans(below, above), 0, 1)
        return np.sort(roots.reshape(2, -1), axis=0)
