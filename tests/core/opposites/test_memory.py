"""Following a changing world, and not seeing change where there is none."""

import copy
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import oppcore as oc

FORGETTING = [name for name in oc.METHODS if name != "genfis3"]
GRID = np.linspace(0.5, 9.5, 50)


def streamed(X, y, block=8, first=40, **options):
    model = oc.OppositeLearner(**options).fit(X[:first], y[:first])
    for start in range(first, len(y), block):
        model.partial_fit(X[start : start + block], y[start : start + block])
    return model


def halved(seed=0, noise=0.0, n=400):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    return x, np.where(np.arange(n) < 200, 1, 0.5) * x**2 + noise * rng.normal(size=n)


@pytest.mark.parametrize(("block", "noise"), [(1, 0), (8, 1), (1000, 1)])
@pytest.mark.parametrize("method", FORGETTING)
def test_after_a_change_it_answers_as_a_fit_to_the_new_rows_does(method, block, noise):
    x, y = halved(noise=noise, n=260 if block == 1 else 400)
    model = streamed(x, y, block, first=190, method=method)
    fresh = oc.OppositeLearner(method).fit(x[200:], y[200:])
    errors = [np.abs(each.opposite(GRID, GRID**2 / 2)[:, 0] - np.sqrt(100 - GRID**2)).mean() for each in (model, fresh)]
    assert errors[0] < 1.5 * errors[1] + 0.03 and model.output_extent_.high < 54
    assert np.array_equal(model.X_[:, 0], x) and set(range(200)) <= set(model.forgotten_rows_) <= set(range(208))
    assert model.partners_.min() >= 200 and len(model.pairs()) == len(x)
    (change,) = model.changes_
    assert change.noticed <= 260 and f"noticed after {change.noticed} rows" in model.notes_[0] == change.text


@pytest.mark.parametrize("options", [{"method": "genfis3"}, {"memory": "all"}])
def test_some_never_forget(options):
    model = streamed(*halved(), **options)
    assert not len(model.forgotten_rows_) and not model.changes_


def test_a_change_in_one_part_leaves_the_rest_trusted():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 600)
    y = np.sin(x) + 0.02 * rng.normal(size=600) + (np.arange(600) >= 400) * (x > 7)
    model = streamed(x, y)
    forgotten = np.isin(np.arange(400), model.forgotten_rows_)
    assert (
        forgotten[x[:400] > 7].all() and forgotten[x[:400] < 6.5].mean() < 0.05 and "where x is from" in model.notes_[0]
    )
    away = GRID[np.abs(GRID - 7) > 0.2]
    assert np.abs(model.rules_.predict(away)[:, 0] - np.sin(away) - (away > 7)).max() < 0.04


def test_rows_that_no_new_one_comes_near_stay_trusted():
    rng = np.random.default_rng(0)
    x = np.append(rng.uniform(0, 10, 200), rng.uniform(7, 10, 100))
    model = streamed(x, x + 5 * (np.arange(300) >= 200))
    assert model.rules_.predict([3, 9])[:, 0] == pytest.approx([3, 14])


def test_a_drift_on_a_surface_is_followed():
    rng = np.random.default_rng(0)
    X, share = rng.random((1200, 2)), np.arange(1200) / 1200
    y = np.sin(3 * X[:, 0]) + X[:, 1] * (1 - 1.5 * share) + 0.03 * rng.normal(size=1200)
    now = np.sin(3 * X[:, 0]) - 0.5 * X[:, 1]
    errors = [
        np.abs(streamed(X, y, 40, memory=memory).rules_.predict(X)[:, 0] - now).mean() for memory in ("auto", "all")
    ]
    assert errors[0] < errors[1] / 4


@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["figure1", "f8", "step", "bukin6", "ackley"]),
    st.sampled_from(["steady", "sorted", "sorted by output", "widening", "wandering", "wild"]),
    st.sampled_from([0, 0.02]),
)
def test_no_false_alarm(seed, name, order, noise):
    rng, problem = np.random.default_rng(seed), oc.get_problem(name)
    unit = rng.random((500, problem.n_inputs))
    unit = {
        "sorted": unit[unit[:, 0].argsort()],
        "widening": unit * np.linspace(0.02, 1, 500)[:, None],
        "wandering": np.abs(np.cumsum(unit - 0.5, axis=0) / 10 % 2 - 1),
    }.get(order, unit)
    X = problem.bounds[:, 0] + unit * np.ptp(problem.bounds, axis=1)
    y = problem(X) + noise * np.ptp(problem(X)) * rng.normal(size=500)
    rows = y.argsort() if order == "sorted by output" else np.arange(500)
    y[[*range(300, 305), *rng.integers(500, size=5)]] += 5 * np.ptp(y) * (order == "wild")
    assert streamed(X[rows], y[rows], 16, first=60, method="fcm", n_clusters=2).changes_ == []


def plant(seed, n_inputs, run=0, jitter=0.0):
    """600 rows at three levels of each input, in runs of this length; without one, the inputs wander."""
    rng = np.random.default_rng(seed)
    X = rng.integers(-1, 2, (600 // run, n_inputs)).repeat(run, axis=0) if run else lingering(rng, 0.95, n_inputs) / 2
    X = X + jitter * rng.normal(size=X.shape)
    return X, 6 * X[:, 0] - 3 * X[:, 0] ** 2 + 4 * X[:, 1:].sum(axis=1), rng


def lingering(rng, correlation, columns=1):
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=(700, columns)), axis=0)[100:]


def watched(X, y):
    return streamed(X, y, 20, first=100, method="fcm", n_clusters=2)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("n_inputs", "run", "jitter"), [(1, 5, 0), (2, 1, 0), (2, 20, 0), (2, 20, 0.01), (3, 10, 0), (4, 4, 0.01)]
)
def test_a_change_at_set_points_is_noticed_soon_and_once(n_inputs, run, jitter, seed):
    X, y, rng = plant(seed, n_inputs, run, jitter)
    model = watched(X, y + 0.3 * rng.normal(size=600) - 4 * (np.arange(600) >= 300))
    (change,) = model.changes_
    assert 300 < change.noticed <= (400 if n_inputs < 4 else 450)  # of 81 set points, few come back soon
    assert set(range(300)) <= set(model.forgotten_rows_) <= set(range(350))


@pytest.mark.parametrize(("run", "jitter", "own"), [(5, 0, 0), (20, 0, 0.1), (10, 0.01, 0.1), (50, 0.01, 0.3)])
def test_noise_that_a_run_shares_is_no_change(run, jitter, own):
    X, y, rng = plant(0, 2, run, jitter)
    assert not watched(X, y + 0.3 * rng.normal(size=600 // run).repeat(run) + own * rng.normal(size=600)).changes_


def test_one_bad_run_is_no_change():
    X, y, rng = plant(0, 2, 20)
    assert not watched(X, y + 0.3 * rng.normal(size=600) + 4 * (np.arange(600) // 20 == 20)).changes_


def test_a_change_is_noticed_in_duplicated_rows():
    rng = np.random.default_rng(0)
    X = rng.random((150, 2))
    y = X.sum(axis=1) + 0.02 * rng.normal(size=150) + (np.arange(150) >= 75)
    assert len(watched(X.repeat(4, axis=0), y.repeat(4)).changes_) == 1


def test_lingering_noise_seldom_passes_for_a_change_and_hides_no_large_one():
    false_alarms = 0
    for seed, n_inputs in product(range(2), range(1, 5)):
        X, y, rng = plant(seed, n_inputs)
        y += 0.3 * lingering(rng, 0.9)[:, 0]
        false_alarms += len(watched(X, y).changes_)
        model = watched(X, y - 4 * (np.arange(600) >= 300))
        assert any(300 < change.noticed <= 420 for change in model.changes_)
        assert np.isin(np.arange(300), model.forgotten_rows_).mean() > 0.9
    assert false_alarms <= 1


@pytest.mark.parametrize("method", FORGETTING)
def test_a_number_of_rows_is_the_most_that_is_trusted(method):
    x, y = halved(n=300)
    assert oc.OppositeLearner(method, memory=100).fit(x, y).forgotten_rows_.tolist() == list(range(200))
    model = streamed(x, y, 1, first=240, method=method, memory=100)
    assert 200 <= len(model.forgotten_rows_) <= 210 and model.output_extent_.high <= 50 and len(model.y_) == 300


@pytest.mark.parametrize("saved_at", [208, 232])
@pytest.mark.parametrize("method", FORGETTING)
def test_memory_survives_saving(method, saved_at, tmp_path):
    x, y = halved(noise=1, n=280)
    model = streamed(x[:saved_at], y[:saved_at], method=method)
    model.save(tmp_path / "model.json")
    loaded = oc.OppositeLearner.load(tmp_path / "model.json")
    for rows in np.split(np.arange(saved_at, 280), 6):
        assert np.array_equal(loaded.opposite(x, y), model.opposite(x, y)) and loaded.notes_ == model.notes_
        assert np.array_equal(loaded.rules_.ids, model.rules_.ids)
        model.partial_fit(x[rows], y[rows]), loaded.partial_fit(x[rows], y[rows])
    assert np.array_equal(loaded.forgotten_rows_, model.forgotten_rows_) and len(model.changes_) == 1


@pytest.mark.parametrize("method", FORGETTING)
def test_rules_keep_their_ids_where_they_can_and_rows_their_numbers(method):
    x, y = halved(noise=0.5, n=300)
    y[280] = -999
    model, retired = oc.OppositeLearner(method, n_clusters=8).fit(x[:200], y[:200]), set()
    for row in range(200, 300):
        before = copy.copy(model)
        ids = set(model.partial_fit(x[row], y[row]).rules_.ids)
        assert not ids & retired and ids & set(before.rules_.ids)
        assert all(reason.row is None or reason.row >= 200 for reason in model.rules_.reasons.values()) or row < 240
        retired |= set(before.rules_.ids) - ids
    assert method != "inverse" or (model.wild_rows_.tolist() == [280] and "row 280 (" in model.notes_[-1])


@pytest.mark.parametrize(("memory", "message"), [("some", "auto, all"), (1, "at least 2"), (2.5, "whole number")])
def test_a_memory_that_makes_no_sense(memory, message):
    with pytest.raises(ValueError, match=message):
        oc.OppositeLearner(memory=memory).fit([1, 2], [1, 2])
