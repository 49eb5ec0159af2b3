"""Problems, formulas, tables and their errors with several outputs."""

import numpy as np
import pandas as pd
import pytest

import oppcore as oc

BOX = [(0, 1), (0, 2)]
WAYS = {
    "batch": lambda: oc.Problem(lambda X: np.column_stack([X[:, 0] + X[:, 1], 100 * X[:, 0] * X[:, 1]]), BOX),
    "point": lambda: oc.Problem(lambda x: (x[0] + x[1], 100 * x[0] * x[1]), BOX),
    "named": lambda: oc.Problem(lambda x: [x[0] + x[1], 100 * x[0] * x[1]], BOX, outputs=["y1", "y2"]),
    "formula": lambda: oc.Problem.from_formula("x1 +\n x2\n100*x1*x2;", BOX),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("design", oc.DESIGNS)
def test_every_way_to_write_a_function_gives_the_same(way, design):
    problem = WAYS[way]()
    X, y = problem.sample(20, design)
    np.testing.assert_allclose(y, np.column_stack([X.sum(axis=1), 100 * X.prod(axis=1)]))
    assert problem.outputs == ("y1", "y2") and problem(X[:2]).shape == (2, 2)


def test_each_output_has_its_own_range_and_noise():
    problem = WAYS["batch"]()
    X, y = problem.sample(4000, noise=0.1)
    np.testing.assert_allclose(problem.output_range, [(0, 3), (0, 200)], atol=1e-9)
    np.testing.assert_allclose((y - problem(X)).std(axis=0), [0.3, 20], rtol=0.05)


def test_formulas_name_their_outputs():
    assert oc.Problem.from_formula("unit cost = 2x; f(x) = x^2\nz = -x", [(0, 1)]).outputs == ("unit cost", "y2", "z")
    assert oc.Problem.from_formula("z = max(x,\n1)\n + x", [(0, 1)]).outputs == ("y",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = x; a = 2x", "same name"),
        ("x; 3", "'3' has no variable"),
        ("x; 1 + ?", "position 8"),
        ("x;" * 21, "most 20"),
    ],
)
def test_bad_formulas(text, message):
    with pytest.raises(ValueError, match=message):
        oc.Problem.from_formula(text, [(0, 1)])


def test_the_distance_to_a_reachable_ring_is_exact():
    ring = oc.Problem.from_formula("x1*cos(x2); x1*sin(x2)", [(0.5, 1), (0, 2 * np.pi)])
    wanted = np.random.default_rng(0).uniform(-1, 1, (100, 2))
    radius = np.hypot(*wanted.T)
    np.testing.assert_allclose(ring.reachable.nearest(wanted)[1], np.abs(radius - radius.clip(0.5, 1)) / 2, atol=1e-5)
    assert ring.reachable.image().mean() == pytest.approx(0.75 * np.pi / 4, abs=0.04)


def test_the_arm_is_missed_by_little_more_than_it_must_be():
    arm = oc.get_problem("arm")
    X, y = arm.sample(200)
    np.testing.assert_allclose(oc.Problem.from_formula(arm.formula, arm.bounds)(X), y)
    assert (arm.reachable.nearest(oc.opposite_outputs(y))[1] > 0.01).mean() > 0.4
    errors = oc.evaluate(oc.OppositeLearner(output_range=arm.output_range).fit(X, y), arm)
    ours = errors.loc["inverse"]
    assert ours.miss_unavoidable <= ours.miss_mean < ours.miss_unavoidable + 0.03 < errors.miss_mean["type-I"]
    table = oc.compare(["type-I", "fcm"], ["arm", "f4"], 30, 1)
    assert (
        table.miss_unavoidable.tolist()[:2] == [ours.miss_unavoidable] * 2 and table.miss_unavoidable[2:].isna().all()
    )
    with pytest.raises(ValueError, match="has 1 output, but"):
        oc.evaluate(oc.OppositeLearner("fcm").fit(X, y[:, 0]), arm)


def test_runs_take_problems_and_tables_of_several_outputs():
    curve = oc.Problem.from_formula("a = x^2; b = 3 - 2x^2", [(0, 2)])
    X, y = curve.sample(60)
    dataset = oc.Dataset(pd.DataFrame(np.c_[y, X], columns=["a", "b", "x"]), ["A", "b"])
    assert dataset.inputs == ("x",) and np.array_equal(dataset.y, y)
    for source in (curve, dataset):
        run = oc.Run(source, budget=45, first_batch=40).advance_to()
        assert (
            run.model.outputs_ == ("a", "b") and run.summary()["mean"]["inverse"] < run.summary()["mean"]["type-I"] / 3
        )
