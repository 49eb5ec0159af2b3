"""`opposites-lab figure`: one chart, table or view as a file."""

import argparse
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from oppapp.cli.options import FIGURE_SETTINGS
from oppapp.export.figures import (
    EXPERIMENTS,
    HISTORIES,
    POPULATION,
    format_of,
    kind_named,
    save_figure,
    scene_figure,
    write_figure,
)
from oppapp.state.choices import CHOICES
from oppapp.state.lab import RunRequest
from oppapp.state.links import Link, read_link
from oppapp.state.race import batch_to_show, race_arguments, set_up_race
from oppapp.state.scene import Focus, Scene
from oppapp.state.settings import FILE, FORMULA, SETTINGS
from oppapp.state.subjects import scene_of
from oppapp.views.population import race_figure
from oppapp.views.race import curves_caption
from oppcore.checks import as_count
from oppcore.io.reading.reader import read_table
from oppcore.opposites.learner import OppositeLearner
from oppcore.problems.dataset import Dataset

_MOST_RULES_NAMED = 30


def run(options: argparse.Namespace) -> None:
    kind, fields = kind_named(options.kind), _fields(options)
    format_of(options.file)
    link, complaint = read_link(fields)
    if complaint:
        raise ValueError(complaint.partition(". ")[2])
    if not options.data and (options.output or options.inputs):
        raise ValueError("--output and --inputs name a table's columns; give the table with --data.")
    request = _with_table(link.request, fields, options) if options.data else link.request
    if kind in ("convergence", POPULATION):
        _save_race(kind, link, options)
    elif kind in EXPERIMENTS:
        raise ValueError(f"{kind!r} needs an experiment; see `reproduce --figures`, or save_figure in Python.")
    else:
        scene = _of_saved_model(request, fields, options.model) if options.model else _of_run(request, kind, options)
        if options.rule or kind == "story":  # a link may keep a rule that has ended, and that other kinds ignore
            _check_rule(scene, kind)
        write_figure(scene_figure(kind, scene), options.file)


def _fields(options: argparse.Namespace) -> dict[str, str]:
    """The link's fields, and over them the options."""
    linked = dict(parse_qsl((options.link or "").split("?", 1)[-1].partition("#")[0]))
    given = {name: value for name in FIGURE_SETTINGS if (value := getattr(options, name)) is not None}
    return {**linked, **({"function": FORMULA} if "formula" in given else {}), **given}


def _with_table(request: RunRequest, fields: dict[str, str], options: argparse.Namespace) -> RunRequest:
    if not options.output:
        raise ValueError("--data needs --output, the column that holds the output.")
    dataset = Dataset(read_table(options.data), options.output, options.inputs)
    given = {name: fields[name] for name in fields.keys() & SETTINGS.keys() - {"function"}}
    return replace(request, settings=request.settings.for_table(dataset).changed(**given), own=dataset)


def _checked(focus: Focus | None, n_inputs: int) -> Focus:
    focus = focus or Focus()
    Focus.at(focus.point, n_inputs)
    return focus


def _check_rule(scene: Scene, kind: str) -> None:
    rule, ids = scene.focus.rule, set(scene.rules.ids.tolist())
    if scene.run and kind in HISTORIES:
        ids = {each for step in scene.history.steps(scene.step) for each in step.ids.tolist()}
    if rule is not None and rule not in ids:
        named = ", ".join(map(str, sorted(ids)[:_MOST_RULES_NAMED])) + ", …" * (len(ids) > _MOST_RULES_NAMED)
        raise ValueError(f"There is no rule {rule} at {len(scene.model.y_):,} samples; choose one of {named}.")


def _check_step(step: int | None, last: int, options: argparse.Namespace) -> None:
    """A link's step may lie beyond the end, as it does after the budget is lowered."""
    if options.step:
        as_count(step, "step", 0, last)


def _of_run(request: RunRequest, kind: str, options: argparse.Namespace) -> Scene:
    run = request.settings.start(request.own)
    focus, last = _checked(request.focus, run.X.shape[1]), len(run.stops) - 1
    _check_step(request.step, last, options)
    step = last if request.step is None else min(request.step, last)
    if step == last and kind not in HISTORIES:
        run = run.all_at_once()  # a table ends alike without the stream before it
        step = len(run.stops) - 1
    return Scene.of(run.advance_to(run.stops[step]), step, focus)


def _of_saved_model(request: RunRequest, fields: dict[str, str], path: str) -> Scene:
    if ignored := sorted(fields.keys() & SETTINGS.keys() - {"function", "formula", "bounds"}):
        raise ValueError(f"A saved model has its own settings; leave out {', '.join(ignored)}.")
    model = OppositeLearner.load(path)
    problem: Any = request.settings.source(None) if fields.get("function", FILE) != FILE else None
    return replace(scene_of(model, problem), focus=_checked(request.focus, len(model.inputs_)))


def _save_race(kind: str, link: Link, options: argparse.Namespace) -> None:
    """What the Optimise page shows for this link."""
    taken = ("function", "formula", "bounds", *["step"] * (kind == POPULATION))
    for name in ("data", "model", *FIGURE_SETTINGS):
        if name not in taken and getattr(options, name):
            flag = name.replace("_", "-")
            raise ValueError(f"A race takes no --{flag}; give a function, or the Optimise page's address as --link.")
    choices = {name: choice.default for name, choice in CHOICES.items()} | dict(link.choices)
    if options.function or options.formula:
        choices["minimise"] = link.request.settings.function
    race = set_up_race(**race_arguments(link.request, choices))
    if kind == POPULATION:
        run = race.first_run(watched := race.watched(choices["watch"]))
        _check_step(link.request.step, len(run) - 1, options)
        batch = batch_to_show(run, link.request.step if options.step else None)  # a link's step is the Lab's
        write_figure(race_figure(race, watched, run, batch, zoom=choices["zoom"]), options.file)
    else:
        save_figure(kind, race.curves(), options.file, caption="\n".join(curves_caption(race)))
