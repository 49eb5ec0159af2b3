"""A function of two inputs as shades and contours, strong enough for a projector."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import gaussian_filter

from oppapp.charts.chart import Layer, image, line
from oppapp.charts.colours import CASING, CONTOUR, INK
from oppcore.checks import Array
from oppcore.fuzzy.numerals import number_text

_CONTOURS = 5
_ROUNDING = 0.25  # how far a level may move to get fewer digits, as a share of the gap to its neighbours
_MOST_TURNS = 30  # of f along a row or column of the grid; finer ripples would show as noise
_SMOOTHING = 2  # steps of the grid


def levels_of(values: Array) -> Array:
    """Round values whose contours spread over the map, also where a small part of it holds most of the range."""
    finite = values[np.isfinite(values)]
    if not len(finite):
        return finite
    shares = np.linspace(0, 1, _CONTOURS + 2)
    marks = 0.75 * np.quantile(finite, shares) + 0.25 * (finite.min() + shares * np.ptp(finite))
    gaps = np.diff(marks)
    slacks = _ROUNDING * np.minimum(gaps[:-1], gaps[1:])
    return np.array([_roundest(mark, slack) for mark, slack in zip(marks[1:-1], slacks, strict=True) if slack > 0])


def _roundest(value: float, slack: float) -> float:
    coarsest = -int(np.ceil(np.log10(abs(value) + slack))) - 1
    candidates = (round(times * value, places) / times for places in range(coarsest, coarsest + 18) for times in (1, 2))
    return next((each + 0.0 for each in candidates if abs(each - value) <= slack), value)


def contour_at(across: Array, up: Array, values: Array, *levels: float) -> Array:
    """The x and the y of one line, broken by NaN."""
    finder: Any = contour_generator(across, up, values, line_type="Separate")
    pieces = (np.vstack([piece, [np.nan, np.nan]]) for level in levels for piece in finder.lines(level))
    return np.vstack([np.empty((0, 2)), *pieces]).T


def contours(across: Array, up: Array, values: Array, name: str) -> Layer:
    """``values`` has a row for each of ``up``, and NaN where nothing is known."""
    levels = levels_of(values)
    x, y = contour_at(across, up, values, *levels)
    label = f"{name} = {', '.join(number_text(level, digits=12) for level in levels)}"
    return replace(line(x, y, CONTOUR, label, width=1), still=True)


def _turns(values: Array) -> float:
    """How often a typical row turns."""
    slopes = np.sign(np.diff(values))
    return float(np.median((slopes[:, 1:] * slopes[:, :-1] < 0).sum(axis=1)))


def shaded_map(across: Array, up: Array, values: Array, fineness: int = 1) -> list[Layer]:
    """Each step from one contour to the next is as much deeper as any other.

    One point in ``fineness`` is drawn. The others keep ripples as fine as the grid from showing as false bands.
    """
    return list(_shaded_map(across.tobytes(), up.tobytes(), values.tobytes(), fineness))


@lru_cache(maxsize=16)  # every frame asks for the same one
def _shaded_map(across_bytes: bytes, up_bytes: bytes, value_bytes: bytes, fineness: int) -> tuple[Layer, Layer]:
    across, up = np.frombuffer(across_bytes), np.frombuffer(up_bytes)
    values = exact = np.frombuffer(value_bytes).reshape(len(up), len(across))
    name = "f"
    if max(_turns(values), _turns(values.T)) > _MOST_TURNS:
        values, name = gaussian_filter(values, _SMOOTHING * fineness, mode="mirror"), "smoothed f"
    drawn = slice(None, None, fineness)
    across, up, values, exact = across[drawn], up[drawn], values[drawn, drawn], exact[drawn, drawn]
    marks = [np.nanmin(values), *levels_of(values), np.nanmax(values)]
    shades = np.interp(values, marks, np.linspace(0, 1, len(marks)))
    shaded = image(shades, exact, (across[0], across[-1]), (up[0], up[-1]), "higher f")
    return shaded, contours(across, up, values, name)


def cased_line(x: Array, y: Array, label: str) -> list[Layer]:
    """A line that stands out from every shade, and from either theme."""
    return [line(x, y, CASING, width=6), line(x, y, INK, label, width=3)]
