"""The rows that a visitor can pick: all those of a table, learned or not, or a function's samples."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
lazy import pandas as pd

from oppcore.checks import Array, Indices, quote
from oppcore.problems.dataset import Dataset

_ROWS_TESTED = 1000  # for whether a column tells the rows apart
_MOST_IDS = 2  # columns, in a row's name
_ID_COLUMNS: WeakKeyDictionary[Dataset, dict[str, pd.Series]] = WeakKeyDictionary()  # every frame asks for them


@dataclass(frozen=True, eq=False)
class Rows:
    """A row's number counts from 1 in its table, where rows with a missing value count too."""

    X: Array
    y: Array
    dataset: Dataset | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> Rows:
        return cls(dataset.X, dataset.y, dataset)

    @property
    def noun(self) -> str:
        return "row" if self.dataset else "sample"

    @property
    def count(self) -> int:
        return len(self.y) + (self.dataset.n_left_out if self.dataset else 0)

    def number(self, position: int) -> int:
        return int(self.dataset.rows[position] if self.dataset else position) + 1

    def position(self, number: int) -> int | None:
        """In `X` and `y`; None if there is no such row, or it was left out."""
        if not 1 <= number <= self.count:
            return None
        position = int(self.dataset.rows.searchsorted(number - 1)) if self.dataset else number - 1
        return position if position < len(self.y) and self.number(position) == number else None

    def positions(self, samples: Indices, table_rows: Indices | None) -> Indices:
        """Of some of a run's samples, whose places in the table are ``table_rows``."""
        return (
            self.dataset.rows.searchsorted(table_rows[samples]) if self.dataset and table_rows is not None else samples
        )

    def id_columns(self) -> dict[str, pd.Series]:
        """The columns of text or whole numbers that are not learned from, and tell the rows apart."""
        if not (dataset := self.dataset):
            return {}
        if dataset not in _ID_COLUMNS:
            unused = (each for each in dataset.table.items() if each[0] not in dataset.inputs + dataset.outputs)
            _ID_COLUMNS[dataset] = {str(name): cells for name, cells in unused if _tells_apart(cells)}
        return _ID_COLUMNS[dataset]

    def name(self, position: int) -> str:
        """'row 12 (line 55, id P-12)'."""
        number, lines = self.number(position), self.dataset.lines if self.dataset else None
        details = [] if lines is None else [f"line {lines[position]}"]
        ids = [(name, cells.iloc[number - 1 : number].dropna()) for name, cells in self.id_columns().items()]
        details += [f"{name} {_as_text(cell).iloc[0]}" for name, cell in ids[:_MOST_IDS] if len(cell)]
        return f"{self.noun} {number}" + f" ({', '.join(details)})" * bool(details)

    def find(self, text: str) -> int:
        """The number of the row that was typed: 'row 12', 'line 55', an id, or else a bare number."""
        typed = text.strip().casefold()
        counted = re.fullmatch(r"(row|sample|line)?\s*(\d{1,9})", typed)
        number = None if counted and counted[1] else self._with_id(typed)
        if number is None and counted:
            number = self._on_line(int(counted[2])) if counted[1] == "line" else int(counted[2])
        if number is None or not 1 <= number <= self.count:
            ids = "".join(f", or its {name}" for name in list(self.id_columns())[:_MOST_IDS])
            raise ValueError(f"There is no {self.noun} {quote(text)}; type its number, from 1 to {self.count}{ids}.")
        if self.position(number) is None:
            raise ValueError(f"Row {number} has a missing value and was left out; type its inputs instead.")
        return number

    def _with_id(self, typed: str) -> int | None:
        for name, cells in self.id_columns().items():
            found = np.flatnonzero((_as_text(cells).str.strip().str.casefold() == typed) & cells.notna())
            if len(found) > 1:
                raise ValueError(
                    f"Rows {found[0] + 1} and {found[1] + 1} have the same {name}; type 'row {found[0] + 1}'."
                )
            if len(found):
                return int(found[0]) + 1
        return None

    def _on_line(self, line: int) -> int:
        found = np.flatnonzero((self.dataset.lines if self.dataset else None) == line)
        if not len(found):
            raise ValueError(f"Line {line} holds no complete row.")
        return self.number(int(found[0]))


def _tells_apart(cells: pd.Series) -> bool:
    """Most of its cells differ: a visit may be listed twice, and its id is an id all the same."""
    cells = cells.iloc[:_ROWS_TESTED].dropna()
    whole = cells.dtype.kind != "f" or bool((cells % 1 == 0).all())
    return whole and 2 * cells.nunique() > len(cells) > 0


def _as_text(cells: pd.Series) -> pd.Series:
    texts = cells.astype(str)
    return texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts
