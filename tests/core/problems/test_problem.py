import numpy as np
import pandas as pd
import pytest

import oppcore as oc


@pytest.mark.parametrize("name", [f"f{number}" for number in range(1, 10)])
def test_inverses_undo_their_functions(name):
    problem, x = oc.get_problem(name), np.geomspace(1, 1000, 50)
    assert problem.bounds.tolist() == [[1, 1000]]
    assert np.allclose(problem.inverse(problem(x)), x, rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "x"), [("ackley", [0, 0]), ("booth", [1, 3]), ("bukin4", [-10, 0]), ("bukin6", [-10, 1])]
)
def test_known_minima(name, x):
    assert oc.get_problem(name)(x) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("design", oc.DESIGNS)
@pytest.mark.parametrize("name", ["f8", "step", "booth"])
@pytest.mark.parametrize("n", [1, 2, 5, 77])
def test_designs(name, design, n):
    problem = oc.get_problem(name)
    X, y = problem.sample(n, design, seed=3)
    assert X.shape == (n, problem.n_inputs) and len(np.unique(X, axis=0)) == n
    assert np.array_equal(y, problem(X)) and np.array_equal(X, np.clip(X, *problem.bounds.T))
    assert np.array_equal(X, problem.sample(n, design, seed=3)[0])
    if problem.n_inputs == 1:
        assert X[:2, 0].tolist() == problem.bounds[0, :n].tolist()


def test_adaptive_sampling_goes_where_the_curve_is_steep_and_counts_every_call():
    calls = []
    problem = oc.Problem(lambda X: calls.append(len(X)) or 1 / X[:, 0], [(1, 1000)], batched=True)
    X, _ = problem.sample(100, "adaptive")
    assert sum(calls) == 100 and (X < 10).sum() > 20


def test_noise_is_a_share_of_the_range_and_moves_no_sample():
    problem = oc.get_problem("f3")
    X, y = problem.sample(5000, noise=0.01, ends=False)
    assert np.array_equal(X, problem.sample(5000, ends=False)[0]) and X.min() > 1
    assert np.std(y - problem(X)) == pytest.approx(19.98, rel=0.05)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: oc.get_problem("f10"), "'f10'.*f1"),
        (lambda: oc.Problem(np.sin, [(3, 1)]), "reversed"),
        (lambda: oc.Problem(np.sin, [(1, 1)]), "no width"),
        (lambda: oc.Problem("x", [(0, 1)]), "from_formula"),
        (lambda: oc.Problem(np.log, [(-1, 1)]).sample(5), "nan at x = -1"),
        (lambda: oc.Problem(np.sin, [(0, 1)] * 2, outputs=["y"]).sample(5), "shape"),
        (lambda: oc.get_problem("f1").sample(0), "is 0"),
        (lambda: oc.get_problem("f1").sample(10**12), "10,000,000"),
        (lambda: oc.get_problem("f1").sample(5, "grid"), "'grid'"),
        (lambda: oc.get_problem("f1").sample(5, noise=-1), "noise is -1"),
    ],
)
def test_bad_input(action, message):
    with pytest.raises(ValueError, match=message):
        action()


TABLE = pd.DataFrame({"when": list("abcdef"), "a": [1, 2, np.nan, 4, 5, 6], "Power": [2, 4, 6, np.inf, 10, 12]})


def test_a_dataset_counts_the_rows_it_leaves_out():
    dataset = oc.Dataset(TABLE, "power")
    assert (dataset.inputs, dataset.output, dataset.n_left_out) == (("a",), "Power", 2)
    assert dataset.y.tolist() == [2, 4, 10, 12]


@pytest.mark.parametrize(
    ("output", "inputs", "message"),
    [("nope", None, "'nope'"), ("when", None, "numbers"), ("a", ["a"], "twice"), ("a", [], "0 input")],
)
def test_bad_columns(output, inputs, message):
    with pytest.raises(ValueError, match=message):
        oc.Dataset(TABLE, output, inputs)


def test_a_column_may_be_named_without_its_unit_if_that_is_unambiguous():
    table = pd.DataFrame({"Power [kW]": [1, 2], "Wind (m/s)": [1, 2], "wind (knots)": [2, 4]})
    assert oc.Dataset(table, "power").output == "Power [kW]"
    with pytest.raises(ValueError, match="'wind'"):
        oc.Dataset(table, "wind")


def test_more_than_twenty_inputs_are_refused():
    with pytest.raises(ValueError, match="21 input columns"):
        oc.Dataset(pd.DataFrame(np.eye(22)).add_prefix("c"), "c0")
