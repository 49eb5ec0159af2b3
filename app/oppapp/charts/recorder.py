"""Turns a view's pictures into the parts of a reel's frames, by drawing them on live charts that nobody sees."""

import numpy as np

from oppapp.charts.chart import Chart, Picture
from oppapp.charts.legend import texts_of
from oppapp.charts.live import LiveChart
from oppapp.charts.reel import Grid, Part


class Recorder:
    """A part's name starts with the view's. For one thread at a time."""

    def __init__(self, view: str, *, magnified: bool = False) -> None:
        self._view, self._magnified = view, magnified
        self.charts: dict[str, LiveChart] = {}

    def parts(self, picture: Picture, *, table: bool = True, targets: bool = False) -> dict[str, Part]:
        """``targets`` adds where a click selects a rule, for a page that has no server to ask."""
        parts = {name: Part(str(html)) for name, html in texts_of(picture).items()}
        if table and picture.table:
            parts["table"] = Part(str(picture.table()))
        for name, chart in picture.charts.items():
            if name not in self.charts:
                self.charts[name] = LiveChart(chart)
                if self._magnified:
                    self.charts[name].magnify(True)
            self.charts[name].draw(chart)
            grids = grids_of(chart)
            for part, (model, attribute) in self.charts[name].moving_parts().items():
                parts[f"{name}/{part}"] = Part(getattr(model, attribute), grids if attribute == "data" else {})
            if targets and chart.targets:
                parts[f"{name}/targets"] = Part(_targets(chart), grids)
        return {f"{self._view}/{name}": part for name, part in parts.items()}


def grids_of(chart: Chart) -> dict[str, Grid]:
    """For each column that holds places on the chart."""
    across, up = Grid.along(*chart.x.ends), Grid.along(*chart.y.ends)
    return {"x": across, "xs": across, "y": up, "ys": up}


def _targets(chart: Chart) -> list[dict]:
    return [
        {
            "x": chart.x.position(each.x),
            "y": chart.y.position(each.y),
            "rules": np.asarray(each.rules, "<i4"),
            "steps": None if each.steps is None else np.asarray(each.steps, "<i4"),
        }
        for each in chart.targets
    ]
