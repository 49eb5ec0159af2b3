"""The surest points at which a model of several inputs or outputs has wanted values."""

from dataclasses import dataclass

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices
from oppcore.inversion.brackets import close_in
from oppcore.inversion.descent import Surface, descend, lengths
from oppcore.inversion.moves import shortest_moves
from oppcore.inversion.possible import Possible
from oppcore.inversion.rows import NO_ROW, Answers, Rows, least_of_each
from oppcore.inversion.support import Support

_STARTS = 12  # samples considered for each wanted output
_PRECISION = 1e-12  # of the range
_SAFETY = 2
_LEVEL_STEPS = 3  # tries at other values of the discrete inputs
_SHORT_MOVE = 0.05  # of the inputs' ranges: so near to a sample, a point needs no other support
_PULL_TO_THE_MIDDLE = 0.3  # a fit to noise is surest among the samples, so a start's distance from them counts
_SPREAD_STARTS, _MOST_POINTS, _LEAST_APART, _AS_GOOD = 300, 24, 0.02, 0.004  # for points of a whole level set


@dataclass(frozen=True)
class Drift:
    """How fast a model's error grows away from an exact sample."""

    errors: Array  # on each start, when it is not seen; 0 where that is unknown
    standing: Array  # the error at a start itself: 0 for a sample, but not for one that was moved within the bounds
    typical: float
    spacing: float  # the distance over which such an error builds up; 0 if any move risks all of it

    def per_distance(self, starts: Indices, misses: Array) -> Array:
        return _SAFETY * np.hypot(np.maximum(self.errors[starts], misses), self.typical) / self.spacing


class SurfaceSolver:
    """Starts at a sample whose output is near the wanted one, and takes Newton steps on the model.

    The heights of ``rows`` are the samples' outputs where those are exact: the model then needs to give only the
    *change* from one. Where its ``drift`` is such that a move would not pay, the sample itself is the answer.
    """

    def __init__(
        self, surface: Surface, possible: Possible, support: Support, rows: Rows, drift: Drift | None = None
    ) -> None:
        self._surface, self._possible, self._support, self._rows = surface, possible, support, rows
        self._drift, self._only_rows = drift, drift is not None and not drift.spacing
        self._typical, self._standing = (drift.typical, drift.standing) if drift else (0.0, np.zeros(len(rows.X)))

    def surest(self, wanted: Array) -> Answers:
        """For each wanted output (n, m), the point whose expected miss is least."""
        wanted = wanted / self._surface.unit
        points, heights = np.empty((len(wanted), self._rows.X.shape[1])), np.empty(wanted.shape)
        numbers, order = np.empty(len(wanted), dtype=np.intp), np.argsort(wanted[:, 0])  # neighbours share their starts
        for block in (order[rows] for rows in row_blocks(len(wanted), _STARTS)):
            points[block], heights[block], numbers[block] = self._surest(wanted[block])
        return Answers(np.arange(len(wanted)), points, heights * self._surface.unit, numbers)

    def _surest(self, wanted: Array) -> tuple[Array, Array, Indices]:
        samples, each = self._rows, np.arange(len(wanted))
        starts = samples.around(wanted, _STARTS)
        gaps = wanted[:, None] - samples.heights[starts]
        nearest = starts[each, (lengths(gaps) + self._standing[starts]).argmin(axis=1)]
        points, heights, numbers = samples.X[nearest], samples.heights[nearest], samples.numbers[nearest]
        if self._only_rows:
            return points, heights, numbers
        misses = lengths(wanted - heights) + self._standing[nearest]
        costs, risks, shifts = self._outlook(starts, gaps)
        ranked, stuck = costs.argsort(axis=1), each
        for ranks in (ranked[:, :1], ranked[:, 1:]):  # the most promising start may get stuck in a corner
            rows, columns = stuck.repeat(ranks.shape[1]), ranks[stuck].ravel()
            hopeful = risks[rows, columns] < misses[rows] - _PRECISION
            rows, tried = rows[hopeful], (rows[hopeful], columns[hopeful])
            found, reached, expected = self._walk(
                starts[tried], wanted[rows], shifts[tried], risks[tried], misses[rows]
            )
            best = least_of_each(rows, expected)
            best = best[expected[best] < misses[rows[best]]]
            rows = rows[best]
            points[rows], heights[rows], misses[rows], numbers[rows] = (
                found[best],
                reached[best],
                expected[best],
                NO_ROW,
            )
            stuck = each[misses > 2 * risks.min(axis=1) + 1e3 * _PRECISION]
        if len(stuck) and wanted.shape[1] == 1 and self._surface.value_and_gradient is None:
            found = self._between_starts(starts[stuck], wanted[stuck, 0])
            reached = self._surface.height(found)
            better = lengths(reached - wanted[stuck]) < misses[stuck] - self._typical
            points[stuck[better]], heights[stuck[better]], numbers[stuck[better]] = (
                found[better],
                reached[better],
                NO_ROW,
            )
        return points, heights, numbers

    def _outlook(self, starts: Indices, gaps: Array) -> tuple[Array, Array, Array]:
        """For closing each gap from its start: how unpromising that is, the miss to expect, and the model's offset."""
        distinct, back = np.unique(starts, return_inverse=True)
        back, points, possible = back.reshape(starts.shape), self._rows.X[distinct], self._possible
        heights, slopes = self._surface.height_and_slope(points)
        shifts = heights - self._rows.heights[distinct]
        slopes = possible.along_ties(slopes.transpose(1, 2, 0), possible.movable[:, None]).transpose(2, 0, 1)
        if gaps.shape[2] == 1:
            distances = np.abs(gaps[:, :, 0]) / (lengths(slopes[:, 0]) + 1e-9)[back]
        else:
            flat = back.ravel()
            moves = shortest_moves(possible, points[flat], slopes[flat], gaps.reshape(len(flat), -1))
            distances = np.minimum(lengths(moves).reshape(starts.shape), 1)
        if self._drift:
            risks = distances * self._drift.per_distance(distinct, lengths(shifts))[back] + self._standing[starts]
            return risks, risks, shifts[back]
        outlying = lengths((points - possible.centre) / possible.span)
        return distances + _PULL_TO_THE_MIDDLE * outlying[back], np.zeros(distances.shape), shifts[back]

    def _walk(
        self, starts: Indices, wanted: Array, shifts: Array, risks: Array, to_beat: Array
    ) -> tuple[Array, Array, Array]:
        """Newton steps; where those fall short, again from the next values of the discrete inputs.

        Returns the points, the heights to expect there, and the misses to expect.
        """
        surface, possible, origins = self._surface, self._possible, self._rows.X[starts]
        if not len(starts):
            return origins, wanted, risks
        targets, enough = wanted + shifts, _PRECISION + risks / 100
        axes, short = possible.steppable, np.arange(len(starts))
        rival = None if axes else to_beat - risks  # a slow walk may yet win from another value of a discrete input
        points, heights, _, misses = descend(surface, possible, origins, targets, enough, to_beat=rival)
        penalty = self._typical  # such a step leaves the start's neighbourhood
        for _ in range(_LEVEL_STEPS if axes else 0):
            if not len(short := short[misses[short] > 10 * enough[short] + penalty]):
                break
            trials = possible.stepped(points[short])
            rows = np.tile(short, 2 * len(axes))
            walk = descend(surface, possible, trials, targets[rows], enough[rows])
            best = walk.misses.reshape(-1, len(short)).argmin(axis=0) * len(short) + np.arange(len(short))
            better = walk.misses[best] + penalty < misses[short]
            short, best = short[better], best[better]
            points[short], heights[short], misses[short] = (
                walk.points[best],
                walk.heights[best],
                walk.misses[best] + penalty,
            )
        far = np.flatnonzero(lengths((points - origins) / possible.span) > _SHORT_MOVE)
        if len(far) and len(far := far[self._support.distance(points[far]) > 1]):
            points[far] = self._support.pulled_back(points[far], origins[far], np.ones(len(far)))
            heights[far] = surface.height(points[far])
            misses[far] = lengths(heights[far] - targets[far])
        return points, heights - shifts, misses + risks

    def _between_starts(self, starts: Indices, wanted: Array) -> Array:
        """For a model without slopes, such as a forest: search the line from a start below to one above."""
        below, above = self._rows.X[starts[:, _STARTS // 2 - 1]], self._rows.X[starts[:, _STARTS // 2]]

        def on_line(t: Array) -> Array:
            return self._possible.nearest(below + t[:, None] * (above - below))

        def miss(t: Array) -> Array:
            return self._surface.height(on_line(t))[:, 0] - wanted

        start, end = np.zeros(len(wanted)), np.ones(len(wanted))
        return on_line(close_in(miss, start, end, miss(start), miss(end), 1e-6))

    def spread(self, wanted: Array, first: Answers) -> Answers:
        """Well-spread points of each wanted output's level set, beginning with its answer in ``first``."""
        assert first.predicted is not None
        parts = [(first.targets, first.points, first.predicted, first.rows)]
        for target, (level, point) in enumerate(zip(wanted / self._surface.unit, first.points, strict=True)):
            points, heights, numbers = self._others(level[None], point)
            parts.append((np.full(len(points), target), points, heights * self._surface.unit, numbers))
        targets, points, predicted, rows = map(np.concatenate, zip(*parts, strict=True))
        order = targets.argsort(kind="stable")
        return Answers(targets[order], points[order], predicted[order], rows[order])

    def _others(self, level: Array, first: Array) -> tuple[Array, Array, Indices]:
        samples, span = self._rows, self._possible.span
        starts = samples.around(level, max(len(samples.X) // 4, 4 * _STARTS))[0]
        starts = np.unique(starts[:: 1 + len(starts) // _SPREAD_STARTS])
        points, heights, numbers = samples.X[starts], samples.heights[starts], samples.numbers[starts]
        misses = lengths(level - heights) + self._standing[starts]
        if not self._only_rows:
            _, risks, shifts = (part[0] for part in self._outlook(starts[None], (level - heights)[None]))
            moved, reached, expected = self._walk(
                starts,
                level.repeat(len(starts), axis=0),
                shifts,
                risks,
                np.minimum(misses, 2 * misses.min() + _AS_GOOD),
            )
            better = expected < misses
            points[better], heights[better], numbers[better] = moved[better], reached[better], NO_ROW
            misses = np.minimum(expected, misses)
        distance = lengths((points - first) / span) * (misses <= 2 * misses.min() + _AS_GOOD)
        chosen: list[int] = []
        while len(chosen) < _MOST_POINTS - 1 and distance.max() > _LEAST_APART:
            chosen.append(int(distance.argmax()))
            distance = np.minimum(distance, lengths((points - points[chosen[-1]]) / span))
        return points[chosen], heights[chosen], numbers[chosen]
