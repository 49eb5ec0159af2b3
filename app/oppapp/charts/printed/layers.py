"""A chart's layers on a sheet, and the legend that explains them."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from oppapp.charts.chart import Chart, Layer
from oppapp.charts.colours import SHADES, STEP, rule_colour
from oppapp.charts.printed import flow
from oppapp.charts.printed.flow import NEW_LINE, Piece
from oppapp.charts.printed.sheet import Box, Font, Sheet
from oppapp.charts.printed.tables import chip
from oppcore.checks import Array

_ORDER = ("image", "area", "line", "scatter", "text")  # bottom to top, as on the screen
_PIXEL = 0.85  # points: a little more than on the screen, to be seen from the back of a room
_LABEL_SIZE = 8
_LEGEND = Font(10)
_KEY_WIDTH, _LARGEST_KEY = 18, 9
_MOST_RULES_IN_KEY = 60  # then the colours repeat
_FAR = 100  # frames away: a renderer overflows on points that are much further out


def draw_layers(sheet: Sheet, chart: Chart, frame: Box) -> None:
    def placed(x: Array, y: Array) -> tuple[Array, Array]:
        across, up = np.clip(chart.x.share(x), -_FAR, _FAR), np.clip(chart.y.share(y), -_FAR, _FAR)
        return frame.left + frame.width * across, frame.bottom - frame.height * up

    with sheet.clipped(frame):
        for layer in sorted(filter(len, chart.layers), key=lambda layer: _ORDER.index(layer.kind)):
            data = layer.data
            if layer.kind == "image":
                x, y = placed(*(np.cumsum([*data[start], *data[size]]) for start, size in (("x", "dw"), ("y", "dh"))))
                sheet.image(Box(x[0], y[1], x[1] - x[0], y[0] - y[1]), data["image"][0], SHADES)
                continue
            x, y = placed(data["x"], data["y"])
            colours = np.repeat(layer.colours, len(layer) // len(layer.colours))
            if layer.kind == "text":
                _draw_labels(sheet, frame, x, y, data["text"], colours)
            else:
                for colour in dict.fromkeys(layer.colours):
                    _draw_marks(sheet, layer, x[colours == colour], y[colours == colour], colour)


def _draw_labels(sheet: Sheet, frame: Box, x: Array, y: Array, texts: list[str], colours: np.ndarray) -> None:
    inside = (frame.left <= x) & (x <= frame.right) & (frame.top <= y) & (y <= frame.bottom)
    for index in np.flatnonzero(inside):
        sheet.text(x[index], y[index], texts[index], Font(_LABEL_SIZE, colours[index], bold=True), "center")


def _draw_marks(sheet: Sheet, layer: Layer, x: Array, y: Array, colour: str, largest: float = np.inf) -> None:
    style = layer.style
    width = _PIXEL * style["line_width"]
    if layer.kind == "line":
        sheet.line(x, y, colour, min(width, largest), style["line_dash"], style["line_alpha"])
    elif layer.kind == "area":
        points = np.column_stack([x, y])
        parts = np.split(points, np.flatnonzero(np.isnan(points).any(axis=1)))
        outlines = [part[np.isfinite(part).all(axis=1)] for part in parts]
        sheet.shapes(outlines, colour, style["fill_alpha"], style["line_alpha"], width)
    else:
        size = min(_PIXEL * style["size"], largest)
        sheet.markers(x, y, colour, style["marker"], size, style["fill_alpha"], width)


def legend_of(charts: Sequence[Chart]) -> Iterator[Piece]:
    entries: dict[str, list[Layer]] = {}
    for chart in charts:
        own = [layer for layer in chart.layers if layer.label and len(layer)]
        for layer in own:  # a line and its dots may share an entry
            entries.setdefault(
                layer.label, list({each.kind: each for each in own if each.label == layer.label}.values())
            )
    for label, layers in entries.items():
        key = Piece(_KEY_WIDTH + 4, 0, draw=partial(_draw_key, layers))
        yield from flow.unbroken([key, *flow.words(label, _LEGEND)])
        yield flow.gap(_LEGEND.size)
    yield NEW_LINE
    yield from _rule_key(charts)


def _draw_key(layers: list[Layer], sheet: Sheet, left: float, middle: float) -> None:
    for layer in layers:
        colour = layer.colour if isinstance(layer.colour, str) else STEP  # grey stands for each rule's own
        if layer.kind in ("line", "scatter"):
            x = left + _KEY_WIDTH * np.array([0, 1] if layer.kind == "line" else [0.6 if len(layers) == 1 else 0.5])
            _draw_marks(sheet, layer, x, np.full(len(x), middle), colour, _LARGEST_KEY)
        else:
            sheet.block(Box(left, middle - _LARGEST_KEY / 2, _KEY_WIDTH, _LARGEST_KEY), f"{colour}66")


def _rule_key(charts: Sequence[Chart]) -> Iterator[Piece]:
    """The colour of each rule that is drawn, unless the charts spell out every label themselves."""
    rules = sorted({int(rule) for chart in charts for targets in chart.targets for rule in targets.rules})
    spelled = {text for chart in charts for layer in chart.layers for text in layer.data.get("text", ())}
    if len(rules) <= _MOST_RULES_IN_KEY and any(f"R{rule}" not in spelled for rule in rules):
        for rule in rules:
            yield from (chip(f"R{rule}", rule_colour(rule), _LEGEND), flow.gap(3))
