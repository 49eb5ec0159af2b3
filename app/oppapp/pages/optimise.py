"""The paper's open question: do opposites help an optimiser?"""

from dataclasses import dataclass
from typing import Any

from oppapp.charts.experiments import plot_convergence
from oppapp.charts.holoviews import use_bokeh
from oppapp.pages.page import Page, beside, section
from oppapp.runtime.workers import Job
from oppapp.state.race import RACE_CHOICES, Race, functions_on_offer, race_arguments, set_up_race
from oppapp.views.race import CURVES_TITLE, curves_caption, standings_table, verdict
from oppapp.widgets.experiment import ChoiceControl, Experiment
from oppapp.widgets.layout import grid, stack
from oppapp.widgets.plots import Plots
from oppapp.widgets.population import PopulationFilm
from oppapp.widgets.text import Text
from oppcore.optimize import OPPOSITIONS
from oppcore.optimize.evolution import Generation
from oppcore.optimize.standings import Standing, standings

_EXPLANATION = (
    "Differential evolution minimises a function, and now and then its members jump to their opposites. Type-II finds "
    "its opposites with a quadratic model of f, and any gain comes from that model. Every call of f counts."
)

use_bokeh()  # here, because this import runs in a worker thread


@dataclass(frozen=True)
class Outcome:
    race: Race
    ranked: list[Standing]
    curves: Any
    first_runs: dict[str, list[Generation]]


class OptimisePage(Page):
    controls = ()

    def build(self) -> Any:
        lab = self.lab
        self._controls = controls = {
            "minimise": ChoiceControl(lab, "minimise", width=160),
            "evaluations": ChoiceControl(lab, "evaluations", width=110),
            "first_seed": ChoiceControl(lab, "first_seed", width=110),
            "off_centre": ChoiceControl(lab, "off_centre", width=230, margin=(18, 0, 0, 8)),
            "race": ChoiceControl(lab, "race", margin=(2, 0), styles={"flex": "1 1 150px"}),
        }
        for widget, entry in zip(controls["race"].widgets, OPPOSITIONS.values(), strict=True):
            widget.help = entry.summary
        self._experiment = experiment = Experiment(self.workspace, "Run", _race, self._show, eager=True)
        self._film = PopulationFilm(self.workspace)
        self._verdict, self._standings = Text(aria_role="status"), Text()
        self._curves = Plots(least=320)
        menus = [control.widgets[0] for name, control in controls.items() if name != "race"]
        return stack(
            section(
                "Do opposites help an optimiser?",
                _EXPLANATION,
                beside(*menus, experiment.button),
                beside(*controls["race"].widgets),
                experiment.task.layout,
                experiment.made_with,
                self._verdict,
            ),
            self._film.controls,
            grid([self._film.card.layout, self._curves.layout], (12, 12)),
            section(
                "The standings",
                "The speed-up is how many times sooner the winner got as low as that strategy ends.",
                self._standings,
            ),
        )

    def draw(self) -> None:
        request = self.lab.request
        asked = race_arguments(request, {name: self.lab.chosen(name) for name in RACE_CHOICES})
        for name, control in self._controls.items():
            control.show(asked[name], among=functions_on_offer(request) if name == "minimise" else ())
        self._experiment.ask(asked)
        self._film.draw()

    def leave(self) -> None:
        self._film.pause()

    def _show(self, outcome: Outcome) -> str:
        self._verdict.show(verdict(outcome.ranked))
        self._standings.show(standings_table(outcome.ranked))
        self._curves.show(outcome.curves, title=CURVES_TITLE, caption=curves_caption(outcome.race))
        self._film.load(outcome.race, outcome.first_runs)
        return outcome.race.settings


def _race(job: Job, **asked: Any) -> Outcome:
    race = set_up_race(**asked)
    curves, first_runs = race.curves(job.check), {}
    for name in race.strategies:
        job.check()
        first_runs[name] = race.first_run(name)
    return Outcome(race, standings(curves), plot_convergence(curves).opts(height=None), first_runs)
