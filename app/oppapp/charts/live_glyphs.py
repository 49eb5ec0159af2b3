"""Layers as Bokeh glyphs and the columns that feed them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh import models

from oppapp.charts.chart import Chart, Layer, texts
from oppapp.charts.colours import SHADES, TRUTH
from oppapp.charts.live_columns import Plain, inline

_DASHES = {"solid": [], "dashed": [5, 4], "dotted": [2, 3]}
TEXT_SIZE = 10.5  # pixels
_HOVER_POINTS_PER_LINE = 50
# BokehJS may paint while it is taking in new data, and fails if there are now fewer texts or areas. So a chart always
# sends as many: more than it can have labels, and more than there are colours.
_TEXT_ROWS, _AREA_ROWS = 32, 62


def _rgba(colour: str, alpha: float) -> int:
    return int(colour[1:], 16) << 8 | round(255 * alpha)


def hover_points(line: Layer) -> Layer:
    """Invisible points that carry a line's values."""
    step = 1 + len(line) // _HOVER_POINTS_PER_LINE
    style = {"size": 10, "marker": "square", "fill_alpha": 0, "line_alpha": 0, "line_width": 0}
    data = {name: values[::step] for name, values in line.data.items()}
    return Layer("scatter", data, line.colours[0], line.label, style, line.hover)


def _path_columns(layers: list[Layer], rows: int = 0) -> dict[str, Any]:
    """One row per layer and colour, and then empty ones up to ``rows``."""
    paths: dict[tuple[int, str], list[slice]] = {}
    for index, layer in enumerate(layers):
        for colour, part in layer.parts():
            paths.setdefault((index, colour), []).append(part)
    spare = max(rows - len(paths), 0)

    def joined(name: str) -> list[Any]:
        own = ([layers[index].data[name][part] for part in parts] for (index, _), parts in paths.items())
        return [*(inline(np.concatenate(parts)) for parts in own), *[Plain()] * spare]

    def each(value: Callable[[dict[str, Any], str], Any], filler: Any = 0) -> list[Any]:
        return [*(value(layers[index].style, colour) for index, colour in paths), *[filler] * spare]

    return {
        "xs": joined("x"),
        "ys": joined("y"),
        "edge": inline(each(lambda style, colour: _rgba(colour, style["line_alpha"])), "<u4"),
        "fill": inline(each(lambda style, colour: _rgba(colour, style.get("fill_alpha", 0))), "<u4"),
        "width": inline(each(lambda style, _: style["line_width"]), "<f4"),
        "dash": Plain(each(lambda style, _: _DASHES[style.get("line_dash", "solid")], [])),
    }


def _places(layers: list[Layer]) -> dict[str, Any]:
    return {name: inline(np.concatenate([[], *(layer.data[name] for layer in layers)])) for name in "xy"}


def _point_colours(layers: list[Layer], alpha: Callable[[Layer], float]) -> np.ndarray:
    colours = [_rgba(colour, alpha(layer)) for layer in layers for colour in layer.colours]
    counts = [len(layer) // len(layer.colours) for layer in layers for _ in layer.colours]
    return inline(np.repeat(colours, np.array(counts, dtype=int)), "<u4")


def _scatter_columns(layers: list[Layer]) -> dict[str, Any]:
    counts = np.array([len(layer) for layer in layers], dtype=int)
    return {
        **_places(layers),
        "layer": inline(np.arange(len(layers)).repeat(counts), "u1"),
        "size": inline(np.repeat([layer.style["size"] for layer in layers], counts), "<f4"),
        "fill": _point_colours(layers, lambda layer: layer.style["fill_alpha"]),
        "edge": _point_colours(layers, lambda layer: bool(layer.style["line_width"])),
        "marker": Plain(word for layer in layers for word in [layer.style["marker"]] * len(layer)),
    }


def _text_columns(layers: list[Layer]) -> dict[str, Any]:
    spare = _TEXT_ROWS - sum(map(len, layers))
    if spare > 0:
        layers = [*layers, texts(np.full(spare, np.nan), np.nan, [None] * spare, TRUTH)]  # type: ignore[list-item]
    words = Plain(word for layer in layers for word in layer.data["text"])
    return {**_places(layers), "text": words, "fill": _point_colours(layers, lambda layer: 1)}


def _image_columns(layers: list[Layer]) -> dict[str, Any]:
    place = {name: [layer.data[name][0] for layer in layers] for name in ("x", "y", "dw", "dh")}
    return {**place, "image": [inline(layer.data["image"][0], "<f4") for layer in layers]}


def tips_of(layers: list[Layer], chart: Chart) -> list[list]:
    """For each layer: its label, the names of its values, its first row, and the values."""
    tips, start = [], 0
    for layer in layers:
        # A mark with no name and no values of its own, such as the numbered point, has nothing to tell.
        shown = layer.hover or ({chart.x.label or "x": "x", chart.y.label: "y"} if layer.label else {})
        values = inline([layer.data[column] for column in shown.values()]).ravel()
        tips.append([layer.label, Plain(shown), start, values])
        start += len(layer)
    return tips


def _image() -> Any:
    shades = models.LinearColorMapper(palette=SHADES, low=0, high=1)
    return models.Image(image="image", x="x", y="y", dw="dw", dh="dh", color_mapper=shades)


def _lines() -> Any:
    return models.MultiLine(xs="xs", ys="ys", line_color="edge", line_width="width", line_dash={"field": "dash"})


COLUMNS: dict[str, Callable[[list[Layer]], dict[str, Any]]] = {
    "image": _image_columns,
    "area": lambda layers: _path_columns(layers, _AREA_ROWS),
    "still": _path_columns,
    "line": _path_columns,
    "scatter": _scatter_columns,
    "text": _text_columns,
}
GLYPHS: dict[str, Callable[[], Any]] = {  # bottom to top
    "image": _image,
    "still": _lines,
    "area": lambda: models.Patches(xs="xs", ys="ys", line_color="edge", line_width="width", fill_color="fill"),
    "line": _lines,
    "scatter": lambda: models.Scatter(
        x="x", y="y", size="size", marker="marker", fill_color="fill", line_color="edge", line_width=2, hit_dilation=2
    ),
    "text": lambda: models.Text(
        x="x",
        y="y",
        text="text",
        text_color="fill",
        text_font_size=f"{TEXT_SIZE}px",
        text_font={"value": "sans-serif"},
        text_font_style="bold",
        text_align="center",
        text_baseline="middle",
    ),
}
