import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

import oppcore as oc
from oppcore.analysis.inspection import construct, explain
from oppcore.analysis.truth import Truth

SQUARE = oc.Problem.from_formula("x^2", [(0, 10)])
POINTS = (np.arange(200) + 0.5) / 20


def test_errors_of_type_1_by_hand():
    problem, x = oc.get_problem("f4"), 1 + 999 * (np.arange(200) + 0.5) / 200
    errors = oc.evaluate(oc.OppositeLearner().fit(*problem.sample(20)), problem).loc["type-I"]
    distance, miss = (
        np.abs(np.sqrt(1 + 1e6 - x**2) - (1001 - x)),
        np.abs((1001 - x) ** 2 - (1 + 1e6 - x**2)) / (1e6 - 1),
    )
    assert errors.tolist() == pytest.approx([distance.mean(), distance.std(), miss.mean(), miss.std(), 0, 0])


def test_a_model_that_has_seen_half_of_the_curve_is_told_so():
    x = np.linspace(0, 5, 50)
    errors = oc.evaluate(oc.OppositeLearner().fit(x, x**2), SQUARE)
    aimed, wanted = np.maximum(25 - POINTS**2, 0), 100 - POINTS**2
    distance, miss = np.mean(np.sqrt(wanted) - np.sqrt(aimed)), np.mean(wanted - aimed) / 100
    assert errors.index.tolist() == ["type-I", "inverse"]
    assert errors.columns[:4].tolist() == ["distance_mean", "distance_std", "miss_mean", "miss_std"]
    assert errors.loc["inverse", ["distance_mean", "distance_from_range"]].tolist() == pytest.approx(
        [distance] * 2, 1e-3
    )
    assert errors.loc["inverse", ["miss_mean", "miss_from_range"]].tolist() == pytest.approx([miss] * 2, 1e-3)


def test_poor_rules_over_the_whole_range_owe_nothing_to_it():
    errors = oc.evaluate(oc.OppositeLearner("genfis3").fit(*SQUARE.sample(30)), SQUARE).loc["genfis3"]
    assert errors.miss_mean > 0.01 and errors.miss_from_range == errors.distance_from_range == 0


@pytest.mark.parametrize(
    ("scheme", "centre"), [("T3", 100 / 3), (lambda values, y: 2 * np.median(y) - values, 25)], ids=["mean", "median"]
)
def test_the_truth_has_the_functions_own_centre_whatever_the_samples(scheme, centre):
    x = np.append(np.linspace(0, 3, 40), 10)
    model = oc.OppositeLearner("genfis3", scheme).fit(x, x**2)
    truth = Truth(SQUARE)
    assert truth.wanted(model, np.array([20.0])) == pytest.approx(2 * centre - 20)
    assert truth.type1(model, np.array([[3.0]])) == pytest.approx(7)
    paper = Truth(SQUARE, true_range="samples")
    assert paper.wanted(model, np.array([1.0])) == pytest.approx(model.opposite_output(1))


def test_two_regressors_of_one_class_get_a_row_each():
    X, y = SQUARE.sample(30)
    models = [oc.OppositeLearner(KNeighborsRegressor(k)).fit(X, y) for k in (1, 15)]
    errors = oc.evaluate(models, SQUARE)
    assert errors.index.tolist() == ["type-I", "KNeighborsRegressor", "KNeighborsRegressor 2"]
    assert errors.iloc[2].tolist() == oc.evaluate(models[1], SQUARE).iloc[1].tolist() != errors.iloc[1].tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"problem": "booth"}, "has 1 input, but the problem booth has 2"),
        ({"problem": oc.Problem(np.sin, [(20, 30)])}, "seen x from 0 to 10, but .* from 20 to 30"),
        ({"problem": oc.Problem(np.ones_like, [(0, 9)])}, "constant"),
        ({"problem": np.sin}, "problem is"),
        ({"model": KNeighborsRegressor()}, "fitted OppositeLearner"),
        ({"model": oc.OppositeLearner()}, "not fitted"),
        ({"model": [oc.OppositeLearner("genfis3", s).fit([0, 9], [0, 81]) for s in ("T1", "T3")]}, "schemes"),
        ({"n_points": 0}, "n_points is 0"),
    ],
)
def test_what_does_not_fit_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        oc.evaluate(**{"model": oc.OppositeLearner("genfis3").fit(*SQUARE.sample(9)), "problem": SQUARE, **change})


@pytest.mark.parametrize("method", oc.METHODS)
def test_an_explanation_adds_up_to_the_answer(method):
    problem, x = oc.get_problem("f4"), np.array([600.0])
    model = oc.OppositeLearner(method).fit(*problem.sample(60))
    point = construct({method: model}, Truth(problem), x, 360_000)
    (inference,) = explain(model, x, 360_000)
    assert point.true.low[0] == pytest.approx(800, abs=0.01) and point.type1[0] == 401
    blend = inference.shares @ inference.proposals[:, 0]
    assert blend == pytest.approx(point.wanted if method == "inverse" else point.learned[method][0, 0])
