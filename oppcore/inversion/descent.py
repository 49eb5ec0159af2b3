"""Walking from given points to where a model has given values, by possible moves only."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.inversion.moves import LEAST_DAMPING, dots, next_moves, sizes
from oppcore.inversion.possible import Possible

_LONGEST_STEP, _LONG_STEP = 0.6, 0.1  # in ranges of the inputs; over a long one, a slight slope may turn steep
_SHRINKING, _FIRST_DAMPING = 3, 1e-3  # after a step that overshot
_SLIGHT_GAIN, _FAIR_SHARE = 2e-5, 0.02  # of the range, and of the miss: a step that promises neither is not taken
_HORIZON = 8  # steps at its present pace, within which a walk must catch up
_UNMOVED = 1e-12  # a squared length below which a step's bend is rounding
_DIFFERENCE = 1e-5  # of each input's range: the step from which a model without a gradient is given one


@dataclass(frozen=True)
class Surface:
    """Any model of f. Its heights are in units of ``unit``, and its slopes per ``span`` of each input."""

    value: Callable[[Array], Array]  # (n, d) -> (n, m)
    value_and_gradient: Callable[[Array], tuple[Array, Array]] | None  # (n, m) and (n, d, m)
    unit: Array
    span: Array
    middle: Array  # differences are taken towards it, so as to stay among the samples

    def height(self, X: Array) -> Array:
        return self.value(X) / self.unit

    def height_and_slope(self, X: Array) -> tuple[Array, Array]:
        """Shapes (n, m) and (n, m, d)."""
        if self.value_and_gradient:
            values, gradients = self.value_and_gradient(X)
            return values / self.unit, gradients.transpose(0, 2, 1) * (self.span / self.unit[:, None])
        n, d = X.shape
        steps = np.where(self.middle < X, -_DIFFERENCE, _DIFFERENCE)
        heights = self.height((X + np.eye(d + 1, d, -1)[:, None] * (steps * self.span)).reshape(-1, d))
        heights = heights.reshape(d + 1, n, len(self.unit))
        return heights[0], (heights[1:] - heights[0]).transpose(1, 2, 0) / steps[:, None]


class Patience(NamedTuple):
    steps: int
    stalled: float  # of the miss: a walk that can hope for less from a step is at the nearest that it can get


THOROUGH, HASTY = Patience(24, 1e-4), Patience(10, 2e-3)  # the second is enough to compare ways by


class Walk(NamedTuple):
    points: Array
    heights: Array
    slopes: Array
    misses: Array

    def of(self, chosen: Indices | slice) -> Walk:
        return Walk(*(part[chosen] for part in self))


def lengths(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def descend(
    surface: Surface,
    possible: Possible,
    starts: Array,
    targets: Array,
    enough: Array | float,
    patience: Patience = THOROUGH,
    known: tuple[Array, Array] | None = None,
    to_beat: Array | None = None,
) -> Walk:
    """Newton steps of least length, shortened where they overshoot, until each miss is within ``enough``.

    ``known`` are the heights and slopes at the starts, if the caller has them. A walk gives up once it is too slow to
    come nearer than ``to_beat``.
    """
    heights, slopes = known or surface.height_and_slope(starts)
    walkers = _Walkers(starts, heights, slopes, targets, enough, to_beat)
    going = walkers.misses > walkers.enough
    for steps_left in range(patience.steps, 0, -1):
        if not (walkers.keep(going) and walkers.keep(walkers.plan(possible, patience.stalled, steps_left))):
            break
        going = walkers.step(surface, possible)
    return walkers.ends()


class _Walkers:
    """Those that still walk, one to a column. Each step shows them how the model bends, for the next to allow for."""

    def __init__(
        self,
        starts: Array,
        heights: Array,
        slopes: Array,
        targets: Array,
        enough: Array | float,
        to_beat: Array | None,
    ) -> None:
        self.points, self.heights, self.slopes = starts.T.copy(), heights.T.copy(), slopes.transpose(1, 2, 0).copy()
        self.targets, self.enough = targets.T.copy(), enough + np.zeros(len(starts))
        self.misses, self.to_beat = sizes(self.targets - self.heights), to_beat
        self.rows, self.bends = np.arange(len(starts)), np.zeros(self.heights.shape)
        self.reach, self.damping = np.full(len(starts), _LONGEST_STEP), np.full(len(starts), LEAST_DAMPING)
        self._ends = self._state

    @property
    def _state(self) -> tuple[Array, Array, Array, Array]:
        return self.points, self.heights, self.slopes, self.misses

    def keep(self, going: np.ndarray) -> bool:
        """Leave the others where they are. Says whether any go on."""
        kept = going.nonzero()[0]
        if 0 < len(kept) < len(going):
            self._write((~going).nonzero()[0])
            for name, part in vars(self).items():
                if isinstance(part, np.ndarray):
                    setattr(self, name, part.take(kept, axis=-1))
        return len(kept) > 0

    def _write(self, chosen: Indices) -> None:
        if len(self.rows) == len(self._ends[-1]):  # the first to stop: the others will be written over
            self._ends = self._state
            return
        rows = self.rows[chosen]
        for whole, part in zip(self._ends, self._state, strict=True):
            whole[..., rows] = part.take(chosen, axis=-1)

    def ends(self) -> Walk:
        self._write(np.arange(len(self.rows)))
        points, heights, slopes, misses = self._ends
        return Walk(points.T, heights.T, slopes.transpose(2, 0, 1), misses)

    def plan(self, possible: Possible, stalled: float, steps_left: int) -> np.ndarray:
        """Choose the next moves, and say which are worth making."""
        left = self.targets - self.heights
        self.moves = next_moves(possible, self.points, self.slopes, left, self.bends, self.reach, self.damping)
        self.length = sizes(self.moves)
        hope = np.abs(self.misses - sizes(left - dots(self.slopes, self.moves)))
        least = np.maximum(stalled * self.misses, np.minimum(_SLIGHT_GAIN, _FAIR_SHARE * self.misses))
        if self.to_beat is not None:
            least = np.maximum(least, (self.misses - self.to_beat) / min(steps_left, _HORIZON))
        return (hope > least) | (self.length > _LONG_STEP)

    def step(self, surface: Surface, possible: Possible) -> np.ndarray:
        """Make the moves, take back those that miss by more, and say who has yet to arrive."""
        points = possible.moved(self.points.T, self.moves.T).T
        moves = (points - self.points) / possible.span[:, None]
        heights, slopes = surface.height_and_slope(points.T)
        heights, slopes = heights.T, slopes.transpose(1, 2, 0)
        misses, squares = sizes(self.targets - heights), dots(moves, moves) + _UNMOVED
        rises = dots(self.slopes, moves)
        surplus = heights - self.heights - rises
        self.bends = (4 * (dots(slopes, moves) - rises) - 6 * surplus) / squares  # of a cubic, at the step's end
        self.reach = np.minimum(2 * self.reach, _LONGEST_STEP)
        worse = (misses >= self.misses).nonzero()[0]
        if len(worse):
            for new, old in zip((points, heights, slopes, misses), self._state, strict=True):
                new[..., worse] = old.take(worse, axis=-1)
            self.bends[:, worse] = (2 * surplus / squares).take(worse, axis=-1)  # of a parabola through both ends
            self.reach[worse] = self.length[worse] / _SHRINKING
        if len(heights) > 1:
            self.damping[worse] = np.maximum(100 * self.damping[worse], 10 * _FIRST_DAMPING)
            self.damping = np.maximum(self.damping / 10, LEAST_DAMPING)
        self.points, self.heights, self.slopes, self.misses = points, heights, slopes, misses
        return misses > self.enough
