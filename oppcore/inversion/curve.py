"""Every root of a model of one input."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices
from oppcore.inversion.brackets import close_in
from oppcore.inversion.branches import Branches
from oppcore.inversion.possible import Possible
from oppcore.inversion.rows import NO_ROW, Answers, Rows, least_of_each
from oppcore.inversion.tabulation import Table

_PRECISION = 1e-11  # of the range
_TOUCHING = 1e-6  # of the range: an exact curve that turns this close to a level has reached it
_NEARBY_BRANCHES = 3  # on either side: the nearest root is nearly always on one of these


@dataclass(frozen=True)
class Fallback:
    """Lets the nearest sample answer where that is expected to miss less than a root."""

    rows: Rows
    error_at: Callable[[Array], Array]  # of the model, at values of the input
    noise_at: Callable[[Array], Array]  # of a sample
    slack: float  # by which a root may be the less sure, and still be kept


class CurveSolver:
    """``point`` gives the other inputs, which are constant."""

    def __init__(
        self, table: Table, axis: int, point: Array, possible: Possible, noisy: bool, fallback: Fallback | None
    ) -> None:
        self._table, self._axis, self._point, self._possible = table, axis, point[None], possible
        self._noisy, self._fallback = noisy, fallback
        self._branches = Branches(table.heights, table.resolution, table.jumps)
        self._range = float(self._branches.highest - self._branches.lowest)

    def every(self, wanted: Array) -> Answers:
        """All the roots of each wanted output (n,), ascending."""
        return self._answers(*self._trusted(wanted, *self._roots(wanted), together=True))

    def nearest(self, x: Array, wanted: Array) -> Answers:
        """For each row, the root nearest to its own x; of two equally near, the lower."""
        answer, copied = np.empty(len(x)), np.empty(len(x), dtype=np.intp)
        rows, reach = np.arange(len(x)), _NEARBY_BRANCHES
        while len(rows):
            blocks = [rows[block] for block in row_blocks(len(rows), 8 * min(2 * reach, len(self._branches)))]
            rows = np.concatenate([self._fill(answer, copied, each, x[each], wanted[each], reach) for each in blocks])
            reach *= 8
        return self._answers(np.arange(len(x)), answer, copied)

    def stretch_within(self, x: Array, low: Array, high: Array) -> tuple[Array, Array]:
        """How far each x can go along its branch while the curve stays between two heights."""
        table, branches = self._table, self._branches
        own = np.maximum(table.x[branches.starts].searchsorted(x, "right") - 1, 0)[:, None]
        ends = []
        for level in (low, high):
            crossings = branches.cross(level, np.inf, own)
            ends += [self._between(node, crossings.target) for node in (crossings.first, crossings.last)]
        return np.min([x, *ends], axis=0), np.max([x, *ends], axis=0)

    def _between(self, node: Indices, target: Array) -> Array:
        table = self._table
        ends = table.x[node], table.x[node + 1], table.heights[node] - target, table.heights[node + 1] - target
        return close_in(lambda x: table.height(x) - target, *ends, _PRECISION * self._range)

    def _fill(self, answer: Array, copied: Indices, rows: Indices, x: Array, wanted: Array, reach: int) -> Indices:
        """Answer from the branches within ``reach`` of each x. Returns the rows that need a wider search."""
        count, among = len(self._branches), None
        if count > 4 * reach:
            edges = np.concatenate([[-np.inf], self._table.x[self._branches.starts[1:]], [np.inf]])
            first = np.clip(edges.searchsorted(x) - 1 - reach, 0, count - 2 * reach - 1)
            among = first[:, None] + np.arange(2 * reach + 1)
        level, roots, numbers = self._trusted(wanted, *self._roots(wanted, among), complete=among is None)
        if among is None and len(level) == len(rows):
            answer[rows], copied[rows] = roots, numbers
            return rows[:0]
        distances = np.abs(roots - x[level])
        best = least_of_each(level, distances)
        answered = rows[level[best]]
        answer[answered], copied[answered] = roots[best], numbers[best]
        if among is None:
            return rows[:0]
        searched = np.minimum(x - edges[first], edges[first + 2 * reach + 1] - x)
        return np.delete(rows, level[best][distances[best] <= searched[level[best]]])

    def _roots(self, wanted: Array, among: Indices | None = None) -> tuple[Indices, Array]:
        table, branches = self._table, self._branches
        if self._axis in self._possible.levels:
            return self._best_levels(wanted)
        crossings = branches.cross(wanted, 0.0 if self._noisy else _TOUCHING * self._range, among)
        flat = (crossings.last != crossings.first).nonzero()[0]
        node, target = crossings.first, crossings.target
        if len(flat):
            node, target = np.concatenate([node, crossings.last[flat]]), np.concatenate([target, target[flat]])
        found = self._between(node, target)
        left = found[: len(crossings.first)]
        right = left.copy()
        if len(flat):
            right[flat] = found[len(left) :]
            # A branch may start beyond the level, and pass it only on its way back from a slight turn.
            sides = table.heights[[node[flat], node[flat] + 1]] - target[flat]
            left[flat] = np.where(sides[0] * sides[1] > 0, right[flat], left[flat])
        level, left, right = branches.stretches(crossings, left, right)
        # Between two crossings a noisy curve may be well off the level, whereas an exact one is flat.
        return level, left if self._noisy else (left + right) / 2

    def _best_levels(self, wanted: Array) -> tuple[Indices, Array]:
        values = self._possible.levels[self._axis]
        levels = Rows(values, self._table.height(values)[:, None], np.arange(len(values)))
        return np.arange(len(wanted)), values[levels.nearest(wanted[:, None])]

    def _trusted(
        self, wanted: Array, level: Indices, x: Array, *, complete: bool = True, together: bool = False
    ) -> tuple[Indices, Array, Indices]:
        """Without the roots that are less sure than the nearest sample. If ``complete``, it answers where none is.

        With ``together``, one sure root keeps all the roots of its target, so that no branch is missing.
        """
        if (fallback := self._fallback) is None:
            return level, x, np.full(len(x), NO_ROW)
        places = fallback.rows.nearest(wanted[:, None])
        samples = fallback.rows.X[places, self._axis]
        theirs = np.hypot(fallback.rows.heights[places, 0] - wanted, fallback.noise_at(samples))
        ours = np.hypot(self._table.height(x) - wanted[level], fallback.error_at(x))
        kept = ours <= theirs[level] + fallback.slack
        if together:
            kept = np.isin(level, level[kept])
        level, x = level[kept], x[kept]
        left_over = np.flatnonzero(np.bincount(level, minlength=len(wanted)) == 0) if complete else level[:0]
        at = level.searchsorted(left_over)
        copied = np.insert(np.full(len(x), NO_ROW), at, fallback.rows.numbers[places[left_over]])
        return np.insert(level, at, left_over), np.insert(x, at, samples[left_over]), copied

    def _answers(self, level: Indices, x: Array, copied: Indices) -> Answers:
        points = self._point.repeat(len(x), axis=0)
        points[:, self._axis] = x
        points = np.minimum(np.maximum(points, self._possible.low), self._possible.high)
        return Answers(level, points, None, copied)
