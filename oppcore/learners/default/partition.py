"""The search for the borders of a curve's pieces: split, move and merge for as long as the cost falls.

References
----------
de Boor (2001), A Practical Guide to Splines, chapter 12: knot placement by equidistribution. Springer.
"""

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.learners.default.criterion import CURVE_PENALTY, CURVE_RULE_SIZE, HYSTERESIS
from oppcore.learners.default.pieces import CurveTarget, Pieces
from oppcore.learners.default.reasons import Event

MAX_READABLE = 48  # pieces whose borders are worth optimizing
_MOVE_ITERATIONS = 4


class Partition:
    """Pieces with their rules' ``ids``. ``events`` records what happened to each id, and ``move`` the last move."""

    def __init__(self, target: CurveTarget, max_count: int, starts: Indices, ids: Indices, next_id: int) -> None:
        self.target, self.max_count, self.ids, self.next_id = target, max_count, ids, next_id
        self.pieces = target.fit(starts)
        self.parents: dict[int, int] = {}
        self.events: dict[int, Event] = {}
        self.move: Event | None = None
        self._split(np.setdiff1d(target.jump_starts, starts), "jump")
        while len(self.ids) > max_count:
            self._merge(self._compute_merge_costs().argmin(keepdims=True), "traded")

    def optimize(self) -> None:
        """Split until no split could pay, and then merge what did not."""
        while len(self.ids) < self.max_count and len(inaccurate := self._find_inaccurate()):
            count = len(inaccurate) if len(self.ids) > MAX_READABLE else -(-len(inaccurate) // 2)
            self._split(self._choose_cuts(inaccurate[: min(count, self.max_count - len(self.ids))]), "split")
            if self.max_count <= MAX_READABLE:
                self._move(1)
        self._move(1)
        while self._merge_redundant(1):
            self._move(1)
        while len(self.ids) == self.max_count and self._trade(HYSTERESIS):
            pass

    def update(self) -> None:
        """Make one change, and only for a clear gain, so that the rules of a stream keep their identity."""
        count = len(self.ids)
        if count < self.max_count and len(inaccurate := self._find_inaccurate()[:1]):
            cut = self._choose_cuts(inaccurate)
            trial = self.target.fit(np.union1d(self.pieces.starts, cut))
            # Where the loss exceeds 1 a row, a later split may pay though this one does not.
            if _compute_gain(self.pieces, trial, HYSTERESIS) > 0 or self.pieces.losses.max() > len(self.target):
                self._split(cut, "split")
        is_below_limit = count < self.max_count <= MAX_READABLE  # a spare rule then keeps no other from being born
        if len(self.ids) == count and (is_below_limit or not self._merge_redundant(1 / HYSTERESIS)):
            self._move(HYSTERESIS)

    def _find_inaccurate(self) -> Indices:
        """Return the pieces whose loss exceeds the cost of one more rule, the worst first."""
        pieces = self.pieces
        sizes = np.diff(pieces.starts, append=len(self.target))
        found = np.flatnonzero((pieces.losses > CURVE_PENALTY * CURVE_RULE_SIZE) & (sizes > 1))
        return found[np.argsort(-pieces.losses[found], kind="stable")]

    def _choose_cuts(self, chosen: Indices, pieces: Pieces | None = None) -> Indices:
        """Cut each chosen piece at the corner nearest to its middle, or else at its middle."""
        pieces, target = pieces or self.pieces, self.target
        first, end = pieces.starts[chosen], np.append(pieces.starts, len(target))[chosen + 1]
        cuts = np.clip(target.find_nearest_gaps(pieces.intervals[:, chosen].mean(axis=0)), first + 1, end - 1)
        if len(corners := np.flatnonzero(target.is_corner)):
            nearest = corners[((corners[1:] + corners[:-1]) / 2).searchsorted(cuts)]
            cuts = np.where((first < nearest) & (nearest < end), nearest, cuts)
        return np.sort(cuts)

    def _split(self, cuts: Indices, kind: str) -> None:
        """The first part of each piece keeps its id."""
        if not len(cuts):
            return
        old, ids = self.pieces, self.next_id + np.arange(len(cuts))
        starts = np.concatenate([old.starts, cuts])
        order = starts.argsort()
        self.pieces = self.target.fit(starts[order])
        errors = np.sqrt(np.add.reduceat(self.pieces.losses, self.pieces.starts.searchsorted(old.starts)) / old.weights)
        old_errors = old.errors
        for rule, index in zip(ids.tolist(), (old.starts.searchsorted(cuts) - 1).tolist(), strict=True):
            parent = int(self.ids[index])
            self.parents[rule] = self.parents.get(parent, parent)
            self.events[rule] = Event(kind, old_errors[index], errors[index], interval=old.intervals[:, index])
        self.ids, self.next_id = np.concatenate([self.ids, ids])[order], self.next_id + len(cuts)

    def _equalize(self, pieces: Pieces) -> Pieces:
        """Return the best of a few iterations towards equal losses. Corners remain borders."""
        target, best, count = self.target, pieces, len(pieces.starts)
        ranks = np.arange(count + 1)
        is_fixed = np.concatenate([[True], target.is_corner[pieces.starts[1:]], [True]])
        for _ in range(_MOVE_ITERATIONS if 1 < count <= MAX_READABLE and count < len(target) else 0):
            # A piece's loss grows as its width to the power 2·degree + 3.
            densities = (pieces.losses + 1e-4 * pieces.losses.mean() + 1e-300) ** (1 / (2 * target.degree + 3))
            cumulative = np.append(0, densities.cumsum())
            levels = np.interp(ranks[:-1], ranks[is_fixed], cumulative[is_fixed])
            borders = np.interp(levels, cumulative, np.append(pieces.intervals[0], pieces.intervals[1, -1]))
            starts = np.where(is_fixed[:-1], pieces.starts, target.find_nearest_gaps(borders))
            collides = np.append(False, starts[1:] <= starts[:-1])
            starts = np.where(collides | np.append(collides[1:], False), pieces.starts, starts)
            if (starts == pieces.starts).all() or (starts[1:] <= starts[:-1]).any():
                break
            pieces = target.fit(starts)
            best = pieces if pieces.costs.sum() < best.costs.sum() else best
        return best

    def _move(self, min_ratio: float) -> bool:
        """Move the borders if that divides the loss by ``min_ratio``."""
        old, new = self.pieces, self._equalize(self.pieces)
        if is_better := new is not old and old.losses.sum() + CURVE_PENALTY > min_ratio * (
            new.losses.sum() + CURVE_PENALTY
        ):
            self.pieces, self.move = new, Event("moved", _compute_error(old), _compute_error(new))
        return bool(is_better)

    def _compute_merge_costs(self, penalty_factor: float = 1) -> Array:
        """Return the rise in cost from removing each border, which is infinite at a jump."""
        pieces, costs = self.pieces, np.empty(len(self.ids) - 1)
        for parity in range(min(2, len(costs))):
            joined = self.target.fit(np.concatenate([pieces.starts[:parity], pieces.starts[parity::2]]))
            costs[parity::2] = _weigh_costs(joined, penalty_factor)[parity : parity + len(costs[parity::2])]
        costs[pieces.starts.searchsorted(self.target.jump_starts) - 1] = np.inf
        separate = _weigh_costs(pieces, penalty_factor)
        return costs - separate[1:] - separate[:-1]

    def _merge(self, borders: Indices, kind: str) -> None:
        """Remove ``borders``, no two of which are adjacent. The older id remains."""
        old, ids = self.pieces, self.ids.copy()
        self.pieces = self.target.fit(np.delete(old.starts, borders + 1))
        errors = self.pieces.errors
        for done, border in enumerate(borders.tolist()):
            pair = slice(border, border + 2)
            kept, removed = sorted(ids[pair].tolist())
            ids[border] = kept
            before = np.sqrt(old.losses[pair].sum() / old.weights[pair].sum())
            self.events[removed] = Event(kind, before, errors[border - done], into=kept)
        self.ids = np.delete(ids, borders + 1)

    def _merge_redundant(self, penalty_factor: float) -> bool:
        """Remove each border whose removal lowers the cost more than that of either neighbour."""
        if len(self.ids) == 1:
            return False
        costs = np.pad(self._compute_merge_costs(penalty_factor), 1, constant_values=np.inf)
        borders = np.flatnonzero((costs[1:-1] < np.minimum(costs[:-2], 0)) & (costs[1:-1] <= costs[2:]))
        if len(borders):
            self._merge(borders, "merged")
        return len(borders) > 0

    def _trade(self, min_ratio: float) -> bool:
        """Merge two pieces in order to split the worst, if that divides the loss by ``min_ratio``."""
        old = self.pieces
        if not 2 < len(self.ids) <= MAX_READABLE or not len(self._find_inaccurate()):
            return False
        costs = self._compute_merge_costs()
        border = costs.argmin(keepdims=True)
        cut = self._choose_cuts(self._find_inaccurate()[:1])
        if costs[border] == np.inf:
            return False
        trial = self._equalize(self.target.fit(np.union1d(np.delete(old.starts, border + 1), cut)))
        if min_ratio * (trial.losses.sum() + CURVE_PENALTY) >= old.losses.sum():
            return False
        self._split(cut, "split")
        self._merge(self.pieces.starts.searchsorted(old.starts[border + 1]) - 1, "traded")
        self.pieces, self.move = trial, Event("moved", _compute_error(old), _compute_error(trial))
        return True


def _weigh_costs(pieces: Pieces, penalty_factor: float) -> Array:
    return pieces.losses + penalty_factor * (pieces.costs - pieces.losses)


def _compute_gain(old: Pieces, new: Pieces, penalty_factor: float) -> float:
    return float(_weigh_costs(old, penalty_factor).sum() - _weigh_costs(new, penalty_factor).sum())


def _compute_error(pieces: Pieces) -> float:
    return float(np.sqrt(pieces.losses.sum() / pieces.weights.sum()))
