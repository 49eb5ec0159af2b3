"""What a saved figure holds, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from oppapp.charts.chart import Chart

FORMATS = ("svg", "pdf", "png")


@dataclass(frozen=True)
class Figure:
    """From top to bottom. A legend is made from the charts; ``caption`` is paragraphs of text or `Markup`."""

    title: str
    charts: Sequence[Chart] = ()
    table: Markup | None = None
    caption: Sequence[str] = ()
