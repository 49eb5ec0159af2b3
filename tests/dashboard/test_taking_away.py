import io

import numpy as np
import pandas as pd
import pytest

import oppcore as oc
from oppapp.export.downloads import DOWNLOADS
from oppapp.export.snippet import as_python
from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings

NAME = "it's.csv"
TEXT = "=a;</script><b>'\n" + "".join(f"{i},500;{i * i}\n" for i in range(60))


def screen(**settings):
    options = {"decimal": ","}
    table = oc.read_table(TEXT.encode(), **options)
    own = oc.Dataset(table, table.columns[1], name=NAME, read_options=options)
    session = ActiveRun(RunRequest(Settings().changed(**settings), own))
    session.run.advance_to(45)
    return session.show(lambda: 7, Focus(), {})


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {
            "function": "booth",
            "method": "ets",
            "scheme": "T3",
            "noise": 0.02,
            "seed": 4,
            "clusters": 5,
            "design": "sobol",
            "known_range": True,
        },
        {"function": "formula", "formula": "y = x²·sin(x)", "bounds": "0, pi", "ends": False, "budget": 2000},
        {"function": "file", "shuffle": False},
    ],
)
def test_the_copied_python_reproduces_the_screen(settings, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / NAME).write_text(TEXT)
    snapshot, names = screen(**settings), {}
    exec(as_python(snapshot), names)
    assert np.array_equal(names["run"].summary()["mean"], snapshot.run.frames[7].statistics[snapshot.run.metric][0])
    assert str(snapshot.scene.construction.learned[snapshot.scene.method]) in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "rows"), [("pairs.csv", 60), ("opposites.csv", 60), ("rules.csv", 3), ("errors.csv", 16)]
)
def test_tables_describe_the_moment_shown_and_start_no_formula(name, rows):
    table = pd.read_csv(io.BytesIO(DOWNLOADS[name].make(screen(function="file", method="fcm", clusters=3)).encode()))
    assert len(table) == rows
    assert not [cell for cell in [*table.columns, *table.to_numpy().ravel()] if str(cell).startswith("=")]


def test_the_downloaded_model_loads(tmp_path):
    snapshot = screen(function="file")
    (tmp_path / "model.json").write_text(DOWNLOADS["model.json"].make(snapshot))
    assert str(oc.OppositeLearner.load(tmp_path / "model.json").rules_) == str(snapshot.scene.rules)


def test_downloads_answer_a_date_column_in_dates():
    text = "day,y\n" + "".join(f"2026-03-{day:02},{day}\n" for day in range(1, 21))
    session = ActiveRun(RunRequest(Settings(function="file", budget=20), oc.Dataset(oc.read_table(text.encode()), "y")))
    snapshot = session.show(lambda: session.last_step, Focus(), {})
    for name, answer, wanted in (
        ("opposites.csv", "opposite day", "opposite y"),
        ("pairs.csv", "partner day", "partner y"),
    ):
        table = oc.read_table(DOWNLOADS[name].make(snapshot).encode())
        assert table[answer].tolist() == [f"2026-03-{round(day):02}" for day in table[wanted]]
