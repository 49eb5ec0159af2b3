"""A long job on a page, with its progress, its Cancel button and its message."""

import asyncio
from collections.abc import Callable
from typing import Any

import panel as pn

from oppapp.charts.markup import join, tag
from oppapp.runtime.updates import UpdateQueue
from oppapp.runtime.workers import Job, launch, reporting
from oppapp.widgets.inputs import Buttons
from oppapp.widgets.text import Text


class Task:
    """Starting again supersedes the job that is running."""

    def __init__(self, updates: UpdateQueue) -> None:
        self._updates = updates
        self._task: asyncio.Task[None] | None = None
        self.status = Text(aria_role="status", align="center")
        self._cancel = Buttons({"Cancel": self.cancel}, "outlined", visible=False)
        self.layout = pn.Row(self._cancel, self.status, sizing_mode="stretch_width", margin=0, styles={"gap": "8px"})
        updates.on_close(self._stop)

    def start[T](self, work: Callable[[Job], T], done: Callable[[T], Any], doing: str = "Working") -> None:
        """``work`` runs in a thread; ``done`` may change the page."""
        self._stop()
        self._task = launch(self._run(work, done, doing))

    def cancel(self) -> None:
        self._stop()
        self._say("Cancelled.", running=False)

    def refuse(self, problem: str) -> None:
        """Say why there is no job, in place of any that is running."""
        self._stop()
        self._complain(problem)

    def _complain(self, problem: str) -> None:
        self._say(tag("p", problem, class_="note problem"), running=False)

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()

    def _say(self, content: Any, *, running: bool) -> None:
        def update() -> None:
            self.status.show(content)
            self._cancel.visible = running

        self._updates.draw(update)

    async def _run[T](self, work: Callable[[Job], T], done: Callable[[T], Any], doing: str) -> None:
        job = Job()

        def waiting() -> None:
            bar = tag("progress", value=job.done, max=job.total) if job.total else tag("progress")
            self._say(
                join([bar, f" {doing}", f": {job.done:,} of {job.total:,}" if job.total else "…"]),
                running=True,
            )

        def finish() -> None:
            with reporting(self._complain):
                done(result)

        with reporting(self._complain):
            result = await job.run(lambda: work(job), waiting)
            self._say("", running=False)
            self._updates.draw(finish)
