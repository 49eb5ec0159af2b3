"""Which columns of a table can be learned from, and which are by default."""

import re

import numpy as np
lazy import pandas as pd

from oppcore.checks import Array, look_up, quote
from oppcore.problems.dates import as_days, holds_clock_times, holds_dates

_NAMES_A_ROW = re.compile(r"unnamed: \d+|#|id|index|idx|(?:(?:row|line|run|sample)[ _]?)?(?:id|no|nr|number|#)\.?|row|")
_CELLS_SEARCHED = 100
_MOSTLY = 0.8  # of a log's times follow an earlier one; the others begin a day
_CONSTANT, _NUMBERS_ROWS = "is constant", "numbers the rows"
_DATES_ROWS, _UNCLEAR_DATES = "gives each row its own date or time", "holds unclear dates"
_UNNAMED = re.compile(r"column \d+")  # among named columns, this is how pandas and R write their index
_MAY_COUNT_ROWS = re.compile(r"column 1|i|run|sample|trial|test|obs|observation|case|record|line")


def numeric_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, column in table.items() if column.dtype.kind in "fiu" and column.notna().any()]


def usable_columns(table: pd.DataFrame) -> list[str]:
    """Those that can be inputs: numbers and dates."""
    numeric = set(numeric_columns(table))
    return [name for name, column in table.items() if name in numeric or holds_dates(column)]


def likely_output(table: pd.DataFrame) -> str:
    """A first choice to offer: a column called y, or else the last one that varies."""
    names = numeric_columns(table)
    if not names or len(usable_columns(table)) < 2:
        needs = f"The table needs two columns of numbers, an input and an output; it has {len(names)}."
        raise ValueError(" ".join([needs, *text_notes(table)]))
    varying = [name for name in names if table[name].min() < table[name].max()]
    return next((name for name in names if str(name).lower() == "y"), (varying or names)[-1])


def default_inputs(table: pd.DataFrame, *outputs: str) -> tuple[list[str], list[str]]:
    """The inputs, and a note on each column passed over. What only orders the rows serves if nothing else varies."""
    others = [name for name in usable_columns(table) if name not in outputs]
    reasons = {name: _why_not(table, name) for name in others}
    for fallback in ("", _DATES_ROWS, _UNCLEAR_DATES, _NUMBERS_ROWS, _CONSTANT):
        if chosen := [name for name in others if reasons[name] == fallback]:
            break
    if fallback and any(_has_typo(table[name]) for name in table.columns):  # that column was meant
        chosen = []
    return chosen, [
        f"Column {quote(name)} {reasons[name]}, so it is an input only if you choose it."
        for name in others
        if name not in chosen
    ]


def _has_typo(column: pd.Series) -> bool:
    cells = column.dropna().iloc[:_CELLS_SEARCHED] if column.dtype.kind == "O" else []
    numbers = sum(bool(re.fullmatch(r"[-+\d.,eE]+", str(cell))) for cell in cells)
    return numbers > len(cells) / 2 and not holds_dates(column)


def _why_not(table: pd.DataFrame, name: str) -> str:
    try:
        values = values_of(table, name)
    except ValueError:
        return _UNCLEAR_DATES
    values = values[np.isfinite(values)]
    if not len(values) or values.min() == values.max():
        return _CONSTANT
    if holds_clock_times(table[name]):  # a log's time of day rises from anywhere, and elapsed time from about 0
        steps = np.diff(values)
        return _DATES_ROWS if np.mean(steps >= 0) > _MOSTLY and values[0] > 2 * np.median(steps) else ""
    if holds_dates(table[name]):
        return _DATES_ROWS if len(np.unique(values)) == len(values) else ""
    label = str(name).strip().lower()
    unnamed = _UNNAMED.fullmatch(label) and not all(_UNNAMED.fullmatch(str(other)) for other in table.columns)
    if unnamed or _NAMES_A_ROW.fullmatch(label):
        return _NUMBERS_ROWS if (values % 1 == 0).all() and len(np.unique(values)) == len(values) else ""
    counts = _MAY_COUNT_ROWS.fullmatch(label) and values[0] in (0, 1) and (np.diff(values) == 1).all()
    return _NUMBERS_ROWS if counts else ""


def values_of(table: pd.DataFrame, name: str) -> Array:
    return as_days(table, name) if holds_dates(table[name]) else table[name].to_numpy(dtype=float, na_value=np.nan)


def find_column(table: pd.DataFrame, name: str, *, dates: bool = True) -> str:
    """The table's own spelling of a usable column's name."""
    spellings = {str(column): column for column in table.columns}
    # "power" will do for "Power [kW]", if only one column has that name before its unit.
    bare = [key for key in spellings if re.sub(r"\s*[(\[].*", "", key).lower() == str(name).strip().lower()]
    column = name if name in table.columns else look_up(spellings, bare[0] if len(bare) == 1 else name, "column")
    if table[column].dtype.kind not in "fiu" and not (dates and holds_dates(table[column])):
        causes = [note for note in table.attrs.get("notes", []) if quote(column) in note]
        raise ValueError(" ".join([f"The column {quote(column)} does not hold numbers; choose another.", *causes]))
    return column


def text_notes(table: pd.DataFrame) -> list[str]:
    """The reader's notes on which cell made a column text."""
    return [note for note in table.attrs.get("notes", []) if " is text " in note]
