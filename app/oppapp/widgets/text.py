"""A pane for text that changes often, or that holds a visitor's own words."""

from collections.abc import Callable
from typing import Any

import param
from markupsafe import escape

from oppapp.charts.markup import tag
from oppapp.runtime.components import OverridableComponent


class Text(OverridableComponent):
    """Shows `Markup` as HTML, and anything else as plain text.

    ``on_pick`` gets the ``data-pick`` and any ``data-step`` of the element clicked.
    """

    script, style = "text.js", "text.css"

    content = param.String("")
    aria_role = param.String("")
    seen = param.Boolean(None, doc="Start it at False to have it set once a browser shows this pane.")
    steady = param.Boolean(False, doc="It never gets lower at one width, so that what is around it holds still.")
    sent = param.Integer(0, doc="The browser reports this number back once it has painted.")

    def __init__(
        self, content: Any = "", on_pick: Callable[[int, int | None], None] | None = None, **params: Any
    ) -> None:
        super().__init__(content=str(escape(content)), **{"margin": 0, "sizing_mode": "stretch_width", **params})
        self._on_pick = on_pick
        self.painted = 0

    def show(self, content: Any) -> None:
        self.change(content=str(escape(content)))

    def tell(self, problem: str) -> None:
        """Show a problem, or nothing."""
        self.show(tag("p", problem, class_="note problem") if problem else "")

    def receive(self, message: dict[str, Any]) -> None:
        if message.get("seen"):
            self.seen = True
        elif isinstance(message.get("painted"), int):
            self.painted = message["painted"]
        elif self._on_pick and isinstance(message.get("picked"), int):
            step = message.get("step")
            self._on_pick(message["picked"], step if isinstance(step, int) else None)
