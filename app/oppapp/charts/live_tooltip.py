"""One line about the mark that is nearest to the pointer."""

from typing import Any

from bokeh import models

_STYLE = "width: max-content; max-width: 250px; white-space: normal; overflow-wrap: anywhere; font-size: 12px"
_BOX = f'<div class="bk-tooltip-row-value" style="{_STYLE}">@layer{{custom}}</div>'
# The result is shown as plain text, so a visitor's column names are safe in it.
_TEXT = """
const [label, names, start, values] = tips.data.hover[value]
const count = values.length / names.length, row = special_vars.index - start
const parts = names.map((name, k) => [name, values[k * count + row]]).filter(([, v]) => !Number.isNaN(v))
const digits = (v) => (Math.abs(v) < 1e4 || Math.abs(v) > 1e12 ? v.toPrecision(6) : v.toFixed(2))
const told = parts.map(([name, v]) => [name, "=", Number(digits(v))].join("\\u00a0"))
return (label ? label + ": " : "") + told.join(", ")
"""
# Bokeh would take the first mark that the pointer touches.
_NEAREST = """
const {vars, data_source} = cb_data, {sx, sy, glyph_view: marks, indices} = vars
if (pointer && Math.hypot(sx - pointer.data.sx[0], sy - pointer.data.sy[0]) < 12) return false
const telling = indices.filter((i) => tips.data.hover[data_source.data.layer[i]]?.[1].length)
const distance = (i) => Math.hypot(marks.sx[i] - sx, marks.sy[i] - sy)
return vars.index === telling.reduce((best, i) => (distance(i) < distance(best) ? i : best), telling[0])
"""


def add_tooltip(figure: Any, tips: Any, pointer: Any) -> None:
    """``tips`` holds `tips_of`. No tooltip covers the last click that ``pointer``, if given, has recorded."""
    hover = models.HoverTool(
        tooltips=_BOX,
        formatters={"@layer": models.CustomJSHover(args={"tips": tips}, code=_TEXT)},
        # A module would be fetched while the chart is half built, and a resize just then fails.
        filters={"@layer": models.CustomJS(args={"tips": tips, "pointer": pointer}, code=_NEAREST, module=False)},
        attachment="above",
        renderers=[renderer for renderer in figure.renderers if renderer.name == "scatter"],
    )
    figure.toolbar.tools = [hover]
