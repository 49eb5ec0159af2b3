"""The shortest possible moves that would bring a model to given heights, by what is known of it where they start.

Arrays here have one column for each of n points: sums over a few inputs are many times faster that way round.
"""

import numpy as np

from oppcore.checks import Array
from oppcore.inversion.possible import Possible

LEAST_DAMPING = 1e-10  # of Levenberg and Marquardt, for several targets that cannot all be met
_FLAT, _CLIFF = 1e-9, 1e200  # of an output's range, per range of an input
_TINY = 100  # numbers: with fewer, `einsum` takes longer to start than `vecdot` to finish
_SURELY = 1 + 1e-12  # times the way to a bound: rounding must not leave a move short of it


def dots(first: Array, second: Array) -> Array:
    """The sums of products (…, n) of vectors (…, k, n) and (k, n)."""
    if len(second) == 1:
        return first[..., 0, :] * second[0]
    return np.vecdot(first.mT, second.T) if second.size < _TINY else np.einsum("...kn,kn->...n", first, second)


def sizes(vectors: Array) -> Array:
    """The lengths (n,) of vectors (k, n)."""
    return np.abs(vectors[0]) if len(vectors) == 1 else np.sqrt(dots(vectors, vectors))


def shortest_moves(possible: Possible, points: Array, slopes: Array, left: Array, pull: Array | None = None) -> Array:
    """The moves (n, d), nearest to ``pull``, that would change the heights by ``left`` if the model were flat.

    Unlike the rest, this takes one row for each point: (n, d), (n, m, d), (n, m) and (n, d).
    """
    points, slopes, left = points.T.copy(), slopes.transpose(1, 2, 0).copy(), left.T.copy()
    least, most = _room(possible, points, only_at_bounds=True)
    flat, far, damping = np.zeros(left.shape), np.full(left.shape[1], 1e100), np.full(left.shape[1], LEAST_DAMPING)
    drift = None if pull is None else np.ascontiguousarray(pull.T)
    return _within(possible, possible.movable[:, None], least, most, slopes, left, flat, far, damping, drift).T


def next_moves(
    possible: Possible, points: Array, slopes: Array, left: Array, bends: Array, reach: Array, damping: Array
) -> Array:
    """Moves (d, n) no longer than ``reach``. ``bends`` (m, n) are the heights' second derivatives along the way."""
    least, most = _room(possible, points, only_at_bounds=len(possible.ties) > 0)  # ties need whole moves
    free = possible.movable[:, None]
    if not len(possible.ties):  # an input at a bound stays there while the miss would fall beyond it
        free = free & (np.where(dots(slopes.swapaxes(0, 1), left) > 0, most, least) != 0)
    return _within(possible, free, least, most, slopes, left, bends, reach, damping, None)


def _room(possible: Possible, points: Array, *, only_at_bounds: bool) -> tuple[Array, Array]:
    """How far each input can go down and up, in units of its span."""
    low, high = possible.low[:, None], possible.high[:, None]
    if only_at_bounds:
        return np.where(points <= low, 0, -np.inf), np.where(points >= high, 0, np.inf)
    scale = _SURELY / possible.span[:, None]
    return (low - points) * scale, (high - points) * scale


def _within(
    possible: Possible,
    free: np.ndarray,
    least: Array,
    most: Array,
    slopes: Array,
    left: Array,
    bends: Array,
    reach: Array,
    damping: Array,
    pull: Array | None,
) -> Array:
    """An input that would pass its bound stops there, and the others do more."""
    moves = _unbounded(possible, free, slopes, left, bends, damping, pull)
    moves *= np.minimum(reach / (sizes(moves) + 1e-100), 1)
    allowed = np.minimum(np.maximum(moves, least), most)
    stopped = allowed != moves
    if not np.count_nonzero(stopped):
        return moves
    others = free & ~stopped
    if len(again := (stopped.any(axis=0) & others.any(axis=0)).nonzero()[0]):
        # Masks and floats go separately: mypy checks every overload against a union of the two, for minutes.
        stopped, others = stopped.take(again, -1), others.take(again, -1)
        floats = allowed, least, most, slopes, left, bends, reach, damping
        made, least, most, slopes, left, bends, reach, damping = (array.take(again, -1) for array in floats)
        made *= stopped
        left, reach = left - dots(slopes, made), np.sqrt(np.maximum(reach**2 - dots(made, made), 0))
        pull = None if pull is None else pull.take(again, -1)
        allowed[:, again] = made + _within(possible, others, least, most, slopes, left, bends, reach, damping, pull)
    return allowed


def _unbounded(
    possible: Possible, free: np.ndarray, slopes: Array, left: Array, bends: Array, damping: Array, pull: Array | None
) -> Array:
    normals = possible.along_ties(slopes, free)
    if pull is not None:
        pull = possible.along_ties(pull[None], free)[0]
        left = left - dots(normals, pull)
    flat = normals.reshape(len(left) * len(free), -1)
    steepness = dots(flat, flat)
    steepness[steepness < _FLAT**2] = _CLIFF  # what rounding leaves of a slope across a tie is none
    away = -dots(bends, left)  # how much the model curves away from the target
    if len(left) == 1:  # to where a parabola meets the target, or else to its top
        meeting = steepness + np.sqrt(steepness) * np.sqrt(np.maximum(steepness - 2 * away, 0))
        moves = normals[0] * (left[0] / np.maximum(meeting / 2, away))
    else:
        weights = _solved(np.einsum("idn,jdn->ijn", normals, normals), np.maximum(steepness * damping, away), left)
        moves = dots(normals.swapaxes(0, 1), weights)
        moves = possible.along_ties(moves[None], free)[0]  # again: too few free inputs magnify the rounding
    return moves if pull is None else moves + pull


def _solved(gram: Array, ridge: Array, wanted: Array) -> Array:
    """Gauss-Jordan elimination of n small positive definite systems at once, (m, m, n) and (m, n)."""
    system = np.concatenate([gram, wanted[:, None]], axis=1)
    for k in range(len(system)):
        row = system[k, k + 1 :] / (system[k, k] + ridge)
        system[:, k + 1 :] -= system[:, k, None] * row
        system[k, k + 1 :] = row
    return system[:, -1]
