"""The cells of one sheet of a workbook, read by calamine."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from python_calamine import CalamineError, CellError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from oppcore.checks import as_count, look_up, quote
from oppcore.io.reading.archives import (
    TOO_FAR,
    ZIP,
    check_ods_sheets,
    check_reach,
    check_unpacked_size,
    check_xlsx_sheet,
)
from oppcore.io.reading.cells import as_text, is_number
from oppcore.io.reading.layout import Layout, Row

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_ROWS_SEARCHED = 200  # for numbers, when no sheet is chosen


class Sheet:
    """Offers what a `Text` does. Its numbers stay numbers, and have no spelling."""

    def __init__(self, name: str, values: list[list[Any]]) -> None:
        self.name, self.values = name, values

    def rows(self, line: int) -> Iterator[Row]:
        for each in range(line, len(self.values) + 1):
            cells = [as_text(_cell(value)) for value in self.values[each - 1]]
            yield Row(each, "\t".join(cells).replace("\n", " ") if any(cells) else "", cells, literal=any(cells[1:]))

    def are_empty(self, lines: list[int]) -> list[bool]:
        return [all(value is None for value in self.values[line - 1]) for line in lines]

    def columns(self, line: int, layout: Layout, decimal: str | None) -> tuple[list[np.ndarray], list[Row]]:
        typed = {row.line: self.values[row.line - 1] for row in layout.rows if row.line >= line}
        shown = [
            Row(at, "", [each.strip() if isinstance(each, str) else "" for each in row]) for at, row in typed.items()
        ]
        return [
            np.array(values, float)
            if set(map(type, values)) <= {float, int, type(None)}
            else np.array(list(map(_cell, values)), object)
            for values in zip(*self.values[line - 1 :], strict=True)
        ], shown


def _cell(value: Any) -> float | str:
    if type(value) in (float, int):
        return value
    if isinstance(value, CellError):
        return value.value
    return np.nan if value is None else str(value).strip().removesuffix(" 00:00:00") or np.nan


def read_sheet(data: bytes, choice: str | int | None, notes: list[str]) -> Sheet:
    """A name goes before a number, as for a sheet called 2024. By default, the first visible one with numbers."""

    def read(name: str) -> Sheet:
        check_xlsx_sheet(data, book.sheet_names.index(name), name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        check_reach(name, *(last + 1 for last in sheet.end or (0, 0)))
        return Sheet(name, sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True))

    try:
        check_unpacked_size(data)
        check_ods_sheets(data)
        book = load_workbook(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        if choice is None:
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or book.sheet_names
            chosen = next(filter(_holds_numbers, map(read, visible)), None) or read(visible[0])
        elif str(choice) in names and (isinstance(choice, str) or choice not in range(1, len(names) + 1)):
            chosen = read(str(choice))
        elif isinstance(choice, str) and not choice.isdecimal():
            chosen = read(look_up({name: name for name in names}, choice, "sheet"))
        else:
            chosen = read(
                names[as_count(int(choice) if isinstance(choice, str) else choice, "sheet", most=len(names)) - 1]
            )
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, IndexError) as error:
        if "limit exceeded" in str(error):
            raise ValueError(f"A sheet reaches too far; {TOO_FAR}") from None
        raise ValueError(
            f"It is not a readable xlsx, xls or ods workbook ({quote(str(error))}); save it again, without a password."
        ) from None
    if others := ", ".join(quote(name) for name in names if name != chosen.name):
        notes.append(f"Read sheet {names.index(chosen.name) + 1} of {len(names)}, {quote(chosen.name)}, not {others}.")
    return chosen


def _holds_numbers(sheet: Sheet) -> bool:
    return sum(any(is_number(str(value)) for value in values) for values in sheet.values[:_ROWS_SEARCHED]) > 1
