"""Charts as plain data. A view describes one once; Bokeh streams it, and HoloViews composes it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from oppapp.charts.colours import SHADES
from oppapp.state.scales import EVEN, AxisScale
from oppcore.checks import Array, Indices

type Range = tuple[float, float]
type Colours = str | tuple[str, ...]


@dataclass(frozen=True)
class Layer:
    """Marks of one ``kind`` (image, area, line, scatter or text) and one style.

    ``data`` holds the columns x and y, and any that ``hover`` (label -> column) shows. Lines break at NaN.
    ``colour`` is one for all, or one for each of as many equal parts: a line, an area or a point each.
    ``style`` holds Bokeh glyph properties. A layer with a ``label`` appears in the legend.
    """

    kind: str
    data: dict[str, Any]
    colour: Colours
    label: str = ""
    style: dict[str, Any] = field(default_factory=dict)
    hover: dict[str, str] = field(default_factory=dict)
    still: bool = False  # a line of the backdrop, which lies below the rest and is not sent again with them

    def __len__(self) -> int:
        return len(self.data["x"])

    @property
    def colours(self) -> tuple[str, ...]:
        return (self.colour,) if isinstance(self.colour, str) else self.colour

    def parts(self) -> Iterator[tuple[str, slice]]:
        """Each colour, and the rows of ``data`` that have it."""
        size = len(self) // max(len(self.colours), 1)
        return ((colour, slice(n * size, (n + 1) * size)) for n, colour in enumerate(self.colours))


@dataclass(frozen=True)
class Axis:
    label: str
    range: Range
    scale: AxisScale = EVEN
    ticks: int = 4  # about as many
    numbered: bool = True  # False above a chart that shows the same axis
    whole: bool = False  # whether only whole numbers get one
    names: tuple[tuple[float, str], ...] = ()  # in a saved figure, these places and words take the place of numbers

    @classmethod
    def around(
        cls, label: str, low: float, high: float, scale: AxisScale = EVEN, margins: Range = (0.05, 0.05)
    ) -> Axis:
        """``margins`` are the room below and above, as shares of the width."""
        start, end = scale.position([low, high]).tolist()
        width = (end - start) or abs(end) or 1.0
        start, end = scale.value([start - margins[0] * width, end + margins[1] * width]).tolist()
        return cls(label, (start, end), scale)

    def position(self, values: ArrayLike) -> Array:
        """Where values are drawn, in a unit that is even on the screen."""
        return self.scale.position(values)

    @property
    def ends(self) -> Range:
        """The range, as positions."""
        start, end = np.log10(self.range).tolist() if self.scale.log else self.range
        return start, end

    def bare(self) -> Axis:
        """For the upper of two charts that share this axis."""
        return replace(self, label="", numbered=False)

    def share(self, values: ArrayLike) -> Array:
        """How far along the axis values are drawn, from 0 to 1."""
        start, end = self.ends
        return (self.position(values) - start) / (end - start)

    def at(self, shares: ArrayLike) -> Array:
        """The inverse of `share`."""
        start, end = self.ends
        return self.scale.value(start + np.asarray(shares) * (end - start))


class Targets(NamedTuple):
    """Places where a click selects a rule, and goes to a step if they have ``steps``."""

    x: Array
    y: Array
    rules: Indices
    steps: Indices | None = None


@dataclass(frozen=True)
class Chart:
    layers: list[Layer]  # bottom to top, within each kind
    x: Axis
    y: Axis
    title: str = ""
    kinds: tuple[str, ...] = ()  # of layer, beside line and scatter, that this chart has under any setting
    stacked: bool = False  # it lines up with a chart above or below
    moves: tuple[int, ...] = ()  # the inputs of the chosen point that a click or drag sets from x and y
    targets: tuple[Targets, ...] = ()  # the first with a place close to a click takes it, or else the last


@dataclass(frozen=True)
class Picture:
    """One view at one moment. Its table is a function because tables are refreshed less often."""

    charts: dict[str, Chart]
    caption: str
    table: Callable[[], Markup] | None = None
    made_by: str = ""  # the problem, scheme and method
    apology: str = ""  # why there is nothing to draw


def _columns(**columns: ArrayLike) -> dict[str, Any]:
    """Flat columns of one length; a single number is repeated."""
    arrays = {name: np.asarray(values, dtype=float).ravel() for name, values in columns.items()}
    length = next((len(values) for values in arrays.values() if len(values) != 1), 1)
    return {name: values if len(values) == length else values.repeat(length) for name, values in arrays.items()}


def _with_hover(
    kind: str, x: ArrayLike, y: ArrayLike, colour: Colours, label: str, style: dict, hover: Mapping | None
) -> Layer:
    shown = {f"h{index}": values for index, values in enumerate((hover or {}).values())}
    return Layer(kind, _columns(x=x, y=y, **shown), colour, label, style, dict(zip(hover or {}, shown, strict=True)))


def line(
    x: ArrayLike,
    y: ArrayLike,
    colour: Colours,
    label: str = "",
    *,
    width: float = 2,
    dash: str = "solid",
    alpha: float = 1,
    hover: Mapping[str, ArrayLike] | None = None,
) -> Layer:
    """One line, or one per row if x or y has two dimensions."""
    xs, ys = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    if xs.ndim == 2:
        xs, ys = (np.column_stack([values, np.full(len(values), np.nan)]) for values in (xs, ys))
    style = {"line_width": width, "line_dash": dash, "line_alpha": alpha}
    return _with_hover("line", xs, ys, colour, label, style, hover)


def links(
    x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, colour: Colours, label: str = "", **style: Any
) -> Layer:
    """Straight segments."""
    ends = _columns(x0=x0, y0=y0, x1=x1, y1=y1)
    x, y = (np.column_stack([ends[f"{name}0"], ends[f"{name}1"]]) for name in "xy")
    return line(x, y, colour, label, **style)


def areas(x: Array, y: Array, colours: tuple[str, ...], *, width: float, alpha: float, fill: float) -> Layer:
    """One outlined and filled shape per row and colour."""
    outlines = line(x, y, colours)
    return replace(outlines, kind="area", style={"line_width": width, "line_alpha": alpha, "fill_alpha": fill})


def dots(
    x: ArrayLike,
    y: ArrayLike,
    colour: Colours,
    label: str = "",
    *,
    size: float = 5,
    marker: str = "circle",
    alpha: float = 1,
    ring: bool = False,
    hover: Mapping[str, ArrayLike] | None = None,
) -> Layer:
    style = {
        "size": size,
        "marker": marker,
        "fill_alpha": 0 if ring else alpha,
        "line_alpha": alpha,
        "line_width": 2 if ring else 0,
    }
    return _with_hover("scatter", x, y, colour, label, style, hover)


def texts(x: ArrayLike, y: ArrayLike, words: list[str], colour: Colours) -> Layer:
    return Layer("text", {**_columns(x=x, y=y), "text": words}, colour)


def discs(
    x: ArrayLike, y: ArrayLike, numbers: list[str], colour: Colours, size: float = 17, **style: Any
) -> list[Layer]:
    """Numbered discs, for rules and for the steps of a construction."""
    return [dots(x, y, colour, size=size, **style), texts(x, y, numbers, "#ffffff")]


def image(shades: Array, values: Array, x_range: Range, y_range: Range, label: str) -> Layer:
    """Values on a grid, coloured by ``shades``, which run from 0 to 1."""
    (left, right), (bottom, top) = x_range, y_range
    data = {"image": [shades], "f": [values], "x": [left], "y": [bottom], "dw": [right - left], "dh": [top - bottom]}
    return Layer("image", data, SHADES[-1], label, hover={"f": "f"})
