"""Notes, rows set aside and log axes."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import oppcore as oc
from oppapp.charts.live import LiveChart
from oppapp.cli import main
from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from oppapp.views import VIEWS

DOSES = np.repeat([0.001, 0.01, 0.1, 1, 10, 100, 1000], 2)
SIGNALS = [2, 3, 4, 3, 10, 12, 49, 52, 89, 92, 97, 99, 98, 101]


def opened(table, focus=None, **settings):
    dataset = oc.Dataset(table, table.columns[-1])
    active = ActiveRun(RunRequest(Settings().changed(function="file", **settings), dataset))
    return active.show(lambda: active.first_step, focus or Focus(), VIEWS)


@pytest.mark.parametrize(("dose", "low", "high"), [(1000, 0.001, 0.06), (10, 0.08, 0.2), (0.1, 6, 14)])
def test_a_dilution_series_is_drawn_by_decades_and_answered_rightly(dose, low, high):
    screen = opened(pd.DataFrame({"dose": DOSES, "signal": SIGNALS}))
    point = replace(screen.scene, focus=screen.scene.dragged({0: 0.7 * dose})).construction
    assert point.x == [dose] and low <= point.learned["inverse"].min() <= point.learned["inverse"].max() <= high
    assert any("log scale" in note for note in screen.notes)
    for view, part in [("figure1", "type2"), ("pairs", "opposites"), ("rules", "models"), ("rules", "terms")]:
        assert np.diff(screen.pictures[view].charts[part].x.share(DOSES[::2])) == pytest.approx(1 / 6.6), part


def test_a_zero_dose_has_a_place_and_a_click_comes_back_in_doses():
    table = pd.DataFrame({"dose": [0, 0, *DOSES], "signal": [2, 1, *SIGNALS]})
    chart, clicked = opened(table, seed=1).pictures["figure1"].charts["type2"], []
    zero, least = chart.x.share([0, 0.001])
    assert 0 < zero < least - 0.1
    live = LiveChart(chart, clicked.append)
    assert np.isfinite(live.figure.select_one({"name": "scatter"}).data_source.data["x"]).all()
    live.pointer.data = {"x": [-1.0], "y": [50.0]}
    assert clicked == [{0: pytest.approx(0.1)}]


def test_a_wild_row_is_named_as_in_the_file_and_marked():
    x = np.arange(1.0, 61)
    y = 2 * x + np.random.default_rng(0).normal(0, 0.3, 60)
    y[[2, 7]], y[40] = np.nan, 2700
    screen = opened(pd.DataFrame({"load": x, "temp": y}), seed=1)
    assert re.findall(r"row (\d+) \((.*?)\)", " ".join(screen.notes)) == [("41", "load = 41, temp = 2700")]
    for view, part in [("figure1", "type1"), ("figure1", "type2"), ("pairs", "links"), ("rules", "models")]:
        chart = screen.pictures[view].charts[part]
        (cross,) = (each.data for each in chart.layers if each.label == "set aside")
        assert cross["x"].tolist() == [41] and 0.9 < chart.y.share(cross["y"]) < 1 and chart.y.range[1] < 150, part


def test_the_command_and_the_dashboard_name_the_same_line(tmp_path, capsys):
    lines = ["A title", "", "load,temp", "0,", *(f"{x},{2700 if x == 9 else 19 + 2 * x}" for x in range(1, 31))]
    (path := tmp_path / "typo.csv").write_text("\n".join(lines))
    expected = [(str(lines.index("9,2700") + 1), "load = 9, temp = 2700")]
    assert main(["find", str(path), "--output", "temp"]) == 0
    for said in (capsys.readouterr().err, " ".join(opened(oc.read_table(path), seed=1).notes)):
        assert re.findall(r"(?:line|row) (\d+) \((.*?)\)", said) == expected
