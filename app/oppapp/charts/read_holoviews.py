"""A HoloViews plot as `Chart`s, so that the plots of experiments can be saved like any view."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import holoviews as hv
import numpy as np
from bokeh import models
from bokeh.core.property.vectorization import Field, Value

from oppapp.charts.chart import Axis, Chart, Layer, areas, dots, line, links, texts
from oppapp.charts.colours import TRUTH
from oppapp.state.scales import BY_DECADES, EVEN
from oppcore.checks import Array


def charts_of(plot: Any) -> list[Chart]:
    """Read from what Bokeh would be given, where ranges, colours and the legend are already worked out."""
    parts = list(plot) if isinstance(plot, hv.Layout) else [plot]
    return [chart_of_figure(hv.render(part, backend="bokeh")) for part in parts]


def chart_of_figure(figure: Any) -> Chart:
    labels = {
        renderer: item.label.value for legend in figure.legend for item in legend.items for renderer in item.renderers
    }
    layers = [
        replace(layer, label=labels.get(renderer, ""))
        for renderer in figure.renderers
        if renderer.visible and isinstance(renderer, models.GlyphRenderer)
        for layer in _layers(_Glyph(renderer, figure))
    ]
    across, up = (
        _axis(*(getattr(figure, f"{name}{part}") for part in ("axis", "_range", "_scale"))) for name in ("x", "y")
    )
    spans = [_span(span, across, up) for span in figure.select({"type": models.Span})]
    return Chart([*spans, *layers], across, up, figure.title.text if figure.title else "")


def _axis(drawn: Any, extent: Any, scale: Any) -> Axis:
    axis = drawn[0]
    label = axis.axis_label or ""
    if isinstance(extent, models.FactorRange):
        return Axis(label, (-0.5, len(extent.factors) - 0.5), names=tuple(enumerate(map(str, extent.factors))))
    fixed = axis.ticker.ticks if isinstance(axis.ticker, models.FixedTicker) else ()
    names = tuple((tick, axis.major_label_overrides.get(tick, f"{tick:g}")) for tick in fixed)
    return Axis(
        label, (extent.start, extent.end), BY_DECADES if isinstance(scale, models.LogScale) else EVEN, names=names
    )


class _Glyph:
    """Gives a property's value, whether that is one for all or a column."""

    def __init__(self, renderer: Any, figure: Any) -> None:
        self.model, self._data, self._figure = renderer.glyph, renderer.data_source.data, figure

    def __getitem__(self, name: str) -> Any:
        value = getattr(self.model, name)
        if isinstance(value, Field | Value):
            return self._data[value.field] if isinstance(value, Field) else value.value
        return self._data.get(value, value) if isinstance(value, str) else value

    def places(self, *names: str) -> Iterator[Array]:
        """Names on an axis are numbered from 0."""
        for name in names:
            factors = list(getattr(getattr(self._figure, f"{name[0]}_range"), "factors", ()))
            yield np.array([factors.index(value) for value in self[name]] if factors else self[name], dtype=float)

    def colours(self, name: str) -> Any:
        return self[name] if isinstance(self[name], str) else tuple(self[name])


def _stroke(glyph: _Glyph) -> dict[str, Any]:
    dash = "solid" if glyph["line_dash"] in ([], "solid") else "dashed"
    return {"width": glyph["line_width"], "alpha": glyph["line_alpha"], "dash": dash}


def _layers(glyph: _Glyph) -> Iterator[Layer]:
    match glyph.model:
        case models.Line():
            x, y = glyph.places("x", "y")
            yield line(x, y, glyph["line_color"], **_stroke(glyph))
        case models.Segment():
            x0, y0, x1, y1 = glyph.places("x0", "y0", "x1", "y1")
            yield links(x0, y0, x1, y1, glyph.colours("line_color"), **_stroke(glyph))
        case models.Scatter():
            (x, y), ring = glyph.places("x", "y"), not glyph["fill_alpha"]
            look = {"size": glyph["size"], "marker": glyph["marker"], "alpha": glyph["fill_alpha"] or 1}
            yield dots(x, y, glyph.colours("line_color" if ring else "fill_color"), ring=ring, **look)
        case models.Patch():
            x, y = glyph.places("x", "y")
            yield _area(x, y, glyph["fill_color"], glyph)
        case models.Text():
            x, y = glyph.places("x", "y")
            yield texts(x, y, list(glyph["text"]), glyph.colours("text_color"))
        case models.MultiLine() | models.MultiPolygons():
            yield from _paths(glyph)
        case models.Image():
            data = {name: list(glyph[name]) for name in ("image", "x", "y", "dw", "dh")}
            yield Layer("image", data, TRUTH)
        case other:
            raise ValueError(f"A figure cannot hold {type(other).__name__} marks; use holoviews.save for this plot.")


def _paths(glyph: _Glyph) -> Iterator[Layer]:
    xs, ys, colours = glyph["xs"], glyph["ys"], glyph.colours("line_color")
    for x, y, colour in zip(xs, ys, [colours] * len(xs) if isinstance(colours, str) else colours, strict=True):
        if isinstance(glyph.model, models.MultiLine):
            yield line(x, y, colour, **_stroke(glyph))
            continue
        for (across, *_), (up, *_) in zip(x, y, strict=True):  # each polygon's outline, without any holes
            yield _area(np.asarray(across), np.asarray(up), colour, glyph)


def _area(x: Array, y: Array, colour: str, glyph: _Glyph) -> Layer:
    look = {"width": glyph["line_width"], "alpha": glyph["line_alpha"], "fill": glyph["fill_alpha"]}
    return areas(x[None], y[None], (colour,), **look)


def _span(span: Any, across: Axis, up: Axis) -> Layer:
    x, y = (across.range, span.location) if span.dimension == "width" else (span.location, up.range)
    return line(x, y, span.line_color, width=span.line_width, dash="dashed" if span.line_dash else "solid")
