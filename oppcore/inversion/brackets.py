"""Roots of many functions at once, each between two places where its signs differ."""

from collections.abc import Callable

import numpy as np

from oppcore.checks import Array

_MOST_STEPS = 40


def close_in(miss: Callable[[Array], Array], a: Array, b: Array, at_a: Array, at_b: Array, enough: float) -> Array:
    """False position with Anderson and Björck's scaling, until every miss is within ``enough``.

    Where the signs agree, the result is the end with the smaller miss. At a step it is the side that misses less.
    """
    off_a, off_b = np.abs(at_a), np.abs(at_b)
    best, least = np.where(off_a <= off_b, a, b), np.minimum(off_a, off_b)
    going = (at_a * at_b < 0) & (least > enough)
    for _ in range(_MOST_STEPS if np.count_nonzero(going) else 0):
        x = np.where(going, b - (b - a) * (at_b / np.where(going, at_b - at_a, np.inf)), best)
        at_x = miss(x)
        sizes = np.abs(at_x)
        best, least = np.where(sizes <= least, x, best), np.minimum(sizes, least)
        going &= least > enough
        if not np.count_nonzero(going):
            break
        ratio = at_x / np.where(going, at_b, np.inf)
        crossed = ratio < 0
        a, at_a = np.where(crossed, b, a), np.where(crossed, at_b, at_a * np.where(ratio < 1, 1 - ratio, 0.5))
        b, at_b = x, at_x
    return best
