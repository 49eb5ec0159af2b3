"""A whole figure: title, legend, charts, table and caption."""

from collections.abc import Sequence

from oppapp.charts.chart import Chart
from oppapp.charts.figure import Figure
from oppapp.charts.printed import axes, flow
from oppapp.charts.printed.layers import draw_layers, legend_of
from oppapp.charts.printed.sheet import QUIET, Box, Font, Sheet, new_sheet
from oppapp.charts.printed.tables import draw_markup, width_wanted

# In points. The narrow figure suits a paper's text width, and the wide one a slide.
_NARROW, _WIDE, _MARGIN, _GAP = 480, 720, 10, 7
_TALL, _LOW = 230, 90  # a frame; and one that only accompanies the frame above it
_MOST_ACROSS, _MOST_NAMES = 4, 12  # charts in a row; named ticks in a narrow figure
_TITLE, _TABLE, _CAPTION = Font(13, bold=True), Font(10), Font(9, QUIET)


def render(figure: Figure, file_format: str, dots_per_inch: float) -> bytes:
    rows = _rows(figure.charts)
    width = _width(figure, rows)
    with new_sheet() as sheet:
        top = draw_markup(sheet, figure.title, _TITLE, _MARGIN, _MARGIN, width)
        top = flow.draw_lines(sheet, flow.wrap(legend_of(figure.charts), width), _MARGIN, top) + _GAP
        top = _draw_charts(sheet, rows, top, width)
        if figure.table:
            top = draw_markup(sheet, figure.table, _TABLE, _MARGIN, top, width)
        for paragraph in figure.caption:
            top = draw_markup(sheet, paragraph, _CAPTION, _MARGIN, top + _GAP / 2, width)
        return sheet.to_bytes(width + 2 * _MARGIN, top + _MARGIN, file_format, dots_per_inch)


def _width(figure: Figure, rows: list[Sequence[Chart]]) -> float:
    if figure.table and not rows:  # blank room would only make its words smaller on a slide
        return min(max(width_wanted(figure.table, _TABLE), _NARROW), _WIDE)
    crowded = any(len(row) > 1 or len(row[0].x.names) > _MOST_NAMES for row in rows)
    return _WIDE if figure.table or crowded else _NARROW


def _rows(charts: Sequence[Chart]) -> list[Sequence[Chart]]:
    across = 1 if all(chart.stacked for chart in charts) else min(len(charts), _MOST_ACROSS)
    return [charts[start : start + across] for start in range(0, len(charts), across)]


def _draw_charts(sheet: Sheet, rows: list[Sequence[Chart]], top: float, width: float) -> float:
    heights = [_LOW if index and row[0].stacked else _TALL for index, row in enumerate(rows)]
    rooms = (axes.room_to_the_left(chart, height) for row, height in zip(rows, heights, strict=True) for chart in row)
    indent = max(rooms, default=0)  # the same for all, so that the frames line up
    for row, height in zip(rows, heights, strict=True):
        each = width / len(rows[0])
        inner = each - indent - 2 * _GAP
        top += max(map(axes.room_above, row))
        for column, chart in enumerate(row):
            left = _MARGIN + column * each
            frame = Box(left + indent, top, inner, height)
            axes.draw_axes(sheet, chart, frame, left)
            draw_layers(sheet, chart, frame)
        top += height + max(axes.room_below(chart, inner) for chart in row)
    return top
