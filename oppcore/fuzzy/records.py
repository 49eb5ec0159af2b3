"""Reading a learner's saved record: a flat dict of arrays, numbers and strings."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from oppcore.checks import Array, Indices, as_numbers

type Record = Mapping[str, Any]


def numbers_in(record: Record, name: str, *shape: int) -> Array:
    """One entry as finite floats, if it has this shape."""
    values = as_numbers(record[name], name)
    if values.shape != shape:
        raise ValueError(f"{name} has shape {values.shape}, not {shape}")
    return values


def counts_in(record: Record, name: str, *shape: int) -> Indices:
    """One entry as whole numbers, if it has this shape."""
    return numbers_in(record, name, *shape).astype(np.intp)


def require(condition: object, name: str) -> None:
    if not condition:
        raise ValueError(f"{name!r} does not fit the rest")


def read_array(record: Record, name: str, *shape: int, positive: bool = False) -> Array:
    """Return one entry as finite floats of this ``shape``, in which −1 stands for any length."""
    values = np.array(record[name], dtype=float, order="C")
    lengths = zip(shape, values.shape, strict=False)
    has_shape = values.ndim == len(shape) and all(expected in (-1, actual) for expected, actual in lengths)
    require(has_shape and np.isfinite(values).all() and (not positive or (values > 0).all()), name)
    return values


def read_indices(record: Record, name: str, stop: float, *shape: int) -> Indices:
    """Return one entry as integers from 0 to below ``stop``."""
    values = read_array(record, name, *shape)
    require(((values >= 0) & (values < min(stop, 2**53)) & (values % 1 == 0)).all(), name)
    return values.astype(np.intp)
