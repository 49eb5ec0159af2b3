"""The least change to given points that makes a model of several inputs or outputs reach given targets."""

from dataclasses import replace

import numpy as np

from oppcore.blocks import blocks_of
from oppcore.checks import Array, Indices
from oppcore.inversion.descent import HASTY, Surface, Walk, descend, lengths
from oppcore.inversion.moves import shortest_moves
from oppcore.inversion.possible import Possible
from oppcore.inversion.rows import NO_ROW, Answers, Rows
from oppcore.inversion.support import Support

_REACHED = 1e-3  # of the range: near enough to compare ways by; only the best is followed to the end
_PRECISION = 1e-12
_CANDIDATES, _MORE_STARTS = 24, 4  # samples with about the wanted output; and the nearest of them, tried at need
_FEW_ROWS = 256  # a step costs so few rows about the same as twice as many, so a second way is walked just in case
_SLIDES, _WORTH_A_SLIDE = 4, 0.25  # of the change, along the level set: less would shorten it by 3% at most
_DETOUR, _MOST_EXTRA, _WORTH_A_DETOUR = 0.5, 1.25, 0.02  # at right angles, half the change adds an eighth to it
_LEVEL_STEPS = 3
_CELLS_AT_ONCE = 2**17  # of the rows searched together: the last steps, which few need, then cost little
_OWN_ROOM = 1.1  # a point that is itself far from the samples may stay about as far


def least_change(
    surface: Surface,
    possible: Possible,
    support: Support,
    rows: Rows,
    near: Array,
    wanted: Array,
    precision: float,
    caution: Array | None,
) -> Answers:
    """Inputs that ``possible`` holds keep their values in ``near``. ``precision`` is a share of the range."""
    points, heights = np.empty(near.shape), np.empty(wanted.shape)
    order, size = np.argsort(wanted[:, 0]), 1 + _CELLS_AT_ONCE // near.shape[1]  # neighbours share their samples
    for block in (order[part] for part in blocks_of(len(order), size)):
        search = _Search(surface, possible, support, near.take(block, axis=0), wanted[block] / surface.unit)
        search.run(rows)
        if caution is not None:
            search.move_inwards(caution)
        points[block], heights[block] = search.finished(max(precision, _PRECISION))
    return Answers(np.arange(len(near)), points, heights * surface.unit, np.full(len(near), NO_ROW))


class _Search:
    """Keeps each row's best supported point so far: of those that reach the target, the one that changes least."""

    def __init__(self, surface: Surface, possible: Possible, support: Support, near: Array, targets: Array) -> None:
        self._surface, self._possible, self._support = surface, possible, support
        self._near, self._targets = near, targets
        self.points, self.heights = possible.nearest(near), np.full(targets.shape, np.nan)
        self._home = self.points.copy()
        self._slopes = np.zeros((*targets.shape, near.shape[1]))
        self._misses, self._changes = np.full((2, len(near)), np.inf)

    def run(self, samples: Rows) -> None:
        everyone, places = np.arange(len(self._near)), samples.around(self._targets, _CANDIDATES)
        self._try_from_home_and_a_sample(samples, places)
        self._try_from_more_samples(samples, places)
        self._walk_on()
        self._step_levels(everyone)
        self._slide(everyone)

    def move_inwards(self, caution: Array) -> None:
        """The least change heads for the edge, where a fit to noise errs most. Give up a little of it to be surer."""
        possible, rows = self._possible, np.flatnonzero(self._misses <= _REACHED)
        here, least = self.points[rows], self._changes[rows]
        pull = (possible.centre - here) / possible.span * caution
        moves = shortest_moves(possible, here, self._slopes[rows], np.zeros(self._targets[rows].shape), pull)
        moves *= np.minimum(_DETOUR * caution.max() * least / (lengths(moves) + 1e-300), 1)[:, None]
        worth = lengths(moves) > _WORTH_A_DETOUR
        self._changes[rows[worth]] *= _MOST_EXTRA
        self._try(rows[worth], possible.moved(here[worth], moves[worth]), pull_back=False)

    def finished(self, precision: float) -> tuple[Array, Array]:
        """The points and their heights, solved to ``precision`` wherever the target is within reach."""
        enough = np.where(self._misses <= _REACHED, precision, np.inf)
        known = self.heights, self._slopes
        return descend(self._surface, self._possible, self.points, self._targets, enough, known=known)[:2]

    def _change(self, rows: Indices, points: Array) -> Array:
        return lengths((points - self._near.take(rows, axis=0)) / self._possible.span)

    def _try(self, rows: Indices, starts: Array, *, pull_back: bool = True) -> np.ndarray:
        """Walk from each start, keep what is better, and say which was. A row may come more than once."""
        if not len(rows):
            return np.zeros(0, dtype=bool)
        return self._keep(rows, starts, self._walk(rows, starts), pull_back=pull_back)

    def _walk(self, rows: Indices, starts: Array) -> Walk:
        return descend(self._surface, self._possible, starts, self._targets.take(rows, axis=0), _REACHED, HASTY)

    def _walk_on(self) -> None:
        """Where every way falls short, follow the best to its end."""
        if len(rows := np.flatnonzero(self._misses > _REACHED)):
            starts, known = self.points[rows], (self.heights[rows], self._slopes[rows])
            walk = descend(self._surface, self._possible, starts, self._targets[rows], _REACHED, known=known)
            self._keep(rows, starts, walk)

    def _keep(self, rows: Indices, starts: Array, walk: Walk, *, pull_back: bool = True) -> np.ndarray:
        points, heights, slopes, misses = walk
        changes = self._change(rows, points)
        hopeful = self._beats(rows, misses, changes).nonzero()[0]
        out = hopeful[self._support.distance(points.take(hopeful, axis=0)) > 1]
        if len(out):
            room = np.maximum(_OWN_ROOM * self._support.distance(self._home[rows[out]]), 1)
            beyond = self._support.distance(points[out]) > room
            out, room = out[beyond], room[beyond]
            usable = pull_back & (self._support.distance(starts[out]) <= room)
            misses[out[~usable]] = np.inf
            if len(out := out[usable]):
                points[out] = self._support.pulled_back(points[out], starts[out], room[usable])
                heights[out], slopes[out] = self._surface.height_and_slope(points[out])
                misses[out] = lengths(heights[out] - self._targets[rows[out]])
                changes[out] = self._change(rows[out], points[out])
        kept = self._beats(rows, misses, changes)
        best = kept.nonzero()[0]
        if np.count_nonzero(rows[1:] <= rows[:-1]):  # the best of a row is written last
            best = best[np.lexsort((-changes[best], -np.maximum(misses[best], _REACHED)))]
        at = rows[best]
        for whole, part in zip((self.points, self.heights, self._slopes), walk[:3], strict=True):
            whole.T[..., at] = part.T.take(best, axis=-1)
        self._misses[at], self._changes[at] = misses[best], changes[best]
        return kept

    def _beats(self, rows: Indices, misses: Array, changes: Array) -> np.ndarray:
        old = self._misses[rows]
        as_near = misses <= np.maximum(old, _REACHED)
        nearer = (old > _REACHED) & ((misses <= _REACHED) | (misses < old - _REACHED / 100))
        return nearer | (as_near & (changes < self._changes[rows] - 1e-9))

    def _try_from_home_and_a_sample(self, samples: Rows, places: Indices) -> None:
        """The straight way may end on a far branch, at a bound or off the data. Samples show the other ways."""
        possible, n, everyone = self._possible, len(places), np.arange(len(places))
        distances = samples.distances(places, self._near, ~possible.held / possible.span)
        first = distances.argmin(axis=1)
        others = self._starts(everyone, samples.X.take(places[everyone, first], axis=0))
        starts = np.concatenate([self._home, others]) if n <= _FEW_ROWS else self._home
        walk = self._walk(np.arange(len(starts)) % n, starts)
        self._keep(everyone, self._home, walk.of(slice(n)))
        self._try_relaxed()
        rows = np.flatnonzero((self._misses > _REACHED) | (distances[everyone, first] < self._changes))
        if len(rows):
            self._keep(rows, others[rows], walk.of(n + rows) if n <= _FEW_ROWS else self._walk(rows, others[rows]))

    def _try_relaxed(self) -> None:
        """As if the discrete inputs could take any value, and then rounded."""
        possible = self._possible
        if possible.steppable:
            levels = {axis: values for axis, values in possible.levels.items() if axis not in possible.steppable}
            walk = descend(self._surface, replace(possible, levels=levels), self._home, self._targets, _REACHED, HASTY)
            self._try(np.arange(len(self._near)), possible.nearest(walk.points))

    def _try_from_more_samples(self, samples: Rows, places: Indices) -> None:
        possible, near = self._possible, self._near
        rows = np.flatnonzero(self._misses > _REACHED)
        if self._targets.shape[1] > 1 and not possible.held.any():  # most misses are then of targets beyond any reach
            rows = rows[self._misses[rows] > lengths(samples.heights[places[rows, 0]] - self._targets[rows]) - _REACHED]
        if len(rows):  # the held inputs matter too: a sample far off in them says little about this row
            apart = samples.distances(places[rows], near[rows], (1 + 2 * possible.held) / possible.span)
            others = np.take_along_axis(places[rows], apart.argsort(axis=1)[:, :_MORE_STARTS], axis=1)
            others = np.column_stack([others, samples.nearest(self._targets[rows])])
            rows = rows.repeat(others.shape[1])
            self._try(rows, self._starts(rows, samples.X[others.ravel()]))

    def _starts(self, rows: Indices, samples: Array) -> Array:
        return self._possible.nearest(np.where(self._possible.held, self._near.take(rows, axis=0), samples))

    def _step_levels(self, rows: Indices) -> None:
        """Try the next value of each discrete input: towards the row's own, or either way if the target is missed."""
        possible = self._possible
        for _ in range(_LEVEL_STEPS if possible.steppable else 0):
            trials = possible.stepped(self.points[rows])
            rows = np.tile(rows, 2 * len(possible.steppable))
            least = self._change(rows, np.where(possible.movable, self._near[rows], trials))
            worth = (trials != self.points[rows]).any(axis=1) & (
                (self._misses[rows] > _REACHED) | (least < self._changes[rows])
            )
            rows = np.unique(rows[worth][self._try(rows[worth], trials[worth])])

    def _slide(self, rows: Indices) -> None:
        """Along the level set towards the row, as far as that shortens the change."""
        possible, share = self._possible, np.ones(len(self._near))
        rows = rows[self._misses[rows] <= _REACHED]
        for _ in range(_SLIDES):
            here = self.points[rows]
            pull = (self._near[rows] - here) / possible.span
            moves = shortest_moves(possible, here, self._slopes[rows], np.zeros(self._targets[rows].shape), pull)
            moves *= share[rows, None]
            worth = lengths(moves) > _WORTH_A_SLIDE * self._changes[rows] + 1e-9
            if not len(rows := rows[worth]):
                break
            kept = self._try(rows, possible.moved(here[worth], moves[worth]), pull_back=False)
            share[rows[~kept]] *= 0.4
