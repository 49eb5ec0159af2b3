"""The paper's three series, with published and measured figures side by side."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from oppapp.charts.colours import label_of
from oppapp.charts.experiments import plot_evolving, plot_guesses, plot_table1
from oppapp.charts.holoviews import use_bokeh
from oppapp.charts.markup import join, tag
from oppapp.pages.page import Page, beside, section
from oppapp.runtime.workers import Job
from oppapp.state.choices import CHOICES, EVERY_METHOD, PAPERS_METHOD
from oppapp.state.settings import NOTHING
from oppapp.views.paper import guess_checks, guess_table, stream_table, table1
from oppapp.views.plots import plot
from oppapp.widgets.experiment import ChoiceControl, Experiment
from oppapp.widgets.layout import stack
from oppapp.widgets.plots import Plots
from oppapp.widgets.text import Text
from oppcore import experiments
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.methods import METHODS
from oppcore.problems.catalogue import get_problem

_NOT_TO_HAND = "Nothing published is to hand: we have the paper's captions, but not its figures."
_STREAMED = "f1"  # the function of Figures 3 and 4
_FIGURE2_POINT = 4  # farther out, 1/x is so flat that the four steps hide each other
_GUESS_TABLES = {
    "ackley": ("Table II: Ackley's function", "The published run 1 lies above this function's maximum of about 22."),
    "booth": ("Table III: Booth's function", ""),
    "bukin4": (
        "Table IV: Bukin's function N.4",
        "The true opposites lie on both walls of the valley. The paper's method lands between them, on the optimum.",
    ),
    "bukin6": (
        "Bukin's function N.6",
        "The paper prints this formula above Table IV, whose figures are those of N.4. None are published for it.",
    ),
}
# The experiments are seeded and their choices few, so one visitor's result serves all.
_MEASURED: dict[tuple, pd.DataFrame] = {}

use_bokeh()  # here, because this import runs in a worker thread


class Series:
    """One of the paper's experiments. Its choices are those whose names start with ``prefix``."""

    def __init__(
        self, page: Page, name: str, prefix: str, measure: Callable[..., pd.DataFrame], show: Callable[[Any, str], None]
    ) -> None:
        self._lab, self._prefix, self._measure, self._show = page.lab, prefix, measure, show
        self._controls = {each: ChoiceControl(page.lab, each, width=240) for each in CHOICES if each.startswith(prefix)}
        self._experiment = experiment = Experiment(page.workspace, f"Run {name}", self._work, self._finish)
        menus = (control.widgets[0] for control in self._controls.values())
        self.parts = [beside(*menus, experiment.button), experiment.task.layout, experiment.made_with]

    def draw(self) -> None:
        asked = {name: self._lab.chosen(name) for name in self._controls}
        for name, control in self._controls.items():
            control.show(asked[name])
        self._experiment.ask(asked)

    def _work(self, job: Job, **asked: Any) -> tuple[dict[str, Any], pd.DataFrame]:
        if (key := tuple(asked.items())) not in _MEASURED:
            _MEASURED[key] = self._measure(job, **{name.removeprefix(self._prefix): asked[name] for name in asked})
        return asked, _MEASURED[key]

    def _finish(self, result: tuple[dict[str, Any], pd.DataFrame]) -> str:
        asked, measured = result
        methods = [label_of(name) for name in measured.get("point", measured.get("method")).unique() if name in METHODS]
        others = [f"{CHOICES[n].label}: {CHOICES[n].options[v]}" for n, v in asked.items() if not n.endswith("method")]
        made_with = f"{'. '.join([', '.join(methods), *others])}."
        self._show(measured, made_with)
        return made_with


class PaperPage(Page):
    controls = ()

    def build(self) -> Any:
        self._plots = {name: Plots() for name in ("table1", "stream", *_GUESS_TABLES)}
        self._tables = {name: Text(guess_table(name, None)) for name in _GUESS_TABLES}
        self._tables |= {"table1": Text(table1(None)), "stream": Text()}
        self._series = first, second, third = (
            Series(self, "Table I", "table1_", _measure_table1, self._show_table1),
            Series(self, "Figures 3 and 4", "stream_", _measure_stream, self._show_stream),
            Series(self, "Tables II to IV", "guess_", _measure_guesses, self._show_guesses),
        )
        examples = Plots()
        caption = f"Solved rules, scheme T1, 100 adaptive samples, x = {_FIGURE2_POINT}."
        examples.show(*map(_figure2, ("f2", "f8")), caption=[caption])
        return stack(
            section(
                "Table I: nine functions, three schemes",
                "The distance to the true opposite, as mean ± standard deviation, measured here over 30 runs. The "
                "published type-II errors match one linear regression on about 1,000 samples, not the 100 that the "
                "paper states. Those under T3 do not reproduce.",
                *first.parts,
                self._plots["table1"].layout,
                self._tables["table1"],
            ),
            section(
                "Figure 2: two of the nine functions",
                f"{_NOT_TO_HAND} These are ours: one point's opposite, by the default method on 100 adaptive samples.",
                examples.layout,
            ),
            section(
                "Figures 3 and 4: samples arrive one by one",
                f"{_NOT_TO_HAND} They say that the error on f1 and its standard deviation fall as samples arrive, "
                "after an early peak. These are three runs of ours.",
                *second.parts,
                self._plots["stream"].layout,
                self._tables["stream"],
            ),
            section(
                "Tables II to IV: a guess and its opposites",
                "The value of f at 100 random guesses and at their opposites, after 1,000 samples, as mean ± standard "
                "deviation. Our runs have other random numbers than the paper's, so compare the medians. p is from a "
                "Kolmogorov-Smirnov test. A large miss marks an average of opposites, which is no opposite.",
                *third.parts,
                *map(self._guess_part, _GUESS_TABLES),
            ),
        )

    def _guess_part(self, function: str) -> Any:
        title, remark = _GUESS_TABLES[function]
        self._tables[function].styles = {"flex": "2 1 740px", "min-width": "0"}
        self._plots[function].layout.styles = {"flex": "1 1 340px", "min-width": "0", "max-width": "520px"}
        heading = Text(join([tag("h3", title), tag("p", remark, class_="quiet")]), margin=(12, 0, 4, 0))
        return stack(heading, beside(self._tables[function], self._plots[function].layout))

    def draw(self) -> None:
        for series in self._series:
            series.draw()

    def _show_table1(self, measured: pd.DataFrame, made_with: str) -> None:
        self._plots["table1"].show(plot_table1(measured), title="Table I, cell by cell", caption=[made_with])
        self._tables["table1"].show(table1(measured))

    def _show_stream(self, errors: pd.DataFrame, made_with: str) -> None:
        self._plots["stream"].show(
            plot_evolving(errors), title=f"The running error on {_STREAMED}", caption=[made_with]
        )
        self._tables["stream"].show(stream_table(errors))

    def _show_guesses(self, errors: pd.DataFrame, made_with: str) -> None:
        for function, runs in errors.groupby("function"):
            caption = [f"{_GUESS_TABLES[function][0]}.", made_with]
            self._plots[function].show(plot_guesses(runs), title=f"Each run's mean on {function}", caption=caption)
            checks = guess_checks(experiments.median_guess_errors(runs))
            self._tables[function].show(join([guess_table(function, runs), checks]))


def _figure2(name: str) -> Any:
    problem = get_problem(name)
    model = OppositeLearner().fit(*problem.sample(100, "adaptive"))
    chart = plot("type2", model, problem, x=_FIGURE2_POINT)
    return chart.opts(title=f"{name}: y = {problem.formula}")


def _measure_table1(job: Job, method: str, samples: int, clusters: int, clip: bool) -> pd.DataFrame:
    methods = tuple(METHODS) if method == EVERY_METHOD else (method,)
    return experiments.table1(methods, n_samples=samples, n_clusters=clusters or None, clip=clip, progress=job.check)


def _measure_stream(job: Job, method: str, offline: int) -> pd.DataFrame:
    return experiments.evolving_errors(method, function=_STREAMED, offline=offline, progress=job.check)


def _measure_guesses(job: Job, method: str) -> pd.DataFrame:
    return experiments.guess_errors([PAPERS_METHOD, *[method] * (method != NOTHING)], progress=job.check)
