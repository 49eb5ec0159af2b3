import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import oppcore as oc
from oppcore.analysis.frames import MAX_STEPS


@pytest.mark.parametrize("name", ["figure1", "bukin6"])
@pytest.mark.parametrize("method", oc.METHODS)
def test_the_events_account_for_every_rule(method, name):
    run = oc.Run(oc.get_problem(name), method=method, budget=70, first_batch=3).advance_to()
    events, lineage = run.history.events(), run.history.lineage()
    alive, ever, before = set(), set(), 0
    for seen, now in lineage.groupby("samples"):
        step = events[events.samples == seen]
        new = set(step.rule[step.event.isin(["born", "split", "replaced"])])
        assert (
            not new & ever
            and set(step.parent.dropna()) <= alive | new
            and set(step.rule[step.event == "moved"]) <= alive
        )
        alive = (
            (alive | new)
            - set(step.parent[step.event == "replaced"])
            - set(step.rule[step.event.isin(["retired", "merged"])])
        )
        assert alive == set(now.rule) and step.cause.dropna().between(before, seen - 1).all()
        ever, before = ever | new, seen
    assert len(ever) >= 3 and lineage.groupby("rule").size().max() > 30


def test_an_earlier_frame_answers_as_it_did():
    run = oc.Run(oc.get_problem("booth"), compare="fcm", budget=60, first_batch=20).advance_to(30)
    frame = run.frames[-1]
    answers = [model.opposite(run.X, run.y) for model in frame.models.values()]
    run.advance_to().model.partial_fit([0, 0], 1e6)
    assert np.array_equal(answers, [model.opposite(run.X, run.y) for model in frame.models.values()])
    assert len(run.model.y_) == 60


def test_the_running_error_judges_each_sample_before_it_is_learned():
    run = oc.Run(oc.get_problem("f4"), method="fcm", budget=30, first_batch=10).advance_to()
    model, errors = oc.OppositeLearner("fcm").fit(run.X[:10], run.y[:10]), []
    for x, y in zip(run.X[10:], run.y[10:], strict=True):
        errors.append(abs(model.opposite(x, y)[0, 0] - np.sqrt(1 + 1e6 - y)))
        model.partial_fit(x, y)
    last = run.errors().query("method == 'fcm' and metric == 'distance'").iloc[-1]
    assert [last.running_mean, last.running_std] == pytest.approx([np.mean(errors), np.std(errors)])


def test_the_record_of_a_long_stream_is_bounded():
    run = oc.Run(oc.get_problem("f6"), budget=50_000).advance_to()
    assert len(run.frames) <= MAX_STEPS + 1 and run.frames[-1].n_seen == 50_000
    assert len({id(frame.models["inverse"].y_.base) for frame in run.frames}) < 15


def test_a_flat_first_batch_grows_until_it_varies():
    problem = oc.Problem(lambda X: 1.0 * (X[:, 0] > 0.9), [(0, 1)])
    run = oc.Run(problem, first_batch=2, ends=False, seed=1)
    assert run.stops[0] == run.y.argmax() + 1 > 2


def test_a_run_knows_each_samples_row_and_its_model_the_columns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"pumps": rng.choice([2, 5, 11], 60), "speed": rng.random(60)})
    table["flow"] = (table.pumps * table.speed).mask(table.index % 7 == 0)
    run = oc.Run(oc.Dataset(table, "flow"), discrete=["pumps"], output_range=(0, 12), first_batch=40).advance_to()
    assert np.array_equal(table.iloc[run.rows], np.column_stack([run.X, run.y]))
    model, rows = run.model, table.dropna()
    opposites = model.opposite(rows[["speed", "pumps"]], rows.flow)
    assert np.array_equal(opposites, model.opposite(rows[["pumps", "speed"]].to_numpy(), rows.flow))
    assert set(opposites[:, 0]) <= {2, 5, 11} and model.opposite_output(2) == 10


def test_a_run_meets_the_truth_of_evaluate():
    run = oc.Run("booth", method="fcm", budget=30, first_batch=28).advance_to()
    errors = oc.evaluate(run.model, "booth")
    assert run.summary()["mean"].tolist() == pytest.approx(errors.miss_mean.tolist())
    assert errors.miss_from_range["fcm"] > 0.05


def test_two_regressors_of_one_class_stand_side_by_side():
    forests = [RandomForestRegressor(2, max_depth=depth) for depth in (1, 6)]
    run = oc.Run(
        "f4", method=forests[0], compare=forests[1], scheme=lambda v, y: y.max() - v, budget=42, first_batch=40
    )
    means = run.advance_to().summary()["mean"]
    assert means.index.tolist() == ["type-I", "RandomForestRegressor", "RandomForestRegressor 2"]
    assert [model.method_.name for model in run.frames[-1].models.values()] == means.index.tolist()[1:]
    assert means.iloc[2] < means.iloc[1] and not hasattr(forests[0], "estimators_")


def test_a_table_without_signal_has_a_finite_error():
    table = pd.DataFrame(np.random.default_rng(0).random((50, 3)))
    run = oc.Run(oc.Dataset(table, 2), first_batch=35).advance_to()
    assert run.errors()["mean"].between(0.05, 1e3).all()
