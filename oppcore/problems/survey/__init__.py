"""What a known function does over its bounds: its extremes, its mean, and with one input its whole curve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
lazy from scipy.stats import qmc

from oppcore.checks import Array, quote, spans
from oppcore.problems.names import point_text
from oppcore.problems.sampling import from_unit
from oppcore.problems.survey.curve import Curve, tabulate
from oppcore.problems.survey.extremes import lowest_point

_EVEN_POINTS = 2**15  # a power of two keeps Sobol's points balanced; with two inputs they are 0.6% apart
_THINNING = 8  # of those points, where hints do the work of finding the extremes
# A pole towers this many times above the even points' range, and above its own flanks this close to it.
_TOWERING, _FLANK = 100, 1e-10


@dataclass(frozen=True, eq=False)
class Survey:
    """The min, max and mean of f, and its ``outputs`` at evenly spread points, with the min and max among them.

    With several outputs the numbers are arrays (m,), and each column of ``outputs`` is sorted by itself.
    """

    low: Any
    high: Any
    mean: Any
    outputs: Array
    extremes: Array  # (2m, d): where each output is lowest and highest
    curve: Curve | None  # only with one input and one output


def survey(func: Callable[[Array], Array], bounds: Array, hints: Array | None = None) -> Survey:
    """Survey ``func: (n, d) -> (n,) or (n, m)``, passing over the points where it is NaN.

    ``hints`` (k, d) are points at or near the extremes. With them the search is local, and many times quicker.
    """
    unit = even_points(len(bounds))
    if hints is not None:  # a Sobol sequence is even from its start, and a line at any stride
        unit = unit[: _EVEN_POINTS // _THINNING] if len(bounds) > 1 else unit[::_THINNING]
    y = func(from_unit(unit, bounds))
    defined = ~np.isnan(y.reshape(len(y), -1)).any(axis=1)
    if not defined.any():
        raise ValueError(f"The function gives nan throughout {quote(bounds.tolist())}; choose other bounds.")
    unit, y = unit[defined], y[defined]
    if y.ndim == 1:
        return _one_output(func, bounds, hints, unit, y)
    each = [_one_output(_column(func, j), bounds, hints, unit, y[:, j]) for j in range(y.shape[1])]
    low, high, mean = np.array([(one.low, one.high, one.mean) for one in each]).T
    outputs, extremes = np.column_stack([one.outputs for one in each]), np.vstack([one.extremes for one in each])
    return Survey(low, high, mean, outputs, extremes, None)


@lru_cache(maxsize=2)
def even_points(n_inputs: int) -> Array:
    """Points spread evenly over the unit cube, read-only."""
    if n_inputs == 1:
        unit = (np.arange(_EVEN_POINTS)[:, None] + 0.5) / _EVEN_POINTS
    else:
        unit = qmc.Sobol(n_inputs, rng=0).random(_EVEN_POINTS)
    return np.broadcast_to(unit, unit.shape)


def _column(func: Callable[[Array], Array], output: int) -> Callable[[Array], Array]:
    return lambda points: func(points)[:, output]


def _one_output(func: Callable[[Array], Array], bounds: Array, hints: Array | None, unit: Array, y: Array) -> Survey:
    if len(bounds) == 1:
        curve = tabulate(lambda x: func(x[:, None]), *bounds[0])
        mean, extremes = curve.mean, curve.x[[curve.y.argmin(), curve.y.argmax()], None]
        low, high = curve.y.min(), curve.y.max()
    else:
        starts = None if hints is None else (hints - bounds[:, 0]) / spans(*bounds.T)
        lowest = lowest_point(lambda points: func(from_unit(points, bounds)), unit, y, starts)
        highest = lowest_point(lambda points: -func(from_unit(points, bounds)), unit, -y, starts)
        curve, mean, extremes = None, y.mean(), from_unit(np.array([lowest, highest]), bounds)
        low, high = func(extremes)
    for point, height in zip(extremes, (low, high), strict=True):
        _refuse_a_pole(func, bounds, point, height, y)
    outputs = np.concatenate([[low], np.sort(y).clip(low, high), [high]])
    return Survey(float(low), float(high), float(mean), outputs, extremes, curve)


def _refuse_a_pole(func: Callable[[Array], Array], bounds: Array, point: Array, height: float, even: Array) -> None:
    """Beside a pole the search ends on some huge number, next to which every miss would look like 0."""
    rise = abs(height - even[0])
    if not 0 < _TOWERING * np.ptp(even) < rise:
        return
    moves = np.diag(_FLANK * np.ptp(bounds, axis=1))
    flanks = func(np.clip(np.vstack([point - moves, point + moves]), *bounds.T)).reshape(2, -1)
    if (_TOWERING * np.abs(flanks - even[0]) < rise).all(axis=0).any():
        raise ValueError(f"The function has a pole at {point_text(point)}; choose bounds on which it is finite.")
