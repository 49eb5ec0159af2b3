"""Which inputs can be an answer: within the bounds, whole where the samples are, and tied as they are."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oppcore.checks import Array, Indices, spans

_ROWS_FOR_TIES = 2000
_TIED = 0.03  # of the inputs' own spread: shares rounded to whole per cent still count as a fixed sum
# An input takes part in one if its weight is a few times the tie's slack: in an exact sum, even a trace does.
_BY_CHANCE, _PART_OF_A_TIE = 3, (1e-5, 0.05)
_SPARE_ROWS = 3  # beyond the inputs' number: fewer rows lie in a plane whatever their source
_FIRST_LOOK = 64  # rows that settle, for most inputs, that they are continuous
_CONSECUTIVE = 0.75  # of the steps between values: counts thin out towards their largest
_REPEATING = 0.75  # the most distinct values per row
_MAX_LEVELS = 12  # with more, or far from 0, whole numbers are a measurement such as a temperature
_PROJECTIONS = 60


@dataclass(frozen=True, eq=False)
class Possible:
    low: Array  # (d,)
    high: Array
    span: Array  # the samples' range, the unit in which moves are measured
    levels: dict[int, Array]  # discrete input -> its values within the bounds, ascending
    ties: Array  # (t, d), orthonormal: a move, in units of ``span``, must be at right angles to each
    centre: Array  # a point that keeps the ties
    held: np.ndarray  # whether each input is to stay as it is in every row

    @classmethod
    def of(cls, X: Array, bounds: Array, discrete: tuple[int, ...] | None) -> Possible:
        """``discrete`` lists the inputs that take only their observed values; None guesses them."""
        some = X[:: 1 + len(X) // _ROWS_FOR_TIES]
        low, high = some.min(axis=0), some.max(axis=0)
        several = int(np.count_nonzero(high > low)) > 1
        levels = {}
        for axis in _discrete_inputs(X, several) if discrete is None else discrete:
            values = np.unique(X[:, axis])
            allowed = values[(bounds[axis, 0] <= values) & (values <= bounds[axis, 1])]
            if len(allowed):  # otherwise the bounds, which were asked for outright, have the last word
                levels[axis] = allowed
        span = spans(low, high)
        centre = some.mean(axis=0) if several else low
        ties = _ties((some - centre) / span, high > low) if several else np.empty((0, len(low)))
        return cls(bounds[:, 0], bounds[:, 1], span, levels, ties, centre, np.zeros(len(low), dtype=bool))

    def holding(self, axes: tuple[int, ...]) -> Possible:
        """The same, but these inputs keep whatever values they have."""
        if not axes:
            return self
        held = np.isin(np.arange(len(self.low)), axes)
        levels = {axis: values for axis, values in self.levels.items() if axis not in axes}
        low, high = np.where(held, -np.inf, self.low), np.where(held, np.inf, self.high)
        return replace(self, low=low, high=high, levels=levels, held=held)

    @cached_property
    def tied(self) -> Indices:
        """The inputs that take part in a tie."""
        return np.flatnonzero(np.abs(self.ties).sum(axis=0))

    @cached_property
    def movable(self) -> np.ndarray:
        """Whether each input can change by a small amount."""
        movable = (self.high > self.low) & ~self.held
        movable[list(self.levels)] = False
        return movable

    @cached_property
    def steppable(self) -> list[int]:
        """The discrete inputs that can go to another value with the continuous ones alone making up for it."""
        can_mend = self.movable[self.tied].any()
        return [axis for axis, values in self.levels.items() if len(values) > 1 and (can_mend or axis not in self.tied)]

    def along_ties(self, moves: Array, free: np.ndarray) -> Array:
        """Moves (k, d, n), in units of ``span``, of the ``free`` inputs (d, n or 1) only and with every tie kept."""
        moves = moves * free
        if len(self.ties):
            moves -= self._mending(moves.transpose(2, 0, 1) @ self.ties.T, free.T).transpose(1, 2, 0)
        return moves

    def moved(self, points: Array, moves: Array) -> Array:
        """The points after moves in units of ``span``. With ties, a move ends at the first bound that it meets."""
        steps = moves * self.span
        if len(self.ties):
            room = np.where(steps > 0, self.high, self.low) - points
            shares = np.divide(room, steps, out=np.ones(steps.shape), where=np.abs(moves) > 1e-12)
            steps *= np.minimum(shares.min(axis=1, keepdims=True), 1)
        return np.minimum(np.maximum(points + steps, self.low), self.high)

    def _mending(self, strains: Array, free: np.ndarray) -> Array:
        """The shortest moves (n, k, d) of the free inputs that change the ties by ``strains`` (n, k, t)."""
        normals = self.ties * free[:, None]
        gram = normals @ normals.transpose(0, 2, 1) + 1e-13 * np.eye(len(self.ties))
        return strains @ np.linalg.solve(gram, normals)

    def nearest(self, points: Array) -> Array:
        """Possible points close to these."""
        points = np.minimum(np.maximum(points, self.low), self.high)
        for axis, values in self.levels.items():
            points[:, axis] = values[((values[1:] + values[:-1]) / 2).searchsorted(points[:, axis])]
        return self._with_whole_ties(self._with_ties(points)) if len(self.ties) else points

    def _with_ties(self, points: Array) -> Array:
        free = np.tile(self.movable, (len(points), 1))
        for _ in self.tied:  # each round either mends the ties or pins another input to its bound
            moved = points - self._mending(self._strains(points)[:, None], free)[:, 0] * self.span
            points = np.clip(moved, self.low, self.high)
            if not (pinned := points != moved).any():
                break
            free &= ~pinned
        return points

    def _strains(self, points: Array) -> Array:
        return (points - self.centre) / self.span @ self.ties.T

    def _with_whole_ties(self, points: Array) -> Array:
        """Where rounding broke a tie among discrete inputs, step them one at a time until it holds."""
        axes = [axis for axis in self.tied.tolist() if axis in self.levels]
        rows = np.arange(len(points))
        for _ in range(_PROJECTIONS if axes else 0):
            trials = np.array([points[rows], *(self._next(points[rows], a, way) for a in axes for way in (-1, 1))])
            best = ((self._strains(trials) ** 2).sum(axis=2) + 1e-9 * (np.arange(len(trials)) > 0)[:, None]).argmin(0)
            points[rows] = trials[best, np.arange(len(rows))]
            if not len(rows := rows[best > 0]):
                break
        return points

    def stepped(self, points: Array) -> Array:
        """Each point with each steppable input at its next value down and up: (2·inputs·n, d), by step."""
        trials = np.concatenate([self._next(points, axis, way) for axis in self.steppable for way in (-1, 1)])
        return self._with_ties(trials) if len(self.ties) else trials

    def _next(self, points: Array, axis: int, way: int) -> Array:
        """The points with one discrete input at its next lower (−1) or higher (1) value, if there is one."""
        values, moved = self.levels[axis], points.copy()
        moved[:, axis] = values[np.clip(values.searchsorted(points[:, axis]) + way, 0, len(values) - 1)]
        return moved


def _discrete_inputs(X: Array, several: bool) -> list[int]:
    """Switches, and among several inputs, counts and codes. Years or doses along one input stay continuous."""
    first = np.sort(X[:_FIRST_LOOK], axis=0)
    candidates = (first[1:] != first[:-1]).sum(axis=0) < 2
    if several:
        candidates |= (first == first.round()).all(axis=0)
    found = []
    for axis in candidates.nonzero()[0].tolist():
        values = np.unique(X[:, axis])
        if 1 < len(values) <= _REPEATING * len(X):
            is_small = len(values) <= _MAX_LEVELS and abs(values[0]) <= len(values)
            counts = (
                several
                and is_small
                and (values == values.round()).all()
                and np.mean(np.diff(values) == 1) >= _CONSECUTIVE
            )
            found += [axis] * bool(counts or len(values) == 2)
    return found


def _ties(centred: Array, varies: np.ndarray) -> Array:
    """The directions in which the samples have no spread."""
    columns = centred[:, varies]
    n, d = columns.shape
    spread = np.sqrt(np.einsum("ij,ij->j", columns, columns))
    variances, directions = np.linalg.eigh(columns.T @ columns / spread / spread[:, None])
    is_flat = variances < (_TIED**2 if n >= d + _SPARE_ROWS else 1e-12 if n > d else -1)
    flat = directions[:, is_flat].T
    ties = np.zeros((len(flat), len(varies)))
    if len(flat):
        least = np.clip(_BY_CHANCE * np.sqrt(np.abs(variances[is_flat]).max()), *_PART_OF_A_TIE)
        ties[:, varies] = flat * (np.linalg.norm(flat, axis=0) > least) / spread
        ties = np.linalg.solve(np.linalg.cholesky(ties @ ties.T), ties)
    return ties
