"""A model of one input as a table of nodes, between which it can be solved."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.curve_rules import CurveRules

_FEWEST_NODES, _FEWEST_PER_RULE = 200, 3  # between nodes this close, a curve is nearly straight
_EVEN_NODES, _MOST_SAMPLES, _NODES_PER_GAP = 1001, 2000, 4  # for a model of which nothing is known
_SMALLEST_JUMP = 0.1  # of the range: smaller steps, such as a forest's, are its way of drawing a slope
_HALVINGS = 40
_ROUNDING = 1e-6  # of the range


@dataclass(frozen=True)
class Table:
    height: Callable[[Array], Array]
    x: Array  # ascending, within the bounds; at least two
    heights: Array
    jumps: Indices  # the curve jumps between these nodes and the next
    resolution: float  # a rise and fall smaller than this may be no real turn


def tabulate_rules(rules: CurveRules, resolution: float, low: float, high: float) -> Table:
    marks = rules.landmarks(max(_FEWEST_NODES // len(rules), _FEWEST_PER_RULE))
    apart = (rules.intervals[0, 1:] > rules.intervals[1, :-1]).nonzero()[0]
    x = marks.ravel()
    jumps = (apart + 1) * marks.shape[1] - 1
    if low > x[0] or high < x[-1]:
        x = np.minimum(np.maximum(x, low), high)
    return Table(rules.along, x, rules.along(x), jumps, resolution)


def tabulate(height: Callable[[Array], Array], samples: Array, low: float, high: float) -> Table:
    """Any model, at the samples and between them. A step that does not shrink with its gap is a jump."""
    known = np.unique(samples)
    known = np.append(known[:: 1 + len(known) // _MOST_SAMPLES], known[-1])
    between = np.linspace(known[:-1], known[1:], _NODES_PER_GAP, endpoint=False).ravel()
    x = np.unique(np.clip(np.append(between, np.linspace(known[0], known[-1], _EVEN_NODES)), low, high))
    x = x if len(x) > 1 else x.repeat(2)
    heights = height(x)
    least = _SMALLEST_JUMP * np.ptp(heights)
    steep = np.flatnonzero(np.abs(np.diff(heights)) > least)
    ends, values = x[[steep, steep + 1]], heights[[steep, steep + 1]]
    for _ in range(_HALVINGS if len(steep) else 0):
        middle = ends.mean(axis=0)
        value = height(middle)
        side = (np.abs(value - values[0]) > np.abs(value - values[1])).astype(int), np.arange(len(steep))
        ends[side], values[side] = middle, value
    jumps = steep[np.abs(values[1] - values[0]) > least]
    return Table(height, x, heights, jumps, _ROUNDING * float(np.ptp(heights)))
