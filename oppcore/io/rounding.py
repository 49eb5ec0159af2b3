"""Drop the digits of an answer that its uncertainty leaves without meaning."""

import numpy as np

from oppcore.checks import Array
from oppcore.inversion.forward import Forward

_DUST = 1e-12  # of a range: what arithmetic leaves behind in an exact answer
_SHOWN_OF_INTERVAL = 0.1  # an interval's half-width keeps two digits, as is usual for a measurement
# Rounding the inputs may move the prediction by this share of the half-width, and of the output's range.
_OF_INTERVAL, _OF_RANGE = 0.05, 0.001
_FINER_IF_EXACT = 0.002  # exact samples keep every digit that could be right, and their intervals err on the wide side
_COARSEST = 0.01  # of an input's range, however little the input matters
_SLOPE_STEP = 1e-6  # of an input's range
_MOST_REFINEMENTS = 8  # each adds a digit; a slope is no guide beside a jump
_EXACT_TIE = 1e-9  # of the ranges: ties are found to about a hundredth of this
_LARGEST_POWER = 22  # of ten that a float holds exactly


def rounded(values: Array, resolution: Array | float) -> Array:
    """To the largest power of ten that is no coarser than ``resolution``.

    >>> rounded(np.array([3.14159, 1234.5, 0.3 - 0.1]), np.array([0.02, 30, 1e-12])).tolist()
    [3.14, 1230.0, 0.2]
    """
    with np.errstate(all="ignore"):
        power = np.floor(np.log10(resolution))
        scale = 10.0 ** np.abs(power)
        short = np.where(power < 0, np.round(values * scale) / scale, np.round(values / scale) * scale) + 0.0
        short = np.where(np.abs(values) / 10.0**power < 2**52, short, values)
    if (inexact := np.isfinite(short) & (np.abs(power) > _LARGEST_POWER)).any():
        short[inexact] = [float(f"{value:.15g}") for value in short[inexact]]
    return short


def without_dust(values: Array, unit: Array | float) -> Array:
    """Exact values of a variable whose range is ``unit``."""
    return np.where(unit > 0, rounded(values, _DUST * unit), values)


def interval_resolution(half_widths: Array, unit: Array | float) -> Array:
    """How finely to give the ends of an interval, on a variable whose range is ``unit``."""
    return np.maximum(_SHOWN_OF_INTERVAL * half_widths, _DUST * unit)


def output_resolution(forward: Forward, half_widths: Array) -> Array:
    """How finely to give predictions (n, m)."""
    return interval_resolution(half_widths * _fineness(forward), forward.unit)


def _fineness(forward: Forward) -> float:
    return 1.0 if forward.noisy else _FINER_IF_EXACT


def rounded_inputs(forward: Forward, points: Array, near: Array, half_widths: Array, copied: np.ndarray) -> Array:
    """Answers (n, d) with as few digits as leave their predictions as they are.

    What is taken from the table keeps its digits: a row that is ``copied``, an input as it is in ``near``, a
    discrete value and a bound. Tied inputs keep their tie.
    """
    possible = forward.possible
    kept = (points == near) | copied[:, None] | (points == possible.low) | (points == possible.high)
    kept[:, list(possible.levels)] = True
    tolerance = _fineness(forward) * np.minimum(_OF_INTERVAL * half_widths, _OF_RANGE * forward.unit)
    tolerance = np.maximum(tolerance, _DUST * forward.unit)
    heights = forward.fit.infer(points)

    def shift(moved: Array, rows: np.ndarray | slice = slice(None)) -> Array:
        """Of the prediction, in tolerances."""
        return (np.abs(forward.fit.infer(moved) - heights[rows]) / tolerance[rows]).max(axis=1)

    inward = np.where(points > possible.centre, -_SLOPE_STEP, _SLOPE_STEP) * forward.range
    shifts = np.column_stack([shift(points + inward * axis) for axis in np.eye(points.shape[1])])
    # Rounding moves an input by half its resolution at most.
    resolution = forward.range / np.clip(shifts / (2 * _SLOPE_STEP), 1 / (_COARSEST * _fineness(forward)), 1 / _DUST)
    result, rows = points.copy(), np.arange(len(points))
    for _ in range(_MOST_REFINEMENTS):
        trial = _rounded_once(forward, points[rows], near[rows], kept[rows], resolution[rows])
        good = shift(trial, rows) <= 1
        result[rows[good]] = trial[good]
        if not len(rows := rows[~good]):
            break
        resolution = resolution / 10
    return result


def _rounded_once(forward: Forward, points: Array, near: Array, kept: np.ndarray, resolution: Array) -> Array:
    possible, tied = forward.possible, forward.possible.tied
    resolution = resolution.copy()
    if len(tied):
        resolution[:, tied] = resolution[:, tied].min(axis=1, keepdims=True)
    short = rounded(points, resolution)
    unchanged = rounded(near, resolution) == short
    short = np.where(kept, points, np.clip(np.where(unchanged, near, short), possible.low, possible.high))
    return _with_ties(forward, points, short, kept, resolution) if len(tied) else short


def _with_ties(forward: Forward, points: Array, short: Array, kept: np.ndarray, resolution: Array) -> Array:
    """In each row, one input per tie takes up what rounding did to the others: those farthest from their bounds."""
    possible, tied = forward.possible, forward.possible.tied
    weights, rows = possible.ties / possible.span, np.arange(len(points))[:, None]
    room = np.where(kept, -1, np.minimum(points - possible.low, possible.high - points) / possible.span)
    takers = tied[np.argsort(-room[:, tied], axis=1)[:, : len(weights)]]  # (n, ties)
    strains = (short - points) @ weights.T
    taken = short[rows, takers] - (np.linalg.pinv(weights.T[takers].transpose(0, 2, 1)) @ strains[..., None])[..., 0]
    exact = np.ptp(forward.X @ weights.T, axis=0).max() < _EXACT_TIE
    mended = short.copy()
    mended[rows, takers] = rounded(
        taken, _EXACT_TIE / 10 * forward.range[takers] if exact else resolution[rows, takers]
    )
    broken = np.abs((mended - points) @ weights.T).max(axis=1) > (_EXACT_TIE if exact else np.inf)
    broken |= (kept & (mended != points)).any(axis=1)
    broken |= (~kept & ((mended < possible.low) | (mended > possible.high))).any(axis=1)
    mended[np.ix_(broken, tied)] = points[np.ix_(broken, tied)]
    return mended
