"""A lecturer can read the rules aloud, point at one, and tell its story."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

import oppcore as oc
from oppapp.charts.chart import Axis
from oppapp.charts.colours import rule_colour
from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from oppapp.views import VIEWS, views_named
from oppapp.views.lineage import _paths
from oppapp.views.rule_limits import limits_chart, what_the_limit_does
from oppcore.analysis.rule_limits import try_rule_limits


def started(**options):
    return ActiveRun(RunRequest(Settings().changed(compare="none", **options)))


def rows_of(picture):
    return BeautifulSoup(picture.table(), "html.parser").select("tbody tr")


def words(tag):
    return " ".join(tag.get_text(" ").split())


def number(text):
    return float(text.replace("−", "-").strip("=% "))


def labelled(chart, label):
    return next(each for each in chart.layers if each.label == label)


def test_the_first_screen_has_few_samples_and_rules_and_play_brings_a_dozen():
    active = started()
    first, last = (active.show(lambda step=step: step, Focus(), {}).scene for step in (active.first_step, 195))
    assert len(first.model.y_) <= 12 and len(first.rules) <= 5 and len(last.rules) == 12


@pytest.mark.parametrize("wording", ["words", "equations"])
def test_the_table_reads_every_rule_in_order(wording):
    screen = started().show(lambda: 60, Focus(wording=wording), VIEWS)
    table = screen.scene.rules.to_frame().sort_values("centre of x")
    then = table["then" if wording == "words" else "equation"]
    expected = [f"R{rule} IF {a} THEN {b}" for rule, a, b in zip(table["rule"], table["if"], then, strict=True)]
    assert ["".join(words(row).split()) for row in rows_of(screen.pictures["rules"])] == [
        "".join(line.split()) for line in expected
    ]


def test_sixty_rules_have_sixty_colours():
    assert len({rule_colour(rule) for rule in range(60)}) == 60


@pytest.mark.parametrize("function", ["figure1", "booth"])
@pytest.mark.parametrize("method", oc.METHODS)
def test_a_rule_has_one_label_and_colour_everywhere(method, function):
    screen = started(method=method, function=function).show(lambda: 25, Focus(), VIEWS)
    expected = {str(rule): rule_colour(rule) for rule in screen.scene.rules.ids.tolist()}
    for view, part in [("rules", "models"), ("rules", "terms"), ("lineage", "lineage")]:
        layers = screen.pictures[view].charts[part].layers
        texts = [zip(each.data["text"], each.colours, strict=False) for each in layers if each.kind == "text"]
        named = {text.lstrip("R"): colour for pairs in texts for text, colour in pairs}
        shapes = {colour for each in layers if each.kind in ("line", "area") for colour in each.colours}
        assert named and {expected[rule] for rule in named} <= shapes, part
        assert part == "models" or named.items() <= expected.items(), part
    for view in ("rules", "events", "story", "inference"):
        chips = BeautifulSoup(screen.pictures[view].table(), "html.parser").select(".chip")
        assert chips and all(chip["style"] == f"background:{rule_colour(int(chip.text[1:]))}" for chip in chips), view


def test_pieces_lie_on_the_curve_above_their_smooth_terms():
    screen = started(degree="auto").show(lambda: 100, Focus(), VIEWS)
    models, terms = screen.pictures["rules"].charts.values()
    assert models.x.range == terms.x.range
    pieces, shapes = models.layers[0], terms.layers[0]
    assert pieces.colours == shapes.colours and len(pieces.colours) == 12
    for (_, piece), (_, term) in zip(pieces.parts(), shapes.parts(), strict=True):
        x, y = (pieces.data[name][piece][:-1] for name in "xy")
        assert y == pytest.approx(screen.run.source(x), abs=0.02)
        assert np.interp(x[1:-1], shapes.data["x"][term][:-1], shapes.data["y"][term][:-1]).min() > 0.45
        assert np.abs(np.diff(shapes.data["y"][term][1:-2])).max() < 0.2


@pytest.mark.parametrize("method", oc.METHODS)
def test_a_selected_rule_stands_out_everywhere(method):
    active = started(method=method)
    rule = int(active.show(lambda: 30, Focus(), {}).scene.rules.ids[-1])
    pictures = active.show(lambda: 30, Focus(rule=rule), VIEWS).pictures
    for chart in pictures["pairs"].charts.values():
        assert len(labelled(chart, f"R{rule}"))
    for view, part in [("rules", "models"), ("rules", "terms"), ("lineage", "lineage")]:
        others, own = pictures[view].charts[part].layers[:2]
        assert own.colours == (rule_colour(rule),) and own.style["line_alpha"] > others.style["line_alpha"], part
    (selected,) = (row for row in rows_of(pictures["rules"]) if "selected" in row.get("class", []))
    assert selected["data-pick"] == str(rule) and " = " in words(selected)


@pytest.mark.parametrize("method", oc.METHODS)
def test_events_give_their_reasons_and_only_real_causes(method):
    active = started(method=method, clusters=3 if method == "fcm" else 12, budget=25)
    events = [event for step in active.run.advance_to().history.steps() for event in step.events]
    rows = rows_of(active.show(lambda: 20, Focus(), VIEWS).pictures["events"])
    assert len(rows) == min(len(events), 40)
    for row, event in zip(rows, reversed(events), strict=False):
        assert (int(row["data-pick"]), int(row["data-step"])) == (event.rule, event.step)
        assert event.text in words(row) and event.reason in words(row)
        assert re.findall(r"Cause: sample (\d+)", words(row)) == ([] if event.cause is None else [str(event.cause + 1)])
    for step in range(1, 21):
        chart = active.show(lambda step=step: step, Focus(), views_named("rules")).pictures["rules"].charts["models"]
        causes = sorted({event.cause for event in events if event.step == step} - {None})
        assert labelled(chart, "cause").data["x"].tolist() == active.run.X[causes, 0].tolist()


def test_a_story_runs_from_birth_to_end_also_after_going_back():
    active = started(method="ets", clusters=3)
    events = active.run.advance_to(80).history.events()
    rule = int(events.query("event == 'replaced' and parent > 2")["parent"].iloc[0])
    own = events[(events["rule"] == rule) | (events["parent"] == rule).fillna(False)]
    birth = int(active.run.stops.searchsorted(own["samples"].iloc[0]))
    story = active.show(lambda: birth, Focus(rule=rule), VIEWS).pictures["story"]
    rows = rows_of(story)
    assert len(rows) == len(own) >= 2 and all(text in words(row) for text, row in zip(own["text"], rows, strict=True))
    rules = active.run.frames[birth].models["ets"].rules_
    assert f"AFTER R{rule} {rules.sentence(rules.ids.tolist().index(rule))}" in words(rows[0])
    assert f"BEFORE R{rule} IF" in words(rows[-1]) and "faint" in rows[-1]["class"]
    assert story.charts["change"].title == f"At {own['samples'].iloc[0]} samples"


def test_the_lineage_draws_no_rule_between_its_end_and_its_next_birth():
    x = np.random.default_rng(0).uniform(0, 20, 24)
    run = oc.Run(oc.Dataset(pd.DataFrame({"x": x, "y": np.tanh(x - 8)}), output="y"), first_batch=5).advance_to()
    steps = run.history.steps()
    assert set(steps[-1].ids) & {rule for step in steps for rule in step.departed}
    rules, seen, _ = _paths(steps, 0, Axis("x", (0, 20)))
    for step in steps:
        drawn = rules[(seen[:, 0] <= step.n_seen) & (step.n_seen <= seen[:, -1])]
        assert set(drawn) == {*step.ids, *step.departed}


@pytest.mark.parametrize("step", [1, 8, 150])
def test_histories_use_their_width(step):
    pictures = started().show(lambda: step, Focus(), VIEWS).pictures
    for view, part in [("errors", "errors"), ("lineage", "lineage"), ("lineage", "count")]:
        chart = pictures[view].charts[part]
        shares = np.concatenate([chart.x.share(each.data["x"]) for each in chart.layers if each.kind == "line"])
        assert np.nanmin(shares) < 0.05 and np.nanmax(shares) > 0.9, part


@settings(max_examples=25)
@given(
    st.sampled_from(list(oc.METHODS)), st.sampled_from(["figure1", "f8", "booth"]), st.floats(0, 1), st.integers(0, 20)
)
def test_a_calculator_gives_the_printed_total(method, function, share, step):
    point = oc.get_problem(function).bounds @ [1 - share, share]
    screen = started(method=method, function=function).show(
        lambda: step, Focus(point=tuple(point)), views_named("inference")
    )
    by_hand, totals = 0, []
    for row in rows_of(screen.pictures["inference"]):
        name, _, share, *proposals, adds = map(words, row.select("td"))
        numbers = np.array([number(part) for part in adds.split(",")])
        if adds.startswith("="):
            assert by_hand == pytest.approx(numbers, rel=5e-4, abs=1e-9)
            by_hand, totals = 0, [*totals, numbers]
        elif name == "Shift":
            by_hand = totals.pop() + numbers
        elif name != "Wanted":
            by_hand = by_hand + number(share) / 100 * np.array([number(part) for part in proposals])
    assert totals
    if screen.scene.mines:
        assert totals[0] == pytest.approx(screen.scene.construction.learned[method][0], rel=5e-4, abs=1e-9)


def test_the_small_chart_shows_what_fresh_fits_give():
    scene = started(function="f2").show(lambda: 0, Focus(), {}).scene
    ring = labelled(limits_chart(scene), "this run's limit").data
    model = oc.OppositeLearner(n_clusters=12, degree=1, bounds=scene.bounds).fit(scene.run.X, scene.run.y)
    assert ring["x"].tolist() == [len(model.rules_)]
    assert ring["y"] == pytest.approx([oc.evaluate(model, scene.problem).loc["inverse", "distance_mean"]])


@pytest.mark.parametrize(
    ("options", "step", "said"),
    [
        ({}, 0, "so raising it changes nothing"),
        ({}, 100, "All are in use"),
        ({"function": "f3"}, 10, "one rule is enough"),
        ({"method": "genfis3"}, 30, "all rules propose the same"),
    ],
)
def test_the_slider_says_why_it_changes_nothing(options, step, said):
    scene = started(**options).show(lambda: step, Focus(), {}).scene
    assert said in what_the_limit_does(scene, list(try_rule_limits(scene.run, [1, 3, 8])))


def test_a_ridge_is_drawn_slanted_and_its_mix_is_spelled_out():
    active = started(function="formula", formula="tanh(3*(x1 + x2))", bounds="-2, 2", first_batch=199)
    screen = active.show(lambda: 0, Focus(), VIEWS)
    models, terms = screen.pictures["rules"].charts.values()
    dx, dy = (np.diff(models.layers[0].data[name]) for name in "xy")
    borders = (np.abs(dx) > 0.5) & (np.abs(dy) > 0.5)
    assert borders.any() and dy[borders] / dx[borders] == pytest.approx(-1, abs=0.1)
    formula = screen.scene.rules.words.mixes()[terms.x.label]
    assert f"{terms.x.label} = {formula}" in screen.pictures["rules"].table()


def test_a_long_equation_is_cut_short_until_its_rule_is_selected():
    active = started(
        function="formula", formula="exp(x1*x2) + x3^3", bounds="0, 1", first_batch=199, clusters=1, degree="auto"
    )
    short, whole = (active.show(lambda: 0, Focus(rule=rule, wording="equations"), VIEWS) for rule in (None, 0))
    equation = "".join(whole.scene.rules.equation(0).split())
    assert equation in "".join(words(rows_of(whole.pictures["rules"])[0]).split())
    start = re.search(r"THEN(.*)\+\d+moreterms", "".join(words(rows_of(short.pictures["rules"])[0]).split()))[1]
    assert equation.startswith(start) and equation[len(start)] in "+−" and start.count("(") == start.count(")")


@pytest.mark.parametrize(("known", "said"), [(False, True), (True, False)])
def test_an_error_from_the_range_is_called_so(known, said):
    screen = started(function="booth", known_range=known, first_batch=40).show(lambda: 0, Focus(), VIEWS)
    assert ("not knowing f's range" in screen.pictures["errors"].caption) == said
