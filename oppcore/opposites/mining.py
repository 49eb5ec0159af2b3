"""Opposition mining: Algorithm 1, lines 8 to 24, in O(n log n)."""

import numpy as np
from numpy.typing import ArrayLike

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices, as_output_table, spans
from oppcore.inversion.nearest import NearestPoints
from oppcore.opposites.schemes import SchemeLike, get_scheme, output_extent

_ARRAYS = 8  # that a search holds at once


def mine_opposites(y: ArrayLike, scheme: SchemeLike = "T1") -> Indices:
    """Find, for each sample, the sample whose output is nearest to its opposite output.

    Parameters
    ----------
    y : array-like of shape (n,) or (n, m)
        The samples' outputs. Several are each opposed, and measured in units of their ranges.
    scheme : str or callable, default "T1"
        A key of `SCHEMES`, or a function ``(values, y) -> opposite values``.

    Returns
    -------
    ndarray of shape (n,)
        The indices that the paper's double loop gives: of equally near samples the first wins.

    Examples
    --------
    >>> mine_opposites([1, 4, 9, 16]).tolist()
    [3, 3, 2, 0]
    """
    outputs = as_output_table(y)
    return nearest_rows(outputs, get_scheme(scheme).printed(outputs, output_extent(outputs)))


def nearest_rows(outputs: Array, wanted: Array) -> Indices:
    """For each of the wanted outputs (k, m), the first of the rows whose own outputs are nearest to them."""
    return (
        _nearest_on_a_line(outputs[:, 0], wanted[:, 0]) if outputs.shape[1] == 1 else _nearest_in_space(outputs, wanted)
    )


def _nearest_in_space(outputs: Array, wanted: Array) -> Indices:
    low = outputs.min(axis=0)
    unit = spans(low, outputs.max(axis=0))
    return NearestPoints((outputs - low) / unit).first((wanted - low) / unit)


def _nearest_on_a_line(outputs: Array, wanted: Array) -> Indices:
    order = np.argsort(outputs)
    ascending = outputs.take(order)
    starts = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1]]))
    repeats = len(starts) < len(order)
    levels = np.concatenate([[-np.inf, -np.inf], ascending[starts] if repeats else ascending, [np.inf, np.inf]])
    first_row = np.concatenate([[0, 0], np.minimum.reduceat(order, starts) if repeats else order, [0, 0]])
    partner, asked = np.empty(len(wanted), dtype=np.intp), order if len(wanted) == len(order) else np.argsort(wanted)
    tied = [asked[:0]]
    for block in row_blocks(len(asked), _ARRAYS):  # searching in sorted order keeps the look-ups in cache
        values = wanted.take(rows := asked[block])
        gap, left, right = _nearest_levels(levels, values)
        partner[rows] = np.minimum(first_row[left], first_row[right])
        tied.append(rows[(values - levels[left - 1] == gap) | (levels[right + 1] - values == gap)])

    # Rounding can make a whole run of distinct levels equally near, as the loop computes it.
    if len(rows := np.concatenate(tied)):
        gap, left, right = _nearest_levels(levels, values := wanted[rows])
        ends = _end_of_run(levels, values, gap, left, -1), _end_of_run(levels, values, gap, right, 1)
        partner[rows] = _range_minimum(first_row, *ends)
    return partner


def _nearest_levels(levels: Array, wanted: Array) -> tuple[Array, Indices, Indices]:
    """The gap to the nearest of the ascending levels, and its place: twice, or two places if both are as near."""
    above = levels.searchsorted(wanted)
    gap_below, gap_above = wanted - levels[above - 1], levels[above] - wanted
    gap = np.minimum(gap_below, gap_above)
    return gap, above - (gap_below == gap), above - (gap_above != gap)


def _end_of_run(levels: Array, wanted: Array, gap: Array, position: Indices, way: int) -> Indices:
    for power in reversed(range(len(levels).bit_length())):
        trial = np.clip(position + way * 2**power, 0, len(levels) - 1)
        position = np.where(np.abs(wanted - levels[trial]) == gap, trial, position)
    return position


def _range_minimum(values: Indices, left: Indices, right: Indices) -> Indices:
    """min(values[left : right + 1]) for each pair, from minima over windows that double in width."""
    result = values[left]
    width = 1
    while (wide := right - left + 1 >= 2 * width).any():
        values = np.minimum(values[:-width], values[width:])
        width *= 2
        result[wide] = np.minimum(values[left[wide]], values[right[wide] - width + 1])
    return result
