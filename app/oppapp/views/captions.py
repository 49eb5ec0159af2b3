"""The caption of a saved figure: what a reader needs, who cannot see the screen that it came from."""

import re

import pandas as pd
from markupsafe import Markup, escape

from oppapp.state.notes import notes_with_rows
from oppapp.state.scene import Scene
from oppapp.state.subjects import RegressorScene
from oppcore.fuzzy.numerals import count_text, number_text
from oppcore.opposites.methods import Method
from oppcore.problems.dataset import Dataset

_HINT = re.compile(r"(?:^|(?<=[.!?] )|(?<=>))(?:Click|Drag|Tap|Press) (?:[^.<]|\.\d)*\. ?")
_MOST_INPUTS_NAMED, _MOST_VALUES_NAMED = 4, 9
_SETTING_COLUMNS = ("function", "problem", "method", "opposition", "scheme", "budget", "run", "seed")


def without_hints(caption: str) -> Markup:
    """A view's own caption, less the sentences on what to click."""
    return Markup(_HINT.sub("", escape(caption)))


def settings_caption(scene: Scene, *, at_point: bool) -> list[str]:
    """A paragraph on the settings, and one with any notes on the model."""
    sentences = [_source(scene), _method(scene), _samples(scene)]
    if scene.run and scene.run.timeline and scene.run.timeline.changes:
        sentences.append(f"Change of f: {scene.run.timeline}")
    if at_point:
        values = zip(scene.inputs, scene.construction.x, strict=True)
        sentences.append("Point: " + ", ".join(f"{name} = {number_text(x)}" for name, x in values))
    run, model = scene.run, scene.model
    notes = notes_with_rows(model, run.source, scene.table_rows) if run else model.notes_
    told = [] if isinstance(scene, RegressorScene) else notes  # they would judge it on what it was fitted to
    return [" ".join(f"{sentence}." for sentence in sentences), " ".join(told)]


def _source(scene: Scene) -> str:
    names = ", ".join(scene.inputs) if len(scene.inputs) <= _MOST_INPUTS_NAMED else f"{len(scene.inputs)} inputs"
    if problem := scene.problem:
        ranges = [f"[{number_text(low)}, {number_text(high)}]" for low, high in problem.bounds]
        within = " × ".join(ranges if len(set(ranges)) > 1 else ranges[:1])
        formula = f": {problem.formula}" if problem.formula else ""
        return f"{problem.name}{formula}, for {names} in {within}"
    source = scene.run.source if scene.run else None
    return f"{f'{source.name}: ' if isinstance(source, Dataset) else ''}{', '.join(scene.model.outputs_)} from {names}"


def _method(scene: Scene) -> str:
    model = scene.model
    first, *others = (_label_and_name(each.method_) for each in scene.models.values())
    rules = ""
    if scene.has_rules:
        limit = f" of at most {model.n_clusters}" if model.n_clusters else ""
        rules = f", {count_text(len(scene.rules), 'rule')}{limit}"
        if model.method_.name == "inverse" and model.degree != "auto":
            rules += f", degree {model.degree}"
    memory = f", memory {model.memory}" * (model.memory not in ("auto", "all"))
    beside = "".join(f"; compared with {other}" for other in others)
    return f"Method: {first}{rules}{memory}{beside}. Scheme {model.scheme_.name}"


def _label_and_name(method: Method) -> str:
    """Both may end alike, as in ", never forgetting"."""
    return method.label + f" ({method.name.partition(', ')[0]})" * (method.name != method.label)


def _samples(scene: Scene) -> str:
    if isinstance(scene, RegressorScene) and not scene.sampled:
        return "Its samples are not known"
    seen, run = len(scene.model.y_), scene.run
    if run is None:
        return f"{seen:,} samples"
    count = f"{seen:,}" if seen == len(run.y) else f"{seen:,} of {len(run.y):,}"
    noise = f", noise {100 * run.noise:g}% of the range" if run.noise else ""
    what = "rows" if isinstance(run.source, Dataset) else f"samples ({run.design}{noise})"
    first = "all" if run.stops[0] == len(run.y) else f"the first {run.stops[0]:,}"
    return f"{count} {what}, {first} at once; seed {scene.model.random_state}"


def table_caption(table: pd.DataFrame) -> str:
    """The settings that an experiment's table of results shows."""
    parts = []
    for column in _SETTING_COLUMNS:
        if column in table:
            values = table[column].dropna().unique()
            listed = len(values) <= _MOST_VALUES_NAMED
            parts.append(f"{column.capitalize()}: {', '.join(map(str, values)) if listed else len(values)}.")
    return " ".join(parts)
