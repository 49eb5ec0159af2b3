"""The views' own HTML, typeset: paragraphs and tables, with rule labels, bars and small pictures in them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import Any

import numpy as np
from bs4 import BeautifulSoup
from markupsafe import escape

from oppapp.charts.colours import NEW
from oppapp.charts.printed import flow
from oppapp.charts.printed.flow import NEW_LINE, Piece
from oppapp.charts.printed.sheet import FAINT, INK, QUIET, Box, Font, Sheet, width_of

_PAD_ACROSS, _PAD_DOWN = 5, 2.5  # of a cell
_PIXEL = 0.75  # points
_BAR = 44, 7
_BLOCKS, _BOLD = {"p", "div", "li", "h2", "h3", "br"}, {"b", "th", "h2", "h3", "strong"}
_ROW_SHADES = {"total": "#eef0f2", "selected": "#faf4d1"}


def draw_markup(sheet: Sheet, markup: str, font: Font, left: float, top: float, width: float) -> float:
    """Returns where it ends. Anything but `Markup` is plain text."""
    page = BeautifulSoup(f"<div>{escape(markup)}</div>", "html.parser")
    for is_table, nodes in groupby(_parts(page), lambda node: node.name == "table"):
        if is_table:
            for table in nodes:
                top = _draw_table(sheet, table, font, left, top, width) + 2 * _PAD_DOWN
        else:
            lines = flow.wrap((piece for node in nodes for piece in _pieces(node, font)), width)
            top = flow.draw_lines(sheet, lines, left, top)
    return top


def _parts(node: Any) -> Iterator[Any]:
    """The tables, however deep they lie, and what is between them."""
    for child in node.children:
        yield from _parts(child) if child.name and child.find("table") else [child]


def width_wanted(markup: str, font: Font) -> float:
    """Enough for no cell of these tables to wrap."""
    tables = BeautifulSoup(f"<div>{escape(markup)}</div>", "html.parser").find_all("table")
    return max((float(_column_needs(_cells(table.find_all("tr"), font))[1].sum()) for table in tables), default=0)


def _cells(rows: list[Any], font: Font) -> list[list[list[Piece]]]:
    return [
        [list(_pieces(cell, replace(font, bold="total" in row.get("class", ())))) for cell in row.children]
        for row in rows
    ]


def _draw_table(sheet: Sheet, table: Any, font: Font, left: float, top: float, width: float) -> float:
    rows = table.find_all("tr")
    cells = _cells(rows, font)
    widths = _column_widths(cells, width)
    starts = left + np.cumsum(widths) - widths + _PAD_ACROSS
    for row, contents in zip(rows, cells, strict=True):
        wrapped = [flow.wrap(cell, room - 2 * _PAD_ACROSS) for cell, room in zip(contents, widths, strict=False)]
        box = Box(left, top, width, max(map(flow.height_of, wrapped), default=0) + 2 * _PAD_DOWN)
        for name in _ROW_SHADES.keys() & row.get("class", ()):
            sheet.block(box, _ROW_SHADES[name])
        for lines, start in zip(wrapped, starts, strict=False):
            flow.draw_lines(sheet, lines, start, top + (box.height - flow.height_of(lines)) / 2)
        top = box.bottom
        sheet.line([left, box.right], [top, top], QUIET if row.th else FAINT)
    return top


def _column_needs(cells: list[list[list[Piece]]]) -> tuple[Any, Any]:
    """The width of each column's longest word, and of its longest line."""

    def widest(lines: Iterable[flow.Line]) -> float:
        return max(map(flow.width_of_line, lines), default=0) + 2 * _PAD_ACROSS

    columns = list(zip_longest(*cells, fillvalue=[]))
    low = np.array([widest(part for cell in column for part in flow.clusters(cell)) for column in columns])
    high = np.maximum(
        low, [widest(line for cell in column for line in flow.wrap(cell, math.inf)) for column in columns]
    )
    return low, high


def _column_widths(cells: list[list[list[Piece]]], width: float) -> Any:
    """As a browser does it: each column gets its longest word, and the rest goes where there is more to say."""
    low, high = _column_needs(cells)
    if low.sum() > width:
        low = np.minimum(low, width / len(low))
    wish = high - low
    if wish.sum() > width - low.sum():
        return low + wish * (width - low.sum()) / wish.sum()
    return high + (width - high.sum()) * (wish + 1) / (wish + 1).sum()


def _pieces(node: Any, font: Font) -> Iterator[Piece]:
    if node.name is None:
        yield from flow.words(str(node), font)
        return
    classes = set(node.get("class", ()))
    if node.name == "svg":
        yield _picture(node)
    elif "chip" in classes:
        yield chip(node.text, _colour(node), font)
    elif "bar" in classes:
        yield _bar(node.span)
    else:
        usual = QUIET if node.name == "i" or classes & {"quiet", "when"} else NEW if "cause" in classes else font.colour
        font = replace(font, bold=font.bold or node.name in _BOLD, colour=_colour(node, "color", usual))
        inner = (piece for child in node.children for piece in _pieces(child, font))
        edge = [NEW_LINE] if node.name in _BLOCKS or "line" in classes else []
        yield from edge
        yield from flow.unbroken(inner) if classes & {"unbroken", "term", "when"} else inner
        yield from [flow.gap(font.size)] if classes & {"term", "when"} else edge


def _colour(node: Any, part: str = "background", otherwise: str = QUIET) -> str:
    found = re.search(rf"{part}: ?(#\w{{6}})", node.get("style", ""))
    return found[1] if found else otherwise


def chip(label: str, colour: str, font: Font) -> Piece:
    """A rule's label, white on its colour."""
    white = Font(0.85 * font.size, "white", bold=True)
    width, height = width_of(label, white) + 0.7 * font.size, 1.2 * font.size

    def draw(sheet: Sheet, left: float, middle: float) -> None:
        sheet.block(Box(left, middle - height / 2, width, height), colour, radius=height / 2)
        sheet.text(left + width / 2, middle, label, white, "center")

    return Piece(width, 1.3 * height, draw=draw)


def _bar(filled: Any) -> Piece:
    (width, height), percent = _BAR, re.search(r"([\d.]+)%", filled["style"])

    def draw(sheet: Sheet, left: float, middle: float) -> None:
        for share, colour in ((1, FAINT), (float(percent[1]) / 100 if percent else 0, _colour(filled))):
            sheet.block(Box(left, middle - height / 2, width * min(share, 1), height), colour)

    return Piece(width, height, draw=draw)


def _picture(svg: Any) -> Piece:
    """Polygons, lines and circles."""
    width, height = (_PIXEL * float(svg[name]) for name in ("width", "height"))

    def draw(sheet: Sheet, left: float, middle: float) -> None:
        def placed(numbers: list[str]) -> Any:
            return _PIXEL * np.array(numbers, dtype=float).reshape(-1, 2) + (left, middle - height / 2)

        for shape in svg.find_all(["polygon", "line", "circle"]):
            colour = (shape.get("stroke") or shape["fill"]).replace("currentColor", INK)
            if shape.name == "polygon":
                sheet.shapes([placed(re.split("[ ,]", shape["points"]))], colour, fill=0.2, edge=1, width=_PIXEL)
            elif shape.name == "line":
                x, y = placed([shape[name] for name in ("x1", "y1", "x2", "y2")]).T
                sheet.line(x, y, colour, _PIXEL, alpha=float(shape.get("stroke-opacity", 1)))
            else:
                x, y = placed([shape["cx"], shape["cy"]]).T
                sheet.markers(x, y, colour, "circle", 2 * _PIXEL * float(shape["r"]), fill=1)

    return Piece(width, height + _PAD_DOWN, draw=draw)
