"""A picture shows what was asked for, and its marks and words say only what is so."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oppapp as lab
import oppcore as oc
from oppapp.charts.experiments import plot_evolving
from oppapp.charts.legend import legend_of
from oppapp.charts.live_glyphs import COLUMNS
from oppapp.cli import main
from oppapp.export.figures import HISTORIES, KINDS, scene_figure
from oppapp.runtime.updates import UpdateQueue
from oppapp.state.notes import scene_notes
from oppapp.state.scene import Focus, Scene
from oppapp.views import VIEWS
from oppapp.views.backdrop import forgotten
from oppapp.views.population import draw_population
from oppapp.widgets.clusters_chart import ClustersChart
from oppcore.analysis.rule_limits import LimitTrial
from oppcore.optimize import trace
from tests.dashboard.reading import cells_of, numbers_in, screen_of, text_of


def last_scene(run, **focus):
    return Scene.of(run.advance_to(), len(run.stops) - 1, Focus(**focus))


def labelled(chart, label):
    return next(layer for layer in chart.layers if layer.label == label)


@cache
def waves():
    return last_scene(oc.Run(oc.Problem.from_formula("sin(2*x) + x/3", [(0, 10)]), budget=30, first_batch=30))


def test_forgotten_samples_are_a_faint_grey_in_the_chart_and_its_legend():
    (layer,), picture = forgotten(np.ones(1), np.ones(1)), VIEWS["errors"].picture(waves())
    assert f"{int(np.asarray(COLUMNS['scatter']([layer])['fill'])[0]):08x}" == "737c8c40"
    chart = replace(picture.charts["errors"], layers=[layer])
    assert 'opacity="0.25"' in legend_of(replace(picture, charts={"": chart}))


def test_a_table_is_streamed_for_just_the_kinds_that_would_differ_and_at_once_nothing_is_born():
    def drawn(figure):
        layers = [layer for chart in figure.charts for layer in chart.layers if len(layer)]
        marks = [(layer.label, str(layer.data["x"]), str(layer.data["y"])) for layer in layers]
        remarks = [text_of(each) for each in figure.caption if "rows, " not in each]
        return marks, text_of(figure.table or ""), remarks

    run = oc.Run(oc.Dataset(pd.DataFrame({"x": np.arange(8) ** 0.5, "y": np.arange(8) ** 2}), "y"), first_batch=6)
    scenes = last_scene(run.all_at_once()), last_scene(run)
    for kind in KINDS.keys() - {"error by rules"}:  # its fits are fresh, and slow
        short, whole = (drawn(scene_figure(kind, scene)) for scene in scenes)
        says_no_more = all(any(each in other for other in whole[2]) for each in short[2])
        assert (short[:2] == whole[:2] and says_no_more) != (kind in HISTORIES), kind
        assert "born" not in str(short), kind


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("story --rule 99", "no rule 99 at 7 samples; choose one of 0"),
        ("story --link ?rule=99", "no rule 99"),
        ("rules --rule 99", "no rule 99"),
        ("type2 --x 50", "x = 50; give a value from 0 to 9"),
        ("errors --step 3", "step is 3"),
    ],
)
def test_the_command_draws_nothing_in_place_of_what_the_run_lacks(options, message, tmp_path, capsys):
    kind, *rest = options.split()
    assert main(["figure", kind, str(tmp_path / "f.svg"), "--budget", "7", "--compare", "none", *rest]) == 1
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(0, 10))
def test_no_numbered_step_covers_another(x):
    chart = VIEWS["figure1"].picture(replace(waves(), focus=Focus(point=(x,)))).charts["type2"]
    (discs,) = (layer.data for layer in chart.layers if layer.kind == "text")
    pixels = 200 * np.column_stack([chart.x.share(discs["x"]), chart.y.share(discs["y"])])
    assert min(np.linalg.norm(a - b) for a, b in combinations(pixels, 2)) > 16.9
    assert discs["x"][-2:].tolist() == [x, x] and discs["y"][-2] == waves().problem([x])[0]


def test_each_label_of_the_lineage_is_tied_to_its_own_line():
    scene = last_scene(oc.Run("f2", method="ets", n_clusters=12, first_batch=5, budget=25))
    layers = scene_figure("lineage", scene).charts[0].layers
    labels, leaders = layers[-1], next(layer for layer in layers if layer.style.get("line_width") == 0.8)
    centres = dict(zip(scene.rules.ids.tolist(), scene.rules.centers[:, 0], strict=True))
    starts, ends, _ = leaders.data["y"].reshape(-1, 3).T
    assert starts.tolist() == [centres[int(text[1:])] for text in labels.data["text"]]
    assert ends.tolist() == labels.data["y"].tolist() and leaders.colours == labels.colours


def test_saved_equations_are_whole():
    scene = last_scene(oc.Run(oc.Problem.from_formula("x1^3*x2 + x2*x3^2 + x3", [(1, 2)] * 3), budget=40, n_clusters=1))
    assert "more terms" in VIEWS["rules"].picture(replace(scene, focus=Focus(wording="equations"))).table()
    assert scene.rules.equation(0) in text_of(scene_figure("equations", scene).table)


def test_what_the_rules_add_comes_to_the_total():
    scene = last_scene(oc.Run("figure1", n_clusters=6, first_batch=20, budget=40), point=(2.5,))
    added = []
    for name, *_, adds in cells_of(VIEWS["inference"].picture(scene)):
        if name == "Total":
            assert round(sum(added), len(adds.partition(".")[2])) == numbers_in(adds)[0]
            added = []
        elif re.fullmatch(r"R\d+|others", name):
            added += numbers_in(adds)


def test_the_clusters_chart_is_saved_with_the_settings_on_the_screen():
    state = SimpleNamespace(snapshot=screen_of("rules", function="f4", budget=30))
    chart = ClustersChart(state, UpdateQueue(), lambda: None)
    with pytest.raises(ValueError, match="still being worked out"):
        chart._card.figure_to_save()
    chart._trials = [LimitTrial(1, 1, 0.1, 30)]
    chart._show(state.snapshot)
    state.snapshot = screen_of("rules", function="f4", budget=30, compare="ets")
    assert "compared with Evolving rules" in chart._card.figure_to_save().caption[1]


def test_the_compared_methods_wild_rows_are_counted():
    x = np.linspace(1, 2, 30)
    table = oc.Dataset(pd.DataFrame({"x": x, "y": np.where(np.arange(30) == 9, 500, x)}), "y")
    notes = scene_notes(last_scene(oc.Run(table, method="fcm", compare="inverse")))
    assert "Solved rules: Set aside as wild, being far from what the others predict: 1 row." in notes


def test_each_jump_starts_from_a_mark():
    problem = oc.get_problem("booth")
    batch = next(each for each in trace(problem, "type1", 100) if each.step == "jump")
    chart = draw_population(problem, batch).charts["map"]
    starts = labelled(chart, "jumps").data["x"][::3].tolist()
    assert starts and starts == labelled(chart, "before the jump").data["x"].tolist()


def test_a_near_miss_on_a_count_is_not_told_to_keep_digits():
    task = lab.Exercise("2.3", 1001)
    assert "exact count" in task.check(task.reveal() + 1)


@pytest.mark.parametrize("methods", [("inverse", "fcm"), ("fcm", None)])
def test_for_a_table_a_wrong_answer_is_drawn_on_the_trend(methods):
    table = oc.Dataset(pd.DataFrame({"load": range(1, 9), "temp": [21, 23, 25, 2700, 29, 31, 33, 35]}), "temp")
    scene = last_scene(oc.Run(table, method=methods[0], compare=methods[1]), row=3)
    mark = labelled(VIEWS["figure1"].picture(scene).charts["type2"], "Algorithm 1").data
    assert mark["y"] == pytest.approx(19 + 2 * mark["x"]) and abs(mark["y"][0] - scene.construction.wanted) > 1


def test_the_scatter_of_a_table_is_that_where_the_answers_lie():
    x = np.linspace(0, 1, 200)
    noise = np.where(x < 0.7, 0.03, 0.003) * (-1) ** np.arange(200)  # most rows are rough, most opposites are not
    table = oc.Dataset(pd.DataFrame({"x": x, "y": x**6 + noise}), "y")
    scene = last_scene(oc.Run(table, first_batch=200))
    told = float(re.search(r"about (\S+) is the rows' own scatter", VIEWS["errors"].picture(scene).caption)[1])
    assert told == pytest.approx(scene.evaluation.errors["miss"][1].mean(), rel=0.1)
    assert told < np.abs(noise).mean() / 2


def test_contours_span_the_cells_of_a_factorial_design():
    a, b = np.tile(np.mgrid[0:3, 0:3].reshape(2, -1), 2) * 2.5
    scene = last_scene(oc.Run(oc.Dataset(pd.DataFrame({"a": a, "b": b, "y": a + b}), "y")))
    (contours,) = (each for each in VIEWS["figure1"].picture(scene).charts["type2"].layers if "learned" in each.label)
    x, y = contours.data["x"], contours.data["y"]
    assert np.nanmax(np.hypot((x + 1.25) % 2.5 - 1.25, (y + 1.25) % 2.5 - 1.25)) > 1.2  # from the nearest row


def test_a_sum_with_a_small_result_needs_few_digits():
    y = np.array([5.0359346389, 97.8, 100.996643216])
    scene = last_scene(oc.Run(oc.Dataset(pd.DataFrame({"x": [0, 1, 2], "y": y}), "y")), point=(1.0,), row=2)
    assert "5.036 + 100.997 − 97.8 = 8.233" in text_of(VIEWS["figure1"].picture(scene).caption)


def test_the_running_errors_of_several_methods_are_told_apart():
    errors = pd.DataFrame({"method": ["genfis3", "inverse"], "run": 0, "samples": 5})
    labels = {curve.label for curve in plot_evolving(errors.assign(running_mean=1.0, running_std=1.0))}
    assert len(labels) == 4 and "Solved rules: mean" in labels


def test_a_caption_names_a_rival_s_memory_once():
    run = oc.Run(oc.get_problem("f4"), budget=10, first_batch=10, compare_memory="all").advance_to(10)
    assert "compared with Solved rules, never forgetting (inverse)." in scene_figure("fit", Scene.of(run)).caption[-2]
