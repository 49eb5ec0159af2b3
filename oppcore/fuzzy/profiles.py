"""Walks through a rule's centre, along which its consequent is watched for a trend."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oppcore.checks import Array
from oppcore.fuzzy.terms import Condition
from oppcore.fuzzy.variables import Variable

_STEPS = np.linspace(0, 1, 7)  # enough to see a cubic's turn
_FREE = 0.2  # of an input's own direction that must be left once the mixes are held, or it is the mix over again


class Walks(NamedTuple):
    subjects: list[Variable]  # what each walk goes along
    points: Array  # (walks, steps, d)
    shares: Array  # (walks,): how much of its subject's whole range each covers


def walks_through(
    center: Array, reach: Array, domain: Array, conditions: Sequence[Condition], variables: Sequence[Variable]
) -> Walks:
    """Walks along a consequent's ``variables``: each mix that the premise has too, and each input with those held.

    They are real paths among the inputs, within the box ``reach``. A consequent may use a mix beside its own
    inputs, and then no single coefficient says which way the output goes.
    """
    mixes = [condition for condition in conditions if condition.variable.is_mix and condition.variable in variables]
    scales = {axis: scale for variable in variables for axis, scale in zip(variable.axes, variable.scales, strict=True)}
    inputs = [Variable.of(axis, scales[axis]) for axis in sorted(scales) if domain[0, axis] < domain[1, axis]]
    corners = np.concatenate([center[None], reach, domain])
    start, low, high, least, most = np.array([variable.position(corners) for variable in inputs]).reshape(-1, 5).T
    span = most - least
    # From here on, inputs are measured on their scales, from the centre, in units of their whole range.
    box = np.array([np.minimum(low - start, 0), np.maximum(high - start, 0)]) / span
    subjects, directions, rates = inputs, np.eye(len(inputs)), np.ones(len(inputs))
    limits = np.tile([-np.inf, np.inf], (len(inputs) + len(mixes), 1))
    if mixes:
        weights = [dict(zip(mix.variable.axes, mix.variable.weights, strict=True)) for mix in mixes]
        normals = np.array([[weight.get(variable.axes[0], 0) for variable in inputs] for weight in weights]) * span
        across = np.linalg.pinv(normals).T
        directions = np.concatenate([across, directions - across.T @ normals])
        free = directions[len(mixes) :].diagonal()
        subjects = [*(mix.variable for mix in mixes), *inputs]
        rates = np.concatenate([1 / np.abs(normals).sum(axis=1), np.where(free > _FREE, free, 0)])
        limits[: len(mixes)] = [np.subtract(mix.core, mix.variable.position(center)) for mix in mixes]
    with np.errstate(divide="ignore", invalid="ignore"):
        stops = np.sort(box[:, None] / directions, axis=0)
    moving = np.abs(directions) > 1e-9
    first = np.maximum(stops[0].max(axis=1, where=moving, initial=-np.inf), np.minimum(limits[:, 0], 0))
    last = np.minimum(stops[1].min(axis=1, where=moving, initial=np.inf), np.maximum(limits[:, 1], 0))
    first, last = np.where(rates > 0, [first, last], 0)
    positions = start + (first[:, None] + _STEPS * (last - first)[:, None])[:, :, None] * directions[:, None] * span
    points = np.tile(center, (len(subjects), len(_STEPS), 1))
    for column, variable in enumerate(inputs):
        points[:, :, variable.axes[0]] = variable.value(positions[:, :, column])
    return Walks(subjects, points, (last - first) * rates)
