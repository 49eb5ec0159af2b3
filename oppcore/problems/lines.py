"""Each row's line in its file, kept in a table's ``attrs`` as text such as "2-6,8".

pandas copies, compares and saves ``attrs`` along with the table, which an array would not survive.
"""

import numpy as np
lazy import pandas as pd

from oppcore.checks import Indices


def as_ranges(lines: Indices) -> str:
    breaks = np.flatnonzero(np.diff(lines) != 1)
    firsts, lasts = lines[np.r_[0, breaks + 1]].tolist(), lines[np.r_[breaks, -1]].tolist()
    return ",".join(
        f"{first}-{last}" if last > first else str(first) for first, last in zip(firsts, lasts, strict=True)
    )


def lines_of(table: pd.DataFrame) -> Indices | None:
    """None if the table was not read from a file, or its index no longer tells which rows it kept."""
    if not isinstance(ranges := table.attrs.get("lines"), str) or table.index.dtype.kind != "i":
        return None
    ends = (part.split("-") for part in ranges.split(","))
    lines = np.concatenate([np.arange(int(pair[0]), int(pair[-1]) + 1) for pair in ends])
    rows = table.index.to_numpy()
    renumbered = len(rows) != len(lines) and np.array_equal(rows, np.arange(len(rows)))
    return None if renumbered or not ((rows >= 0) & (rows < len(lines))).all() else lines[rows]


def place_of(table: pd.DataFrame, row: int) -> str:
    """Where a row is, for a message."""
    lines = lines_of(table)
    return f"row {row}" if lines is None else f"line {lines[row]}"
