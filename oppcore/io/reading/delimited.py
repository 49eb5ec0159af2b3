"""The cells of delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from oppcore.io.reading.cells import MISSING, is_number
from oppcore.io.reading.layout import BLANKS, COMMENT, TAG, Layout, Row
from oppcore.problems.limits import check_size

DELIMITERS = ("\t", ";", "|", ",", BLANKS)  # the later ones also occur inside cells
_NO_CELL = " \t,;|\u00a0\r"
_GOOD_SHARE = 0.6  # of the best delimiter's score: enough for one that comes earlier
_LINES_PER_ROW = 3  # leaves room for blank lines and comments
_LONGEST_LINE, _MOST_WRAPPED_LINES, _LINES_SEARCHED = 2**20, 1000, 200
_PIECE, _THREADS = 2**21, 2  # pandas infers types piece by piece, so a remark slows only its own
_PIECE_PER_COLUMN = 2**13  # each column of a piece has a cost of its own


class Text:
    """Single rows come from the csv module, and whole columns from pandas."""

    def __init__(self, text: str, delimiter: str) -> None:
        self.text, self.delimiter = text, delimiter
        self._seen, self._unseen = list[str](), (match[0] for match in re.finditer(r".+\n?|\n", text))

    def _lines(self, line: int, count: int) -> list[str]:
        self._seen += islice(self._unseen, max(line - 1 + count - len(self._seen), 0))
        return [text[:_LONGEST_LINE].rstrip("\r\n") for text in self._seen[line - 1 : line - 1 + count]]

    def rows(self, line: int) -> Iterator[Row]:
        while lines := self._lines(line, 1):
            row = cut(line, lines, self.delimiter)
            # The quote that a line leaves open may close further down, unless the line is a comment.
            if row.fault and (row.text[0] == '"' or not COMMENT.match(row.text) or TAG.fullmatch(row.cells[0])):
                wrapped = cut(line, self._lines(line, _MOST_WRAPPED_LINES), self.delimiter)
                row = row if wrapped.fault else wrapped
            yield row
            line += row.text.count("\n") + 1

    def are_empty(self, lines: list[int]) -> list[bool]:
        """Far sooner than `rows` could say."""
        texts = self.text.split("\n") if lines else []
        return [not texts[line - 1].strip(_NO_CELL) for line in lines]

    def columns(self, line: int, layout: Layout, decimal: str | None) -> tuple[list[np.ndarray], list[Row]]:
        """A number, a string or NaN for each line from there on; and some rows that show how numbers are spelled."""
        shown, usual = [row for row in layout.rows if row.line >= line], "." * (self.delimiter == ",")
        if not (decimal or usual or layout.decimal_mark(shown)) and ("." in self.text or "," in self.text):
            spread = np.linspace(line, self.text.count("\n"), _LINES_SEARCHED, dtype=int).clip(line).tolist()
            shown += filter(layout.is_sample, (next(self.rows(each)) for each in spread))
        mark = decimal or layout.decimal_mark(shown) or usual
        ends, counts = [sum(map(len, self._seen[: line - 1]))], list[int]()
        size = max(_PIECE, _PIECE_PER_COLUMN * layout.width)
        while ends[-1] < len(self.text):
            ends.append(self.text.find("\n", ends[-1] + size) + 1 or len(self.text))

        def read(start: int, end: int) -> list[np.ndarray]:
            piece = self.text[start:end].encode()
            counts.append(count := int(np.count_nonzero(np.frombuffer(piece, np.uint8)[:-1] == ord("\n"))) + 1)
            check_size(n_rows=sum(counts) // _LINES_PER_ROW, n_cells=sum(counts) * layout.width)
            with suppress(pd.errors.ParserError):
                if len((columns := _parse(piece, layout, mark))[0]) == count:
                    return columns
            # A line with an open quote or too many cells is left empty, to be looked at as a single row.
            rows = (cut(0, [text.rstrip("\r")], self.delimiter) for text in piece.decode().split("\n")[:count])
            plain = (row.text * (not row.fault and len(row.cells) <= layout.width) + "\n" for row in rows)
            return _parse("".join(plain).replace("\r", " ").encode(), layout, mark)

        with ThreadPoolExecutor(_THREADS) as threads:
            return list(threads.map(np.concatenate, zip(*threads.map(read, ends, ends[1:]), strict=True))), shown


def cut(line: int, lines: list[str], delimiter: str) -> Row:
    """The first record of these lines."""
    if not lines[0].strip(_NO_CELL):
        return Row(line, "", [""])
    ended = ((text.replace("\t", " ").strip() if delimiter == BLANKS else text) + "\n" for text in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=len(lines) > 1)
    try:
        cells = next(reader) or [""]
    except csv.Error:
        return Row(line, lines[0], lines[:1], "has a cell that is too long, or a stray line break")
    fault = "has a quote that is not closed" if len(lines) == 1 and cells[-1].endswith("\n") else ""
    cells = [cell.strip() for cell in cells]
    return Row(line, "\n".join(lines[: reader.line_num]) if fault or any(cells) or len(lines) > 1 else "", cells, fault)


def _parse(piece: bytes, layout: Layout, decimal: str) -> list[np.ndarray]:
    zeros = layout.delimiter.join("0" * layout.width)  # set the width, and keep True from passing for a number
    table = pd.read_csv(
        io.BytesIO(f"{zeros}\n".encode() + piece),
        sep=r"\s+" if layout.delimiter == BLANKS else layout.delimiter,
        header=None,
        decimal=decimal if len(decimal) == 1 else "\x01",  # without one known mark, only whole numbers are safe
        dtype={column: object for column in range(layout.width) if column not in layout.numeric},
        keep_default_na=False,
        na_values={column: MISSING if column in layout.numeric else [""] for column in range(layout.width)},
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )
    return [column.to_numpy()[1:] for _, column in table.items()]


def read_text(text: str, delimiter: str | None, line: int) -> tuple[Text, Layout]:
    """Take the first delimiter that cuts most rows from ``line`` on into equally many cells, with numbers."""
    top = text[:_LONGEST_LINE]
    if "\r" in top and re.search("\r[^\n]", top):
        text = re.sub(r"\r{1,2}\n|\r", "\n", text)
    one_column = any(is_number(each.strip(' "')) for each in Text(text, "")._lines(line, _LINES_SEARCHED))
    present = [mark for mark in DELIMITERS if one_column or mark in top or (mark == BLANKS and "\t\t" in top)]
    marks = [delimiter] if delimiter else present or [","]
    texts = {mark: Text(text.rstrip("\x1a"), mark) for mark in marks}  # without DOS's end of file
    layouts = [Layout(texts[mark].rows(line), mark) for mark in marks]
    good = [layout for layout in layouts if layout.score >= _GOOD_SHARE * max(each.score for each in layouts)]
    good = [layout for layout in good if not _cuts_beside_commas(layout)] or good
    best, spaced = max(good, key=lambda layout: layout.width > 1), good[-1]
    if spaced.delimiter == BLANKS and len(spaced.numeric) == spaced.width > 1:
        aligned_by_hand = best.delimiter == "\t" and _is_even(spaced) and not _is_even(best)
        best = spaced if aligned_by_hand or best.delimiter == "," else best  # 1,5 2,5
    return texts[best.delimiter], best


def _is_even(layout: Layout) -> bool:
    return all(len(row.cells) == layout.width for row in layout.rows)


def _cuts_beside_commas(layout: Layout) -> bool:
    """In "1, 2" the blank is only padding."""
    rows = [row.cells for row in layout.rows if layout.delimiter in " \t" and layout.has_numbers(row)]
    return 2 * sum(row[0].endswith((",", ";")) or "".join(row[1:2]).startswith((",", ";")) for row in rows) > len(rows)
