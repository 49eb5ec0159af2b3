"""An input that is set to a few levels, and then measured, scatters about them."""

import numpy as np

from oppcore.checks import Array

_APART, _MOST_JITTER = 0.03, 0.3  # set points differ by this share of the range, and scatter over this share of a step


def as_set(column: Array) -> Array:
    """Each value's set point; or the values themselves, unless they scatter closely about a few."""
    values, places = np.unique(column, return_inverse=True)
    steps = np.diff(values)
    wide = np.flatnonzero(steps > _APART * np.ptp(values))
    lows, highs = values[np.append(0, wide + 1)], values[np.append(wide, -1)]
    if not len(wide) or (highs - lows).max() > _MOST_JITTER * steps[wide].min():
        return column
    return ((lows + highs) / 2)[wide.searchsorted(places)]
