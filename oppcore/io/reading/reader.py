"""Tables from files, as people really save them."""

import os
from pathlib import Path
from typing import BinaryIO

import pandas as pd
from bs4.dammit import UnicodeDammit

from oppcore.checks import as_count, quote
from oppcore.fuzzy.numerals import count_text
from oppcore.io.reading.delimited import DELIMITERS, Text, cut, read_text
from oppcore.io.reading.headers import find_header
from oppcore.io.reading.layout import Layout, Row
from oppcore.io.reading.table import read_body
from oppcore.io.reading.workbooks import SIGNATURES, Sheet, read_sheet
from oppcore.problems.limits import MAX_BYTES, check_size
from oppcore.problems.lines import as_ranges

type Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO


def read_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
) -> pd.DataFrame:
    r"""Read CSV, TSV, whitespace columns, xlsx, xls or ods from a path, from bytes or from a binary file.

    The options settle what is otherwise worked out.

    Parameters
    ----------
    source : path, bytes or binary file
    name : str, optional
        The file's name, for messages.
    sheet : str or int, optional
        A name, or a number from 1.
    delimiter, decimal : str, optional
    header : int, optional
        The header's line number, or 0 for none.

    Returns
    -------
    DataFrame
        Missing cells are NaN. Whatever was skipped or reinterpreted is said in ``attrs["notes"]``.
        ``attrs["lines"]`` gives the rows' lines in the file, as in ``"2-6,8"``.

    Examples
    --------
    >>> table = read_table(b"Run 7\nx;y\n1,5;2\n2,5;4\n")
    >>> table["x"].tolist(), table.attrs["notes"]
    ([1.5, 2.5], ['Skipped 1 line above the header.', 'Numbers are read with decimal commas.'])
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal is {quote(decimal)}; give '.' or ','.")
    if delimiter not in (None, *DELIMITERS):
        raise ValueError(f"delimiter is {quote(delimiter)}; give one of {', '.join(map(repr, DELIMITERS))}.")
    if name is None and isinstance(source, str | os.PathLike):
        name = Path(source).name or str(source)
    notes: list[str] = []
    try:
        data = _read_bytes(source)
        below = 0 if header is None else as_count(header, "header", least=0)
        grid: Text | Sheet
        if data.startswith(SIGNATURES):
            grid = read_sheet(data, sheet, notes)
            layout = Layout(grid.rows(below + 1), "\t")
        elif sheet is not None:
            raise ValueError(f"It is not a workbook, so it has no sheet {quote(sheet)}; leave that out.")
        else:
            grid, layout = read_text(_decode(data, notes), delimiter, below + 1)
        del data  # up to 50 MB that the columns can use
        table = read_body(grid, layout, *_header(grid, layout, header, notes), decimal, notes)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"Cannot read {quote(name) if name else 'the file'}. {error}") from None
    lines, table.index = as_ranges(table.index.to_numpy()), pd.RangeIndex(len(table))
    table.attrs.update(notes=notes, name=name or "table", lines=lines)
    return table


def _header(grid: Text | Sheet, layout: Layout, line: int | None, notes: list[str]) -> tuple[Row | None, int]:
    """The one on that line, or none for 0, or else the one that is found; and the line of the first row."""
    header = next(grid.rows(line), None) if line else None
    first = (line or 0) + 1 + (header.text.count("\n") if header else 0)
    if line and not any(row.line >= first for row in layout.rows):
        raise ValueError(f"header is {line}, and there are no rows below it; give the header's line.")
    if not layout.score:
        start = f"; it starts with {quote(layout.rows[0].text)}" if layout.rows else ""
        raise ValueError(f"It has no rows of numbers{start}. Give a table with one sample per row.")
    check_size(n_columns=layout.width)
    if line is None:
        header, first = find_header(layout, notes)
    elif header and header.is_marked:
        header = cut(line, [header.text.lstrip("#% ")], layout.delimiter)
    if n_above := (header.line if header else first) - 1:
        notes.append(f"Skipped {count_text(n_above, 'line')} above the {'header' if header else 'first row'}.")
    if not header:
        notes.append("There is no header, so the columns are numbered.")
    return header, first


def _read_bytes(source: Source) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            with open(os.path.expanduser(source), "rb") as file:
                data = file.read(MAX_BYTES + 1)
        elif isinstance(source, bytes | bytearray | memoryview):
            data = bytes(source[: MAX_BYTES + 1])
        elif not hasattr(source, "read") or not isinstance(data := source.read(MAX_BYTES + 1), bytes):
            raise ValueError(f"source is {quote(source)}; give a path, bytes, or a file opened with 'rb'.")
    except OSError as error:
        raise ValueError(
            f"{error.strerror or error}: {quote(error.filename or source)}; give the path of a readable file."
        ) from None
    if len(data) > MAX_BYTES:
        raise ValueError(f"It is larger than {MAX_BYTES // 2**20} MB; keep fewer rows or columns.")
    if not data or data.isspace():
        raise ValueError("It is empty; give a table with one sample per row.")
    return data


def _decode(data: bytes, notes: list[str]) -> str:
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text = decoded.unicode_markup or ""
    if "\0" in text or data.startswith(b"%PDF"):
        raise ValueError("It holds binary data; save it as UTF-8 CSV or as xlsx.")
    if not str(decoded.original_encoding).startswith("utf"):
        notes.append(f"Read as {decoded.original_encoding} text; if letters look wrong, save it as UTF-8.")
    return text
