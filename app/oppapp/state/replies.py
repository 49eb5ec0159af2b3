"""The reply to the Ask page's question: `OppositeLearner.solve`'s table as arrays, without meaningless digits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.inversion.forward import Forward
from oppcore.inversion.rows import NO_ROW
from oppcore.io.rounding import interval_resolution, output_resolution, rounded, rounded_inputs
from oppcore.opposites.learner import OppositeLearner


@dataclass(frozen=True, eq=False)
class Reply:
    """k answers for m outputs: one for each branch of a curve, and otherwise one."""

    typed: np.ndarray  # (m,): whether the target was typed, or is the opposite
    wanted: Array  # (m,)
    locked: tuple[int, ...]
    at_start: Array  # (m,): what is predicted before any change
    points: Array  # (k, d)
    predicted: Array  # (k, m), as are the ends of the 95% interval
    low: Array
    high: Array
    reached: np.ndarray  # (k,)
    stretches: Array | None  # (k, 2): the interval of a single input
    copied: Indices  # (k,): the sample that each is, or `NO_ROW`


def reply_to(
    model: OppositeLearner, x: Array, y: Any, target: Sequence[float | None] = (), locked: Sequence[int] = ()
) -> Reply:
    """Without a target or a lock these are the model's opposites, as on the other pages and in `find`."""
    forward, d, m = model.forward_, len(model.inputs_), len(model.outputs_)
    X, Y, every = x[None], np.reshape(y, (1, m)), d == m == 1
    given = np.array([*target, *[None] * m][:m], dtype=float)
    typed, held = np.isfinite(given), tuple(axis for axis in locked if axis < d > 1)
    wanted = np.where(typed, given, model.opposite_output(Y).ravel())
    if typed.any() or held:
        found = model.solve(wanted[None], X, held, every=every)
    else:
        found = model.opposite_table(X, Y, every=every)
    # By position, since an input may have the name of any other column.
    predicted, low, high = np.split(found.iloc[:, d : d + 3 * m].to_numpy(float), 3, axis=1)
    reply = Reply(
        typed=typed,
        wanted=wanted,
        locked=held,
        at_start=forward.fit.infer(X)[0],
        points=found.iloc[:, :d].to_numpy(float),
        predicted=predicted,
        low=low,
        high=high,
        reached=found["reached"].to_numpy(bool),
        stretches=found.iloc[:, -3:-1].to_numpy(float) if every else None,
        copied=found["row"].fillna(NO_ROW).to_numpy(np.intp),
    )
    return _as_sure_as_it_is(reply, forward, X) if forward.noisy else reply


def _as_sure_as_it_is(reply: Reply, forward: Forward, X: Array) -> Reply:
    half = (reply.high - reply.low) / 2
    fine = output_resolution(forward, half)
    points = rounded_inputs(forward, reply.points, X.repeat(len(half), axis=0), half, reply.copied != NO_ROW)
    stretches = reply.stretches
    if stretches is not None:
        # Near a bound more finely, where a log scale has its small values.
        room = np.minimum(np.diff(stretches) / 2, np.abs(stretches - forward.possible.low))
        stretches = rounded(stretches, interval_resolution(room, forward.range))
        stretches = np.hstack([np.minimum(stretches[:, :1], points), np.maximum(stretches[:, 1:], points)])
    predicted, low, high = rounded(np.array([reply.predicted, reply.low, reply.high]), fine)
    at_start = rounded(reply.at_start, fine[0])
    return replace(
        reply, at_start=at_start, points=points, predicted=predicted, low=low, high=high, stretches=stretches
    )
