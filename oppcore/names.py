"""The names of columns: making them up, and matching a table to them."""

from collections.abc import Sequence
from typing import Any


def numbered(letter: str, count: int) -> tuple[str, ...]:
    """Names for columns that came without any: x, or x1, x2 and so on."""
    return (letter,) if count == 1 else tuple(f"{letter}{i + 1}" for i in range(count))


def in_order(table: Any, labels: Sequence[Any], names: Sequence[str]) -> Any:
    """The columns of a DataFrame, or the entries of one of its rows, in the order of ``names``.

    ``labels`` are the table's own. It may have others too; the result is None unless each name is there just once.
    """
    found = list(map(str, labels))
    if found == list(names):
        return table
    if len(set(names)) < len(names) or any(found.count(name) != 1 for name in names):
        return None
    return table.take([found.index(name) for name in names], axis=table.ndim - 1)
