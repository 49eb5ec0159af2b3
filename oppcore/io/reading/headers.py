"""Find the column names among whatever stands above a table's first row."""

import re
from itertools import pairwise

from oppcore.checks import quote
from oppcore.io.reading.cells import is_number, is_text, is_unit
from oppcore.io.reading.delimited import cut
from oppcore.io.reading.layout import BLANKS, Layout, Row
from oppcore.problems.dates import looks_like_date

_NAME_WITH_UNIT = re.compile(r"\S+(?: [(\[][^()\[\]]{0,30}[)\]])?")
_SPOILT = re.compile(r"(?:about |approx\.? |ca?\. ?|[~≈] ?)\d[\d.,]*|\d+[.,]\d\S*")
_MOST_SETTINGS = 40  # lines such as "Rate,100" above the header
_FEWEST_ROWS, _DWARFED = 3, 4  # so many rows of numbers are a table, unless so many times more follow another header
_MOST_REMARKS = 3  # comments between a commented header and the rows


def find_header(layout: Layout, notes: list[str]) -> tuple[Row | None, int]:
    """The header, with the names as its cells, and the line of the first row."""
    start, clean = _first_rows(layout, layout.rows)
    rows = layout.rows[_settings_end(layout, start, clean) :]
    start, clean = _first_rows(layout, rows)
    above, first = rows[:start], rows[start].line
    for names, units in reversed(list(pairwise(above[-3:]))):  # a line of comments may follow
        if len(names.cells) == len(units.cells) and _is_header(layout, names) and _holds_units(layout, units):
            notes.append("The line below the header is taken as the columns' units.")
            pairs = zip(names.cells, (unit.strip("()[]-") for unit in units.cells), strict=True)
            return names._replace(cells=[f"{name} [{unit}]" if name and unit else name for name, unit in pairs]), first
    if above and _lacks_its_corner(layout, above[-1], rows[clean:]):
        return above[-1]._replace(cells=["", *above[-1].cells]), first
    if above and _is_header(layout, above[-1]):
        return above[-1], first
    if header := _header_in_comments(layout, first):
        return header, first
    if (start < clean and layout.has_stray_text(rows[clean - 1])) or _names_are_numbers(rows[start:]):
        clean = max(clean, start + 1)
        notes.append(f"Line {rows[clean - 1].line} is taken as the header, although it holds numbers.")
        return rows[clean - 1], rows[clean].line
    if above:
        _refuse_too_few_names(layout, above[-1], rows[clean])
    return None, first


def _first_rows(layout: Layout, rows: list[Row]) -> tuple[int, int]:
    """The positions of the first row, and of the first without a flaw."""
    clean = start = rows.index(next(filter(layout.is_sample, rows), None) or next(filter(layout.has_numbers, rows)))
    while start and _is_flawed_row(layout, rows[start - 1]):
        start -= 1
    return start, clean


def _settings_end(layout: Layout, start: int, clean: int) -> int:
    """Settings can pass for rows. The header then comes a little later, after an empty line if there is any doubt."""
    rows = layout.rows
    named, labelled = bool(start) and _is_header(layout, rows[start - 1]), any(map(is_text, rows[clean].cells))
    for rank in range(clean + 1, min(clean + 1 + _MOST_SETTINGS, len(rows) - 1)):
        row, n_above, below = rows[rank], rank - clean, rows[rank + 1 :]
        apart = rows[rank - 1].line < row.line - 1 or (labelled and not named)
        names = row.cells[: layout.width]
        is_new = all(names) and len(set(names)) == len(names) and all(row.cells != each.cells for each in rows[:clean])
        if labelled:
            outweighed = n_above <= len(below) or all(is_number(each.cells[0]) for each in below)
        else:
            outweighed = n_above * (1 if n_above < _FEWEST_ROWS else _DWARFED) <= len(below)
        if apart and is_new and outweighed and _is_header(layout, row) and any(map(layout.has_numbers, below)):
            return rank
    return 0


def _is_header(layout: Layout, row: Row) -> bool:
    fits = len(row.cells) == layout.width or layout.delimiter != BLANKS
    title = layout.width > 1 and not any(row.cells[1:])
    names = layout.numeric_cells(row._replace(cells=[row.cells[0] or "index", *row.cells[1:]]))  # an index has no name
    return fits and not title and all(map(is_text, names))


def _holds_units(layout: Layout, row: Row) -> bool:
    """No list has every unit, so most are enough. But a lone letter is as often a name."""
    over_numbers = [cell for cell in layout.numeric_cells(row) if cell]
    sure = [cell for cell in over_numbers if is_unit(cell) and not re.fullmatch("[A-Za-z]", cell)]
    return all(map(is_unit, row.cells)) or 2 * len(sure) > len(over_numbers) > 1


def _is_flawed_row(layout: Layout, row: Row) -> bool:
    """A row with gaps or a typo, as opposed to a header, units or prose."""
    whole = len(row.cells) == layout.width
    if layout.has_stray_text(row):
        typo = looks_like_date(row.cells[0]) or any(map(_SPOILT.fullmatch, row.cells[1:]))
        return whole and (layout.has_numbers(row) or (typo and 0 not in layout.numeric))
    dashes_for_units = set(layout.numeric_cells(row)) == {"-"} and all(map(is_unit, row.cells))
    return layout.has_numbers(row) or (not dashes_for_units and (whole or not any(map(is_text, row.cells))))


def _lacks_its_corner(layout: Layout, row: Row, samples: list[Row]) -> bool:
    """R and pandas leave out the name over their row labels. Between commas, a cell too many is a decimal's."""
    labels = [each.cells[0] for each in samples[:_FEWEST_ROWS]]
    are_labels = 0 not in layout.numeric or labels in (["0", "1", "2"], ["1", "2", "3"])
    printed = layout.delimiter == "\t" or (layout.delimiter == BLANKS and row.text[0] in ' "')
    return printed and are_labels and len(row.cells) == layout.width - 1 > 1 and all(map(is_text, row.cells))


def _names_are_numbers(rows: list[Row]) -> bool:
    """As in "sample,260,280" above labelled measurements, or in ",1,2,3" above a plate."""
    (corner, *names), samples = rows[0].cells, [row.cells for row in rows[1 : 1 + _FEWEST_ROWS]]
    rising = (
        len(names) > 1 and all(map(str.isdecimal, names)) and sorted(set(map(float, names))) == [*map(float, names)]
    )
    measured = len(samples) == _FEWEST_ROWS and not any(cell.isdecimal() for cells in samples for cell in cells[1:])
    numbered = [bool(re.search(r"\d", label)) for label in (corner, *(cells[0] for cells in samples))]
    return rising and measured and (not re.search(r"\w", corner) or (not numbered[0] and all(numbered[1:])))


def _header_in_comments(layout: Layout, first: int) -> Row | None:
    """The nearest line above the rows, or above their comments, that can be read as names."""
    worded = [row for row in reversed(layout.sample) if row.line < first and re.search(r"[^\W_]", row.text)]
    for remarks, row in enumerate(worded[: _MOST_REMARKS + 1]):
        prose = remarks and (not row.is_marked or re.search(r"[.:]$|, .* ", row.text))
        if not prose and (header := _loose_header(layout, row)):
            return header
        if not row.is_marked:
            break
    return None


def _loose_header(layout: Layout, row: Row) -> Row | None:
    """One that is a comment, has a label or gaps, or is spaced unlike its rows."""
    bare = row.text.lstrip(" ").lstrip("#%/").strip(" ")
    mark_is_a_name = re.match(r"[#%][,;\t]", row.text)
    readings = [row.cells if mark_is_a_name else cut(0, [bare], layout.delimiter).cells] * (layout.delimiter != BLANKS)
    if layout.delimiter in " \t":
        bare = re.sub(r"^\w+:\s+", "", bare.strip())
        readings += [cut(0, [bare], BLANKS).cells, re.split(r"\s{2,}|\t", bare), _NAME_WITH_UNIT.findall(bare)]
    headers = (row._replace(cells=names) for names in readings if len(names) == layout.width)
    return next((each for each in headers if any(each.cells[layout.width > 1 :]) and layout.has_stray_text(each)), None)


def _refuse_too_few_names(layout: Layout, above: Row, row: Row) -> None:
    one_decimal = layout.delimiter == "," and " " not in above.text and re.fullmatch(r"-?\d+,\d+", row.text)
    several_names = len(above.cells) > 1 and all(map(is_text, above.cells))
    if layout.delimiter != BLANKS and len(above.cells) < layout.width and (one_decimal or several_names):
        raise ValueError(
            f"Line {above.line} has too few names for line {row.line}: {quote(row.text)}. Name every column or none; "
            "if commas mark decimals, choose a semicolon (in Python: delimiter=';')."
        )
