"""Tell the table's rows from the lines among and below them, noting all that is skipped."""

import re
from collections.abc import Callable
from functools import reduce
from itertools import groupby, takewhile

import numpy as np
import pandas as pd

from oppcore.checks import Indices, quote
from oppcore.fuzzy.numerals import count_text
from oppcore.io.reading.cells import is_missing, is_number, is_text
from oppcore.io.reading.columns import read_columns, remarks
from oppcore.io.reading.delimited import Text
from oppcore.io.reading.layout import BLANKS, COMMENT, Layout, Row
from oppcore.io.reading.summaries import SUMMARY, find_summaries
from oppcore.io.reading.workbooks import Sheet
from oppcore.problems.limits import check_size


def read_body(
    grid: Text | Sheet, layout: Layout, header: Row | None, first: int, decimal: str | None, notes: list[str]
) -> pd.DataFrame:
    """The table from line ``first`` on, indexed by line."""
    names = header.cells if header else []
    width, layout.width = layout.width, max(layout.width, len(names))
    check_size(n_columns=layout.width)
    columns, shown = grid.columns(first, layout, decimal)
    kept, empty, odd, skipped = _sort_lines(grid, columns, layout, header, first)
    if not len(lines := np.flatnonzero(kept) + first):
        raise ValueError("It has no rows below the header; give a table with one sample per row.")
    if n_closing := _count_footer(layout, odd, lines, empty, first, width):
        kept[lines[-n_closing:] - first] = False
        lines, odd, skipped = lines[:-n_closing], odd[:-n_closing], skipped + odd[-n_closing:]
    for row in odd:
        _fill_in(row, row.line - first, columns, layout)
    columns = columns if kept.all() else [column[kept] for column in columns]
    shown = [row for row in shown if kept[row.line - first]]
    table = read_columns(columns, lines, names, shown, layout, decimal, notes)
    if summaries := [next(grid.rows(line)) for line in lines[find_summaries(table)].tolist()]:
        table = table.drop([row.line for row in summaries])
    check_size(n_rows=len(table))

    last = table.index[-1]
    if n_empty := np.count_nonzero(empty[: last - first]):
        notes.append(f"Skipped {count_text(int(n_empty), 'empty line')}.")
    for below, run in groupby(sorted(skipped + summaries), lambda row: row.line > last):
        rows, where = list(run), "below the table" if below else "among the rows"
        notes.append(
            f"Skipped {count_text(len(rows), 'line')} {where}, from line {rows[0].line}: {quote(rows[0].text)}."
        )
    if wrapped := next((row.line for row in odd if "\n" in row.text), None):
        notes.append(f"A quoted cell spans several lines, starting on line {wrapped}.")
    notes += remarks(table)
    return table


def _sort_lines(
    grid: Text | Sheet, columns: list[np.ndarray], layout: Layout, header: Row | None, first: int
) -> tuple[np.ndarray, np.ndarray, list[Row], list[Row]]:
    """Which lines start a row, and which are empty; the rows that are unlike samples; and the remarks."""
    heading = next(grid.rows(header.line)).cells if header else []
    top = {_without_figures(row) for row in layout.sample if row.line < first}  # files joined end to end repeat it
    kept, empty = np.ones(len(columns[0]), bool), np.zeros(len(columns[0]), bool)
    unlike, odd, skipped = _unlike_samples(columns, layout, heading), list[Row](), list[Row]()
    empty[unlike] = grid.are_empty((first + unlike).tolist())
    for position in unlike[~empty[unlike]].tolist():
        if not kept[position]:
            continue
        row = next(grid.rows(first + position))
        wrapped = slice(position + 1, position + 1 + row.text.count("\n"))
        kept[wrapped] = empty[wrapped] = False
        sentence = len(row.cells) == 1 < layout.width and row.text[:1].isalpha()
        words = layout.has_stray_text(row) and (sentence or _without_figures(row) in top)
        if not row.text:
            empty[position] = True
        elif words or row.cells == heading or layout.is_comment(row):
            kept[position] = False
            skipped.append(row)
        else:
            odd.append(row)
    return kept & ~empty, empty, odd, skipped


def _without_figures(row: Row) -> str:
    return re.sub(r"[\d\ufeff]", "", row.text)


def _unlike_samples(columns: list[np.ndarray], layout: Layout, heading: list[str]) -> Indices:
    """The positions of the rows that need a look of their own."""
    needed = layout.numeric[-1:] if layout.delimiter == BLANKS else layout.numeric  # between blanks, a row may be short
    unlike = reduce(np.logical_and, (pd.isna(columns[index]) for index in needed))
    for index in layout.numeric:
        unlike |= _holds(columns[index], lambda cell: not is_number(cell.strip()))
    return np.flatnonzero(unlike | _holds(columns[0], lambda cell: COMMENT.match(cell) or cell in heading))


def _holds(column: np.ndarray, test: Callable[[str], object]) -> np.ndarray | bool:
    found = (
        [cell for cell in set(column.tolist()) if isinstance(cell, str) and test(cell)]
        if column.dtype == object
        else []
    )
    return bool(found) and pd.Series(column, dtype=object).isin(found).to_numpy()


def _count_footer(layout: Layout, odd: list[Row], lines: Indices, empty: np.ndarray, first: int, width: int) -> int:
    """A source, a remark or a total may follow the table; and after an empty line, so may labelled figures."""
    closing = [row for row, line in zip(odd[::-1], lines[:0:-1], strict=False) if row.line == line]
    last_sample = lines[-1 - len(closing)]
    gap = last_sample + np.append(empty[last_sample - first :], True).argmax()
    return len(list(takewhile(lambda row: _is_footer(layout, row, width, apart=row.line > gap), closing)))


def _is_footer(layout: Layout, row: Row, width: int, *, apart: bool) -> bool:
    if is_number(row.cells[0]):
        return False
    if not layout.has_stray_text(row):  # a label alone may be a sample that was not measured
        return is_text(row.cells[0]) and not any(row.cells[1:]) and (apart or bool(re.search(":| .* ", row.cells[0])))
    filled = [cell for cell in row.cells if not is_missing(cell)]
    unlike_row = len(filled) != width and (layout.delimiter == BLANKS or not layout.has_numbers(row))
    labelled = apart and 0 in layout.numeric and row.text[0].isalpha()
    return labelled or unlike_row or bool(SUMMARY.fullmatch(filled[0]) or re.match(r"[A-Za-z ]+:", row.cells[0]))


def _fill_in(row: Row, position: int, columns: list[np.ndarray], layout: Layout) -> None:
    """Add the cells that the columns lack, or refuse a row whose cells cannot be matched to them."""
    short = layout.delimiter == BLANKS and len(row.cells) <= layout.numeric[-1]
    if row.fault or short or any(row.cells[layout.width :]):
        fault = row.fault or f"has {count_text(len(row.cells), 'cell')} where other rows have {layout.width}"
        raise ValueError(
            f"Line {row.line} {fault}: {quote(row.text)}. Give it one cell per column, write NA for a missing value, "
            "and put quotes around a cell that contains the delimiter."
        )
    for index, cell in enumerate(row.cells):
        if cell and pd.isna(columns[index][position]):
            columns[index] = columns[index].astype(object, copy=False)
            columns[index][position] = cell
