"""Turning what is typed into the focus, or saying why it cannot be."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from oppapp.charts.markup import tag
from oppapp.state.lab import LabState
from oppapp.state.scene import Focus, Scene
from oppapp.widgets.text import Text

type Reader = Callable[[Scene, str], dict[str, Any]]  # gives parts of the focus, or raises ValueError


class TypedFocus:
    def __init__(self, lab: LabState) -> None:
        self._lab = lab
        self._refused_at: Focus | None = None
        self.problem = Text()

    def take(self, read: Reader, text: str) -> None:
        if snapshot := self._lab.snapshot:
            try:
                # A second field may be edited before the first one's answer is drawn.
                parts = read(replace(snapshot.scene, focus=self._lab.focus), text)
            except ValueError as error:
                self._refused_at = self._lab.focus
                self.problem.show(tag("p", str(error), class_="note problem", role="alert"))
            else:
                self.forget()
                self._lab.look(**parts)

    @property
    def refused(self) -> bool:
        """A refused text stays in its field to be mended, until the visitor looks elsewhere."""
        return self._refused_at is self._lab.focus

    def forget(self) -> None:
        self._refused_at = None
        self.problem.tell("")
