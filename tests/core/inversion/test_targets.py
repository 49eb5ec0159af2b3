"""`solve`: any output, the least change, and how sure that is. The truth is f itself, and SciPy's SLSQP on it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor

import oppcore as oc

NAMES = list("abcde")


def friedman(X):
    return 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]


def measured(X, rng):
    """Noisier where d is high."""
    return friedman(X) + (0.1 + 0.5 * X[:, 3]) * rng.normal(size=len(X))


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((600, 5)), columns=NAMES)
    y = measured(X.to_numpy(), rng)
    return X, y, oc.OppositeLearner().fit(X, y)


@pytest.fixture(scope="module")
def plane():
    X = np.random.default_rng(0).uniform(0, [1, 100, 10], (200, 3))
    return X, oc.OppositeLearner().fit(X, X @ [3, 0.02, -0.1])


def test_a_fixed_input_far_beyond_the_samples_reaches_nothing(plane):
    answers = plane[1].solve(3.0, near=[[1.001, 50, 5], [2, 50, 5]], fixed=[0])
    truth = answers[["x1", "x2", "x3"]].to_numpy() @ [3, 0.02, -0.1]
    assert answers.reached.tolist() == [True, False] and ((answers.low <= truth) & (truth <= answers.high)).all()


def test_the_interval_widens_in_the_corners_though_the_noise_is_even():
    rng = np.random.default_rng(0)
    X = rng.random((300, 5))
    model = oc.OppositeLearner().fit(X, friedman(X) + 0.3 * rng.normal(size=300))
    middle, corner = model.solve(0.0, near=[[0.5] * 5, [0.02] * 5], fixed=range(5)).eval("high - low")
    assert middle == pytest.approx(2 * 1.96 * 0.3, rel=0.35) and corner > 1.3 * middle


def test_near_may_be_whole_rows_of_a_table(table):
    X, y, model = table
    rows = X.assign(id="a", y=y).iloc[:, ::-1]
    assert model.solve(12.0, near=rows[7:9]).equals(model.solve(12.0, near=X[7:9]))
    assert model.solve([10.0, 11, 12, 13, 14], near=X.iloc[7]).index.tolist() == [0, 1, 2, 3, 4]
    curve = oc.OppositeLearner().fit(rows[["c"]], (rows.c - 0.5) ** 2)
    assert curve.solve(0.09, near=pd.Series({"id": "a", "c": 0.9})).c.tolist() == pytest.approx([0.8])


def test_the_change_is_about_the_least_and_a_fixed_input_stays(table):
    X, _, model = table
    rows = X[100:130]
    near = rows.to_numpy()
    targets = friedman(near) + np.where(friedman(near) < 15, 3, -3)
    answers = model.solve(targets, rows[NAMES[::-1]], fixed=["D"])
    assert list(answers.columns[:9]) == [*NAMES, "predicted", "low", "high", "reached"]
    assert answers.index.equals(rows.index) and answers.d.equals(rows.d) and answers.reached.all()
    assert np.abs(friedman(answers[NAMES].to_numpy()) - targets).mean() < 0.3
    least = [
        minimize(
            lambda x, start=start: ((x - start) ** 2).sum(),
            start,
            bounds=[(0, 1)] * 3 + [(start[3], start[3]), (0, 1)],
            constraints={"type": "eq", "fun": lambda x, target=target: friedman(x[None])[0] - target},
        ).fun
        for start, target in zip(near, targets, strict=True)
    ]
    assert np.median(answers.change / np.sqrt(least)) == pytest.approx(1, abs=0.08)


def test_the_interval_covers_new_measurements_where_noise_is_low_and_where_it_is_high(table):
    X, y, model = table
    answers = model.solve(y + 1, X, fixed="d")
    new = measured(answers[NAMES].to_numpy(), np.random.default_rng(1))
    covered = (answers.low <= new) & (new <= answers.high)
    assert 0.9 < covered[X.d < 0.3].mean() < 0.995 and 0.9 < covered[X.d > 0.7].mean() < 0.995


def test_a_target_out_of_reach_gets_the_nearest_that_is_not(table):
    X, _, model = table
    beyond = model.solve([40, -10])
    assert not beyond.reached.any() and beyond.predicted.tolist() == pytest.approx([29, 1], abs=2)
    row = X.iloc[0]
    held = model.solve(friedman(row.to_numpy()[None]) + 8, row, fixed=NAMES[:4]).iloc[0]
    assert not held.reached and held.e == X.e.max()


@given(st.integers(0, 199), st.floats(-0.2, 0.2))
def test_on_a_plane_the_change_is_the_projection_in_units_of_the_ranges(plane, row, step):
    X, model = plane
    near, span = (X[row] + X.mean(axis=0)) / 2, np.ptp(X, axis=0)
    slope = np.array([3, 0.02, -0.1]) * span
    answer = model.solve(near @ [3, 0.02, -0.1] + step, near).iloc[0]
    assert answer.iloc[:3].tolist() == pytest.approx(near + step * slope / (slope @ slope) * span, rel=1e-6)


def test_an_opposite_is_the_answer_for_the_opposite_output_near_its_row(table):
    X, y, model = table
    solved = model.solve(model.opposite_output(y[:20]), X[:20])
    assert np.array_equal(model.opposite(X[:20], y[:20]), solved[NAMES])
    pd.testing.assert_frame_equal(model.opposite_table(X[:20], y[:20]), solved)


def test_answers_stay_on_the_ring_where_the_samples_are():
    rng = np.random.default_rng(0)
    ring = rng.uniform(0.9, 1.1, 500) * np.exp(2j * np.pi * rng.random(500))
    X = np.column_stack([ring.real, ring.imag])
    answers = oc.OppositeLearner().fit(X, X[:, 0] + 0.01 * rng.normal(size=500)).solve([0.5, 0, -0.5], [1, 0.05])
    assert answers.reached.all() and np.hypot(answers.x1, answers.x2).between(0.7, 1.1).all()


def test_pumps_stay_whole():
    X = pd.DataFrame([(pumps, speed) for pumps in range(1, 5) for speed in (1.5, 2.5, 3.5)], columns=["pumps", "speed"])
    flow = X.pumps * X.speed
    model = oc.OppositeLearner().fit(X, flow)
    assert model.opposite([1, 2.5], 2.5)[0] == pytest.approx([4, 3.25])
    assert model.solve(9, [2, 3.0], fixed="speed").iloc[0, :2].tolist() == [3, 3]
    assert not oc.OppositeLearner(discrete=[]).fit(X, flow).solve(10, [2, 3.0], fixed=1).pumps[0].is_integer()
    assert set(oc.OppositeLearner(discrete=["speed"]).fit(X, flow).opposite(X, flow)[:, 1]) <= {1.5, 2.5, 3.5}


@pytest.mark.parametrize("method", oc.METHODS)
def test_a_lone_switch_stays_a_switch_and_years_stay_continuous(method):
    switch = np.tile([0.0, 1], 6)
    assert set(
        oc.OppositeLearner(method).fit(switch, 5 * switch + np.arange(12) / 4).opposite([0, 1], [2, 4]).flat
    ) <= {0, 1}
    years = np.arange(2000.0, 2030).repeat(2)
    assert not oc.OppositeLearner(method).fit(years, years - 2000).opposite([2003], [3.3])[0, 0].is_integer()


@pytest.mark.parametrize("method", oc.METHODS)
def test_shares_keep_their_sum(method):
    X = np.array([(a, b, 100 - a - b) for a in range(10, 80, 20) for b in range(10, 90 - a, 20)], dtype=float)
    cost = X @ [1, 2, 5]
    model = oc.OppositeLearner(method).fit(X, cost)
    assert model.opposite(X, cost).sum(axis=1) == pytest.approx(100) and "tied" in model.notes_[-1]
    answer = model.solve(400, X[8], fixed=1).iloc[0]
    assert answer.iloc[:3].tolist() == pytest.approx([10, 30, 60]) and not answer.reached
    assert method != "inverse" or model.opposite(X[8], cost[8])[0] @ [1, 2, 5] == pytest.approx(410)


def test_an_input_held_by_its_bounds_at_a_samples_value():
    problem = oc.get_problem("bukin6")
    X, y = problem.sample(400)
    model = oc.OppositeLearner(bounds=[(X[0, 0], X[0, 0]), (-3, 3)]).fit(X, y)
    found, wanted = model.opposite(X, y), model.opposite_output(y)
    reachable = (wanted > 60) & (wanted < problem([[X[0, 0], -3]])[0] - 1)
    assert set(found[:, 0]) == {X[0, 0]} and np.abs(problem(found) - wanted)[reachable].mean() < 0.004 * np.ptp(y)


def test_a_calibration_gives_every_branch_with_an_interval_for_x():
    rng, hits = np.random.default_rng(0), []
    x = rng.uniform(0, 10, 300)
    model = oc.OppositeLearner().fit(pd.Series(x, name="dose"), (x - 5) ** 2 + 0.3 * rng.normal(size=300))
    both = model.solve(9, every=True)
    assert both.dose.tolist() == pytest.approx([2, 8], abs=0.03) and both.index.tolist() == [0, 0]
    assert (both["dose to"] - both["dose from"]).tolist() == pytest.approx([2 * 1.96 * 0.3 / 6] * 2, rel=0.2)
    unknown = rng.uniform(6.5, 9.5, 1000)
    found = model.solve((unknown - 5) ** 2 + 0.3 * rng.normal(size=1000), near=8)
    hits = (found["dose from"] <= unknown) & (unknown <= found["dose to"])
    assert 0.92 < hits.mean() < 0.98


def test_an_answer_copied_from_a_row_says_which():
    X, y = oc.get_problem("ackley").sample(1000)
    model = oc.OppositeLearner().fit(X, y)
    answer = model.solve(19).iloc[0]
    assert answer.row == np.abs(y - 19).argmin() and answer.predicted == y[answer.row]
    assert answer.iloc[:2].tolist() == X[answer.row].tolist()
    assert not len(model.wild_rows_) and np.array_equal(model.opposite_output(y), oc.opposite_outputs(y))


def test_a_regressor_gets_its_interval_from_cross_validation():
    rng = np.random.default_rng(0)
    X = rng.random((150, 2))
    model = oc.OppositeLearner(GaussianProcessRegressor(alpha=0.01)).fit(X, X.sum(axis=1) + 0.1 * rng.normal(size=150))
    answer = model.solve(1.2, [0.5, 0.5]).iloc[0]
    assert answer.iloc[:2].tolist() == pytest.approx([0.6, 0.6], abs=0.04)
    assert answer.high - answer.low == pytest.approx(0.39, rel=0.2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fixed": ["a"]}, "give near"),
        ({"near": [0.5] * 5, "fixed": ["age"]}, "'age'.*a, b, c"),
        ({"near": [0.5] * 5, "fixed": [7]}, "from 0 to 4"),
        ({"near": np.zeros((3, 5))}, "3 rows for 2 targets"),
        ({"near": pd.DataFrame({"a": [1], "z": [2]})}, "columns"),
        ({"target": [np.nan]}, "target has NaN"),
    ],
)
def test_a_question_that_cannot_be_asked(table, arguments, message):
    with pytest.raises(ValueError, match=message):
        table[2].solve(**{"target": [1, 2], **arguments})


def test_no_targets_give_no_rows(table):
    assert table[2].solve([]).shape[0] == 0 and table[2].opposite(np.empty((0, 5)), []).shape == (0, 5)


def test_a_row_gets_the_same_answer_among_few_as_among_many(table):
    X, y, model = table
    many, few = (model.solve(y[::-1][:n], near=X[:n], fixed=["a"])[NAMES] for n in (600, 40))
    assert np.allclose(many[:40], few, atol=1e-6)
