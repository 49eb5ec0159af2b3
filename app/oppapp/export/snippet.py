"""A few lines of Python that reproduce the numbers on the screen."""

import inspect
from itertools import pairwise

import numpy as np

from oppapp.state.lab import Snapshot
from oppapp.state.settings import FILE, FORMULA
from oppcore.analysis.resumed import ResumedRun, SavedSamples
from oppcore.analysis.runs import Run
from oppcore.problems.dataset import Dataset


def as_python(snapshot: Snapshot) -> str:
    """The visitor's words appear only as quoted strings."""
    source, point = snapshot.run.source, snapshot.scene.construction
    lines = _saved_model(source, snapshot) if isinstance(source, SavedSamples) else _run(snapshot)
    lines.append(f"print(model.all_opposites({point.x.tolist()!r}, {np.asarray(point.y).tolist()!r}))")
    if type(source) is Dataset:
        lines.append("print(model.opposite_table(source.X, source.y))  # of every complete row")
    return "\n".join(["import oppcore as oc", "", *lines, ""])


def _table(source: Dataset) -> list[str]:
    options = "".join(f", {name}={value!r}" for name, value in source.read_options.items())
    output = source.output if source.n_outputs == 1 else list(source.outputs)
    few = ", fewest_rows=1" * (len(source.y) == 1)
    return [
        "# table is the DataFrame that you gave"
        if source.name == "table"
        else f"table = oc.read_table({source.name!r}{options})",
        f"source = oc.Dataset(table, output={output!r}, inputs={list(source.inputs)!r}{few})",
    ]


def _saved_model(source: SavedSamples, snapshot: Snapshot) -> list[str]:
    lines = [f"model = oc.OppositeLearner.load({source.file_name!r})"]
    if isinstance(snapshot.run, ResumedRun) and snapshot.step == 0:
        return lines
    lines += ["X, y = model.X_.tolist(), model.y_.tolist()"]
    for added in source.added:
        lines += [*_table(added), "X, y = X + source.X.tolist(), y + source.y.tolist()"]
    if not isinstance(snapshot.run, ResumedRun):
        inputs, outputs = list(source.inputs), list(source.outputs)
        lines += [
            "import pandas as pd",
            f"table = pd.DataFrame(X, columns={inputs!r}).join(pd.DataFrame(y, columns={outputs!r}))",
            f"source = oc.Dataset(table, {outputs!r}, {inputs!r})",
        ]
        return [*lines, *_learning(snapshot)]
    stops = snapshot.run.stops[: snapshot.scene.step + 1].tolist()
    stops = [len(source.model.y_), len(source.y)] if snapshot.step == snapshot.last_step else stops
    return [*lines, *(f"model.partial_fit(X[{start}:{end}], y[{start}:{end}])" for start, end in pairwise(stops))]


def _run(snapshot: Snapshot) -> list[str]:
    settings, source = snapshot.settings, snapshot.run.source
    lines = []
    if isinstance(source, Dataset):
        lines += _table(source)
    elif settings.function == FORMULA:
        lines.append(f"source = oc.Problem.from_formula({source.formula!r}, bounds={source.bounds.tolist()!r})")
    elif settings.function == FILE:
        lines.append("source = my_problem  # the Problem that you gave")
    else:
        lines.append(f"source = oc.get_problem({settings.function!r})")
    return [*lines, *_learning(snapshot)]


def _learning(snapshot: Snapshot) -> list[str]:
    settings, source = snapshot.settings, snapshot.run.source
    options = settings.run_options(source)
    if len(snapshot.run.stops) == 1:  # the stream is not needed for its end
        options["first_batch"] = int(snapshot.run.stops[0])
    defaults, own = inspect.signature(Run).parameters, settings.own()
    lines = [f"# my_{name} is the {value.name!r} that you gave as {name}" for name, value in own.items()]
    arguments = "".join(
        f", {name}=my_{name}" if name in own else f", {name}={value!r}"
        for name, value in options.items()
        if value != defaults[name].default
    )
    arguments += ", output_range=source.output_range" * settings.gives_range(source)
    return [
        *lines,
        f"run = oc.Run(source{arguments})",
        f"model = run.advance_to({snapshot.run.stops[snapshot.scene.step]}).model",
        "print(run.summary())",
    ]
