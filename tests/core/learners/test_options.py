"""Outliers, degrees, and the scikit-learn interface of the default learner."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import oppcore as oc


def sample_plane(row_count):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (row_count, 2))
    return X, X @ [2, 1] + rng.normal(0, 0.2, row_count)


def test_a_code_in_an_input_is_named_and_changes_no_answer():
    X, y = sample_plane(200)
    expected = oc.OppositeLearner().fit(np.delete(X, [7, 90], axis=0), np.delete(y, [7, 90]))
    X[[7, 90], 0] = -999
    model = oc.OppositeLearner().fit(X, y)
    assert model.wild_rows_.tolist() == [7, 90] and "row 7 (x1 = −999" in model.notes_[0]
    assert np.array_equal(model.bounds_, expected.bounds_)
    assert model.opposite(X[:5], y[:5]) == pytest.approx(expected.opposite(X[:5], y[:5]), abs=0.02)


def test_codes_in_a_stream_are_outliers_and_no_change_of_f():
    X, y = sample_plane(230)
    model = oc.OppositeLearner().fit(X[:200], y[:200])
    extent = model.output_extent_
    for x in X[200:]:
        model.partial_fit(x, -999)
    assert model.wild_rows_.tolist() == list(range(200, 230)) and not len(model.forgotten_rows_)
    assert [model.output_extent_.low, model.output_extent_.high] == pytest.approx([extent.low, extent.high], abs=0.1)


def test_outlier_rejection_can_be_turned_off():
    x, y = np.arange(1, 9), [21, 23, 25, 2700, 29, 31, 33, 35]
    model = oc.OppositeLearner(reject_outliers=False).fit(x, y)
    assert not len(model.wild_rows_) and model.output_extent_.high > 100
    assert not oc.OppositeLearner.from_json(model.to_json()).reject_outliers


@pytest.mark.parametrize("name", ["figure1", "bukin6"])
@pytest.mark.parametrize("degree", [0, 1, 2])
def test_degree_limits_every_consequent_and_is_saved(name, degree):
    model = oc.OppositeLearner(n_clusters=6, degree=degree).fit(*oc.get_problem(name).sample(80))
    consequents = [model.rules_.consequent(rule) for rule in range(len(model.rules_))]
    assert max(each.powers[each.coefficients.any(axis=1)].sum(axis=1).max() for each in consequents) == degree
    assert oc.OppositeLearner.from_json(model.to_json()).degree == degree


@pytest.mark.parametrize("degree", [-1, 9, 1.5, "linear"])
def test_an_impossible_degree_is_refused(degree):
    with pytest.raises(ValueError, match="degree is"):
        oc.OppositeLearner(degree=degree).fit([1, 2], [1, 2])


def test_twelve_linear_rules_fit_booth_and_each_is_nearly_true_alone():
    problem = oc.get_problem("booth")
    rules = oc.RuleRegressor(12, degree=1).fit(*problem.sample(300, seed=7)).rules_
    X, y = problem.sample(2000, seed=8)
    strongest = rules.proposals(X)[np.arange(2000), rules.firing(X).argmax(axis=1), 0]
    errors = np.sqrt(np.mean((np.array([rules.predict(X)[:, 0], strongest]) - y) ** 2, axis=1)) / np.ptp(y)
    assert len(rules) == 12 and errors[0] < 0.005 and errors[1] < 0.03


def test_a_noisy_table_gets_short_rules_on_the_inputs_that_matter():
    rng = np.random.default_rng(0)
    X = rng.random((300, 6))
    rules = oc.RuleRegressor().fit(X, 3 * X[:, 4] + 4 * np.abs(X[:, 2] - 0.4) + rng.normal(0, 0.3, 300)).rules_
    equations = rules.to_frame().equation
    assert len(rules) <= 4 and equations.str.len().max() < 160
    assert sorted(rules.rank_inputs()[:2]) == [2, 4]


def test_a_term_is_named_after_where_it_holds():
    X = np.random.default_rng(0).uniform(-3, 3, (300, 2))
    rules = oc.RuleRegressor(8, degree=1).fit(X, np.sin(X[:, 0]) * np.cos(X[:, 1])).rules_
    names = {name.rstrip(" 0123456789"): term.core for term, name in rules.words.term_names.items()}
    assert all(np.isfinite(high) for name, (_, high) in names.items() if name.endswith("low") and "not" not in name)
    assert all(np.isfinite(low) for name, (low, _) in names.items() if name.endswith("high") and "not" not in name)
    assert len(names) > 2


def test_a_measurement_in_whole_units_stays_continuous():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"temperature": rng.integers(18, 28, 100), "pumps": rng.integers(1, 5, 100)})
    answer = oc.OppositeLearner().fit(X, X @ [1, 3]).solve(28.5, near=[21, 2]).iloc[0]
    assert [answer.temperature, answer.pumps] == pytest.approx([22.5, 2])


@pytest.mark.parametrize("method", [*oc.METHODS, LinearRegression()], ids=str)
@pytest.mark.parametrize("name", ["f4", "booth"])
def test_a_model_that_has_answered_can_be_pickled(method, name):
    X, y = oc.get_problem(name).sample(40, noise=0.01)
    model = oc.OppositeLearner(method).fit(X[:30], y[:30])
    expected = model.opposite_table(X, y)
    copy = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(copy.opposite_table(X, y), expected)
    assert np.array_equal(*(each.partial_fit(X[30:], y[30:]).opposite(X, y) for each in (copy, model)))
    assert not isinstance(method, str) or copy.to_json() == model.to_json()


@pytest.mark.parametrize("change", [None, "abrupt", "gradual", "local"])
def test_a_run_can_be_pickled_and_goes_on(change):
    run = oc.Run("f4", compare="ets", first_batch=10, budget=30, change=change).advance_to(25)
    run.history.events()
    copy = pickle.loads(pickle.dumps(run))
    pd.testing.assert_frame_equal(copy.advance_to().errors(), run.advance_to().errors())


def test_a_pipeline_that_names_columns_receives_the_dataframe():
    X = pd.DataFrame(sample_plane(50)[0], columns=["wind", "air"])
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), ["air"])), LinearRegression())
    model = oc.OppositeLearner(pipeline).fit(X, 3 * X.air)
    assert model.n_features_in_ == 2 and model.solve(12, near=X[:1]).air.item() == pytest.approx(4)


def test_a_forest_reaches_the_targets_that_a_dense_search_reaches():
    X, y = sample_plane(200)
    model = oc.OppositeLearner(RandomForestRegressor(20)).fit(X, y)
    targets = np.linspace(5, 25, 20)
    dense = model.fit_.infer(np.random.default_rng(1).uniform(0, 10, (20_000, 2)))
    reachable = np.abs(dense - targets).min(axis=0) < 0.004 * np.ptp(y)
    assert reachable.sum() > 15 and model.solve(targets, near=X[:20]).reached[reachable].all()
