"""Draws `Chart`s on one Bokeh figure.

All layers of a kind share one renderer, styled row by row, and a log axis is an even one of logarithms. The figure's
models then never change, only their data, and both Panel and the browser spend most of their time on models.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from bokeh import models
from bokeh.core.properties import validate

from oppapp.charts.chart import Chart, Layer
from oppapp.charts.live_figure import MAGNIFICATION, axis_parts, empty_figure, show_axes, size_text
from oppapp.charts.live_glyphs import COLUMNS, GLYPHS, TEXT_SIZE, hover_points, tips_of
from oppapp.charts.live_pointer import track_pointer
from oppapp.charts.live_tooltip import add_tooltip
from oppapp.runtime.updates import bind_to_queue

_FINEST = 600  # a move smaller than this fraction of an axis is not worth a frame
CLOSE = 0.03  # of the axes: about a marker's size


class LiveChart:
    """``on_point`` gets the inputs that a click or drag sets, and ``on_rule`` the rule and any step clicked."""

    def __init__(
        self,
        chart: Chart,
        on_point: Callable[[dict[int, float]], None] | None = None,
        on_rule: Callable[[int, int | None], None] | None = None,
    ) -> None:
        self.chart, self._on_point, self._on_rule = chart, on_point, on_rule
        self.figure = empty_figure(chart)
        self._sources: dict[str, Any] = {}
        self._drawn: dict[str, Any] = {}
        self._axes: tuple = ()
        self._factor = 1.0
        self._tips = models.ColumnDataSource({"hover": []}, syncable=False)
        self.pointer = track_pointer(self.figure, drag=bool(chart.moves)) if chart.moves or chart.targets else None
        if on_point and chart.moves:
            self._on_pointer(self._move)
            self.figure.styles = {"cursor": "crosshair", "touch-action": "var(--touch-action)"}
        elif on_rule and chart.targets:
            self._on_pointer(self._pick)
            self.figure.styles = {"cursor": "pointer"}
        kinds = {"line", "scatter", *chart.kinds, *["still"] * ("image" in chart.kinds)}
        for kind in (kind for kind in GLYPHS if kind in kinds):
            self._sources[kind] = models.ColumnDataSource(syncable=False)
            self.figure.renderers.append(
                models.GlyphRenderer(data_source=self._sources[kind], glyph=GLYPHS[kind](), name=kind)
            )
        add_tooltip(self.figure, self._tips, self.pointer if on_point and chart.moves else None)
        self.draw(chart)

    def draw(self, chart: Chart, *, hurried: bool = False) -> None:
        """While ``hurried``, changes of less than a pixel are not sent."""
        self.chart = chart
        if (axes := (chart.x, chart.y, chart.title, chart.stacked, self._factor)) != self._axes:
            self._axes = axes
            show_axes(self.figure, chart, self._factor)
        layers = [layer for layer in chart.layers if len(layer)]
        layers += [hover_points(layer) for layer in layers if layer.kind == "line" and layer.hover]
        for kind, source in self._sources.items():
            own = [layer for layer in layers if self._renderer_of(layer) == kind]
            placed = [self._magnified(self._placed(layer)) for layer in own]
            exact = [chart.x.label, chart.y.label, *map(_fingerprint, placed)]
            rough = [chart.x.range, chart.y.range, *map(self._look, placed)]
            was_exact, was_rough = self._drawn.get(kind, (None, None))
            if exact != was_exact and not (hurried and rough == was_rough):
                self._drawn[kind] = exact, rough
                with validate(False):  # it would visit every item
                    source.data = COLUMNS[kind](placed)
                    if kind == "scatter":
                        self._tips.data = {"hover": tips_of(own, chart)}

    def _renderer_of(self, layer: Layer) -> str:
        return "still" if layer.still and "still" in self._sources else layer.kind

    def moving_parts(self) -> dict[str, tuple[Any, str]]:
        """Each model and property that `draw` changes from frame to frame, by name. A recording holds just these."""
        sources = {**self._sources, "tips": self._tips}
        return axis_parts(self.figure) | {name: (source, "data") for name, source in sources.items()}

    def magnify(self, magnified: bool) -> None:
        self._factor = MAGNIFICATION if magnified else 1.0
        size_text(self.figure, magnified)
        for glyph in self.figure.select(models.Text):
            glyph.text_font_size = f"{TEXT_SIZE * self._factor:g}px"
        self.draw(self.chart)

    def _magnified(self, layer: Layer) -> Layer:
        if self._factor == 1:
            return layer
        sizes: dict[str, Any] = {
            name: layer.style[name] * self._factor for name in ("size", "line_width") if name in layer.style
        }
        return replace(layer, style={**layer.style, **sizes})

    def _placed(self, layer: Layer) -> Layer:
        """The layer with positions in place of values."""
        x, y = self.chart.x, self.chart.y
        if not (x.scale.log or y.scale.log):
            return layer
        return replace(layer, data={**layer.data, "x": x.position(layer.data["x"]), "y": y.position(layer.data["y"])})

    def _look(self, layer: Layer) -> tuple:
        """What decides a placed layer's appearance, to a fraction of a pixel."""
        data = layer.data
        if layer.kind == "image":
            return (data["image"][0].tobytes(),)
        (left, right), (bottom, top) = self.chart.x.ends, self.chart.y.ends
        x, y = np.rint(data["x"] * (_FINEST / (right - left))), np.rint(data["y"] * (_FINEST / (top - bottom)))
        return layer.colour, layer.label, layer.style, data.get("text"), x.tobytes(), y.tobytes()

    def _on_pointer(self, handler: Callable[[float, float], None]) -> None:
        """Call ``handler`` in the update queue, with the values of x and y under the pointer."""

        @bind_to_queue
        def convert_and_handle(x: float, y: float) -> None:
            if np.isfinite([x, y]).all():
                handler(float(self.chart.x.scale.value(x)), float(self.chart.y.scale.value(y)))

        assert self.pointer
        self.pointer.on_change("data", lambda attr, old, new: convert_and_handle(new["x"][0], new["y"][0]))

    def _move(self, x: float, y: float) -> None:
        assert self._on_point
        self._on_point(dict(zip(self.chart.moves, (x, y), strict=False)))

    def _pick(self, x: float, y: float) -> None:
        assert self._on_rule
        across, up = self.chart.x, self.chart.y
        for targets in self.chart.targets:
            distances = np.hypot(across.share(targets.x) - across.share(x), up.share(targets.y) - up.share(y)).ravel()
            if (distances < (np.inf if targets is self.chart.targets[-1] else CLOSE)).any():
                nearest = np.nanargmin(distances)
                step = None if targets.steps is None else int(targets.steps[nearest])
                self._on_rule(int(targets.rules[nearest]), step)
                return


def _fingerprint(layer: Layer) -> tuple:
    columns = (np.asarray(column).tobytes() for column in layer.data.values())
    return layer.colour, layer.label, layer.style, layer.hover, *columns
