"""The icon in a card's corner that saves it as a figure."""

import asyncio
import base64
import re
from collections.abc import Callable
from typing import Any

import param

from oppapp.charts.figure import FORMATS, Figure
from oppapp.charts.printed import figure_bytes
from oppapp.runtime.components import Component
from oppapp.runtime.workers import Job, launch, reporting

_LONGEST_NAME = 60


class SaveMenu(Component):
    """``describe`` is called in a worker thread, and raises ValueError if there is nothing to save."""

    script, style, helpers = "save_menu.js", "controls.css", ("download.js",)

    subject = param.String("")
    formats = param.List(list(FORMATS))

    def __init__(self, subject: str, describe: Callable[[], Figure]) -> None:
        super().__init__(subject=subject, margin=0)
        self._describe = describe
        self._task: asyncio.Task[None] | None = None

    def receive(self, message: dict[str, Any]) -> None:
        if message.get("format") in FORMATS and (self._task is None or self._task.done()):
            self._task = launch(self._save(message["format"]))

    async def _save(self, file_format: str) -> None:
        def work() -> dict[str, str]:
            figure = self._describe()
            name = "-".join(re.findall(r"\w+", figure.title.lower().replace("'", "")))[:_LONGEST_NAME] or "figure"
            content = base64.b64encode(figure_bytes(figure, file_format)).decode()
            return {"filename": f"{name}.{file_format}", "base64": content}

        with reporting(lambda problem: self.send(problem=problem)):
            self.send(**await Job().run(work))
