"""Calling a user's function, which may take a batch of points (n, d) or one point (d,)."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oppcore.checks import Array, quote, squeezed

ROWS_TO_FIND_OUT = 3  # always hold a batch of several rows that is not square
# How far a point's value in a batch may be from its value alone, as a share of a typical value.
_DOUBLE_ROUNDING = 1e-11  # any more is worth a closer look
_SINGLE_ROUNDING = 1e-5  # any more is no rounding, even in single precision


class Objective:
    """A function that is given rows of points, whichever way it was written, with a count of its evaluations.

    A function of one point often accepts a batch and returns nonsense of the right shape. So unless ``batched``
    says which kind it is, two rows are evaluated both alone and in their batch, and must agree.
    """

    def __init__(self, func: Callable[[Array], Any], batched: bool | None = None, n_outputs: int = 1) -> None:
        if not callable(func):
            raise ValueError(
                f"func is {quote(func)}; give a function of one point (d,) or of a batch (n, d). "
                "Problem.from_formula makes one from text."
            )
        if not (batched is None or isinstance(batched, bool)):
            raise ValueError(f"batched is {quote(batched)}; give True, False, or None to have it found out.")
        self.func, self.batched, self.n_outputs = func, batched, n_outputs
        self.evaluations = 0
        self.needs_confirming = False  # whether one agreement is all that speaks for batches
        self._typical_size = 0.0  # of the values, to judge rounding by
        self._most_rows = math.inf  # in one batch

    def __call__(self, points: Array, max_evals: float = math.inf, confirming: bool = False) -> Array:
        """The values of the rows, or of as many of the first as keep ``evaluations`` within ``max_evals``.

        ``confirming`` keeps an evaluation back for `confirm`, if that will need one.
        """
        values, done = np.empty((len(points), self.n_outputs) if self.n_outputs > 1 else len(points)), 0
        while (
            done < len(points) and (left := max_evals - self.evaluations - (confirming and self.needs_confirming)) > 0
        ):
            rest = points[done : done + int(min(left, len(points), self._most_rows))]
            if self.batched is None:
                found = self._find_out(rest, max_evals)
            else:
                found = self._batch(rest) if self.batched else np.array([self._point(point) for point in rest])
            values[done : done + len(found)] = found
            done += len(found)
        return values[:done]

    def confirm(self, point: Array, value: float, max_evals: float) -> float:
        """The value that a batch gave for a point, unless the point alone gives another."""
        if not (self.needs_confirming and math.isfinite(value) and self.evaluations < max_evals):
            return value
        alone = float(self._batch(point[None])[0])
        return value if self._agree(alone, value) else alone

    def _agree(self, one: ArrayLike, other: ArrayLike, rounding: float = _SINGLE_ROUNDING) -> bool:
        return np.allclose(one, other, rounding, rounding * self._typical_size, equal_nan=True)

    def _find_out(self, points: Array, max_evals: float) -> Array:
        """The values of the first row or more. It settles ``batched`` if rows and evaluations allow."""
        try:
            raw = self._ask(points[:1])
            alone = as_values(raw, 1, self.n_outputs)
            if np.ndim(raw) < alone.ndim and self.evaluations < max_evals and (value := self._try_point(points[0])):
                return np.array(value)
            size = int(min(len(points), max_evals - self.evaluations - 2))  # one for the last row, one for a point
            size -= size == points.shape[1]  # a square batch has the right shape even when it is read sideways
            if size < 2:
                return alone
            values = self._batch(points[:size])
            # A max or a min over the whole batch is right for one of its rows, so two are checked.
            apart = np.concatenate([alone, self._batch(points[size - 1 : size])])
        except Exception as error:  # a function of one point can fail on a batch in any way
            if self.evaluations >= max_evals:
                error.add_note("If the function takes one point at a time, pass batched=False.")
            elif value := self._try_point(points[0], error):
                return np.array(value)
            raise
        finite = np.abs(values[np.isfinite(values)])
        self._typical_size = float(np.sort(finite)[len(finite) // 2]) if len(finite) else 0.0
        if not self._agree(apart, values[[0, -1]], _DOUBLE_ROUNDING) and (value := self._try_point(points[0])):
            return np.array(value)
        self.batched, self.needs_confirming = True, self._agree(apart, values[[0, -1]])
        if self.needs_confirming or (self.evaluations < max_evals and (self._batch(points[:1]) != alone).any()):
            return values  # they agree, or the function is noisy
        self._most_rows = 1  # its rows leak into each other, as when a sum lacks its axis
        return alone

    def _try_point(self, point: Array, batch_error: Exception | None = None) -> list[Array]:
        """The value in a list if the function takes one point, which settles the matter; or else nothing."""
        try:
            value = self._point(point)
        except Exception as error:
            if batch_error:
                batch_error.add_note(f"Given one point of shape {point.shape}, it failed too: {error!r}")
            return []
        self.batched = False
        return [value]

    def _ask(self, argument: Array) -> Any:
        self.evaluations += 1
        return self.func(argument.copy())

    def _point(self, point: Array) -> Array:
        return as_values(self._ask(point), 1, self.n_outputs)[0]

    def _batch(self, points: Array) -> Array:
        values = as_values(self._ask(points), len(points), self.n_outputs)
        self.evaluations += len(points) - 1  # a call that fails was one evaluation
        return values


def count_outputs(func: Callable[[Array], Any], point: Array, batched: bool | None) -> int:
    """How many values a function gives for one point (d,), in a batch or alone; 1 if that cannot be told."""
    for argument in [point[None]] * (batched is not False) + [point] * (batched is not True):
        with suppress(Exception):  # the caller has the function's own error to show
            shape = np.shape(func(argument.copy()))
            if len(shape) == argument.ndim and shape[:-1] == argument.shape[:-1]:
                return shape[-1]
    return 1


def as_values(y: Any, n: int, n_outputs: int = 1) -> Array:
    """Return a function's values at n points as floats of shape (n,), or (n, m). They may be NaN or infinite."""
    try:
        values = np.atleast_1d(y)
    except ValueError:
        values = None
    if values is None or values.dtype.kind not in "fiub":
        raise ValueError(f"The function's values are {quote(y)}; give real numbers.")
    flat = values.shape == (n * n_outputs,) and 1 in (n, n_outputs)
    if not flat and values.shape != (n, n_outputs):
        wanted = "one value per row" if n_outputs == 1 else f"shape ({n}, {n_outputs}), one column per output"
        raise ValueError(f"The function's values have shape {np.shape(y)} for {n} points; give {wanted}.")
    return squeezed(values.astype(float).reshape(n, n_outputs))
