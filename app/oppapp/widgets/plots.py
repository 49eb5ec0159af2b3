"""HoloViews plots as cards, which wrap to suit the page and can each be enlarged."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import holoviews as hv
import panel as pn
from bokeh import models

from oppapp.charts.chart import Picture
from oppapp.charts.figure import Figure
from oppapp.charts.legend import legend_of
from oppapp.charts.live_figure import size_text
from oppapp.charts.markup import tag
from oppapp.charts.read_holoviews import chart_of_figure
from oppapp.widgets.card_shell import CardShell, cell
from oppapp.widgets.layout import box
from oppapp.widgets.text import Text

_LEAST_HEIGHT = 280


class PlotCard(CardShell):
    """The card gives the plot its size, and shows its title and legend. Only hovering is left of its tools."""

    def __init__(self, plot: Any, title: str, caption: Sequence[str], least: int) -> None:
        self.figure = figure = hv.render(plot, backend="bokeh")
        chart = chart_of_figure(figure)
        title = title or chart.title
        super().__init__(title, '"plot" 1fr / 1fr', least=least)
        self.figure_to_save = lambda: Figure(title, [replace(chart, title="")], caption=caption)
        place = cell("plot")
        figure.update(title=None, frame_width=None, frame_height=None, width=None, height=None, min_height=None)
        figure.update(output_backend="canvas")  # WebGL is slow to start, and these are small
        figure.update(toolbar_location=None, background_fill_color=None, border_fill_color=None, **place)
        for legend in figure.select(models.Legend):
            legend.visible = False
        figure.xaxis.major_label_policy = models.NoOverlap(min_distance=1)
        figure.toolbar.update(active_drag=None, active_scroll=None)
        figure.toolbar.tools = [tool for tool in figure.toolbar.tools if isinstance(tool, models.HoverTool)]
        self.layout.extend(
            [
                Text(legend_of(Picture({"plot": chart}, "")), styles={"grid-area": "legend"}),
                Text(tag("p", " ".join(caption), class_="quiet"), styles={"grid-area": "caption"}),
            ]
        )
        self.add_parts({"plot": ("plot", pn.pane.Bokeh(figure, **place))})

    def magnify(self, magnified: bool) -> None:
        size_text(self.figure, magnified)


class Plots:
    """A place for plots. ``least`` is each one's least height in pixels."""

    def __init__(self, least: int = _LEAST_HEIGHT) -> None:
        self._least = least
        self.layout = box("plots")

    def show(self, *plots: Any, title: str = "", caption: Sequence[str] = ()) -> None:
        """Without a ``title`` each card takes its plot's. The ``caption`` also goes with a saved figure."""
        self.layout.objects = [PlotCard(plot, title, caption, self._least).layout for plot in plots]
