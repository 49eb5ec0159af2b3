"""Where a rule holds: a box around it, and its outline on a map of two inputs."""

from collections.abc import Sequence

import numpy as np

from oppcore.checks import Array
from oppcore.fuzzy.terms import Condition
from oppcore.stats.scales import LINEAR

_POINTS_ON_A_CURVED_EDGE = 12  # a straight cut on a log scale is a curve on the map


def bounding_box(conditions: Sequence[Condition], domain: Array) -> Array:
    """A box (2, d) around the part of the domain where every condition is at least half true."""
    box = domain.copy()
    for condition in sorted(conditions, key=lambda condition: condition.variable.is_mix):
        variable, core = condition.variable, np.array(condition.core)
        parts = list(zip(variable.axes, variable.weights, variable.scales, strict=True))
        shares = [np.sort(weight * scale.forward(box[:, axis])) for axis, weight, scale in parts]
        whole = sum(shares) + variable.offset
        for (axis, weight, scale), share in zip(parts, shares, strict=True):
            # What the other inputs of a mix cannot supply, this one must.
            needed = np.sort((core - (whole - share)[::-1]) / weight)
            box[:, axis] = scale.inverse(needed).clip(*box[:, axis])
    return box


def outline(conditions: Sequence[Condition], low: Array, high: Array, center: Array, axes: tuple[int, int]) -> Array:
    """The closed polygon (points, 2) within a box where every condition is at least half true.

    Inputs that are not on the map are held at ``center``.
    """
    mixes = [condition for condition in conditions if condition.variable.is_mix]
    in_use = {axis: scale for mix in mixes for axis, scale in zip(mix.variable.axes, mix.variable.scales, strict=True)}
    scales = [in_use.get(axis, LINEAR) for axis in axes]

    def unscaled(corners: Array) -> Array:
        return np.column_stack([scale.inverse(column) for scale, column in zip(scales, corners.T, strict=True)])

    def positions(mix: Condition, corners: Array) -> Array:
        points = np.tile(center, (len(corners), 1))
        points[:, axes] = unscaled(corners)
        return mix.variable.position(points)

    (left, right), (bottom, top) = (s.forward([low[a], high[a]]) for s, a in zip(scales, axes, strict=True))
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    for mix in mixes:
        for side, edge in zip((1, -1), mix.core, strict=True):
            if np.isfinite(edge):
                corners = _cut(corners, side * (positions(mix, corners) - edge))
    if not len(corners):
        return center[None, axes]
    steps = 1 if scales == [LINEAR, LINEAR] else _POINTS_ON_A_CURVED_EDGE
    edges = np.linspace(corners, np.roll(corners, -1, axis=0), steps, endpoint=False, axis=1).reshape(-1, 2)
    return unscaled(np.concatenate([edges, edges[:1]]))


def _cut(corners: Array, inside: Array) -> Array:
    """The part of a convex polygon where a linear function, given at its corners, is not negative."""
    kept = []
    for here in range(len(corners)):
        there = (here + 1) % len(corners)
        if inside[here] >= 0:
            kept.append(corners[here])
        if (inside[here] >= 0) != (inside[there] >= 0):
            share = inside[here] / (inside[here] - inside[there])
            kept.append(corners[here] + share * (corners[there] - corners[here]))
    return np.array(kept).reshape(-1, 2)
