"""A reel: a stretch of frames, packed so that a browser can play them by itself. static/reel.js unpacks it.

A frame gives a value to each of some named parts: a chart's columns, the end of an axis, the HTML of a table.
Packed, a reel is base64 of deflated bytes: the length of a JSON index, the index, and then the arrays. A value or an
array that recurs is kept once, and the versions of a column lie side by side, where deflate finds what they share.
"""

import base64
import json
import math
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

_LEVELS = 4096  # at least as many places along an axis: finer than the pixels of any screen
_FARTHEST = 2**29  # in those levels; the differences of two must fit 32 bits
_GAP = -(2**30)  # stands for NaN
_FLOAT32 = np.finfo(np.float32)


class Grid(NamedTuple):
    """The places along an axis that a reel can hold: ``origin`` plus whole multiples of ``unit``."""

    origin: float
    unit: float

    @classmethod
    def along(cls, start: float, end: float) -> Grid:
        """In powers of two, so that it stays the same while an axis grows a little."""
        width = 2.0 ** math.frexp(abs(end - start))[1]
        return cls(width * round(start / width), width / (2 * _LEVELS))


class Part(NamedTuple):
    """A value, with the grid of each of its columns that holds places on a chart."""

    value: Any
    grids: Mapping[str, Grid] = {}


class Reel:
    def __init__(self) -> None:
        self._frames: dict[str, dict[str, int]] = {}  # each part's version
        self._versions: dict[str, dict[str, int]] = {}  # of each part, by their JSON
        self._latest: dict[str, tuple[Part, int]] = {}
        self._numbers: dict[tuple, int] = {}  # of the arrays, by their content
        self._arrays: list[tuple[str, list, bytes]] = []  # column, description, content

    def add(self, frame: str, parts: Mapping[str, Part]) -> None:
        """Add these parts to the frame of this name."""
        versions = self._frames.setdefault(frame, {})
        for name, part in parts.items():
            latest = self._latest.get(name)
            if not latest or latest[0].value is not part.value or latest[0].grids != part.grids:
                text = json.dumps(self._plain(part.value, name, part.grids), separators=(",", ":"), allow_nan=False)
                known = self._versions.setdefault(name, {})
                self._latest[name] = latest = part, known.setdefault(text, len(known))
            versions[name] = latest[1]

    def packed(self) -> str:
        order = sorted(range(len(self._arrays)), key=lambda number: self._arrays[number][0])
        index = {
            "frames": self._frames,
            "versions": {name: list(texts) for name, texts in self._versions.items()},
            "arrays": [[number, len(self._arrays[number][2]), *self._arrays[number][1]] for number in order],
        }
        head = json.dumps(index, separators=(",", ":")).encode()
        content = b"".join([len(head).to_bytes(4, "little"), head, *(self._arrays[number][2] for number in order)])
        return base64.b64encode(zlib.compress(content)).decode()

    def _plain(self, value: Any, column: str, grids: Mapping[str, Grid], grid: Grid | None = None) -> Any:
        """The value as Bokeh would send it, but with a number in place of each array."""
        if isinstance(value, np.ndarray):
            key = value.tobytes(), value.dtype, value.shape, grid
            if key not in self._numbers:
                self._numbers[key] = len(self._arrays)
                self._arrays.append((column, *_packed_array(np.asarray(value), grid)))
            return {"array": self._numbers[key]}
        if isinstance(value, dict):
            entries = [
                [key, self._plain(each, f"{column} {key}", grids, grids.get(key))] for key, each in value.items()
            ]
            return {"type": "map", "entries": entries}
        if isinstance(value, list | tuple):
            return [
                each if each is None or isinstance(each, str) else self._plain(each, column, grids, grid)
                for each in value
            ]
        return value.item() if isinstance(value, np.generic) else value


def _packed_array(values: np.ndarray, grid: Grid | None) -> tuple[list, bytes]:
    """Places become steps on their grid, from each to the next. Other numbers keep seven digits; a hover shows five."""
    if grid:
        levels = np.rint((values.ravel() - grid.origin) / grid.unit)
        levels = np.where(np.isfinite(levels), levels.clip(-_FARTHEST, _FARTHEST), _GAP).astype("<i4")
        levels[1:] -= levels[:-1].copy()
        return ["float64", values.shape, *grid], levels.tobytes()
    if values.dtype == np.float64:
        sizes = np.abs(values[values != 0])
        if not ((sizes > _FLOAT32.max) | (sizes < _FLOAT32.tiny)).any():
            values = values.astype("<f4")
    return [values.dtype.name, values.shape], values.tobytes()
