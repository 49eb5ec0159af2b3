"""Files, exports, the command line and notebook calls, on small and large inputs."""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

import oppapp
import oppcore as oc
from benchmarks.tables import print_table, seconds
from oppapp.export.downloads import DOWNLOADS
from oppapp.pages.ask import AskPage
from oppapp.pages.lab import LabPage
from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from oppapp.views import views_named
from tests.browser.serving import COMMAND


def _command(*arguments: str | Path) -> float:
    return seconds(lambda: subprocess.run([COMMAND[0], *arguments], check=True, capture_output=True), 2)


def _with_rows(n: int, folder: Path) -> dict[str, float]:
    X, y = oc.get_problem("f6").sample(n, noise=0.01)
    path, saved = folder / "rows.csv", folder / "model.json"
    pd.DataFrame({"x": X[:, 0], "y": y}).round(4).to_csv(path, index=False)
    model, dataset = oc.OppositeLearner().fit(X, y), oc.Dataset(oc.read_table(path), "y")
    request = RunRequest(Settings().for_table(dataset), dataset)

    def first_screen(views: tuple[str, ...]) -> object:
        active = ActiveRun(request)
        return active.show(lambda: active.first_step, Focus(), views_named(*views))

    snapshot = ActiveRun(replace(request, settings=request.settings.changed(first_batch=n))).show(
        lambda: 0, Focus(), {}
    )
    return {
        "`save`": seconds(partial(model.save, saved)),
        "`load`": seconds(partial(oc.OppositeLearner.load, saved)),
        "`opposites-lab find`": _command("find", path, "--output", "y"),
        "`opposites-lab find --target`": _command("find", path, "--output", "y", "--target", "9000"),
        "`save_figure`": seconds(partial(oppapp.save_figure, "rules", model, folder / "rules.svg")),
        "notebook: `plot('pairs', model)`": seconds(partial(oppapp.plot, "pairs", model)),
        "notebook: `show('figure1', dataset)`": seconds(partial(oppapp.show, "figure1", dataset)),
        "dashboard: first pictures of the file": seconds(partial(first_screen, LabPage.views)),
        "dashboard: the same on the Ask page": seconds(partial(first_screen, AskPage.views)),
        "dashboard: opposites.csv": seconds(partial(DOWNLOADS["opposites.csv"].make, snapshot)),
    }


def sized() -> Iterator[list]:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_with_rows(n, Path(folder)) for n in (1000, 1_000_000))
    return ([name, small[name], large[name]] for name in small)


def replays() -> Iterator[list]:
    large = oc.Problem.from_formula("sin(3*x1)*x2 + x3*x4", [(0, 2)] * 4)
    subjects = {
        'The lesson "three"': "three",
        "5,000 samples, 4 inputs, 60 `fcm` rules": oc.Run(
            large, method="fcm", compare="inverse", n_clusters=60, budget=5000
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "replay.html"
        for name, subject in subjects.items():
            took = seconds(partial(oppapp.save_replay, subject, path), 1)
            yield [name, path.stat().st_size / 1e6, took]


def main() -> None:
    print_table("`save_replay`", ["Of", "MB", "Seconds"], replays())
    print_table("Seconds", ["Feature", "1,000 rows", "1,000,000 rows"], sized())
    rows = [
        ["`Problem.from_formula`", seconds(partial(oc.Problem.from_formula, "ln(x1 + 1)/(2 + sin(x2))", [(0, 9)] * 2))],
        ["`opposites-lab --help`", _command("--help")],
        ["`opposites-lab reproduce --methods genfis3`", _command("reproduce", "--methods", "genfis3")],
        ["`opposites-lab reproduce`", _command("reproduce")],
    ]
    print_table("Seconds", ["Feature", "Time"], rows)
