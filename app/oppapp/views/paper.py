"""The paper's tables, with each published figure beside the measured one."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from oppapp.charts.colours import label_of
from oppapp.charts.markup import row, tag
from oppcore.analysis.naming import TYPE1
from oppcore.experiments import published_guess_errors, published_table1
from oppcore.fuzzy.numerals import number_text, percent_text
from oppcore.problems.catalogue import get_problem

_PUBLISHED, _MEASURED = "Published", "Measured"
_NOTHING = "not published"
_ROUNDING = 1e-9  # a measured error below this is an exact answer
_GUESS = "guess"


def table1(measured: pd.DataFrame | None) -> Markup:
    """``measured`` is from `oppcore.experiments.table1`, or None while it runs."""
    cells = {} if measured is None else measured.set_index(["function", "scheme", "method"]).to_dict("index")
    methods = [name for name in dict.fromkeys(key[2] for key in cells) if name != TYPE1]
    groups = {"": ["Function", "Scheme"], "Type-I error": _beside([TYPE1]), "Type-II error": _beside(methods)}
    rows = []
    for line in published_table1().to_dict("records"):
        name, scheme = line["function"], line["scheme"]
        shown = [f"{name}: y = {get_problem(name).formula}" if scheme == "T1" else "", scheme]
        for kind, names in (("type1", [TYPE1]), ("type2", methods or [""])):
            shown += [_published(line, kind), *(_measured(cells.get((name, scheme, each))) for each in names)]
        rows.append(row(shown))
    return _grouped(groups, rows)


def guess_table(function: str, measured: pd.DataFrame | None) -> Markup:
    """One of Tables II to IV. ``measured`` holds this function's rows of `guess_errors`."""
    published = published_guess_errors().query("function == @function").set_index("run")
    runs = {} if measured is None else measured.set_index(["run", "point"]).to_dict("index")
    methods = [name for name in dict.fromkeys(key[1] for key in runs) if name not in (_GUESS, TYPE1)]
    kinds = {_GUESS: [_GUESS], "type2": methods or [""], "type1": [TYPE1]}
    titles = ("f at the guesses", "At their type-II opposites", "At their type-I opposites")
    groups = {"": ["Run"], **dict(zip(titles, map(_beside, kinds.values()), strict=True))}
    rows = []
    for number in published_guess_errors()["run"].unique():
        shown: list[Any] = [int(number)]
        for kind, names in kinds.items():
            printed = _published(published.loc[number], kind) if len(published) else _NOTHING
            shown += [printed, *(_measured(runs.get((number, name))) for name in names)]
        rows.append(row(shown))
    middles = {} if measured is None else measured.groupby("point")["mean"].median()
    medians: list[Any] = ["Median"]
    for kind, names in kinds.items():
        medians.append(f"{published[f'published_{kind}_mean'].median():g}" if len(published) else "")
        medians += [_figure(middles[name]) if name in middles else "" for name in names]
    return _grouped(groups, [*rows, row(medians, style="total")])


def guess_checks(medians: pd.DataFrame) -> Markup:
    """What the paper does not print, from one function's rows of `median_guess_errors`."""
    header = [
        "Opposite",
        "f at the better of the pair",
        "Distributed as the guesses? (p)",
        "Misses the opposite output by",
    ]
    rows = [
        row([label_of(line.point), _figure(line.best_mean), f"{line.p_same:.2g}", percent_text(round(line.miss, 5))])
        for line in medians.query("point != @_GUESS").itertuples()
    ]
    return _grouped({"Measured only: medians of the runs": header}, rows)


def stream_table(errors: pd.DataFrame) -> Markup:
    """Each run of `evolving_errors`: its running error at its highest and at the end."""
    rows = []
    for number, run in errors[errors["method"] != TYPE1].dropna(subset="running_mean").groupby("run"):
        moments = run.iloc[[run["running_mean"].argmax(), -1]].itertuples()
        shown = (f"{_figure(at.running_mean)} ± {_figure(at.running_std)} at {at.samples} samples" for at in moments)
        rows.append(row([number, *shown]))
    return _grouped({"": ["Run"], "Running error, measured only": ["At its highest", "At the end"]}, rows)


def _beside(methods: list[str]) -> list[str]:
    return [_PUBLISHED, *([f"{_MEASURED}: {label_of(name)}" for name in methods] if methods[1:] else [_MEASURED])]


def _published(line: Mapping[str, Any], kind: str) -> Markup:
    return _with_spread(f"{line[f'published_{kind}_mean']:g}", f"{line[f'published_{kind}_std']:g}")


def _measured(line: Mapping[str, Any] | None) -> Markup | str:
    return "…" if line is None else _with_spread(_figure(line["mean"]), _figure(line["std"]))


def _with_spread(mean: str, std: str) -> Markup:
    return tag("span", mean, tag("span", f" ± {std}", class_="quiet"), class_="unbroken")


def _figure(value: float) -> str:
    return number_text(value if abs(value) > _ROUNDING else 0, digits=4 if value >= 1 else 3)


def _grouped(groups: Mapping[str, list[str]], rows: Iterable[Markup]) -> Markup:
    """A table whose columns stand in groups under a heading each."""
    above = tag("tr", *(tag("th", title, colspan=len(names)) for title, names in groups.items()))
    below = tag("tr", *(tag("th", name) for names in groups.values() for name in names))
    columns = (tag("colgroup", span=len(names)) for names in groups.values())
    return tag("table", *columns, tag("thead", above, below), tag("tbody", *rows), class_="grouped")
