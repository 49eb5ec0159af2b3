"""Words and small drawings, set in lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from oppapp.charts.printed.sheet import Font, Sheet, width_of

_LEADING = 1.45  # a line's height, in font sizes


@dataclass(frozen=True)
class Piece:
    """A word, or something that ``draw(sheet, left, middle)`` draws."""

    width: float
    height: float
    text: str = ""
    font: Font | None = None
    draw: Callable[[Sheet, float, float], None] | None = None
    may_break: bool = False  # after it


type Line = list[Piece]
NEW_LINE = Piece(0, 0, may_break=True)


def words(text: str, font: Font) -> Iterator[Piece]:
    """A name stays with its value, as in "x = 2.5" and a closing "seed 0"."""
    for word in re.findall(r"[^ ]{1,12} = [^ ]+ *|[a-z]{1,12} \d{1,4}[.,;](?: +|$)|[^ ]+ *| +", text):
        yield Piece(width_of(word, font), _LEADING * font.size, word, font, may_break=word.endswith(" "))


def gap(width: float) -> Piece:
    return Piece(width, 0, may_break=True)


def unbroken(pieces: Iterable[Piece]) -> Iterator[Piece]:
    return (replace(piece, may_break=False) for piece in pieces)


def width_of_line(line: Line) -> float:
    return sum(piece.width for piece in line)


def _height_of_line(line: Line) -> float:
    return max(piece.height for piece in line)


def height_of(lines: list[Line]) -> float:
    return sum(map(_height_of_line, lines))


def clusters(pieces: Iterable[Piece]) -> Iterator[Line]:
    """The runs of pieces that should stay on one line."""
    cluster: Line = []
    for piece in pieces:
        cluster.append(piece)
        if piece.may_break:
            yield cluster
            cluster = []
    if cluster:
        yield cluster


def _fitting(cluster: Line, width: float) -> Iterator[Line]:
    """What is too long for any line breaks after all: between pieces, or else between letters."""
    if width_of_line(cluster) <= width:
        yield cluster
        return
    for piece in cluster:
        if piece.font and piece.width > width:
            yield from ([*words(letter, piece.font)] for letter in piece.text)
        else:
            yield [piece]


def wrap(pieces: Iterable[Piece], width: float) -> list[Line]:
    lines: list[Line] = [[]]
    room = width = width + 1e-6  # rounding must not break a line that was measured to fit
    for cluster in (part for whole in clusters(pieces) for part in _fitting(whole, width)):
        if width_of_line(cluster) > room:
            lines.append([])
            room = width
        lines[-1] += cluster
        room = -1 if cluster[-1] is NEW_LINE else room - width_of_line(cluster)
    return [line for line in lines if line and _height_of_line(line)]


def draw_lines(sheet: Sheet, lines: list[Line], left: float, top: float) -> float:
    """Returns where they end. Neighbouring words become one text, so that a sentence can be found and edited."""
    for line in lines:
        x, middle = left, top + _height_of_line(line) / 2
        for font, group in groupby(line, lambda piece: piece.font):
            run = list(group)
            if font and (text := "".join(piece.text for piece in run)).strip():
                indent = width_of(text[: len(text) - len(text.lstrip())], font)
                sheet.text(x + indent, middle, text.strip(), font)
            for piece in run:
                if piece.draw:
                    piece.draw(sheet, x, middle)
                x += piece.width
        top += _height_of_line(line)
    return top
