import csv
import io
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oppcore as oc
from oppcore.io.csv import to_csv


@pytest.mark.skipif(not shutil.which("octave"), reason="Octave and its fuzzy-logic-toolkit are not installed")
@pytest.mark.parametrize(("method", "name"), [("fcm", "f1"), ("ets", "booth"), ("genfis3", "f4")])
def test_octave_gives_the_same_answers(method, name, tmp_path):
    problem = oc.get_problem(name)
    model = oc.OppositeLearner(method, n_clusters=8).fit(*problem.sample(80))
    rules = model.set_names(["it's [m/s]", "it's (m/s)"][: problem.n_inputs], "=µ").rules_
    points = np.column_stack(problem.sample(6, seed=1))
    rules.to_fis(tmp_path / "rules.fis")
    np.savetxt(tmp_path / "in.txt", points)
    script = (
        "pkg load fuzzy-logic-toolkit; y = evalfis(load('in.txt'), readfis('rules.fis')); save -ascii -double out.txt y"
    )
    subprocess.run(["octave", "--no-gui", "-q", "--eval", script], cwd=tmp_path, check=True, timeout=120)
    assert np.allclose(np.loadtxt(tmp_path / "out.txt", ndmin=2), rules.predict(points), rtol=0, atol=1e-6)


def test_selm_rules_say_that_the_format_cannot_hold_them(tmp_path):
    with pytest.raises(ValueError, match="cannot hold"):
        oc.OppositeLearner().fit([1, 2], [1, 2]).rules_.to_fis(tmp_path / "rules.fis")
    assert not list(tmp_path.iterdir())


def test_csv_defuses_formulas_and_keeps_numbers():
    table = pd.DataFrame({"=cmd()": ["@SUM(1)", " +1", "fine, too", None], "n": [-1.5, 2, 3, np.nan]})
    assert to_csv(table).splitlines() == ["'=cmd(),n", "'@SUM(1),-1.5", "' +1,2.0", '"fine, too",3.0', ","]


@pytest.mark.parametrize("cell", ["ok;=1+1", "＝1+1", "ok; @SUM(1)", 'ok;"=1+1', "ok\t+1", "ok\n=1+1"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_starts_a_formula_whatever_the_spreadsheet_splits_at(cell, separator):
    text = to_csv(pd.DataFrame({"n": [1], "remark": [cell]}))
    cells = [part for row in csv.reader(io.StringIO(text), delimiter=separator) for part in row]
    assert not any(part.lstrip(' "').startswith(tuple("=+@＝")) for part in cells)
    assert pd.read_csv(io.StringIO(text))["remark"][0].replace("'", "") == cell


@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(), st.integers(-(2**62), 2**62), st.text('a,"\r\n °').map("n{}".format))))
def test_csv_is_what_pandas_writes(rows):
    table = pd.DataFrame(rows, columns=["x", "n, whole", "text"]).astype({"x": float, "n, whole": int})
    some = table["x"] > 0
    table = table.assign(
        gaps=table["n, whole"].astype("Int64").where(some),
        reached=some.astype("boolean").where(table["x"] != 0),
        mixed=table["n, whole"].astype(object).where(some, table["x"]),
        day=pd.to_datetime(table["n, whole"] % 9999, unit="D").where(some),
        text=table["text"].str.replace("\r", "\rn").str.replace("\n", "\nn").where(some),
    )
    for part in (table, table[["x"]]):
        assert to_csv(part) == part.to_csv(index=False, lineterminator="\r\n")


def test_rules_print_into_a_windows_code_page(monkeypatch):
    x = np.linspace(-3, 3, 40)
    rules = oc.OppositeLearner().fit(x, -(x**5)).set_names(["λ"], "T (°C)").rules_
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print(rules, flush=True)
    printed = stream.buffer.getvalue().decode("cp1252")
    assert "T (°C)" in printed and " -" in printed and set(re.findall(r"\\u\w{4}", printed)) == {"\\u03bb"}


def test_pairs_by_hand():
    pairs = oc.OppositeLearner().fit([1, 2, 3, 4], [1, 4, 9, 16]).pairs()
    assert pairs.iloc[1].to_dict() == {
        "x": 2,
        "y": 4,
        "wanted y": 13,
        "partner": 3,
        "partner x": 4,
        "partner y": 16,
        "gap": 3,
    }
