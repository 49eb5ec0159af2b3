"""A visitor's state with its player, playback bar and cards: the part that the dashboard and the notebooks share."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from oppapp.charts.figure import Figure
from oppapp.charts.markup import tag
from oppapp.runtime.updates import UpdateQueue
from oppapp.state.lab import LabState, Snapshot
from oppapp.state.pace import tables_are_due
from oppapp.state.player import Player
from oppapp.state.scene import ERROR_MODES, WORDINGS
from oppapp.views import VIEWS, views_named
from oppapp.views.figures import view_figure
from oppapp.widgets.card import Card
from oppapp.widgets.inputs import Buttons, PlayButton
from oppapp.widgets.playback import PlaybackBar
from oppapp.widgets.projector import Projector
from oppapp.widgets.text import Text

_REPORT_EVERY, _MOST_UNPAINTED = 4, 6  # frames
_CHOICES = {"errors": ERROR_MODES, "wording": WORDINGS}  # parts of the focus, set in the corner of a card
_PATIENCE = 4  # seconds without a painted frame, after which the tab is taken to be closed or hidden


class Workspace:
    """Every change of the state ends in `draw`, and then in ``after_draw``."""

    def __init__(self, lab: LabState, updates: UpdateQueue, after_draw: Callable[[], Any] = lambda: None) -> None:
        self.lab, self.updates, self._after_draw = lab, updates, after_draw
        self.player = Player(lab, self._drawn)
        self.playback = PlaybackBar(lab)
        self.projector = self.player.projector = Projector(lab, updates, self.playback)
        self.playback.layout.append(self.projector)
        self.message = Text(aria_role="alert")
        self.notes = Text(aria_role="status")
        self.cards: dict[str, Card] = {}  # the visible ones
        self._choices: list[tuple[str, Buttons]] = []  # with the part of the focus that it sets
        self._play_buttons: list[PlayButton] = []  # of cards that have been enlarged
        self._frames = 0
        self._tabled: Snapshot | None = None  # the one whose tables are shown
        lab.param.watch(
            lambda *_: updates.draw(self.draw),
            ["snapshot", "message", "progress", "playing", "request", "choices", "speed"],
        )
        updates.on_close(self.player.close)

    def show(self, cards: dict[str, Card]) -> None:
        """Keep these cards, and no others, up to date."""
        self.cards = self.projector.cards = cards
        self.lab.views = views_named(*cards)

    def card(self, name: str) -> Card:
        """A new card for a view. Several pages may each have one."""
        view, extra = VIEWS[name], None
        for part in set(view.depends) & set(_CHOICES):
            extra = Buttons({choice: partial(self.lab.look, **{part: choice}) for choice in _CHOICES[part]}, "choice")
            self._choices.append((part, extra))
        card = Card(view.title, view.areas, self.lab.move_point, self.lab.pick_rule, extra, view.height)
        card.offer_when_enlarged = self._small_playback
        card.figure_to_save = partial(self.figure, name)
        return card

    def figure(self, name: str) -> Figure:
        """A view as it is now, to be saved."""
        if (snapshot := self.lab.snapshot) is None:
            raise ValueError("There is nothing to save yet.")
        return view_figure(name, snapshot.scene)

    def _small_playback(self) -> list[Any]:
        self._play_buttons.append(PlayButton(self.lab.toggle_play))
        self._play_buttons[-1].show(playing=self.lab.playing)
        moves = {"Back": lambda: self.lab.go_to(self.lab.step - 1), "Step": lambda: self.lab.go_to(self.lab.step + 1)}
        return [self._play_buttons[-1], Buttons(moves, "outlined")]

    def draw(self) -> None:
        lab = self.lab
        self.message.tell(lab.message)
        if lab.snapshot:
            notes = " ".join(lab.snapshot.notes)
            self.notes.show(tag("p", tag("b", "Note: "), notes, class_="note remark") if notes else "")
        for part, buttons in self._choices:
            buttons.change(chosen=getattr(lab.focus, part))
        if not self.projector.in_charge:
            self._draw_frame()
        for button in self._play_buttons:
            button.show(playing=lab.playing)
        self._after_draw()
        self.playback.readout.change(sent=self._frames - self._frames % _REPORT_EVERY)

    def _draw_frame(self) -> None:
        if snapshot := self.lab.snapshot:
            if tables := self._needs_tables(snapshot):
                self._tabled = snapshot
            for name in self.cards.keys() & snapshot.pictures.keys():
                self.cards[name].draw(snapshot.pictures[name], hurried=self.lab.playing, table=tables)
        self.playback.draw()
        self.projector.hand_back()

    def _needs_tables(self, snapshot: Snapshot) -> bool:
        old = self._tabled
        if not (
            self.lab.playing and old and old.run is snapshot.run and old.pictures.keys() == snapshot.pictures.keys()
        ):
            return True
        return old.scene.focus != snapshot.scene.focus or tables_are_due(
            old.run, old.scene.step, snapshot.scene.step, self.lab.speed
        )

    async def _drawn(self) -> None:
        """Wait for a browser that lags, so that frames never pile up in front of it."""
        await self.updates.drawn()
        self._frames += 1
        readout, deadline = self.playback.readout, time.monotonic() + _PATIENCE
        while self.lab.playing and readout.painted and self._frames - readout.painted > _MOST_UNPAINTED:
            if time.monotonic() > deadline:
                self.lab.playing = False
            await asyncio.sleep(0.005)
