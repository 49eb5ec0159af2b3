"""Each feature through each interface, from a table to the answer or the first picture. Nothing was tuned on these."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import oppapp
import oppcore as oc
from benchmarks.tables import print_table, seconds
from oppapp.pages.ask import AskPage
from oppapp.pages.lab import LabPage
from oppapp.pages.page import Page
from oppapp.pages.rules import RulesPage
from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from oppapp.views import views_named
from tests.browser.serving import COMMAND

_SIZES = (300, 100_000)
_TARGET, _BLOCKS = 1.5, 100
_OWN_REGRESSOR = make_pipeline(PolynomialFeatures(3), Ridge(1e-6))


def _table(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(2027)
    a, b, c, d = rng.random((4, n))
    dose, late = 10 ** rng.uniform(-3, 2, n), np.arange(n) > n / 2
    outputs = {
        "response": dose**1.3 / (0.2 + dose**1.3) + 3 * (rng.random(n) < 0.02),
        "y": np.log1p(4 * a * b) + np.cos(3 * c) * d + a,
        "z": np.hypot(a, 2 * c) - b * d,
        "drifting": np.sin(3 * a) * (1 + b) + late * (b - 2 * a),
    }
    noisy = {name: values + rng.normal(0, 0.02, n) for name, values in outputs.items()}
    return pd.DataFrame({"dose": dose, "a": a, "b": b, "c": c, "d": d, **noisy}).round(5)


def _opposites(X: Any, y: Any, method: Any = "inverse") -> Any:
    return oc.OppositeLearner(method).fit(X, y).opposite_table(X, y)


def _words(X: Any, y: Any) -> Any:
    return oc.OppositeLearner(n_clusters=12).fit(X, y).rules_.to_frame()


def _least_change(X: Any, y: Any) -> Any:
    return oc.OppositeLearner().fit(X, y).solve(np.full(len(y), _TARGET), X, [0])


def _stream(X: Any, y: Any) -> None:
    model = oc.OppositeLearner()
    for rows in np.array_split(np.arange(len(y)), _BLOCKS):
        model.partial_fit(X[rows], y[rows])


@dataclass(frozen=True)
class Feature:
    name: str
    inputs: str
    outputs: str
    library: Callable[[Any, Any], Any]
    command: str = "find {file}"  # the columns are added
    view: str = "figure1"
    page: type[Page] = LabPage
    settings: dict[str, Any] = field(default_factory=dict)
    focus: Focus = field(default_factory=Focus)


_FEATURES = (
    Feature("A messy curve", "dose", "response", _opposites),
    Feature("Four noisy inputs", "a b c d", "y", _opposites),
    Feature("Two outputs", "a b c d", "y z", _opposites),
    Feature(
        "Your own regressor",
        "a b c d",
        "y",
        lambda X, y: _opposites(X, y, _OWN_REGRESSOR),
        command="",
        settings={"method": _OWN_REGRESSOR},
    ),
    Feature(
        "A dozen rules in words",
        "a b c d",
        "y",
        _words,
        "figure rule-table {folder}/rules.svg --clusters 12 --data {file}",
        "rules",
        RulesPage,
        {"clusters": 12},
    ),
    Feature(
        "A target, with one input fixed",
        "a b c d",
        "y",
        _least_change,
        f"find {{file}} --target {_TARGET} --fixed a",
        "answer",
        AskPage,
        focus=Focus(target=(_TARGET,), locked=(0,)),
    ),
    Feature(
        "A stream that changes",
        "a b",
        "drifting",
        _stream,
        "figure errors {folder}/errors.svg --link ?memory=auto&shuffle=false --data {file}",
        "errors",
        settings={"memory": "auto", "shuffle": False},
    ),
)


def _timed(feature: Feature, table: pd.DataFrame, file: Path) -> list[float | str]:
    inputs, outputs = feature.inputs.split(), feature.outputs.split()
    dataset = oc.Dataset(table, outputs, inputs)
    words = [word.format(file=file, folder=file.parent) for word in feature.command.split()]
    command = [COMMAND[0], *words, *(f"--output={name}" for name in outputs), "--inputs", *inputs]

    def first_screen() -> Any:
        active = ActiveRun(RunRequest(Settings().for_table(dataset).changed(**feature.settings), dataset))
        return active.show(lambda: active.first_step, feature.focus, views_named(*feature.page.views))

    return [
        seconds(lambda: feature.library(dataset.X, dataset.y), 2),
        seconds(lambda: subprocess.run(command, check=True, capture_output=True), 1) if words else "none",
        seconds(lambda: oppapp.show(feature.view, dataset, **feature.settings), 2),
        seconds(first_screen, 2),
    ]


def _with_rows(n: int) -> Iterator[list]:
    with tempfile.TemporaryDirectory() as folder:
        table, file = _table(n), Path(folder) / "rows.csv"
        table.to_csv(file, index=False)
        for feature in _FEATURES:
            yield [feature.name, *_timed(feature, table, file)]


def main() -> None:
    for n in _SIZES:
        print_table(
            f"Seconds with {n:,} rows", ["Feature", "Library", "Command", "Notebook", "Dashboard"], _with_rows(n)
        )
