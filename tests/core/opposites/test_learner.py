"""The suite that every method passes."""

import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

import oppcore as oc
from oppcore.experiments import published_table1


@pytest.fixture(params=oc.METHODS)
def method(request):
    return request.param


def error_on(model, problem):
    return oc.evaluate(model, problem).iloc[1, 0]


def test_on_a_parabola_it_beats_type_1_by_far(method):
    X, y = oc.get_problem("f4").sample(200)
    x = np.linspace(50, 950, 40)
    found = oc.OppositeLearner(method).fit(X, y).opposite(x, x**2)
    assert found.shape == (40, 1) and np.abs(found[:, 0] - np.sqrt(1 + 1000**2 - x**2)).mean() < 25  # type-I: 290


@pytest.mark.parametrize("name", oc.PROBLEMS)
def test_every_problem_and_scheme_gives_repeatable_opposites_within_bounds(method, name):
    problem = oc.get_problem(name)
    X, y = problem.sample(60)
    for scheme in oc.SCHEMES:
        first, second = (oc.OppositeLearner(method, scheme, bounds=problem.bounds).fit(X, y) for _ in range(2))
        found, every = first.opposite(X, y), first.all_opposites(X[5], y[5])
        assert np.array_equal(found, np.clip(found, *problem.bounds.T)) and np.array_equal(found, second.opposite(X, y))
        assert np.isclose(every, found[5]).all(axis=1).any()
    assert len(first.rules_.to_frame()) == len(str(first.rules_).splitlines()) > 0


@pytest.mark.parametrize(("x_unit", "y_unit", "offset"), [(1e-9, 1e12, 0), (1e12, 1e-9, 0), (1, 1, 1e8)])
@pytest.mark.parametrize("name", ["f6", "booth"])
def test_units_do_not_matter(method, name, x_unit, y_unit, offset):
    problem = oc.get_problem(name)
    X, y = problem.sample(120)
    plain = oc.OppositeLearner(method).fit(X, y).opposite(X, y)
    X2, y2 = X * x_unit + offset, y * y_unit + offset
    scaled = (oc.OppositeLearner(method).fit(X2, y2).opposite(X2, y2) - offset) / x_unit
    misses = [np.abs(problem(found) - oc.opposite_outputs(y)).mean() / np.ptp(y) for found in (plain, scaled)]
    assert misses[1] < 1.5 * misses[0] + 1e-6


def test_duplicates_and_a_constant_column_do_no_harm(method):
    x = np.tile(np.linspace(1, 10, 60), 3)
    X = np.column_stack([np.full(180, 7.0), x])
    found = oc.OppositeLearner(method).fit(X, x**2).opposite(X, x**2)
    assert np.all(found[:, 0] == 7) and np.abs(found[:, 1] - np.sqrt(101 - x**2)).mean() < 0.25


@given(
    st.integers(0, 10**6),
    st.integers(2, 14),
    st.integers(1, 3),
    st.sampled_from([None, 1, 60]),
    st.sampled_from(list(oc.METHODS)),
)
def test_tiny_and_repetitive_streams(seed, n, d, n_clusters, method):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 4, (n + 6, d)).astype(float), rng.integers(0, 4, n + 6).astype(float)
    X[:2, 0], y[:2] = (1, 2), (1, 2)
    model = oc.OppositeLearner(method, n_clusters=n_clusters).fit(X[:n], y[:n])
    for row in range(n, n + 6):
        found = model.partial_fit(X[row], y[row]).opposite(X, y)
        assert np.array_equal(found, np.clip(found, X.min(axis=0), X.max(axis=0)))
    assert len(model.all_opposites(X[0], y[0])) and "nan" not in str(model.rules_)


def test_narrower_bounds_give_the_nearest_opposite_within_them(method):
    X, y = oc.get_problem("f4").sample(200)
    for low, high in ((300, 600), (2000, 3000)):
        found = oc.OppositeLearner(method, bounds=[(low, high)]).fit(X, y).opposite(X, y)[:, 0]
        assert low <= found.min() <= found.max() <= high
        assert np.abs(found - np.clip(np.sqrt(1 + 1e6 - y), low, high)).mean() < (1e-6 if method == "inverse" else 8)
    X, y = oc.get_problem("booth").sample(80)
    found = oc.OppositeLearner(method, bounds=[(0, 1), (2, 2.5)]).fit(X, y).opposite(X, y)
    assert np.array_equal(found, np.clip(found, (0, 2), (1, 2.5)))
    assert method != "inverse" or np.allclose(found[y < 1000], (0, 2))  # Booth's highest point within them


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, np.nan], [1, 2], "X has NaN in row 1"),
        ([1, 2], np.ma.masked_equal([1, -999], -999), "y has NaN in row 1"),
        ([1, 2], [1, np.inf], "y has infinity"),
        ([1, 2, 3], [1, 2], "2 values for 3 rows"),
        (np.zeros((2, 2, 2)), [1, 2], "shape"),
        (["a", "b"], [1, 2], "numbers"),
        ([1, 1e200], [1, 2], "rescale"),
    ],
)
def test_bad_samples_leave_the_model_as_it_was(method, X, y, message):
    model = oc.OppositeLearner(method).fit(*oc.get_problem("f4").sample(30))
    before = model.opposite([5], [25])
    for action in (model.fit, model.partial_fit, model.opposite):
        with pytest.raises(ValueError, match=message):
            action(X, y)
    assert len(model.y_) == 30 and model.opposite([5], [25]) == before


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, [1], [1], "Too few"),
        ({}, [1, 2], [3, 3], "constant"),
        ({}, [1, 1], [3, 4], "same input"),
        ({"bounds": [(2, 1)]}, [1, 2], [1, 2], "reversed"),
        ({"bounds": [(0, 1), (0, 1)]}, [1, 2], [1, 2], "2 pairs for 1"),
        ({"scheme": "T4"}, [1, 2], [1, 2], "'T4'.*wrap"),
        ({"scheme": "T2"}, [1, 2], [-1, -2], "wrap"),
        ({"n_clusters": 0}, [1, 2], [1, 2], "is 0"),
        ({"method": "svm"}, [1, 2], [1, 2], "'svm'.*inverse"),
    ],
)
def test_impossible_fits_leave_the_model_as_it_was(method, options, X, y, message):
    model = oc.OppositeLearner(method).fit([1, 2, 3], [1, 4, 9])
    before = model.opposite([2], [4])
    with pytest.raises(ValueError, match=message):
        model.set_params(**options).fit(X, y)
    assert model.opposite([2], [4]) == before


@pytest.mark.parametrize("name", ["f4", "booth"])
def test_a_stream_may_start_from_nothing(method, name):
    X, y = oc.get_problem(name).sample(12)
    y[1] = y[0]
    model = oc.OppositeLearner(method)
    for row in range(12):
        assert hasattr(model, "rules_") == (row > 2)
        model.partial_fit(X[row], y[row])
    assert np.array_equal(model.bounds_.T, [X.min(axis=0), X.max(axis=0)])
    assert np.array_equal(model.X_, X) and np.array_equal(model.y_, y)


def test_a_constant_column_changes_no_opposite_until_it_starts_to_vary():
    X, y = oc.get_problem("figure1").sample(80, noise=0.01)
    wide = oc.OppositeLearner().fit(np.column_stack([np.full(80, 0.12), X]), y)
    alone = oc.OppositeLearner().fit(X, y).all_opposites(3, -1)[:, 0]
    assert len(alone) == 3 and wide.all_opposites([0.12, 3], -1).tolist() == [[0.12, x] for x in alone]
    assert wide.partial_fit([0.5, 3], -1).solve(-1, [0.5, 3]).x1[0] > 0.12


def test_before_fit():
    assert not hasattr(oc.OppositeLearner(), "rules_")
    with pytest.raises(ValueError, match="not fitted"):
        clone(oc.OppositeLearner().fit([1, 2], [1, 2])).opposite([1], [1])


def test_pandas_columns_are_matched_by_name(method):
    X, y = oc.get_problem("booth").sample(50)
    table = pd.DataFrame(X, columns=["wind", "air"])
    model = oc.OppositeLearner(method).fit(table, pd.Series(y, name="power"))
    assert "wind is" in str(model.rules_) and "power" in str(model.rules_)
    assert np.array_equal(model.opposite(table[["air", "wind"]], y), model.opposite(X, y))
    assert np.array_equal(model.all_opposites(table.iloc[3][["air", "wind"]], y[3]), model.all_opposites(X[3], y[3]))
    with pytest.raises(ValueError, match="columns"):
        model.opposite(table.rename(columns={"air": "sea"}), y)


@pytest.mark.parametrize("arrival", ["shuffled", "sorted", "late growth"])
@pytest.mark.parametrize("name", ["f2", "f6"])
def test_a_stream_ends_about_as_well_as_a_fresh_fit(method, name, arrival):
    problem = oc.get_problem(name)
    X, y = problem.sample(160, seed=1)
    if arrival == "sorted":
        X = np.sort(X, axis=0)
    if arrival == "late growth":
        X[:100] = 1 + (X[:100] - 1) / 100
    y = problem(X)
    model = oc.OppositeLearner(method).fit(X[:10], y[:10])
    for row in range(10, 160):
        model.partial_fit(X[row], y[row])
    assert np.array_equal(model.partners_, np.abs(y.min() + y.max() - y[:, None] - y).argmin(axis=1))
    slack = 2 if method == "selm" else 1.5  # two sets of boxes differ that much by chance
    assert error_on(model, problem) <= slack * error_on(oc.OppositeLearner(method).fit(X, y), problem)


def test_a_copy_goes_its_own_way_and_the_callers_arrays_are_not_kept(method):
    X, y = oc.get_problem("f4").sample(40)
    model = oc.OppositeLearner(method).fit(X[:30], y[:30]).partial_fit(X[30], y[30])
    twin, expected = copy.copy(model), y[:32].copy()
    model.partial_fit(X[31], y[31])
    twin.partial_fit(X[35], y[35])
    X[:], y[:] = 0, 0
    assert np.array_equal(model.y_, expected) and twin.y_[-1] != expected[-1]


def test_in_a_long_stream_rows_wait_unless_they_widen_the_range():
    X, y = oc.get_problem("f6").sample(3000)
    model = oc.OppositeLearner().fit(X[:2990], y[:2990]).partial_fit(X[2990:], y[2990:])
    assert len(model.y_) == 3000 and model.fit_.n_rows == 2990
    assert model.partial_fit([1010], [1010**1.5]).opposite([1], [1])[0, 0] == pytest.approx(1010)


@pytest.mark.parametrize("name", ["f1", "f2", "f4", "f6", "f7"])
def test_algorithm_1_halves_the_papers_error(name):
    problem = oc.get_problem(name)
    errors = [error_on(oc.OppositeLearner("fcm").fit(*problem.sample(100, seed=seed)), problem) for seed in range(10)]
    assert np.mean(errors) <= published_table1().set_index(["function", "scheme"]).published_type2_mean[name, "T1"] / 2


def test_genfis3_is_one_regression_and_clusters_only_when_looked_at(monkeypatch):
    import skfuzzy

    calls, cmeans = [], skfuzzy.cmeans
    monkeypatch.setattr(skfuzzy, "cmeans", lambda *args, **kwargs: calls.append(args[1:]) or cmeans(*args, **kwargs))
    X, y = oc.get_problem("f4").sample(100)
    model, design = oc.OppositeLearner("genfis3").fit(X, y), np.column_stack([np.ones(100), X, y])
    expected = design @ np.linalg.lstsq(design, X[oc.mine_opposites(y)])[0]
    assert np.allclose(model.opposite(X, y), np.clip(expected, 1, 1000)) and not calls
    assert np.allclose(model.rules_.predict(design[:, 1:]), expected) and calls == [(30, 2, 1e-5, 5000)]


def test_the_core_leaves_global_random_state_and_the_plotting_libraries_alone():
    script = """
import sys, numpy as np, oppcore as oc, oppcore.experiments
[getattr(oc, name) for name in oc.__all__]
state = np.random.get_state()[1].copy(), np.random.get_state()[2]
for method in oc.METHODS:
    oc.OppositeLearner(method, random_state=None).fit(*oc.get_problem("booth").sample(40, "adaptive", None)).rules_
assert (np.random.get_state()[1] == state[0]).all() and np.random.get_state()[2] == state[1]
assert not {"panel", "bokeh", "holoviews"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_columns_are_matched_by_name_from_a_streams_first_row(method):
    X, y = oc.get_problem("booth").sample(12)
    table = pd.DataFrame(X, columns=["a", "b"])
    blocks = oc.OppositeLearner(method).partial_fit(table[:1], y[:1]).partial_fit(table[1:][["b", "a"]], y[1:])
    rows = oc.OppositeLearner(method)
    for row in range(12):
        rows.partial_fit(table.iloc[row][:: (-1) ** row], y[row])
    assert np.array_equal(blocks.X_, X) and np.array_equal(rows.X_, X) and rows.inputs_ == ("a", "b")
    with pytest.raises(ValueError, match="columns"):
        rows.partial_fit(pd.Series({"a": 1, "c": 2}), 3)
