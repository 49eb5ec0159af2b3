"""Rows of a table as a problem whose function is unknown."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import pandas as pd

from oppcore.checks import Array, Indices, as_list, as_numbers, quote, squeezed
from oppcore.problems.columns import default_inputs, find_column, text_notes, values_of
from oppcore.problems.date_forms import DateForm
from oppcore.problems.dates import holds_clock_times, holds_dates
from oppcore.problems.limits import MAX_INPUTS
from oppcore.problems.lines import lines_of

_ANSWER_NAMES = ("opposite {}", "type-I {}", "partner {}", "{} from", "{} to")


class Dataset:
    """The chosen columns of a table, without the rows that have a missing or infinite value in them.

    Parameters
    ----------
    table : DataFrame
    output : str, or list of str for several
        A column's name. Letter case and a unit in brackets may be left out.
    inputs : str or list of str, optional
        By default every other column of numbers or dates, except those that are constant or only tell the rows apart.
    name : str, optional
    read_options : dict, optional
        With ``name``, says how to read the table again.
    fewest_rows : int, default 2
        Fewer complete rows are refused.

    Attributes
    ----------
    table : DataFrame
    X, y : ndarray of shape (n, d), and (n,) or (n, m)
    inputs, outputs : tuple of str
        ``output`` is the first of the outputs.
    rows : ndarray of shape (n,)
        The position in the table of each row kept.
    lines : ndarray of shape (n,) or None
        The line in the file of each row kept, if the table came from `read_table`.
    n_left_out : int
    dates : tuple of str
        The inputs that are dates or times. ``X`` holds them as days since 1970, or since 00:00:00.
    notes : list of str
        Which columns were passed over, and why.
    bounds : ndarray of shape (d, 2)
    """

    def __init__(
        self,
        table: pd.DataFrame,
        output: str | Sequence[str],
        inputs: str | Sequence[str] | None = None,
        *,
        name: str | None = None,
        read_options: dict[str, Any] | None = None,
        fewest_rows: int = 2,
    ) -> None:
        self.name, self.read_options = name or table.attrs.get("name", "table"), read_options or {}
        self.table = table
        self.outputs = tuple(find_column(table, column, dates=False) for column in as_list(output, "output"))
        self.output, self.n_outputs = self.outputs[0], len(self.outputs)
        if inputs is None:
            chosen, self.notes = default_inputs(table, *self.outputs)
        else:
            named = [inputs] if isinstance(inputs, str) else inputs
            chosen, self.notes = [find_column(table, column) for column in named], []
        self.inputs = tuple(chosen)
        self.n_inputs = len(self.inputs)
        if not 1 <= self.n_inputs <= MAX_INPUTS:
            causes = [] if self.n_inputs else text_notes(table)
            raise ValueError(
                " ".join([f"There are {self.n_inputs} input columns; choose from 1 to {MAX_INPUTS}.", *causes])
            )
        columns = (*self.inputs, *self.outputs)
        if len(set(columns)) < len(columns):
            raise ValueError(
                f"A column is used twice among {quote(self.inputs)} and {', '.join(map(quote, self.outputs))}."
            )
        self.dates = tuple(column for column in self.inputs if holds_dates(table[column]))
        self.notes += [
            f"The times in {quote(column)} are learned as days since 00:00:00."
            if holds_clock_times(table[column])
            else f"The dates in {quote(column)} are learned as days since 1970."
            for column in self.dates
        ]
        values = np.column_stack([values_of(table, column) for column in columns])
        self.rows: Indices = np.flatnonzero(np.isfinite(values).all(axis=1))
        self.lines = None if (lines := lines_of(table)) is None else lines[self.rows]
        self.n_left_out = len(table) - len(self.rows)
        if len(self.rows) < fewest_rows:
            emptiest = columns[np.isfinite(values).sum(axis=0).argmin()]
            cause = f" Most gaps are in {quote(emptiest)}." if self.n_left_out else ""
            complete = f"Only {len(self.rows)} of {len(table)} rows are complete"
            raise ValueError(f"{complete}; at least {fewest_rows} {'are' if fewest_rows > 1 else 'is'} needed.{cause}")
        values = as_numbers(values[self.rows], "The table")
        self.X, self.y = values[:, : self.n_inputs], squeezed(values[:, self.n_inputs :])
        self.bounds: Array = np.array([self.X.min(axis=0), self.X.max(axis=0)]).T
        self.date_forms = {name: DateForm.of(table[name], self.X[:, self.inputs.index(name)]) for name in self.dates}

    def with_dates(self, results: pd.DataFrame) -> pd.DataFrame:
        """Show days as dates again.

        Parameters
        ----------
        results : DataFrame
            With columns named after the inputs, as in "day", "opposite day", "type-I day" or "partner day".

        Returns
        -------
        DataFrame
        """
        shown = results.copy(deep=False)
        for name in self.dates:
            spellings = {form.format(name) for form in _ANSWER_NAMES} - {*self.inputs, *self.outputs} | {name}
            for position in np.flatnonzero(results.columns.isin(spellings)):
                days = results.iloc[:, position].to_numpy(float)
                shown.isetitem(position, self.date_forms[name].texts(days))
        return shown

    def __repr__(self) -> str:
        columns = f"{', '.join(map(str, self.outputs))} from {', '.join(map(str, self.inputs))}"
        return f"{self.name}: {columns}; {len(self.y):,} rows, {self.n_left_out:,} left out for missing values"
