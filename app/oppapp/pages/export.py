"""Taking results away: files, code and a link."""

import base64
from dataclasses import replace
from functools import partial
from typing import Any

from oppapp.charts.markup import tag
from oppapp.export.downloads import DOWNLOADS
from oppapp.export.snippet import as_python
from oppapp.pages.page import Page, beside, section
from oppapp.state.links import Link
from oppapp.views.readout import readout
from oppapp.widgets.browser import Browser
from oppapp.widgets.inputs import Buttons
from oppapp.widgets.layout import box, stack
from oppapp.widgets.sidebar import CONTROLS
from oppapp.widgets.task import Task
from oppapp.widgets.text import Text


class ExportPage(Page):
    controls = CONTROLS - {"lesson"}

    def build(self) -> Any:
        self._task, self._browser = Task(self.workspace.updates), Browser()
        self._moment, self._code, self._link = Text(), Text(), Text()
        files = [
            box(
                "labelled",
                Buttons({download.label: partial(self._download, name)}, "outlined", width=120),
                Text(tag("p", tag("b", name), " ", download.summary, class_="quiet"), css_classes=["words"]),
                margin=(2, 0),
            )
            for name, download in DOWNLOADS.items()
        ]
        return stack(
            section(
                "Download",
                "Every file describes the moment that the Lab page shows.",
                self._moment,
                beside(*files),
                self._task.layout,
            ),
            section(
                "Copy as Python",
                "These lines reproduce the numbers on the screen.",
                self._code,
                Buttons({"Copy code": self._copy_code}),
            ),
            section(
                "Link",
                "The address holds the settings, the step and the point. It never holds an uploaded file, "
                "or a notebook's own problem, regressor or scheme: opening it says what is missing.",
                self._link,
                Buttons({"Copy link": self._copy_link}),
            ),
            self._browser,
        )

    def draw(self) -> None:
        if snapshot := self.lab.snapshot:
            self._moment.show(readout(snapshot.scene))
            self._code.show(tag("pre", as_python(snapshot)))
            self._link.show(tag("pre", Link(snapshot.request).query() or "(the default screen: the plain address)"))

    def _download(self, name: str) -> None:
        if snapshot := self.lab.snapshot:
            shown = replace(snapshot, lesson=self.lab.lesson)
            self._task.start(
                lambda job: base64.b64encode(DOWNLOADS[name].make(shown, job.check).encode()).decode(),
                lambda content: self._browser.send(filename=name, base64=content),
                f"Writing {name}",
            )

    def _copy_code(self) -> None:
        if snapshot := self.lab.snapshot:
            self._browser.send(text=as_python(snapshot))

    def _copy_link(self) -> None:
        if snapshot := self.lab.snapshot:
            self._browser.send(query=Link(snapshot.request).query())
