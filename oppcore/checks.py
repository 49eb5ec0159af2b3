"""Checks made once at the public door, so that the kernels behind it can trust their input."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]
type Indices = NDArray[np.intp]

NO_ROWS: Indices = np.empty(0, dtype=np.intp)
LARGEST_VALUE = 1e100  # squares and cubes of anything smaller stay finite
_LONGEST_QUOTE = 80  # characters: one line of a terminal


def quote(value: Any) -> str:
    """Show a value in a message, cut to a readable length."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 3]}..."


def without_python(message: object) -> str:
    """A message for someone who is not writing Python. What only a program can do stands in "(in Python: …)".

    >>> without_python("Take the rules as a table (in Python: rules_.to_frame()).")
    'Take the rules as a table.'
    """
    return re.sub(r" \(in Python: (?:[^()]|\(\))*\)", "", str(message))


def as_numbers(values: ArrayLike, name: str) -> Array:
    """Return finite floats of any shape."""
    try:
        array = (
            np.ma.filled(values.astype(float), np.nan) if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
        )
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers, in rows of equal length ({error}).") from None
    usable = np.abs(array) <= LARGEST_VALUE
    if not usable.all():
        row = int(np.argwhere(~np.atleast_1d(usable))[0, 0])
        value = float(array[~usable][0])
        if math.isfinite(value):
            raise ValueError(f"{name} has {value:g} in row {row}; rescale it to within ±{LARGEST_VALUE:g}.")
        kind = "NaN" if math.isnan(value) else f"infinity ({value})"
        raise ValueError(f"{name} has {kind} in row {row}; remove that row or give it a finite value.")
    return array


def as_inputs(X: ArrayLike, n_inputs: int | None = None, name: str = "X") -> Array:
    """Return shape (n, d). A flat list is n values of one input, or one point if d > 1 is known."""
    array = as_numbers(X, name)
    given = array.shape
    if array.ndim < 2:
        one_point = n_inputs is not None and n_inputs > 1 and array.size == n_inputs
        array = array.reshape(1, -1) if one_point else array.reshape(-1, 1)
    if array.ndim > 2 or array.shape[1] == 0 or n_inputs not in (None, array.shape[1]):
        raise ValueError(f"{name} has shape {given}; give it shape (n, {n_inputs or 'd'}), one column per input.")
    return array


def as_output_table(y: ArrayLike, n_rows: int | None = None, n_outputs: int | None = None, name: str = "y") -> Array:
    """Return shape (n, m). A flat list is n values of one output, or one row if m > 1 is known."""
    array = as_numbers(y, name)
    given = array.shape
    if array.ndim < 2:
        array = array.reshape((1, -1) if array.size == n_outputs else (-1, 1))
    if array.ndim > 2 or array.shape[1] == 0 or n_outputs not in (None, array.shape[1]):
        shape = "(n,), one output per row" if n_outputs == 1 else f"(n, {n_outputs or 'm'}), one column per output"
        raise ValueError(f"{name} has shape {given}; give it shape {shape}.")
    if n_rows not in (None, len(array)):
        raise ValueError(f"{name} has {len(array)} values for {n_rows} rows of inputs; give one per row.")
    return array


def squeezed(Y: Array) -> Array:
    """Outputs (n, m) as users see them: (n,) if there is only one."""
    return Y[:, 0] if Y.shape[1] == 1 else Y


def as_bounds(bounds: ArrayLike, n_inputs: int | None = None) -> Array:
    """Return shape (d, 2). Equal ends are allowed: they hold that input fixed. SciPy's ``Bounds`` will do."""
    if hasattr(bounds, "lb") and hasattr(bounds, "ub"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    array = np.atleast_2d(as_numbers(bounds, "bounds")).copy()
    if array.ndim != 2 or array.shape[1] != 2 or not len(array):
        raise ValueError(f"bounds is {quote(bounds)}; give one (low, high) pair per input.")
    if n_inputs not in (None, len(array)):
        raise ValueError(f"bounds has {len(array)} pairs for {n_inputs} inputs; give one pair per input.")
    for low, high in array:
        if low > high:
            raise ValueError(f"The bounds ({low:g}, {high:g}) are reversed; put the lower one first.")
    return array


def as_count(value: Any, name: str, least: int = 1, most: float = math.inf) -> int:
    """Return a whole number within [least, most]."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        allowed = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {int(most):,}"
        raise ValueError(f"{name} is {quote(value)}; give a whole number {allowed}.")
    return int(value)


def as_real(value: Any, name: str, least: float = 0.0, most: float = math.inf) -> float:
    """Return a finite number within [least, most]."""
    if not isinstance(value, numbers.Real) or not math.isfinite(value) or not least <= float(value) <= most:
        allowed = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ValueError(f"{name} is {quote(value)}; give a number {allowed}.")
    return float(value)


def as_seed(seed: Any, name: str = "random_state") -> int:
    """Return a whole-number seed. None draws a fresh one, never from NumPy's global generator."""
    if seed is None or isinstance(seed, np.random.Generator | np.random.RandomState):
        return int(np.random.default_rng(seed).integers(2**32))  # type: ignore[arg-type]
    return as_count(seed, name, least=0)


def as_seeds(seeds: Any) -> list[int]:
    """Return a list of seeds without repeats. A count n stands for 0 to n − 1."""
    listed = seeds if isinstance(seeds, Iterable) else range(as_count(seeds, "seeds"))
    return list(dict.fromkeys(as_seed(seed, "seed") for seed in as_list(listed, "seeds")))


def as_list(values: Any, name: str) -> list[Any]:
    """Return a list that is not empty. One value, such as a name, stands for a list of it."""
    several = isinstance(values, Iterable) and not isinstance(values, str) and not hasattr(values, "fit")
    listed = list(values) if several else [values]  # scikit-learn's ensembles are iterable
    if not listed:
        raise ValueError(f"{name} is empty; give at least one.")
    return listed


def look_up[T](registry: Mapping[str, T], name: Any, kind: str) -> T:
    """Find an entry by name, in any letter case."""
    if isinstance(name, str) and name in registry:
        return registry[name]
    for key, entry in registry.items():
        if isinstance(name, str) and key.lower() == name.strip().lower():
            return entry
    raise ValueError(f"Unknown {kind} {quote(name)}; choose one of {', '.join(registry)}.")


def spans(low: Array | float, high: Array | float) -> Array:
    """Widths that are safe to divide by: a constant column gets 1."""
    return np.where(high > low, high - low, 1.0)
