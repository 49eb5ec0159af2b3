import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVR

import oppcore as oc


def two(X):
    return np.column_stack([X[:, 0] + np.sin(2 * X[:, 1]), 1000 * (X[:, 2] - X[:, 0] * X[:, 1])])


X = np.random.default_rng(0).random((400, 3))
Y = two(X)


@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from(["T1", "T3", "wrap"]))
def test_mining_takes_the_nearest_in_scaled_outputs(seed, m, scheme):
    y = np.random.default_rng(seed).normal(size=(40, m)) * 10.0 ** np.arange(m)
    wanted = np.column_stack([oc.opposite_outputs(column, scheme) for column in y.T])
    distances = (((y - wanted[:, None]) / np.ptp(y, axis=0)) ** 2).sum(axis=2)
    assert np.array_equal(oc.mine_opposites(y, scheme), distances.argmin(axis=1))


def test_the_default_misses_a_tenth_of_what_the_nearest_sample_does():
    model, targets = oc.OppositeLearner().fit(X, Y), two(np.random.default_rng(1).uniform(0.1, 0.9, (100, 3)))
    answers = model.solve(targets)
    ours = np.linalg.norm((two(answers.iloc[:, :3].to_numpy()) - targets) / np.ptp(Y, axis=0), axis=1)
    nearest = np.linalg.norm((Y - targets[:, None]) / np.ptp(Y, axis=0), axis=2).min(axis=1)
    assert answers.reached.all() and ours.mean() < nearest.mean() / 100
    assert np.allclose(answers[["predicted y1", "predicted y2"]], targets, rtol=1e-4, atol=1e-4)


def test_a_joint_opposite_out_of_reach_gets_the_nearest_point_of_the_curve():
    t = np.linspace(0, 1, 60)
    model = oc.OppositeLearner().fit(t, np.column_stack([t, t**2]))
    answer, fine = model.opposite_table([0.5], [0.5, 0.25]).iloc[0], np.linspace(0, 1, 100_001)
    assert not answer.reached and answer.x == pytest.approx(
        fine[np.hypot(fine - 0.5, fine**2 - 0.75).argmin()], abs=3e-3
    )


@pytest.mark.parametrize("method", [*oc.METHODS, SVR(C=100, epsilon=0.001)], ids=str)
def test_every_method_learns_streams_and_matches_outputs_by_name(method):
    inputs, outputs = X[:200, :2], pd.DataFrame(X[:200, :2] @ [[1, 0.3], [0.3, -1]], columns=["cost", "yield"])
    model = oc.OppositeLearner(method).partial_fit(inputs[:198], outputs[:198])
    model.partial_fit(inputs[198], outputs.iloc[198][::-1]).partial_fit(inputs[199:], outputs[199:][["yield", "cost"]])
    assert np.array_equal(model.y_, outputs) and model.outputs_ == ("cost", "yield")
    reached = model.opposite(inputs, outputs) @ [[1, 0.3], [0.3, -1]]
    assert np.abs(reached - oc.opposite_outputs(outputs)).mean() < 0.04
    assert model.pairs()["partner cost"].tolist() == outputs.cost[oc.mine_opposites(outputs)].tolist()


def test_each_output_may_have_its_range_given():
    model = oc.OppositeLearner("fcm", output_range=[(0, 2), (-1000, 1000)]).fit(X, Y)
    assert model.opposite_output([0.5, 100]).tolist() == [[1.5, -100]]
    with pytest.raises(ValueError, match="each of the 2 outputs"):
        oc.OppositeLearner(output_range=(0, 1)).fit(X, Y)
    with pytest.raises(ValueError, match="Column 1 of y is constant"):
        oc.OppositeLearner().fit(X, Y * [1, 0])


def test_shares_keep_their_sum_where_too_few_inputs_are_free_for_the_outputs():
    rng = np.random.default_rng(0)
    shares = np.column_stack([100 * rng.dirichlet([4, 4, 4], 200), rng.random(200)])
    outputs = np.column_stack([shares @ [1, 0.3, 0.6, 20], shares[:, 0] * shares[:, 1] / 100 + shares[:, 2] / 5])
    model = oc.OppositeLearner().fit(shares, outputs + rng.normal(0, 0.2, (200, 2)))
    answers = model.solve(outputs * [0, 1] + [90, 0], near=shares, fixed=[3])
    assert answers.iloc[:, :3].sum(axis=1).to_numpy() == pytest.approx(100, abs=1e-6)
