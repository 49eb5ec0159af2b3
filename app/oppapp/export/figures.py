"""Any chart, table or view as a file for a slide or a paper."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from oppapp.charts import comparison, experiments
from oppapp.charts.figure import FORMATS, Figure
from oppapp.charts.printed import figure_bytes
from oppapp.charts.read_holoviews import charts_of
from oppapp.state.scene import Scene
from oppapp.state.subjects import Samples, scene_of
from oppapp.views import VIEWS
from oppapp.views.captions import settings_caption, table_caption, without_hints
from oppapp.views.figures import picture_figure, view_figure
from oppapp.views.plots import CHARTS, titled_chart
from oppapp.views.population import POPULATION_TITLE, draw_population
from oppapp.views.race import CURVES_TITLE
from oppapp.views.rules import rule_table
from oppcore.checks import look_up, quote
from oppcore.files import write_atomically
from oppcore.optimize.evolution import Generation
from oppcore.problems.catalogue import as_problem
from oppcore.problems.problem import Problem

POPULATION = "population"
# The plot of each experiment's table of results, its title, and what its legend does not say.
EXPERIMENTS: dict[str, tuple[Callable[[pd.DataFrame], Any], str, str]] = {
    "table1": (experiments.plot_table1, "Table I: nine functions, three schemes", "Means over the runs."),
    "evolving": (experiments.plot_evolving, "Samples arrive one by one", "One pair of lines per run."),
    "guesses": (experiments.plot_guesses, "A guess and its opposites", "One mark per run."),
    "convergence": (experiments.plot_convergence, CURVES_TITLE, "Medians, and quartile bands."),
    "comparison": (comparison.plot_comparison, "Error against samples", "Means over the seeds, with 95% intervals."),
}
# Charts with marks that no legend explains borrow the caption of their view, with this focus.
_EXPLAINED_BY: dict[str, tuple[str, dict[str, Any]]] = {
    "type2": ("figure1", {}),
    "errors": ("errors", {"errors": "held-out"}),
    "running errors": ("errors", {"errors": "running"}),
}


def _chart_figure(kind: str, scene: Scene) -> Figure:
    chart = titled_chart(kind, replace(scene, on_paper=True))
    caption = settings_caption(scene, at_point=bool(chart.moves) or (kind == "fit" and not scene.one_input))
    if kind in _EXPLAINED_BY:
        view, focus = _EXPLAINED_BY[kind]
        caption.insert(
            0, without_hints(VIEWS[view].picture(replace(scene, focus=replace(scene.focus, **focus))).caption)
        )
    return Figure(chart.title, [replace(chart, title="")], caption=caption)


def _table_figure(wording: str, scene: Scene) -> Figure:
    scene = replace(scene, on_paper=True, focus=replace(scene.focus, wording=wording))
    caption = [scene.strategy.what_rules_say, *settings_caption(scene, at_point=False)]
    return Figure(VIEWS["rules"].title, table=rule_table(scene), caption=caption)


# What draws each kind from a scene, and its first argument. A view that shares its name with a chart is "... view".
KINDS: dict[str, tuple[Callable[[str, Scene], Figure], str]] = {
    **{kind: (_chart_figure, kind) for kind in CHARTS},
    "rule table": (_table_figure, "words"),
    "equations": (_table_figure, "equations"),
    **{f"{name} view" if name in CHARTS else name: (view_figure, name) for name in VIEWS},
}
# The kinds that show the steps before the last one too. A test works this out anew from what each kind draws.
HISTORIES = {"errors", "running errors", "errors view", "lineage", "rule count", "lineage view", "events", "story"}


def kind_named(name: str) -> str:
    """A shell or a file name may have put hyphens or underscores for the spaces."""
    spaced = name.replace("-", " ").replace("_", " ") if isinstance(name, str) else name
    return look_up({kind: kind for kind in (*KINDS, *EXPERIMENTS, POPULATION)}, spaced, "kind of figure")


def format_of(path: str | PathLike[str]) -> str:
    suffix = Path(path).suffix.lower().lstrip(".") if isinstance(path, str | PathLike) else ""
    if suffix not in FORMATS:
        raise ValueError(f"The figure's file is {quote(str(path))}; end its name in .svg, .pdf or .png.")
    return suffix


def write_figure(figure: Figure, path: str | PathLike[str]) -> None:
    write_atomically(path, figure_bytes(figure, format_of(path)))


def scene_figure(kind: str, scene: Scene) -> Figure:
    draw, argument = KINDS[kind]
    return draw(argument, scene.checked())


def save_figure(
    kind: str,
    subject: Any,
    path: str | PathLike[str],
    problem: Problem | None = None,
    *,
    x: ArrayLike | None = None,
    samples: Samples | None = None,
    title: str | None = None,
    caption: str | None = None,
) -> None:
    """Save a chart, the rule table or a whole view, with a legend and the settings in a caption.

    Parameters
    ----------
    kind : str
        Any that `plot` takes; "rule table" or "equations"; a view that `show` takes, such as "inference" (with
        " view" added if `plot` has that name too); or, for the table of an experiment, "table1", "evolving",
        "guesses", "convergence" or "comparison"; or "population", for one batch of `oppcore.optimize.trace`
        and its ``problem``.
    subject : Run, OppositeLearner, fitted regressor, DataFrame or Generation
    path : str or path
        It ends in .svg, .pdf or .png. In the first two, text stays text.
    problem, x, samples
        As for `plot`.
    title, caption : str, optional
        In place of the figure's own. An empty one leaves it out.
    """
    kind = kind_named(kind)
    format_of(path)
    if kind in KINDS:
        figure = scene_figure(kind, scene_of(subject, problem, x, samples))
    elif kind == POPULATION:
        figure = _population_figure(subject, problem)
    else:
        figure = _experiment_figure(kind, subject)
    if title is not None:
        figure = replace(figure, title=str(title))
    if caption is not None:
        figure = replace(figure, caption=str(caption).splitlines())
    write_figure(figure, path)


def _population_figure(batch: Any, problem: Problem | None) -> Figure:
    if not isinstance(batch, Generation) or problem is None:
        raise ValueError(f"A {POPULATION!r} figure needs one batch, such as trace(problem)[1], and that problem.")
    problem, n_inputs = as_problem(problem), len(batch.best_x)
    if problem.n_inputs != n_inputs:
        raise ValueError(f"The batch has {n_inputs} inputs, but {problem.name} has {problem.n_inputs}.")
    return picture_figure(POPULATION_TITLE, draw_population(problem, batch))


def _experiment_figure(kind: str, table: Any) -> Figure:
    plot, title, remark = EXPERIMENTS[kind]
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"A {kind!r} figure draws the table of that experiment, not {quote(table)}.")
    try:
        return Figure(title, charts_of(plot(table)), caption=[remark, table_caption(table)])
    except KeyError as error:
        raise ValueError(f"The table has no column {error}; give the table of the {kind!r} experiment.") from None
