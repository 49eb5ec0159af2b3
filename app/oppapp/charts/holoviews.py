"""Charts as plain HoloViews objects, which compose with ``*`` and ``+``."""

from typing import Any

import holoviews as hv
import numpy as np
import panel as pn
from bokeh.models import BasicTicker, CustomJSTickFormatter, LogTickFormatter

from oppapp.charts.chart import Axis, Chart, Layer
from oppapp.charts.colours import SHADES
from oppapp.charts.figure import Figure
from oppapp.charts.printed import screen_picture
from oppapp.charts.read_holoviews import charts_of
from oppapp.runtime.notebooks import notebook_shell, send_scripts, with_picture

FONT_SIZES = {"title": "13px", "labels": "12px", "ticks": "11px", "legend": "11px"}
MARKERS = ("square", "circle", "diamond", "triangle", "hex", "inverted_triangle")  # one for each method


def use_bokeh() -> None:
    """Load the Bokeh back end, and in a notebook its scripts too: inline, so that no network is needed."""
    if notebook_shell():
        send_scripts(_load_in_notebook)
    elif "bokeh" not in hv.Store.loaded_backends():
        hv.extension("bokeh")


def _load_in_notebook() -> None:
    pn.config.inline = True
    pn.config.browser_info = False  # its hidden model fetches style sheets from a CDN
    hv.extension("bokeh", logo=False, inline=True)
    for kind in (hv.Overlay, hv.Layout):  # ours, and whatever * and + make of them
        notebook_shell().display_formatter.mimebundle_formatter.for_type(kind, _displayed)


def _displayed(plot: Any) -> Any:
    use_bokeh()
    # Panel inlines its style sheets for a pane. HoloViews' own output would fetch them from a CDN.
    bundle = pn.pane.HoloViews(plot)._repr_mimebundle_()
    return with_picture(bundle, lambda: screen_picture(Figure("", charts_of(plot))))


def plain_title(text: str) -> str:
    """HoloViews would take braces for fields to fill in."""
    return text.replace("{", "{{").replace("}", "}}")


def overlay(chart: Chart) -> hv.Overlay:
    use_bokeh()
    axes = [hv.Dimension("x", label=chart.x.label), hv.Dimension("y", label=chart.y.label)]
    layers = sorted((layer for layer in chart.layers if len(layer)), key=lambda layer: layer.kind == "text")
    marks = [_element(layer, chart, axes).opts(apply_ranges=False) for layer in layers]
    elements = [element.opts(axiswise=True) for element in (_frame(chart, axes), *marks)]
    return hv.Overlay(elements).opts(shared_axes=False)


def _frame(chart: Chart, axes: list[hv.Dimension]) -> hv.Scatter:
    """Two invisible corners that carry the chart's ranges and options.

    ``*`` drops an overlay's own options but keeps its elements', and unlike fixed limits it lets the axes grow
    to hold whatever is added.
    """
    ticks = {f"{name}formatter": _formatter(axis) for name, axis in (("x", chart.x), ("y", chart.y))}
    for name, axis in (("x", chart.x), ("y", chart.y)):
        if axis.whole:
            ticks[f"{name}ticks"] = BasicTicker(min_interval=1, desired_num_ticks=5, num_minor_ticks=0)
    labelled = any(layer.label and len(layer) for layer in chart.layers)
    return hv.Scatter((list(chart.x.range), list(chart.y.range)), *axes, group="Frame").opts(
        visible=False,
        padding=0.02,
        title=plain_title(chart.title),
        logx=chart.x.scale.log,
        logy=chart.y.scale.log,
        frame_width=270,
        frame_height=250,
        fontsize=FONT_SIZES,
        legend_position="right" if labelled else "top_right",  # an empty one outside would clip the frame
        legend_opts={"border_line_alpha": 0, "margin": 0, "padding": 4},
        toolbar=None,
        active_tools=[],  # without a toolbar there is no way back from a zoom
        hooks=[_keep_own_axes],
        **ticks,
    )


def _formatter(axis: Axis) -> Any:
    if axis.scale.zero:
        return CustomJSTickFormatter(code=f"return tick < {2 * axis.scale.zero} ? '0' : String(+tick.toPrecision(6))")
    return LogTickFormatter() if axis.scale.log else "%.6g"


def _keep_own_axes(drawn: Any, _: Any) -> None:
    """A layout links axes by their tags, which would give the x of one problem the range of another's."""
    drawn.state.x_range.tags, drawn.state.y_range.tags = [], []


def _element(layer: Layer, chart: Chart, axes: list[hv.Dimension]) -> Any:
    data, style = layer.data, layer.style
    if layer.kind == "image":
        left, bottom, width, height = (data[name][0] for name in ("x", "y", "dw", "dh"))
        bounds = left, bottom, left + width, bottom + height
        both = np.dstack([data["image"][0], data["f"][0]])[::-1]
        return hv.Image(both, axes, ["shade", "f"], bounds=bounds).opts(cmap=SHADES, hover_tooltips=[("f", "@f")])
    x, y = chart.x.scale.drawable(data["x"]), chart.y.scale.drawable(data["y"])
    extra = [hv.Dimension(column, label=f"{label} ") for label, column in layer.hover.items()]
    columns = (x, y, *(data[column] for column in layer.hover.values()))
    hover = {"hover_tooltips": [(label, f"@{column}") for label, column in layer.hover.items()]} if layer.hover else {}
    each = np.repeat(layer.colours, len(layer) // len(layer.colours))  # the colour of each row
    if layer.kind == "text":
        labels = hv.Labels((x, y, data["text"], each), axes, ["text", "colour"])
        return labels.opts(text_color="colour", text_font_size="11px", text_font_style="bold")
    if isinstance(layer.colour, str):
        element = hv.Curve if layer.kind == "line" else hv.Scatter
        return element(columns, axes[0], [axes[1], *extra], label=layer.label).opts(
            color=layer.colour, **style, **hover
        )
    if layer.kind == "scatter":
        points = hv.Scatter((*columns, each), axes[0], [axes[1], *extra, "colour"], label=layer.label)
        return points.opts(color=hv.dim("colour"), **style, **hover)
    # One element for all the rules, since HoloViews drops the legend of a long overlay.
    shapes = [{"x": x[rows][:-1], "y": y[rows][:-1], "colour": colour} for colour, rows in layer.parts()]
    element = hv.Polygons if layer.kind == "area" else hv.Contours
    return element(shapes, axes, "colour").opts(color="colour", line_color="colour", **style)
