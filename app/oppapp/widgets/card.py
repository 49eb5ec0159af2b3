"""A view on the screen: title, legend, charts, table and caption."""

from collections.abc import Callable
from typing import Any

import panel as pn

from oppapp.charts.chart import Picture
from oppapp.charts.legend import texts_of, title_of
from oppapp.charts.live import LiveChart
from oppapp.widgets.card_shell import LEAST_HEIGHT, CardShell, cell
from oppapp.widgets.text import Text


class Card(CardShell):
    """``areas`` names the picture's charts and any ``table``."""

    def __init__(
        self,
        title: str,
        areas: str,
        on_point: Callable[[dict[int, float]], None] | None = None,
        on_rule: Callable[[int, int | None], None] | None = None,
        extra: Any = None,
        least: int = LEAST_HEIGHT,
    ) -> None:
        super().__init__(title, areas, extra, least)
        self._heading, self._on_point, self._on_rule = title, on_point, on_rule
        self._picture: Picture | None = None
        self._tabled: Picture | None = None
        self._hurried = False
        self.charts: dict[str, LiveChart] = {}
        self._legend = Text(steady=True, styles={"grid-area": "legend"})
        self._caption = Text(on_pick=on_rule, steady=True, styles={"grid-area": "caption"})
        self._table = Text(on_pick=on_rule, **cell("table", tall_as_its_text=not least))
        self._texts = {"legend": self._legend, "caption": self._caption, "table": self._table}
        self.magnified = False
        self.layout.extend([self._legend, self._caption])
        if "table" in areas:
            self.add_parts({"table": ("table", self._table)})

    def draw(self, picture: Picture, *, hurried: bool = False, table: bool = True) -> None:
        """Without ``table``, an earlier picture's may stay."""
        if picture is not self._picture or hurried < self._hurried:
            self._picture, self._hurried = picture, hurried
            self._draw_charts(picture)
            self.title.show(title_of(self._heading, picture))
            for name, content in texts_of(picture).items():
                self._texts[name].show(content)
        if picture is not self._tabled and (table or not self._tabled):
            self._tabled = picture
            self._table.show(picture.table() if picture.table else "")

    def moving_parts(self) -> dict[str, tuple[Any, str]]:
        """All that `draw` changes, under the names that a `Recorder` gives."""
        charts = {
            f"{name}/{key}": part for name, live in self.charts.items() for key, part in live.moving_parts().items()
        }
        return {name: (text, "content") for name, text in self._texts.items()} | charts

    def magnify(self, magnified: bool) -> None:
        self.magnified = magnified
        for live in self.charts.values():
            live.magnify(magnified)

    def _draw_charts(self, picture: Picture) -> None:
        self.blank(bool(picture.apology))
        if self.charts or not picture.charts:
            for name, chart in picture.charts.items():
                self.charts[name].draw(chart, hurried=self._hurried)
            return
        self.charts = {name: LiveChart(chart, self._on_point, self._on_rule) for name, chart in picture.charts.items()}
        parts = {}
        for name, live in self.charts.items():
            place = cell(name)
            live.figure.update(name=name, css_classes=place["css_classes"], sizing_mode=place["sizing_mode"])
            live.figure.styles = {**live.figure.styles, **place["styles"]}
            parts[name] = live.chart.title.split(":")[0] or name, pn.pane.Bokeh(live.figure, **place)
        self.add_parts(parts)
