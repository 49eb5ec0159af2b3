"""Rows of cells, from text or from a sheet, and the shape of the table among them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from oppcore.io.reading.cells import decimal_marks, is_missing, is_number, is_text
from oppcore.io.reading.summaries import SUMMARY
from oppcore.problems.dates import looks_like_date

BLANKS = " "  # as a delimiter, any run of blanks
COMMENT = re.compile(r' *(?:"?#|%|//|```|[-=+|: ]{0,9}(?:---|===|___)[-=+|:_ \t]*$)')  # rules and fences count too
TAG = re.compile(r"[#%][^\s#%]+")  # a label such as #1 or #ff0000, unless it is a comment
# The sample ends after so many characters, or after 200 rows of figures, 1,000 of prose or 20,000 comments.
_SAMPLE, _OF_FIGURES, _OF_PROSE, _OF_COMMENT = 200_000, 1000, 200, 10


class Row(NamedTuple):
    line: int  # where it starts, counted from 1
    text: str  # empty if no cell is filled
    cells: list[str]
    fault: str = ""  # why it cannot be a row of the table
    literal: bool = False  # its first cell is a cell, however it starts

    @property
    def is_marked(self) -> bool:
        """It starts as a comment does. #N/A is a cell."""
        is_cell = self.literal or (
            self.cells[0].startswith("#") and self.cells[0].strip("#") and is_missing(self.cells[0])
        )
        return not is_cell and bool(COMMENT.match(self.text))


class Layout:
    """The table's ``width`` and its ``numeric`` columns, by a ``sample`` of the top. A ``score`` of 0 means none."""

    def __init__(self, rows: Iterable[Row], delimiter: str) -> None:
        self.delimiter, self.sample, room = delimiter, list[Row](), _SAMPLE
        plain, tagged = list[Row](), list[Row]()
        for row in rows:
            if row.text:
                self.sample.append(row)
            if not row.text or (row.is_marked and not TAG.fullmatch(row.cells[0])):
                room -= _OF_COMMENT
            else:
                room -= max(len(row.text), _OF_FIGURES if re.match(r"\W*\d", row.text) else _OF_PROSE)
                (tagged if row.is_marked else plain).append(row)
            if room < 0:
                break
        self.tags_are_labels = _tags_are_labels(tagged, plain)
        ranked = enumerate(sorted(plain + tagged) if self.tags_are_labels else plain, start=1)
        numbered = {rank: row.cells for rank, row in ranked if any(map(is_number, row.cells))}
        votes: Counter[int] = Counter()
        for rank, cells in numbered.items():
            votes[len(cells)] += min(rank, 3) + rank // 10  # prose comes first, so later rows count more
        self.width, score = votes.most_common(1)[0] if votes else (0, 0)
        table = [cells for cells in numbered.values() if len(cells) == self.width]
        self.numeric = [index for index, column in enumerate(zip(*table, strict=True)) if _mostly_numbers(column)]
        sentences = delimiter == BLANKS and len(table) < 3 and self.width > 3 * len(self.numeric)
        self.score = score if self.numeric and not sentences else 0
        self.rows = [row for row in self.sample if not self.is_comment(row)]

    def numeric_cells(self, row: Row) -> list[str]:
        return [row.cells[column] if column < len(row.cells) else "" for column in self.numeric]

    def has_numbers(self, row: Row) -> bool:
        return any(map(is_number, self.numeric_cells(row)))

    def has_stray_text(self, row: Row) -> bool:
        return any(map(is_text, self.numeric_cells(row)))

    def is_sample(self, row: Row) -> bool:
        return len(row.cells) >= self.width and self.has_numbers(row) and not self.has_stray_text(row)

    def is_comment(self, row: Row) -> bool:
        """Among labels, #4a is one more. But #B may be row B, switched off."""
        if not row.is_marked or (self.tags_are_labels and TAG.fullmatch(row.cells[0])):
            return False
        rest = row.cells[0][1:]
        labelled = (rest[:1].isdecimal() and not looks_like_date(rest)) or row.text.startswith('"')
        return not (labelled and 0 not in self.numeric and self.is_sample(row))

    def decimal_mark(self, rows: list[Row]) -> str:
        """The one that these rows prove, or both, or none."""
        return "".join(decimal_marks(cell for row in rows for cell in self.numeric_cells(row)))


def _mostly_numbers(column: tuple[str, ...]) -> bool:
    others = [cell for cell in column if not is_number(cell)]
    return max(sum(map(is_text, others)), 1) <= len(column) - len(others)


def _tags_are_labels(tagged: list[Row], plain: list[Row]) -> bool:
    """They are if the file has no other table to offer."""
    if not (first := next((row for row in tagged if any(map(is_number, row.cells))), None)):
        return False
    enough = min(sum(map(is_number, first.cells)), 2)  # a title may hold one number
    rivals = (row for row in plain if not SUMMARY.fullmatch(row.cells[0]))
    return not any(sum(map(is_number, row.cells)) >= (enough if row < first else 1) for row in rivals)
