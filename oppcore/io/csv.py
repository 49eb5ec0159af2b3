"""Tables as CSV that is safe to open in a spreadsheet."""

import re
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

BYTE_ORDER_MARK = "\ufeff"  # tells Excel that a file is UTF-8
# Where the separator is a semicolon or a tab, a spreadsheet starts a cell there, and ignores our quotes.
_FORMULA_START = re.compile(r'^(?=[\t\r])|(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|")*+[-=+@－＝＋＠])')
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


def to_csv(table: pd.DataFrame, *, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers."""
    columns = [_cells(column) for _, column in table.items()]
    rows = chain([map(_text_cell, table.columns)] * header, zip(*columns, strict=True))
    return "\r\n".join([*(line or '""' for line in map(",".join, rows)), ""])


def for_excel(text: str) -> str:
    """CSV for a file. Plain ASCII needs no mark, which some programs would take for part of the first name."""
    return text if text.isascii() else BYTE_ORDER_MARK + text


def _cells(column: pd.Series) -> list[str]:
    """Return the cells as pandas writes them, but faster."""
    if column.dtype == np.float64 or (isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"):
        return _format_numbers(column.to_numpy())
    if column.dtype == object:  # 1, 1.0 and True are equal, so each cell is written on its own
        cells = np.full(len(column), "", object)
        filled = column.notna().to_numpy()
        cells[filled] = list(map(_text_cell, column.to_numpy()[filled]))
        return cells.tolist()
    codes, distinct = column.factorize()
    spelled = distinct.astype(str) if column.dtype.kind in "fM" else distinct.tolist()
    return np.array([*map(str if column.dtype.kind in "fiubM" else _text_cell, spelled), ""], object)[codes].tolist()


def _format_numbers(values: np.ndarray) -> list[str]:
    """Return the shortest text that reads back as each of ``values``, and an empty cell for NaN."""
    return ["" if text == "nan" else text for text in map(repr, values.tolist())]


def _text_cell(cell: Any) -> str:
    text = _FORMULA_START.sub("'", cell) if isinstance(cell, str) else str(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
