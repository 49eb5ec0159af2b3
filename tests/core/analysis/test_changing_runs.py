"""Runs of a function that changes, and of whole tables."""

import copy

import numpy as np
import pandas as pd
import pytest

import oppcore as oc

SQUARE = oc.Problem.from_formula("x^2", [(0, 10)])
ROOT = oc.Problem.from_formula("5*sqrt(x)", [(0, 10)])


@pytest.mark.parametrize("kind", oc.CHANGES)
@pytest.mark.parametrize("name", ["f3", "f8", "plateau", "bukin4", "arm"])
def test_a_change_keeps_the_range_and_moves_the_outputs(name, kind):
    problem = oc.get_problem(name)
    timeline = oc.Timeline(problem, f"{kind} at 40", 100)
    changed, (X, y) = timeline.at(99), problem.sample(500)
    width = np.ptp(np.reshape(problem.output_range, (-1, 2)), axis=1)
    np.testing.assert_allclose(changed.output_range, problem.output_range, atol=1e-6 * width.max())
    assert timeline.at(39) is problem and timeline.before(39) is None and timeline.before(99) is problem
    assert (np.abs(changed(X) - y) / width).max() > 0.1
    if kind == "local":
        halves = [side for below in (problem.bounds.mean(axis=1) > X).T for side in (below, ~below)]
        assert any(np.array_equal(changed(X[half]), y[half]) for half in halves)


def test_samples_and_errors_follow_a_gradual_change_to_a_given_problem():
    change = oc.ProblemChange("gradual", at=20, over=10, to=ROOT)
    run = oc.Run(SQUARE, method="fcm", change=change, budget=35, first_batch=18).advance_to()
    share, x = np.clip((np.arange(35) - 19) / 10, 0, 1), run.X[:, 0]
    np.testing.assert_allclose(run.y, (1 - share) * x**2 + share * 5 * np.sqrt(x), atol=1e-12)
    half_way = run.frames[7]
    assert half_way.problem.output_range == pytest.approx((0, 50 + 2.5 * 10**0.5)) and half_way.earlier is SQUARE
    assert run.summary()["mean"].tolist() == pytest.approx(oc.evaluate(run.model, ROOT).distance_mean.tolist())


def test_forgetting_beats_the_same_method_without_and_the_log_says_when():
    run = oc.Run("f4", change="abrupt at 100", compare_memory="all", budget=170, first_batch=95).advance_to()
    errors, (noticed,) = run.summary()["mean"], run.noticed().itertuples()
    assert errors["inverse"] < errors["inverse, never forgetting"] / 10
    assert noticed.method == "inverse" and 100 < noticed.samples <= 140 and run.timeline.moments() == [100]
    assert run.history.events().query("event == 'noticed'")[["samples", "reason"]].values.tolist() == [
        [noticed.samples, noticed.text]
    ]


def test_a_change_in_mid_run_is_reproduced_from_its_text():
    options = {"method": "fcm", "budget": 30, "first_batch": 10, "noise": 0.02}
    steady = oc.Run(SQUARE, change="local at 25", **options).advance_to()
    steady.history.events()
    run = copy.copy(steady).change_now("recurring", step=4).advance_to(22).change_now().advance_to()
    again = oc.Run(SQUARE, change=str(run.timeline), **options).advance_to()
    assert str(run.timeline) == "recurring at 14 over 6, abrupt at 22" and run.timeline.moments() == [14, 20, 22]
    assert run.errors().equals(again.errors()) and run.history.events().equals(again.history.events())
    assert str(steady.timeline) == "local at 25" and steady.y[14] != run.y[14] and steady.finished
    with pytest.raises(ValueError, match="Every sample has arrived"):
        run.change_now()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("sudden", "Unknown change 'sudden'"),
        ("abrupt at 5", "from 100 to 199"),
        ("abrupt at 150, local at 120", "from 151 to 199"),
        ("abrupt over 5", "takes time"),
        ("gradual over 0", "over is 0"),
        (3, "change is 3"),
        (oc.ProblemChange("abrupt", to="f4"), "same bounds"),
    ],
)
def test_bad_changes(change, message):
    with pytest.raises(ValueError, match=message):
        oc.Run(SQUARE, change=change)


def table_of(f, n=120, noise=0.0):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((n, 3)), columns=["a", "b", "c"])
    return table.assign(y=f(table) + rng.normal(0, noise, n))


@pytest.mark.parametrize("method", ["inverse", "ets"])
@pytest.mark.parametrize("shuffle", [True, False])
def test_a_tables_last_model_is_the_librarys_with_or_without_the_stream(method, shuffle):
    table = table_of(lambda t: t.a**2 + t.b * t.c, noise=0.02).sort_values("y")
    X, y = table[["a", "b", "c"]], table.y
    run = oc.Run(oc.Dataset(table, "y"), method=method, shuffle=shuffle, first_batch=117)
    expected, last = oc.OppositeLearner(method).fit(X, y).opposite(X, y), run.frame(-1)
    assert len(run.frames) == 1 and np.array_equal(last.models[method].opposite(X, y), expected)
    assert np.array_equal(run.advance_to().model.opposite(X, y), expected) and last.rows.tolist() == list(range(120))
    assert run.frames[-1].arrivals["miss"][0].tolist() == [3, 3]


def test_a_tables_last_rules_follow_those_at_their_place_not_those_with_their_number():
    x = np.linspace(0, 10, 40)
    table = oc.Dataset(pd.DataFrame({"x": x, "y": np.abs(x % 4 - 2)}), "y")
    run = oc.Run(table, first_batch=5, seed=2).advance_to()
    before, after = run.history.steps()[-2:]
    was, now = (dict(zip(step.ids.tolist(), step.centers[:, 0], strict=True)) for step in (before, after))
    assert any(abs(was[rule] - now[rule]) > 3 for rule in was.keys() & now.keys())
    replaced = [event for event in after.events if event.kind == "replaced"]
    assert replaced and all(abs(was[event.parent] - now[event.rule]) < 1 for event in replaced)
    assert all(abs(was[rule] - now[rule]) < 1 for rule in was.keys() - set(after.departed))
    for event in replaced:
        (chapter,) = (each for each in run.history.story(event.rule) if each.event is event)
        assert chapter.before.startswith(f"R{event.parent}:") and chapter.after.startswith(f"R{event.rule}:")


def test_cross_validation_tells_a_perfect_model_from_a_useless_one():
    def misses(table):
        return oc.Run(oc.Dataset(table, "y"), compare="genfis3", first_batch=500).summary()["mean"]

    assert misses(table_of(lambda t: t.a + 2 * t.b - t.c))["inverse"] < 1e-4
    curved = misses(table_of(lambda t: t.a**4 + 0.1 * t.b, noise=0.01))
    assert 0.005 < curved["inverse"] < 0.02 and curved["type-I"] > 0.3  # the noise alone is 0.008
    assert misses(table_of(lambda t: 0 * t.a, noise=1)).min() > 0.1


def test_a_table_in_time_is_judged_row_by_row_against_its_own_period():
    x = np.random.default_rng(0).uniform(0, 1, 300)
    table = pd.DataFrame({"x": x, "y": np.where(np.arange(300) < 200, x**2, np.sqrt(x))})
    run = oc.Run(oc.Dataset(table, "y"), shuffle=False, memory="auto", compare_memory="all", first_batch=190)
    errors = run.advance_to().summary()["mean"]
    assert errors["inverse"] < 0.01 < errors["inverse, never forgetting"] and run.rows.tolist() == list(range(300))
    assert run.frames[-1].arrivals["miss"][0, 0] == 110 and len(run.noticed()) == 1


@pytest.mark.parametrize("n", [2, 3, 6])
def test_a_tiny_table_runs(n):
    assert oc.Run(oc.Dataset(table_of(lambda t: t.a, n)[["a", "y"]], "y")).summary()["mean"].notna().all()


def test_a_typo_does_not_spoil_the_cross_validation():
    table = pd.DataFrame({"load": range(1, 9), "temp": [21, 23, 25, 2700, 29, 31, 33, 35]})
    assert oc.Run(oc.Dataset(table, "temp")).summary()["mean"]["inverse"] < 0.05
