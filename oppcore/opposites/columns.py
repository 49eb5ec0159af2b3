"""The names of a model's variables, and tables put in the model's order by them."""

import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from oppcore.checks import Array, as_count, as_inputs, as_list, as_output_table, look_up
from oppcore.names import in_order, numbered

type Inputs = str | int | Sequence[str | int] | None  # by name or position
_MOST_COLUMNS = 1000  # a longer Series is a column, and is not searched for names


@dataclass(frozen=True)
class Names:
    """``given`` is False where the inputs' names are only our own x1, x2, …"""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    given: bool

    @classmethod
    def of(cls, X: Any, y: Any, points: Array, outputs: Array) -> Names:
        """``points`` and ``outputs`` are X and y as tables."""
        inputs, named_outputs = _names(X, points), _names(y, outputs)
        given = bool(_labels(X, is_row=len(points) == 1 < points.shape[1]))
        return cls(inputs or numbered("x", points.shape[1]), named_outputs or numbered("y", outputs.shape[1]), given)

    def points(self, X: Any, name: str = "X") -> Array:
        """X as (n, d), its columns in our order. In another, they would give wrong answers in silence."""
        return as_inputs(_by_name(X, self.inputs, name, strictly=self.given), len(self.inputs), name)

    def values(self, y: Any, n_rows: int | None = None, name: str = "y") -> Array:
        """Outputs as (n, m), likewise."""
        strictly = len(self.outputs) > 1 and self.outputs != numbered("y", len(self.outputs))
        return as_output_table(_by_name(y, self.outputs, name, strictly=strictly), n_rows, len(self.outputs), name)

    def samples(self, X: Any, y: Any) -> tuple[Array, Array]:
        """Both, with as many rows."""
        points = self.points(X)
        return points, self.values(y, len(points))

    def renamed(self, inputs: str | Sequence[str], output: str | Sequence[str]) -> Names:
        new_inputs = tuple(map(str, as_list(inputs, "inputs")))
        new_outputs = tuple(map(str, as_list(output, "output")))
        for kind, new, old in (("input", new_inputs, self.inputs), ("output", new_outputs, self.outputs)):
            if len(new) != len(old):
                raise ValueError(f"Got {len(new)} names for {len(old)} {kind}s; give one name per {kind}.")
        return Names(new_inputs, new_outputs, given=self.given or new_inputs != self.inputs)

    def row_labels(self, count: int, *tables: Any) -> Any:
        """The index of the first pandas table that has ``count`` rows, so that answers line up with it."""
        for table in (table for table in tables if hasattr(table, "iloc")):
            is_one_row = table.ndim == 1 and not {*self.inputs, *self.outputs}.isdisjoint(table.index[:_MOST_COLUMNS])
            if not is_one_row and len(table) == count:
                return table.index
        return None

    def positions(self, chosen: Any, option: str) -> tuple[int, ...]:
        """The positions of the inputs that are named or numbered."""
        several = isinstance(chosen, Iterable) and not isinstance(chosen, str)
        places = {name: position for position, name in enumerate(self.inputs)}
        found = {
            as_count(each, f"A position in {option}", 0, len(self.inputs) - 1)
            if isinstance(each, numbers.Number | np.bool_)
            else look_up(places, each, f"input in {option}")
            for each in ([] if chosen is None else chosen if several else [chosen])
        }
        return tuple(sorted(found))


def _by_name(table: Any, names: tuple[str, ...], what: str, *, strictly: bool) -> Any:
    """A table that lacks one of the names is taken by position, or refused if they count ``strictly``."""
    if isinstance(table, dict):
        table = pd.DataFrame({name: np.atleast_1d(values) for name, values in table.items()})
    # For a single name, a Series is that column, unless the name is among its labels.
    is_series = hasattr(table, "iloc") and table.ndim == 1
    has_the_name = strictly and is_series and names[0] in table.index[:_MOST_COLUMNS] and table.name != names[0]
    labels = _labels(table, is_row=len(names) > 1 or has_the_name)
    if (ordered := in_order(table, labels, names)) is not None:
        return ordered
    if strictly and any(isinstance(label, str) for label in labels):
        raise ValueError(f"{what} has the columns {list(map(str, labels))}, but the model was fitted on {list(names)}.")
    return table


def _labels(table: Any, *, is_row: bool) -> list[Any]:
    """Of a DataFrame, or of a Series that is one row of one; otherwise none."""
    if not hasattr(table, "iloc"):
        return []
    return list(table.columns) if table.ndim == 2 else list(table.index) if is_row else []


def _names(table: Any, values: Array) -> tuple[str, ...]:
    if labels := _labels(table, is_row=len(values) == 1 < values.shape[1]):
        return tuple(map(str, labels))
    return (table.name,) if isinstance(getattr(table, "name", None), str) else ()
