"""One run of an optimiser, to be played batch by batch."""

import asyncio
from functools import partial

from oppapp.runtime.workers import launch
from oppapp.state.race import Race, batch_to_show
from oppapp.views.population import POPULATION_TITLE, draw_population, race_figure
from oppapp.widgets.card import Card
from oppapp.widgets.experiment import ChoiceControl
from oppapp.widgets.inputs import PlayButton, Slider
from oppapp.widgets.layout import box
from oppapp.widgets.workspace import Workspace
from oppcore.optimize.evolution import Generation

_PAUSE = 0.2  # seconds between batches


class PopulationFilm:
    """Controls only change its state. All drawing is done by `draw`, in the update queue, which holds Bokeh's lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._lab, self._updates = workspace.lab, workspace.updates
        self._race: Race | None = None
        self._runs: dict[str, list[Generation]] = {}
        self._batch: int | None = None  # None for the largest early jump
        self._drawn: tuple | None = None
        self._animation: asyncio.Task[None] | None = None
        self._playing = False
        self._play = PlayButton(self._toggle, align="end", margin=(0, 0, 4, 0))
        self._slider = Slider("Batch", self._go_to, width=260, align="end")
        self._choices = {
            "watch": ChoiceControl(self._lab, "watch", width=140),
            "zoom": ChoiceControl(self._lab, "zoom", width=100, align="end", margin=(0, 0, 9, 0)),
        }
        watch, zoom = (control.widgets[0] for control in self._choices.values())
        self.controls = box("beside", watch, self._play, self._slider, zoom, margin=(4, 0))
        self.card = Card(POPULATION_TITLE, '"map" 1fr / 1fr', least=320)
        self._updates.on_close(self.pause)

    def load(self, race: Race, runs: dict[str, list[Generation]]) -> None:
        self._race, self._runs, self._batch = race, runs, None
        self.pause()

    def pause(self) -> None:
        if self._animation:
            self._animation.cancel()
        self._playing = False
        self._updates.draw(self.draw)

    def draw(self) -> None:
        self._play.show(playing=self._playing)
        if self._race is None:
            return
        watched, zoom = self._race.watched(self._lab.chosen("watch")), self._lab.chosen("zoom")
        self._choices["watch"].show(watched, among=self._runs)
        self._choices["zoom"].show(zoom)
        run = self._runs[watched]
        batch = batch_to_show(run, self._batch)
        self._slider.param.update(last=len(run) - 1, position=batch, text=f"{batch + 1} of {len(run)}")
        if self._drawn is None or self._drawn[0] is not run[batch] or self._drawn[1] != zoom:
            self._drawn = run[batch], zoom
            self.card.draw(draw_population(self._race.problem, run[batch], watched, zoom=zoom))
            self.card.figure_to_save = partial(race_figure, self._race, watched, run, batch, zoom=zoom)

    def _go_to(self, batch: int) -> None:
        self._batch = batch
        self.pause()

    def _toggle(self) -> None:
        if self._playing:
            self.pause()
        elif self._runs:
            self._playing = True
            self._animation = launch(self._animate())

    async def _animate(self) -> None:
        slider = self._slider
        self._batch = 0 if slider.position >= slider.last else slider.position + 1
        while self._batch <= slider.last:
            self._updates.draw(self.draw)
            await self._updates.drawn()
            await asyncio.sleep(_PAUSE)
            self._batch += 1
        self._playing = False
        self._updates.draw(self.draw)
