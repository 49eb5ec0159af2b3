"""What surrounds every page: the header, and the sidebar with the button that opens it."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as mui
import param

from oppapp.runtime.components import Component
from oppapp.widgets.layout import box
from oppapp.widgets.theme import LOGO, PAGE_STYLE, THEME


class SidebarOpener(Component):
    script, style = "opener.js", "controls.css"

    opened = param.Boolean(None, doc="None leaves it to the window's width.")

    def __init__(self, on_toggle: Callable[[bool], Any]) -> None:
        super().__init__(margin=0, css_classes=["opener"])
        self._on_toggle = on_toggle

    def receive(self, message: dict[str, Any]) -> None:
        self.opened = bool(message.get("opened"))
        self._on_toggle(self.opened)


def _get_busy_watchers() -> list[Any]:
    return list(pn.state.param.watchers.get("busy", {}).get("value", []))


def _create_page(**params: Any) -> Any:
    """Return a Material page that ignores ``pn.state.busy``.

    That flag belongs to the process, so each event of one visitor would send two messages to every visitor.
    """
    existing = _get_busy_watchers()
    page = mui.Page(busy_indicator=None, **params)
    for watcher in _get_busy_watchers():
        if watcher not in existing:
            pn.state.param.unwatch(watcher)
    return page


class Frame:
    """Material's own drawer is not used: on a phone it opens over the page."""

    def __init__(self, **options: Any) -> None:
        self.header, self.side, self.main = box("tabs"), box("side"), box("pages")
        self._opener = SidebarOpener(self._open_sidebar)
        self.page = _create_page(
            title="Opposites Lab",
            logo=LOGO,
            meta_icon=LOGO,
            header=[self.header],
            main=[box("frame", self.side, self.main)],
            theme_config=THEME,
            sx=PAGE_STYLE,
            **options,
        )

    def fill(self, header: list[Any], side: list[Any], main: list[Any]) -> None:
        self.header.objects, self.side.objects, self.main.objects = [*header, self._opener], side, main

    def offer_sidebar(self, offered: bool) -> None:
        self.side.visible = self._opener.visible = offered

    def _open_sidebar(self, opened: bool) -> None:
        self.side.css_classes = ["side", "open" if opened else "closed"]
