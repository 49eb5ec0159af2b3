"""Columns that Bokeh sends cheaply.

By default each array becomes two websocket messages of its own, and each item of a list is encoded by itself.
A frame has about a hundred columns, so that would cost more than the learning does.
"""

import base64
import gzip
from functools import cache
from typing import Any

import numpy as np
from bokeh.core.serialization import Serializable
from numpy.typing import ArrayLike, DTypeLike


@cache
def _name_of(dtype: np.dtype) -> str:
    """NumPy takes longer over this than we do over the rest of a column."""
    return dtype.name


class _InlineArray(np.ndarray, Serializable):
    def to_serializable(self, serializer: Any) -> dict[str, Any]:
        packed = gzip.compress(self.tobytes(), 0, mtime=0)  # Bokeh expects gzip; level 0 only wraps
        content = {"type": "bytes", "data": base64.b64encode(packed).decode()}
        return {
            "type": "ndarray",
            "array": content,
            "shape": list(self.shape),
            "dtype": _name_of(self.dtype),
            "order": "little",
        }


class Plain(tuple, Serializable):
    """Strings or short lists of numbers, which need no encoding."""

    def to_serializable(self, serializer: Any) -> list[Any]:
        return list(self)


def inline(values: ArrayLike, dtype: DTypeLike = "<f8") -> np.ndarray:
    return np.asarray(values, dtype=dtype).view(_InlineArray)
