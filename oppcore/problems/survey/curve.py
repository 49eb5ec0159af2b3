"""A function of one input as a table, with a node on every peak and trough and on both sides of every jump."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oppcore.checks import Array, Indices

type Function = Callable[[Array], Array]

_EVEN_NODES = 20_001  # 20 to each of 1,000 cycles
# Shares of the width from each end and from 0, where a function of doses or frequencies does everything.
_CLOSE_NODES = np.geomspace(1e-12, 1e-2, 1000)
_LEAST_JUMP = 1e-6  # of the range: above the stairs of single precision
_MOST_HALVINGS = 64  # more than a float has digits
_LOOK_BACK = 8  # halvings, over which even a tenth root loses 40% of its rise
_KEPT_BY_A_JUMP = 0.9  # of its rise, over those halvings
_TURN_HALVINGS = 40  # brings a peak within 1e-16 of the width, which a sharp one needs


class Curve(NamedTuple):
    """f is monotone and continuous from node i to node i + 1, unless i is among the ``jumps``."""

    x: Array
    y: Array
    jumps: Indices
    mean: float


def tabulate(func: Function, low: float, high: float) -> Curve:
    """Tabulate ``func: (n,) -> (n,)`` on [low, high]."""
    offsets = (high - low) * _CLOSE_NODES
    x = np.concatenate([np.linspace(low, high, _EVEN_NODES), low + offsets, high - offsets, offsets, -offsets])
    x, y = _with_nodes(func, np.empty(0), np.empty(0), x[(low <= x) & (x <= high)])
    x, y = _with_nodes(func, x, y, _turns(func, x, y))
    before, after = _jumps(func, x, y)
    x, y = _with_nodes(func, x, y, np.concatenate([before, after]))
    widths, ends = np.diff(x), (y[:-1] + y[1:]) / 2
    middles = func(x[:-1] + widths / 2)
    simpson = (ends + 2 * np.where(np.isnan(middles), ends, middles)) / 3
    return Curve(x, y, np.flatnonzero(np.isin(x[:-1], before)), float(np.average(simpson, weights=widths)))


def _with_nodes(func: Function, x: Array, y: Array, new: Array) -> tuple[Array, Array]:
    x, first = np.unique(np.concatenate([x, new]), return_index=True)
    y = np.concatenate([y, func(new)])[first]
    return x[~np.isnan(y)], y[~np.isnan(y)]


def _turns(func: Function, x: Array, y: Array) -> Array:
    """Where each peak and trough lies between the nodes."""
    way = np.sign(np.diff(y))
    node = 1 + np.flatnonzero((way[:-1] != 0) & (way[:-1] != way[1:]))
    sign, best, height = way[node - 1], x[node], y[node]
    left, right = x[node - 1], x[node + 1]
    for _ in range(_TURN_HALVINGS):
        before, after = (left + best) / 2, (best + right) / 2
        heights = np.array([height, *func(np.concatenate([before, after])).reshape(2, -1)])
        winner = np.nanargmax(sign * heights, axis=0)
        height = winner.choose(heights)
        left, best, right = (
            winner.choose(options) for options in ((before, left, best), (best, before, after), (after, best, right))
        )
    return best


def _jumps(func: Function, x: Array, y: Array) -> tuple[Array, Array]:
    """The points just before and just after each jump: a rise that halving its interval does not shrink."""
    least, widths, rises = _LEAST_JUMP * np.ptp(y), np.diff(x), np.diff(y)
    # The neighbours' slope is taken off, so that a small jump shows on a steep curve too.
    slope = np.median(sliding_window_view(np.pad(rises / widths, 2, mode="reflect"), 5), axis=1)
    cell = np.flatnonzero(np.abs(rises - slope * widths) > least)
    left, right, y_left, y_right, slope = x[cell], x[cell + 1], y[cell], y[cell + 1], slope[cell]
    recent = np.tile(np.abs(rises[cell]), (_LOOK_BACK, 1))  # each cell's rise over its last halvings
    for _ in range(_MOST_HALVINGS):
        middle = (left + right) / 2
        rise = np.abs(y_right - y_left)
        going = np.flatnonzero(
            (left < middle) & (middle < right) & (np.abs(y_right - y_left - slope * (right - left)) > least)
        )
        if not len(going):
            break
        recent[:, going] = np.vstack([recent[1:, going], rise[going]])
        height = func(middle[going])
        expected = (slope * (right - left) / 2)[going]
        first_half = np.abs(height - y_left[going] - expected) >= np.abs(y_right[going] - height - expected)
        for end, y_end, moves in ((right, y_right, first_half), (left, y_left, ~first_half)):
            moves = moves & ~np.isnan(height)
            end[going[moves]], y_end[going[moves]] = middle[going[moves]], height[moves]
    rise = np.abs(y_right - y_left)
    stayed = np.abs(y_right - y_left - slope * (right - left)) > least
    is_jump = stayed & (rise > least) & (rise > _KEPT_BY_A_JUMP * recent[0])
    return left[is_jump], right[is_jump]
