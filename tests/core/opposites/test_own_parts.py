"""A researcher's own regressor, scheme or method, and scikit-learn's tools around the learner."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.validation import check_is_fitted

import oppcore as oc
from oppcore.fuzzy.ets import ETS
from oppcore.opposites.methods import Method
from oppcore.opposites.solved import Solved

SINE = oc.Problem(lambda X: np.sin(X[:, 0]), [(0, 4 * np.pi)])


@pytest.mark.parametrize(
    ("regressor", "within"),
    [(GaussianProcessRegressor(alpha=1e-8), 0.002), (oc.ETSRegressor(), 0.05), (RandomForestRegressor(20), 0.1)],
    ids=str,
)
def test_a_regressor_is_cloned_and_solved_for_every_opposite(regressor, within):
    model = oc.OppositeLearner(regressor).fit(*SINE.sample(300))
    assert model.all_opposites(0, -0.5)[:, 0] == pytest.approx(np.array([1, 5, 13, 17]) * np.pi / 6, abs=within)
    assert not hasattr(regressor, "n_features_in_")


def test_a_regressors_jump_is_no_root():
    x = np.linspace(0, 9.95, 200)
    found = oc.OppositeLearner(DecisionTreeRegressor()).fit(x, x % 5).all_opposites(4, 4)
    assert found[:, 0] == pytest.approx([0.95, 5.95], abs=0.05)


@pytest.mark.parametrize(
    ("regressor", "most"),
    [(make_pipeline(PolynomialFeatures(2), LinearRegression()), 1e-9), (RandomForestRegressor(10), 0.08)],
    ids=["quadratic", "forest"],
)
def test_a_regressor_of_two_inputs(regressor, most):
    problem = oc.get_problem("booth")
    X, y = problem.sample(400)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    model, twin = (oc.OppositeLearner(regressor).fit(X, y) for _ in range(2))
    found = model.opposite(X[:50], y[:50])
    assert np.abs(problem(found) - model.opposite_output(y[:50])).mean() < most * np.ptp(y)
    assert np.array_equal(found, twin.opposite(X[:50], y[:50])) and (np.random.get_state()[1] == state).all()  # noqa: NPY002
    assert not hasattr(model, "rules_") and "400 samples" in model._repr_html_()


@pytest.mark.parametrize(
    ("method", "message"), [(LinearRegression, "instance"), (LogisticRegression(), "no regressor")]
)
def test_what_is_no_regressor_is_refused(method, message):
    with pytest.raises(ValueError, match=message):
        oc.OppositeLearner(method).fit([1, 2], [1, 2])


@pytest.mark.parametrize("method", ["inverse", "fcm"])
def test_a_median_scheme_is_one_line(method):
    x = np.linspace(0, 10, 201)
    model = oc.OppositeLearner(method, lambda values, y: 2 * np.median(y) - values).fit(x, x**2)
    assert model.opposite_output([14]).tolist() == [36] and model.opposite([14**0.5], [14])[0, 0] == pytest.approx(
        6, abs=0.05
    )


@pytest.mark.parametrize(
    ("scheme", "message"), [(lambda v, y: 1.0, "one opposite for each"), (lambda v, y: v * np.nan, "NaN")]
)
def test_a_faulty_scheme_is_named(scheme, message):
    with pytest.raises(ValueError, match=message):
        oc.OppositeLearner(scheme=scheme).fit([1, 2, 3], [1, 4, 9])


def test_a_method_added_to_the_registry_solves_and_saves(monkeypatch, tmp_path):
    monkeypatch.setitem(
        oc.METHODS, "mine", Method("mine", "Mine", "eTS for f.", lambda most, seed: ETS(0.03, most), Solved)
    )
    oc.OppositeLearner("mine").fit(*SINE.sample(300)).save(tmp_path / "model.json")
    found = oc.OppositeLearner.load(tmp_path / "model.json").all_opposites(0, -0.5)
    assert np.sin(found[:, 0]) == pytest.approx([0.5] * 4, abs=0.03)


def test_grid_search_picks_the_regressor_that_can_follow_f():
    model = oc.OppositeLearner(make_pipeline(PolynomialFeatures(), LinearRegression()))
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    search = GridSearchCV(model, {"method__polynomialfeatures__degree": [1, 2]}, cv=3).fit(
        *oc.get_problem("f4").sample(300)
    )
    check_is_fitted(search.best_estimator_)
    assert search.best_params_ == {"method__polynomialfeatures__degree": 2} and search.best_score_ > -0.02
