"""The frame around charts: a title, tools in the corner, and a grid that suits the room it has."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import param

from oppapp.charts.figure import Figure
from oppapp.charts.markup import tag
from oppapp.runtime.components import Component
from oppapp.widgets.inputs import Buttons
from oppapp.widgets.layout import box
from oppapp.widgets.save_menu import SaveMenu
from oppapp.widgets.text import Text

LEAST_HEIGHT = 250  # pixels for a card's charts, which leaves about 200 between the axes
_LEAST_STACKED = 120  # for a strip below another chart
_EVERY_PART = "all"


class EnlargeButton(Component):
    """``on_toggle`` hears whether the card now fills the window, and whether that is wide enough for large marks."""

    script, style = "enlarge.js", "controls.css"

    subject = param.String("")

    def __init__(self, subject: str, on_toggle: Callable[[bool, bool], Any]) -> None:
        super().__init__(subject=subject, margin=0)
        self._on_toggle = on_toggle

    def receive(self, message: dict[str, Any]) -> None:
        self._on_toggle(bool(message.get("enlarged")), bool(message.get("wide")))


def _nothing_to_save() -> Figure:
    raise ValueError("There is nothing to save yet.")


def _template(rows: list[tuple[list[str], str]], columns: str) -> str:
    """A CSS grid with a card's title and legend above the rows, and its caption below."""
    count = len(rows[0][0])
    rows = [(["title"] * count, "auto"), (["legend"] * count, "auto"), *rows, (["caption"] * count, "auto")]
    return " ".join(f'"{" ".join(names)}" {height}' for names, height in rows) + f" / {columns}"


def _templates(areas: str, least: int) -> dict[str, str]:
    """The grid as given, and for a phone the same parts one below the other, with the table last."""
    given, columns = areas.split("/")
    rows = [(names.split(), height.strip()) for names, height in re.findall(r'"([^"]*)"([^"]*)', given)]
    shares: dict[str, float] = {}  # 0 for a row that is as high as its text
    for names, height in rows:
        flexible = re.search(r"([\d.]+)fr", height)
        shares |= {name: float(flexible[1]) if flexible else 0 for name in names if name not in shares}
    largest = max(shares.values())
    stacked, in_window = [], []
    for name in sorted(shares, key=lambda name: name == "table"):
        pixels = max(round(min(least, LEAST_HEIGHT) * shares[name] / largest), _LEAST_STACKED)
        stacked.append(([name], f"{pixels}px" if shares[name] and name != "table" else "auto"))
        in_window.append(([name], f"minmax({_LEAST_STACKED}px, {shares[name]}fr)" if shares[name] else "auto"))
    one_column = "minmax(0, 1fr)"
    return {
        "--wide": _template(rows, columns),
        "--stacked": _template(stacked, one_column),
        "--stacked-in-window": _template(in_window, one_column),
    }


class CardShell:
    """``areas`` is a CSS grid of the parts, ``least`` their least height in pixels, ``extra`` a control for the title.

    Enlarged, it fills the window and offers to show one part alone.
    """

    def __init__(self, title: str, areas: str, extra: Any = None, least: int = LEAST_HEIGHT) -> None:
        self._areas, self._least = areas, least
        self._parts: dict[str, tuple[str, Any]] = {}  # by area: what it is called, and its pane
        self._alone, self._blank = _EVERY_PART, False
        self._while_enlarged: list[Any] = []
        self.offer_when_enlarged: Callable[[], list[Any]] = list  # controls that the card would cover
        self.title, self.enlarge = (
            Text(tag("h2", title), css_classes=["words"], sizing_mode=None),
            EnlargeButton(title, self._toggled),
        )
        self._tools = box("tools", sizing_mode=None)
        self._title_row = box("title", self.title, *[extra] * (extra is not None), self._tools)
        self.add_tool(self.enlarge)
        self.figure_to_save: Callable[[], Figure] = _nothing_to_save
        self.add_tool(SaveMenu(title, lambda: self.figure_to_save()))
        self.layout = box("card", self._title_row, styles={**_templates(areas, least), "--least": f"{least}px"})

    def add_tool(self, button: Any) -> None:
        """Put an icon button in the corner, left of those that are there."""
        self._tools.append(button)
        self._title_row.styles = {"grid-area": "title", "--tools": str(len(self._tools))}

    def add_parts(self, parts: dict[str, tuple[str, Any]]) -> None:
        self._parts |= parts
        self.layout.extend([pane for _, pane in parts.values()])

    def magnify(self, magnified: bool) -> None:
        """Called when the card starts or stops filling a wide window."""

    def blank(self, blank: bool) -> None:
        """Hide the parts, or show them again."""
        if blank != self._blank:
            self._blank = blank
            self._show_alone(self._alone)

    def _toggled(self, enlarged: bool, wide: bool) -> None:
        self.magnify(enlarged and wide)
        if enlarged and not self._while_enlarged:  # built on first use, since every widget slows the page's opening
            labels = {_EVERY_PART: _EVERY_PART} | {name: label for name, (label, _) in self._parts.items()}
            self._labels = labels if len(set(labels.values())) == len(labels) else {name: name for name in labels}
            actions = {label: partial(self._show_alone, name) for name, label in self._labels.items()}
            self._chooser = Buttons(actions, "choice", chosen=_EVERY_PART)
            self._while_enlarged = [*self.offer_when_enlarged(), *[self._chooser] * (len(self._parts) > 1)]
            self._title_row.extend(self._while_enlarged)
        for control in self._while_enlarged:
            control.visible = enlarged
        if self._alone != _EVERY_PART:
            self._show_alone(_EVERY_PART)

    def _show_alone(self, chosen: str) -> None:
        if chosen != self._alone:
            self._alone, self._chooser.chosen = chosen, self._labels[chosen]
            areas = self._areas if chosen == _EVERY_PART else f'"{chosen}" 1fr / 1fr'
            self.layout.styles = {**self.layout.styles, **_templates(areas, self._least)}
        for name, (_, pane) in self._parts.items():
            pane.visible = not self._blank and chosen in (name, _EVERY_PART)


def cell(area: str, *, tall_as_its_text: bool = False) -> dict[str, Any]:
    """The parameters that make a pane fill one area of a card."""
    classes = ["cell", *["table"] * (area == "table"), *["whole"] * tall_as_its_text]
    # With sizing_mode="stretch_both" instead, Panel would stretch the card and every layout around it too.
    sizing = {"sizing_mode": None, "width_policy": "max", "height_policy": "max"}
    return {"styles": {"grid-area": area}, "css_classes": classes, "margin": 0, **sizing}
