"""Boxes that fit any screen. What each kind does at each width is in static/layout.css."""

from collections.abc import Sequence
from typing import Any

import panel as pn

from oppapp.runtime.assets import read_static_text

_CSS = read_static_text("layout.css")


def stack(*parts: Any, **params: Any) -> Any:
    """Return a column as wide as its parent. Without ``min_width``, Panel would make it as wide as its widest part."""
    return pn.Column(*parts, **{"sizing_mode": "stretch_width", "min_width": 0, "margin": 0, **params})


def box(kind: str, *parts: Any, **params: Any) -> Any:
    made = stack(*parts, css_classes=[kind], stylesheets=[_CSS], **params)
    made.param.watch(_mark_if_hidden, "visible")
    return made


def _mark_if_hidden(event: Any) -> None:
    """Our style sheet comes after Bokeh's, so it would show a grid that Bokeh hides."""
    others = [name for name in event.obj.css_classes if name != "hidden"]
    event.obj.css_classes = others if event.new else [*others, "hidden"]


def grid(cards: Sequence[Any], widths: Sequence[int]) -> Any:
    """Cards in rows of 24 columns, or one below the other where the page is narrow."""
    for card, width in zip(cards, widths, strict=True):
        card.styles = {**card.styles, "--span": str(width)}
    return box("cards", *cards)
