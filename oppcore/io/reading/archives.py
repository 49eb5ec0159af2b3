"""Refuse a workbook before calamine lays it out, when a few kilobytes can come to gigabytes."""

import io
import re
import zipfile

from oppcore.checks import quote
from oppcore.problems.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES

ZIP = b"PK\x03\x04"
TOO_FAR = (
    f"the limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Delete stray cells, or copy "
    "the table to a new sheet."
)
_LAST_ROW = MAX_ROWS + 1000  # room for a title and a header
_FILLED_COLUMN = re.compile(rb'<c r="([A-Z]{1,3})\d[^<>/]*><[vfi]')
_SHARED_TEXT = re.compile(rb't="s"[^<>]*><v>(\d{1,9})<')


def check_reach(name: str, n_rows: int, n_columns: int) -> None:
    if n_rows > _LAST_ROW or n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_CELLS:
        raise ValueError(f"Sheet {quote(name)} reaches row {n_rows:,} and column {n_columns:,}; {TOO_FAR}")


def check_unpacked_size(data: bytes) -> None:
    unpacked = sum(member.file_size for member in _members(data).values())
    if unpacked > MAX_UNPACKED_BYTES:
        raise ValueError(
            f"It unpacks to {unpacked / 2**20:,.0f} MB; the limit is {MAX_UNPACKED_BYTES // 2**20} MB. "
            "Save the sheet you need as CSV."
        )


def check_ods_sheets(data: bytes) -> None:
    """All of them, since calamine opens them at once."""
    content = zipfile.ZipFile(io.BytesIO(data)).read("content.xml") if "content.xml" in _members(data) else b""
    for sheet in content.split(b'<table:table table:name="')[1:]:
        filled = sheet[: sheet.rfind(b"office:value-type") + 1]
        repeats = sum(int(count) - 1 for count in re.findall(rb'rows-repeated="(\d{1,18})', filled))
        gaps = re.findall(rb'columns-repeated="(\d{1,18})"[^<>]*><[^<>]*office:value-type', sheet)
        name = sheet.split(b'"', 1)[0].decode(errors="replace")
        check_reach(name, repeats + filled.count(b"<table:table-row"), max(map(int, gaps), default=0) + 1)


def check_xlsx_sheet(data: bytes, position: int, name: str) -> None:
    """Judge by the cells, not by the size that the sheet declares. An unusual file is left to calamine's own limit."""
    members = _members(data)

    def read(path: str) -> bytes:
        return zipfile.ZipFile(io.BytesIO(data)).read(path) if path in members else b""

    keys = re.findall(rb'<sheet [^<>]*:id=("[^"<>]*")', read("xl/workbook.xml"))[position : position + 1]
    links = (link for link in read("xl/_rels/workbook.xml.rels").split(b"<") if keys and b"Id=" + keys[0] in link)
    if not (target := re.search(rb'Target="(?:/xl/)?([^"]*)', next(links, b""))):
        return
    sheet = read(f"xl/{target[1].decode()}")
    last_cell = sheet.rfind(b"<c ", 0, max(sheet.rfind(b"</v>"), sheet.rfind(b"</is>"), 0))
    last_row = re.compile(rb'<c r="[A-Z]+(\d{1,9})').match(sheet, max(last_cell, 0))
    n_columns = max(map(_column_number, set(_FILLED_COLUMN.findall(sheet))), default=0)
    check_reach(name, int(last_row[1]) if last_row else 0, n_columns)
    lengths = dict(enumerate(map(len, read("xl/sharedStrings.xml").split(b"</si>"))))
    if sum(lengths.get(int(key), 0) for key in _SHARED_TEXT.findall(sheet)) > 2 * MAX_UNPACKED_BYTES:  # with its tags
        raise ValueError(f"Sheet {quote(name)} holds too much text; keep the columns you need.")


def _members(data: bytes) -> dict[str, zipfile.ZipInfo]:
    return zipfile.ZipFile(io.BytesIO(data)).NameToInfo if data.startswith(ZIP) else {}


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
