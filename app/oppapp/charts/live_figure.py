"""The Bokeh figure that a live chart draws on: its title and axes."""

import math
from dataclasses import replace
from typing import Any

from bokeh import models

from oppapp.charts.chart import Axis, Chart

MAGNIFICATION = 1.6  # of marks and text, in a chart that fills the window
_TEXT_SIZES = {"axis_label_text_font_size": 12, "major_label_text_font_size": 11, "text_font_size": 12}  # pixels
_SIZES = {"axis_label_standoff": 2, "axis_label_text_font_size": "12px", "major_label_text_font_size": "11px"}
_AXIS = {
    **_SIZES,
    "minor_tick_line_color": None,
    "major_tick_in": 0,
    "major_tick_out": 4,
    "major_label_standoff": 3,
    "axis_label_text_font_style": "normal",
    "syncable": False,  # the page themes these in the browser, which the server need not hear of
}
_LEFT_BORDER, _STACKED_LEFT_BORDER = 46, 58  # pixels; the latter holds any tick's label, so that two frames line up
_TITLE_OUTDENT = 34  # pixels left of the frame, so that a narrow chart does not cut its title
_SHORT_TICKS = """
if (!numbered) return ""
if (tick === zero) return "0"
const value = Number((log ? 10 ** tick : tick).toPrecision(12))
const large = (t) => Math.abs(t) >= 1e5, small = (t) => Math.abs(t) < 1e-2
const extreme = log ? tick >= 5 || tick < -3 : ticks.some(large) || ticks.every(small)
return (extreme && value ? value.toExponential().replace("e+", "e") : String(value)).replace(/^-/, "−")
"""
# The page's theme would enlarge these, at the cost of small charts. A model's tag is its magnification.
_KEEP_SIZE = """
const own = sizes.filter(([name]) => name in cb_obj).map(([name, size]) => [name, `${size * (cb_obj.tags[0] ?? 1)}px`])
cb_obj.setv({...Object.fromEntries(own), ...("axis_label" in cb_obj ? {axis_label_standoff: 2} : {})})
"""


def empty_figure(chart: Chart) -> Any:
    keep_size = models.CustomJS(args={"sizes": [list(pair) for pair in _TEXT_SIZES.items()]}, code=_KEEP_SIZE)
    across, up = (
        models.LinearAxis(
            ticker=models.BasicTicker(desired_num_ticks=axis.ticks, num_minor_ticks=0),
            formatter=models.CustomJSTickFormatter(code=_SHORT_TICKS),
            js_property_callbacks={f"change:{name}": [keep_size] for name in _SIZES},
            **_AXIS,
        )
        for axis in (chart.x, chart.y)
    )
    title = None
    if chart.title:
        title = models.Title(standoff=3, offset=-_TITLE_OUTDENT, text_font_size="12px", syncable=False)
        title.js_on_change("text_font_size", keep_size)
    return models.Plot(
        x_range=models.Range1d(),
        y_range=models.Range1d(),
        below=[across],
        left=[up],
        title=title,
        toolbar=models.Toolbar(syncable=False),
        toolbar_location=None,
        sizing_mode="stretch_both",
        min_border=4,
        min_border_right=8,
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
        lod_threshold=None,
        syncable=False,
    )


def size_text(figure: Any, magnified: bool) -> None:
    """Large enough for the back of a room, or as small as a card needs."""
    factor = MAGNIFICATION if magnified else 1
    for model in [*figure.select(models.Axis), *figure.select(models.Title)]:
        sizes = {name: f"{size * factor:g}px" for name, size in _TEXT_SIZES.items() if hasattr(model, name)}
        model.update(tags=[factor], **sizes)


def show_axes(figure: Any, chart: Chart, factor: float) -> None:
    _update(figure, min_border_left=round(factor * (_STACKED_LEFT_BORDER if chart.stacked else _LEFT_BORDER)))
    if figure.title:
        _update(figure.title, text=chart.title)
    # A magnified chart may stand alone, without the one below that numbers its axis.
    _show_axis(replace(chart.x, numbered=True) if factor > 1 else chart.x, figure.below[0], figure.x_range)
    _show_axis(chart.y, figure.left[0], figure.y_range)


def axis_parts(figure: Any) -> dict[str, tuple[Any, str]]:
    """What `show_axes` sets from the chart."""
    parts = {"title": (figure.title, "text")} if figure.title else {}
    for name, model, extent in (("x", figure.below[0], figure.x_range), ("y", figure.left[0], figure.y_range)):
        owners = {"axis_label": model, "args": model.formatter, "min_interval": model.ticker}
        parts |= {f"{name} {key}": (owner, key) for key, owner in (owners | {"start": extent, "end": extent}).items()}
    return parts


def _show_axis(axis: Axis, model: Any, extent: Any) -> None:
    log, zero = axis.scale.log, axis.scale.zero
    _update(model, axis_label=_plain(axis.label))
    _update(
        model.formatter, args={"numbered": axis.numbered, "log": log, "zero": round(math.log10(zero)) if zero else None}
    )
    _update(model.ticker, min_interval=int(log or axis.whole))
    _update(extent, start=axis.ends[0], end=axis.ends[1])


def _update(model: Any, **values: Any) -> None:
    """Bokeh validates a property even when its value stays the same."""
    for name, value in values.items():
        if getattr(model, name) != value:
            setattr(model, name, value)


def _plain(text: str) -> str:
    """Bokeh would typeset a label that starts with $$, \\[ or \\( as mathematics."""
    return f"\u200b{text}" if text.startswith(("$", "\\")) else text
