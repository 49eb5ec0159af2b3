"""Working through many rows a block at a time."""

from collections.abc import Iterator

_CELLS_IN_CACHE, _FEWEST_ROWS_IN_A_BLOCK = 2**17, 256  # a megabyte; shorter blocks cost more in calls than they save


def blocks_of(n_rows: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, n_rows, size))


def row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Slices of rows small enough that a (rows, width) array stays in cache."""
    return blocks_of(n_rows, max(_CELLS_IN_CACHE // max(width, 1), _FEWEST_ROWS_IN_A_BLOCK))
