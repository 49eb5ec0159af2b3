"""Where a known function of several inputs has one output, on a map of two of them."""

from functools import lru_cache

import numpy as np
from contourpy import contour_generator

from oppcore.analysis.inspection import output_grid
from oppcore.checks import Array
from oppcore.inversion.brackets import close_in
from oppcore.problems.problem import Problem

_ON_THE_LEVEL = 1e-5  # of the map's range of outputs
_ON_THE_GRID = 1e-9  # of a cell


def level_lines(problem: Problem, axes: tuple[int, ...], through: Array, level: float) -> Array:
    """Lines (2, k) that break at NaN. Where f only jumps over the level, there is none."""
    return _level_lines(problem, axes, tuple(through.tolist()), level)


def jumps_over(problem: Problem, axes: tuple[int, ...], through: Array, level: float) -> bool:
    """Whether the map has outputs above and below the level, and none on it."""
    lines, values = level_lines(problem, axes, through, level), output_grid(problem, axes, through)[1]
    return bool(lines.size and np.isnan(lines).all() and not np.isclose(values, level, rtol=1e-12, atol=0).any())


@lru_cache(maxsize=8)  # every frame asks again
def _level_lines(problem: Problem, axes: tuple[int, ...], through: tuple[float, ...], level: float) -> Array:
    ticks, values = output_grid(problem, axes, np.array(through))
    (found,) = contour_generator(z=values, line_type="ChunkCombinedNan").lines(level)[0]
    if found is None:
        return np.empty((2, 0))
    # Each point lies on an edge of the grid, between an output below the level and one above.
    cells = np.array(found, dtype=float)
    drawn = np.isfinite(cells[:, 0])
    start, end = np.tile(np.array(through), (2, int(drawn.sum()), 1))
    for column, (axis, marks) in enumerate(zip(axes, ticks, strict=True)):
        start[:, axis] = marks[np.floor(cells[drawn, column] + _ON_THE_GRID).astype(int)]
        end[:, axis] = marks[np.ceil(cells[drawn, column] - _ON_THE_GRID).astype(int)]

    def along(shares: Array) -> Array:
        return start + shares[:, None] * (end - start)

    def miss(shares: Array) -> Array:
        return np.nan_to_num(problem.unchecked(along(shares)) - level)

    tolerance, (none, whole) = _ON_THE_LEVEL * np.ptp(values), np.outer([0.0, 1.0], np.ones(len(start)))
    shares = close_in(miss, none, whole, miss(none), miss(whole), tolerance)
    cells[drawn] = np.where((np.abs(miss(shares)) <= tolerance)[:, None], along(shares)[:, axes], np.nan)
    return cells.T
