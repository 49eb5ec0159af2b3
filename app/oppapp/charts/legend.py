"""A view's title and legend as HTML above the charts, where it covers no data."""

from collections.abc import Iterable
from functools import lru_cache

from markupsafe import Markup

from oppapp.charts.chart import Chart, Picture
from oppapp.charts.colours import INK, STEP
from oppapp.charts.markup import tag

_SHAPES = {
    "square": "2,2 10,2 10,10 2,10",
    "diamond": "6,0 11,6 6,12 1,6",
    "triangle": "6,1 11,11 1,11",
    "inverted_triangle": "6,11 11,1 1,1",
    "hex": "3,1 9,1 12,6 9,11 3,11 0,6",
    "star": "6,0 7.5,4.2 12,4.4 8.4,7.2 9.7,11.5 6,9 2.3,11.5 3.6,7.2 0,4.4 4.5,4.2",
    "x": "1,2.5 2.5,1 6,4.5 9.5,1 11,2.5 7.5,6 11,9.5 9.5,11 6,7.5 2.5,11 1,9.5 4.5,6",
}


def title_of(title: str, picture: Picture) -> Markup:
    return tag("h2", title, tag("small", picture.made_by, title=picture.made_by))


def texts_of(picture: Picture) -> dict[str, Markup]:
    """What stands above and below the charts."""
    return {"legend": legend_of(picture), "caption": tag("p", picture.caption, class_="quiet")}


def legend_of(picture: Picture) -> Markup:
    return tag("p", picture.apology, class_="note") if picture.apology else _legend(picture.charts.values())


def _legend(charts: Iterable[Chart]) -> Markup:
    entries: dict[str, tuple] = {}
    for layer in (layer for chart in charts for layer in chart.layers if layer.label and len(layer)):
        colour = layer.colour if isinstance(layer.colour, str) else STEP  # grey stands for each rule's own
        entries.setdefault(layer.label, (layer.kind, colour, tuple(layer.style.items())))
    return tag("div", *(_entry(label, *look) for label, look in entries.items()), class_="legend")


@lru_cache(maxsize=256)  # every frame has the same few
def _entry(label: str, kind: str, colour: str, properties: tuple) -> Markup:
    style, colour = dict(properties), "currentColor" if colour == INK else colour
    if kind == "line":
        dashes = None if style["line_dash"] == "solid" else "3 2"
        width = min(style["line_width"] + 0.5, 3)
        mark = tag("line", x1=0, x2=12, y1=6, y2=6, stroke=colour, stroke_width=width, stroke_dasharray=dashes)
    elif style.get("marker") == "circle":
        fill, radius = (colour, 3.5) if style["fill_alpha"] else ("none", 4.5)
        mark = tag("circle", cx=6, cy=6, r=radius, fill=fill, stroke=colour, stroke_width=1.5)
    else:
        fill = colour if style.get("fill_alpha", 1) or style.get("marker") == "x" else "none"
        mark = tag("polygon", points=_SHAPES[style.get("marker", "square")], fill=fill, stroke=colour)
    opacity = None if kind == "area" else style.get("line_alpha")  # an area's is only that of its outline
    return tag("span", tag("svg", mark, width=12, height=12, opacity=opacity), label)
