"""What the dashboard needs from a page, and the pieces that pages are laid out with."""

from collections.abc import Callable, Collection
from typing import Any

from oppapp.charts.markup import join, tag
from oppapp.widgets.layout import box, grid
from oppapp.widgets.sidebar import CONTROLS
from oppapp.widgets.text import Text
from oppapp.widgets.workspace import Workspace


class Page:
    views: tuple[str, ...] = ()  # drawn only while the page is open
    controls: Collection[str] = CONTROLS  # those of the sidebar that act on the page; with none it has no sidebar

    def __init__(self, workspace: Workspace, go_to: Callable[[str], None]) -> None:
        self.workspace, self.lab, self.go_to = workspace, workspace.lab, go_to
        self.cards = {name: workspace.card(name) for name in self.views}
        self.layout = self.build()

    def build(self) -> Any:
        raise NotImplementedError

    def draw(self) -> None:
        """Called after every change, while the page is open."""

    def leave(self) -> None:
        """Called when another page is opened."""


class ViewsPage(Page):
    """A page that only arranges views, each as many of 24 columns wide as ``widths`` says."""

    widths: tuple[int, ...]

    def build(self) -> Any:
        return grid([card.layout for card in self.cards.values()], self.widths)


def section(title: str, explanation: str, *parts: Any) -> Any:
    """A framed part of a page."""
    head = Text(join([tag("h2", title), tag("p", explanation, class_="quiet")]))
    return box("section", head, *parts, margin=(8, 0, 0, 0))


def beside(*parts: Any) -> Any:
    """Controls in a row that wraps."""
    return box("beside", *parts)
