"""Turn the cells of each column into numbers if they all are numbers, and otherwise say why not."""

import re
from collections.abc import Iterator
from itertools import chain, count

import numpy as np
import pandas as pd

from oppcore.checks import Indices, quote
from oppcore.fuzzy.numerals import count_text
from oppcore.io.reading.cells import BEYOND_LIMIT, NUMBER, as_text, decimal_marks, is_missing, is_number, respell
from oppcore.io.reading.layout import Layout, Row
from oppcore.problems.dates import looks_like_date

_PLACEHOLDERS = (-99.99, -999, -999.9, -999.99, -9999, -99999)
_THE_MARK = "the decimal mark (in Python: decimal=',' or decimal='.')"
_TEXT = pd.Series([""]).dtype  # depends on the version of pandas, which is slow to infer it
_LARGEST_WHOLE = 2**53  # floats count in ones up to here


def read_columns(
    columns: list[np.ndarray],
    lines: Indices,
    names: list[str],
    shown: list[Row],
    layout: Layout,
    decimal: str | None,
    notes: list[str],
) -> pd.DataFrame:
    """A cell is a number already, a string or NaN. The rows ``shown`` tell how the numbers were spelled."""
    names, table = [" ".join(name.split()) for name in names], dict[str, np.ndarray]()
    if (likely := decimal or layout.decimal_mark(shown)) == ",":
        notes.append("Numbers are read with decimal commas.")
    for index, cells in enumerate(columns):
        if not (given := "".join(names[index : index + 1])) and pd.isna(cells).all():
            continue
        stem = given or f"column {index + 1}"
        options = (f"{stem} ({copy})" if copy > 1 else stem for copy in count(1))
        name = next(name for name in options if name not in table and (name == given or name not in names))
        if names and name != given:
            notes.append(f"Column {index + 1} has no name of its own, so it is called {quote(name)}.")
        spelled = [(row.line, row.cells[index]) for row in shown if index < len(row.cells)]
        strings = chain(spelled, zip(lines, cells, strict=True) if cells.dtype == object else ())
        table[name] = _read(quote(name), cells, strings, layout.delimiter, decimal, likely, notes)
    if unused := len(columns) - len(table):
        notes.append(f"Left out {count_text(unused, 'column')} with no name and no values.")
    typed = {
        name: pd.array(cells, _TEXT, copy=False) if cells.dtype == object else cells for name, cells in table.items()
    }
    return pd.DataFrame(typed, lines, copy=False)


def _read(
    name: str,
    cells: np.ndarray,
    strings: Iterator[tuple[int, object]],
    delimiter: str,
    decimal: str | None,
    likely: str,
    notes: list[str],
) -> np.ndarray:
    def place(cell: str) -> str:
        return f"line {first_line[cell]} holds {quote(cell)}"

    def as_labels(cause: str) -> np.ndarray:
        why = "holds dates or times" if looks_like_date(cause) else f"is text because {place(cause)}"
        notes.append(f"Column {name} {why}.")
        tidied = {cell: as_text(cell) or np.nan for cell in set(cells.tolist()) if as_text(cell) != cell == cell}
        return np.array([tidied.get(cell, cell) for cell in cells], object) if tidied else cells

    first_line, numbers, fits = dict[str, int](), list[str](), NUMBER[decimal].fullmatch if decimal else is_number
    for line, raw in strings:
        if isinstance(raw, str) and (cell := raw.strip()) not in first_line:
            first_line[cell] = line
            if fits(cell):
                numbers.append(cell)
            elif not is_missing(cell):
                return as_labels(cell)
    if len(proofs := decimal_marks(numbers)) == 2:
        both = f"{place(proofs['.'])} and {place(proofs[','])}"
        raise ValueError(f"Column {name} mixes decimal marks: {both}. Use one mark throughout, or choose {_THE_MARK}.")
    if len(mark := next(iter(proofs), likely)) != 1:  # only spellings such as 1,234 and 1.234 are left
        mark, other = ",." if delimiter == ";" else ".,"
        in_doubt = other + mark * (delimiter != "," and _looks_grouped(numbers))
        if doubtful := next((cell for cell in numbers for each in in_doubt if each in cell), None):
            raise ValueError(
                f"In column {name}, {place(doubtful)}, which is ambiguous: its mark may set off decimals or "
                f"thousands. Choose {_THE_MARK}, or save the numbers without thousands separators."
            )
    plain, values = {cell: respell(cell, mark) for cell in numbers}, cells
    if cells.dtype == object:
        values = np.array(
            [plain.get(cell.strip(), "nan") if isinstance(cell, str) else cell for cell in cells], object
        ).astype(float)
    if limited := next(filter(BEYOND_LIMIT.fullmatch, first_line), None):
        if np.isnan(values).all():  # classes, such as <18 and >65
            return as_labels(limited)
        notes.append(f"In column {name}, {place(limited)}, which is taken as missing.")
    respelled = (
        cell for cell in plain if plain[cell] != cell.replace(likely[:1] or ".", ".") or re.match(r"0\d", cell)
    )
    if example := max(respelled, key=len, default=None):
        notes.append(f"In column {name}, {quote(example)} is read as {float(plain[example]):.15g}.")
    whole = all(cell.lstrip("+-").isdecimal() for cell in numbers) and (abs(values) < _LARGEST_WHOLE).all()
    return values.astype(int) if whole and (values == values.round()).all() else values


def _looks_grouped(numbers: list[str]) -> bool:
    """Beside 950, 1.234 may well be 1234. Beside 50, so may 1.200, or it would have been written 1.2."""
    padded = any(re.search(r"[.,]\d\d0$", cell) for cell in numbers)
    return any(re.fullmatch(r"-?[1-9]\d\d?" if padded else r"-?[1-9]\d\d", cell) for cell in numbers)


def remarks(table: pd.DataFrame) -> Iterator[str]:
    for name, column in table.select_dtypes("number").items():
        values, start = column.to_numpy(), f"Column {quote(name)}"
        for kind, found in (("missing value", np.isnan(values)), ("infinite value", np.isinf(values))):
            if n_found := int(np.count_nonzero(found)):
                yield f"{start} has {count_text(n_found, kind)}, starting on line {table.index[found.argmax()]}."
        if (lowest := np.fmin.reduce(values)) in _PLACEHOLDERS:
            yield f"{start} holds {lowest:g}, which often means 'missing'; it is kept as a number."
