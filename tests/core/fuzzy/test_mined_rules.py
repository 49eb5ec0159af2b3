"""The rules of the mined methods are few, believable, and keep their identity."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oppcore as oc

MINED = ["fcm", "genfis3", "selm", "ets"]


def fitted(method, name, n, most=None, seed=0, first=None):
    X, y = oc.get_problem(name).sample(n, seed=seed)
    model = oc.OppositeLearner(method, n_clusters=most).fit(X[:first], y[:first])
    for start in range(first or n, n, 5):
        model.partial_fit(X[start : start + 5], y[start : start + 5])
    return model


@given(st.sampled_from(MINED), st.sampled_from(["f2", "figure1", "booth"]), st.integers(1, 20), st.integers(0, 99))
def test_n_clusters_is_the_most_rules_and_no_two_say_the_same(method, name, most, seed):
    rules = fitted(method, name, 80, most, seed, first=60).rules_
    assert len(rules) <= most and len({rules.describe(rule)[0] for rule in range(len(rules))}) == len(rules)
    assert len(np.unique(rules.centers, axis=0)) == len(rules)


@pytest.mark.parametrize("method", MINED)
def test_repeated_rows_and_constant_inputs_give_no_twins(method):
    x = np.tile([1.0, 2, 4], 10)
    model = oc.OppositeLearner(method, n_clusters=12).fit(np.column_stack([x, np.ones(30)]), x**2)
    rules = model.partial_fit([2, 1], 4).rules_
    assert len(np.unique(rules.centers.round(3), axis=0)) == len(rules) <= 4 and "x2 is" not in rules.describe(0)[0]


@pytest.mark.parametrize("first", [None, 10])
@pytest.mark.parametrize("name", ["f1", "figure1", "booth"])
@pytest.mark.parametrize("method", ["fcm", "selm", "ets"])
def test_rounded_shares_and_proposals_give_the_total(method, name, first):
    model, problem = fitted(method, name, 150, first=first), oc.get_problem(name)
    points = np.column_stack(problem.sample(300, seed=7, ends=False))
    shares, proposals = model.rules_.firing(points).round(3), model.rules_.proposals(points)
    low, high = problem.bounds.T
    assert (np.maximum(proposals - high, low - proposals) / (high - low))[shares > 0.005].max() < 0.55
    by_hand = np.einsum("nr,nrm->nm", shares, proposals)
    assert np.abs((by_hand - model.rules_.predict(points)) / (high - low)).max() < 0.01


@pytest.mark.parametrize("most", [2, 3, 5, 8])
def test_the_terms_of_a_small_ets_base_overlap(most):
    rules = fitted("ets", "figure1", 200, most).rules_
    x = np.linspace(rules.centers[:, 0].min(), rules.centers[:, 0].max(), 200)
    degrees = [condition.degree(x) for condition in rules.conditions_on(next(iter(rules.variables)))]
    assert np.max(degrees, axis=0).min() > 0.25


@pytest.mark.parametrize("name", ["f4", "figure1"])
@pytest.mark.parametrize("method", MINED)
def test_rules_keep_their_identity_in_a_stream(method, name):
    run = oc.Run(oc.get_problem(name), method=method, n_clusters=12, budget=130, first_batch=40).advance_to()
    lineage = run.history.lineage()
    ids = [set(step.rule) for _, step in lineage.groupby("samples")]
    assert max(len(before - after) for before, after in itertools.pairwise(ids)) <= 2
    assert lineage.rule.nunique() <= 24
    moves = lineage.groupby("rule")["centre of x"].diff() / np.ptp(run.X)
    there_and_back = (moves * moves.groupby(lineage.rule).shift()) < -(0.05**2)
    assert there_and_back.sum() <= 3


@pytest.mark.parametrize("method", MINED)
def test_a_record_is_plain_and_a_damaged_one_is_refused(method):
    X = np.random.default_rng(0).uniform(size=(90, 2))
    Y = np.sin(5 * X)
    learner = oc.METHODS[method].learner(8, 0)
    fit = learner.update(learner.learn(X[:50], Y[:50]), X[:60], Y[:60], np.arange(0))
    record = {name: np.asarray(value).tolist() for name, value in learner.to_record(fit).items()}
    again = learner.from_record(record, X[:60], Y[:60])
    assert str(again.rules) == str(fit.rules) and np.array_equal(again.infer(X), fit.infer(X))
    later = [learner.update(each, X, Y, np.arange(0)).rules for each in (fit, again)]
    assert np.array_equal(*(rules.predict(X) for rules in later)) and np.array_equal(*(rules.ids for rules in later))
    with pytest.raises(ValueError, match="parents has shape"):
        learner.from_record({**record, "parents": [0] * 99}, X[:60], Y[:60])


@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e40, 0), (1e-6, -2000)])
@pytest.mark.parametrize("method", MINED)
def test_units_change_no_answer_and_make_no_twins(method, scale, offset):
    x = np.random.default_rng(0).uniform(size=40)
    y = 1.0 * (x > 0.5)
    plain, scaled = (
        oc.OppositeLearner(method, n_clusters=4).fit(x * s + o, y * s + o) for s, o in ((1, 0), (scale, offset))
    )
    assert np.allclose((scaled.opposite(scaled.X_, scaled.y_) - offset) / scale, plain.opposite(x, y), atol=1e-4)
    assert scaled.rules_.to_frame()["if"].is_unique


def test_genfis3_on_many_rows_is_their_least_squares_plane():
    X, y = oc.get_problem("booth").sample(20_000, seed=0)
    table = np.column_stack([X, y, np.ones(len(y))])
    plane = table[:50] @ np.linalg.lstsq(table, X[oc.mine_opposites(y)])[0]
    assert np.allclose(oc.OppositeLearner("genfis3").fit(X, y).opposite(X[:50], y[:50]), plane.clip(X.min(0), X.max(0)))
