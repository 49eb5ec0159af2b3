"""What `find` is asked, from the words of its options. Columns are spelled as freely as in ``--inputs``."""

from collections.abc import Sequence

import pandas as pd

from oppapp.state.settings import parse_bounds
from oppcore.checks import LARGEST_VALUE, Array, as_bounds, quote
from oppcore.problems.columns import find_column
from oppcore.problems.dataset import Dataset


def inputs_named(table: pd.DataFrame, dataset: Dataset, names: Sequence[str], option: str) -> list[str]:
    columns = [find_column(table, name) for name in names]
    for column in columns:
        if column not in dataset.inputs:
            raise ValueError(f"{option} names {quote(column)}, which is no input; they are {quote(dataset.inputs)}.")
    return columns


def bounds_named(table: pd.DataFrame, dataset: Dataset, words: Sequence[str]) -> Array | None:
    """From words such as "speed=1:4". An input that is not named keeps the range of its rows."""
    bounds = dataset.bounds.copy()
    for word in words:
        name, _, ends = word.rpartition("=")
        if not name or len(pairs := parse_bounds(ends)) != 1:
            raise ValueError(f"--bounds has {quote(word)}; give an input and one pair, as in speed=1:4.")
        (column,) = inputs_named(table, dataset, [name], "--bounds")
        axis, (low, high) = dataset.inputs.index(column), as_bounds(pairs)[0]
        first, last = dataset.bounds[axis]
        if high < first or low > last:
            raise ValueError(
                f"--bounds has {quote(word)}, but the rows have it only from {first:g} to {last:g}, and tell nothing "
                "of what happens beyond."
            )
        bounds[axis] = low, high
    return bounds if words else None


def targets_named(table: pd.DataFrame, outputs: Sequence[str], words: Sequence[str]) -> list[float | str] | None:
    """For each output, a number or a column. A word that reads as a number is one."""
    if words and len(words) != len(outputs):
        raise ValueError(f"--target has {quote(list(words))}; give one for each of {quote(list(outputs))}, in order.")
    return [_target(table, word) for word in words] or None


def _target(table: pd.DataFrame, word: str) -> float | str:
    try:
        number = float(word.replace("−", "-"))
    except ValueError:
        try:
            return find_column(table, word, dates=False)
        except ValueError as error:
            raise ValueError(f"--target takes a number such as 2.5, or a column. {error}") from None
    if not abs(number) <= LARGEST_VALUE:
        raise ValueError(f"--target is {quote(word)}; give a finite number.")
    return number
