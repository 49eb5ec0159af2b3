"""The whole dashboard: header, sidebar, pages, and the URL that follows them."""

import time
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name

from oppapp.charts.markup import tag
from oppapp.pages.ask import AskPage
from oppapp.pages.frame import Frame
from oppapp.pages.lab import LabPage
from oppapp.pages.page import Page, ViewsPage
from oppapp.pages.rules import RulesPage
from oppapp.runtime.updates import UpdateQueue, bind_to_queue
from oppapp.state.lab import LabState, RunRequest
from oppapp.state.lessons import LESSONS
from oppapp.state.links import PAGES, Link
from oppapp.widgets import upload  # noqa: F401  (a browser learns of components only when the page opens)
from oppapp.widgets.browser import Browser
from oppapp.widgets.connection import ConnectionWatch
from oppapp.widgets.inputs import Buttons
from oppapp.widgets.layout import box
from oppapp.widgets.sidebar import Sidebar
from oppapp.widgets.task import Task
from oppapp.widgets.text import Text
from oppapp.widgets.workspace import Workspace

_PAGE_CLASSES: dict[str, type[Page]] = {"lab": LabPage, "ask": AskPage, "rules": RulesPage}
# These need HoloViews or pandas, whose import would stall every visitor. They join the others on first use.
_SLOW_PAGES = {
    "data": "oppapp.pages.data:DataPage",
    "paper": "oppapp.pages.paper:PaperPage",
    "optimise": "oppapp.pages.optimise:OptimisePage",
    "export": "oppapp.pages.export:ExportPage",
}
_WRITE_EVERY = 1.0  # seconds, for the step in the address during Play
_INTRODUCTION = tag(
    "p",
    "What is the opposite of an input? ",
    tag("b", "Type-I"),
    " mirrors the input. ",
    tag("b", "Type-II"),
    " is the input whose output is opposite; here it is learned from samples.",
    style="font-size:14px;padding:6px 0 2px",
)


def _page_class(name: str) -> type[Page]:
    if name not in _PAGE_CLASSES:
        _PAGE_CLASSES[name] = resolve_name(_SLOW_PAGES[name])
    return _PAGE_CLASSES[name]


class Dashboard:
    def __init__(self, link: Link | None = None, complaint: str = "") -> None:
        link = link or Link(RunRequest())
        self.lab = LabState(
            request=link.request, choices=link.choices, speed=link.speed, lesson=link.lesson, message=complaint
        )
        self.updates = UpdateQueue()
        self.pages: dict[str, Page] = {}
        self.page_name = self._wanted_page = link.page
        self._stepless, self._written_at = "", 0.0  # the address as last written, without its step
        self.frame = Frame()
        self.page = self.frame.page
        self._fill()

    def _fill(self) -> None:
        lab, wanted = self.lab, self.page_name
        self.page_name = wanted if self._is_imported(wanted) else "lab"
        self.workspace = workspace = Workspace(lab, self.updates, self._draw)
        self.sidebar = Sidebar(lab, self.updates, self.start_lesson)
        self._banner, self._importing = Text(_INTRODUCTION), Task(self.updates)
        self._address, self._connection = Browser(), ConnectionWatch()
        self.page.param.watch(bind_to_queue(lambda _: self._write_url()), "dark_theme")
        tabs = {title: partial(self.open, name) for name, title in PAGES.items()}
        self._tabs = Buttons(tabs, "tabs", chosen=PAGES[self.page_name], sizing_mode="stretch_width")
        page = self._page(self.page_name)
        workspace.show(page.cards)
        # The default screen takes milliseconds. Any other may take long, or turn out to be impossible.
        if not self.updates.served or (lab.settings == RunRequest().settings and lab.request.step is None):
            workspace.player.show_now()
        else:
            workspace.player.wake()
        workspace.draw()
        main = [
            self._banner,
            self._importing.layout,
            workspace.message,
            workspace.playback.layout,
            workspace.notes,
            page.layout,
        ]
        ahead = self.updates.served and isinstance(page, ViewsPage)
        if ahead:
            self._hold_back_all_but_the_first_card(page)
        header = [self._tabs, self._address, *[self._connection] * self.updates.served]
        self.frame.fill(header, [] if ahead else [self.sidebar.layout], main)
        self.open(wanted)

    def _hold_back_all_but_the_first_card(self, page: Page) -> None:
        """A browser paints nothing until it has built all that it was given. Empty frames keep the others' places."""
        first, *others = page.layout.objects
        page.layout.objects = [first, *(box("card", styles=card.styles) for card in others)]

        def send_the_rest() -> None:
            page.layout.objects, self.frame.side.objects = [first, *others], [self.sidebar.layout]

        self.updates.draw(send_the_rest)  # the first batch runs when the page has loaded

    def _is_imported(self, name: str) -> bool:
        return name in _PAGE_CLASSES or not self.updates.served

    def _page(self, name: str) -> Page:
        if name not in self.pages:
            self.pages[name] = _page_class(name)(self.workspace, self.open)
        for each, page in self.pages.items():
            page.layout.visible = each == name
        for part in (self._banner, self.workspace.playback.layout, self.workspace.notes):
            part.visible = bool(self.pages[name].views)
        self.sidebar.show_only(self.pages[name].controls)
        self.frame.offer_sidebar(bool(self.pages[name].controls))
        return self.pages[name]

    def open(self, name: str) -> None:
        self._wanted_page = name
        if name == self.page_name:
            return
        if not self._is_imported(name):
            self._importing.start(lambda job: _page_class(name), lambda _: self.open(self._wanted_page), "Opening")
            return
        self.pages[self.page_name].leave()
        self.page_name = name
        self._tabs.chosen = PAGES[name]
        page = self._page(name)
        if page.layout not in self.frame.main:
            self.frame.main.append(page.layout)
        self.lab.playing = self.lab.playing and bool(page.views)
        self.workspace.show(page.cards)
        self.updates.draw(self.workspace.draw)

    def start_lesson(self, name: str) -> None:
        self.lab.lesson = name
        if name:
            self.lab.param.update(playing=False, request=replace(LESSONS[name].request, own=self.lab.request.own))
            self.open(LESSONS[name].page)
        self.updates.draw(self.workspace.draw)

    def _draw(self) -> None:
        self.sidebar.draw()
        self._draw_lesson()
        self.pages[self.page_name].draw()
        self._connection.has_upload = self.lab.request.own is not None
        self._write_url()

    def _draw_lesson(self) -> None:
        lesson = LESSONS.get(self.lab.lesson)
        if lesson and not lesson.holds_for(self.lab.settings):
            self.lab.lesson, lesson = "", None
        self.sidebar.show_lesson(self.lab.lesson)
        if lesson:
            answer = tag("details", tag("summary", "What to notice"), lesson.notice)
            self._banner.show(tag("div", tag("b", f"{lesson.title}. "), lesson.question, answer, class_="note lesson"))
        else:
            self._banner.show(_INTRODUCTION)

    def _write_url(self) -> None:
        """The settings go there at once, even before their picture is ready."""
        lab, now = self.lab, time.monotonic()
        if not (self.updates.served and lab.snapshot):
            return
        request = lab.snapshot.request
        if request.settings != lab.settings:
            request = replace(lab.request, focus=lab.request.focus or replace(lab.focus, rule=None))
        elif lab.step != lab.snapshot.scene.step and lab.progress:  # still on its way there
            request = replace(request, step=lab.step)
        link = Link(request, self._wanted_page, lab.choices, self.lab.lesson, lab.speed, self.page.dark_theme)
        stepless = replace(link, request=replace(request, step=None)).query()
        if not lab.playing or stepless != self._stepless or now > self._written_at + _WRITE_EVERY:
            self._address.query, self._stepless, self._written_at = link.query(), stepless, now
