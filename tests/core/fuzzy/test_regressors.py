import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator

import oppcore as oc

REGRESSORS = [oc.FCMRegressor, oc.SELMRegressor, oc.ETSRegressor, oc.RuleRegressor]
CHECKS = [pair for regressor in REGRESSORS for pair in estimator_checks_generator(regressor())]
ARRAY_API_CHECKS = [pair for pair in CHECKS if pair[1].func.__name__ == "check_array_api_input"]


@pytest.mark.parametrize(
    ("estimator", "check"),
    [pair for pair in CHECKS if pair not in ARRAY_API_CHECKS],
    ids=lambda part: part.func.__name__ if callable(part) else type(part).__name__,
)
def test_scikit_learn_accepts(estimator, check):
    check(estimator)


def test_scikit_learn_accepts_array_api_input():
    """These checks skip themselves unless SciPy was started in that mode, so they get a process of their own."""
    script = "import pickle, sys\nfor estimator, check in pickle.load(sys.stdin.buffer): check(estimator)"
    environment = {**os.environ, "SCIPY_ARRAY_API": "1"}
    subprocess.run([sys.executable, "-c", script], input=pickle.dumps(ARRAY_API_CHECKS), env=environment, check=True)


def surface(n, d=2, seed=0):
    X = np.random.default_rng(seed).uniform(-1, 1, (n, d))
    return X, np.sin(2 * X[:, 0]) + X[:, -1] ** 2


@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize(
    "model", [*(make() for make in REGRESSORS), oc.SELMRegressor(form="mamdani"), oc.SELMRegressor(form="ts")], ids=repr
)
def test_the_answer_is_equation_4_of_the_rules_shown(model, d):
    X = surface(40, d, seed=1)[0] * 0.9
    rules = model.fit(*surface(300, d)).rules_
    degrees = ([term.degree(term.variable.position(X)) for term in rules.premise(rule)] for rule in range(len(rules)))
    strengths = np.column_stack([np.prod(each, axis=0) for each in degrees])
    by_hand = (strengths * rules.proposals(X)[:, :, 0]).sum(axis=1) / strengths.sum(axis=1)
    assert np.allclose(model.predict(X), by_hand)
    assert np.allclose(rules.firing(X), strengths / strengths.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_far_from_every_rule_the_answer_is_finite(regressor):
    assert np.isfinite(regressor().fit(*surface(100)).predict([[1e9, -1e30], [0, 50]])).all()


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_blocks_learn_about_as_well_as_one_fit_and_bad_ones_change_nothing(regressor):
    (X, y), (probes, truth) = surface(600), surface(300, seed=1)
    model = regressor()
    for rows in np.split(np.arange(600), 30):
        model.partial_fit(X[rows], y[rows])
    answer = model.predict(probes)
    assert np.abs(answer - truth).mean() < 1.5 * np.abs(regressor().fit(X, y).predict(probes) - truth).mean()
    for method in (model.fit, model.partial_fit):
        with pytest.raises(ValueError, match="NaN"):
            method([[1, 2, np.nan]], [1])
    assert np.array_equal(model.predict(probes), answer)


def test_rules_print_in_the_problems_own_units_and_names():
    table = pd.DataFrame({"speed": np.linspace(100, 300, 50)})
    rules = oc.SELMRegressor(form="ts").fit(table, 3 * table.speed).rules_
    assert str(rules).splitlines() == [
        "R0: IF speed is low (below 200) THEN y is about 450 and rises",
        "R1: IF speed is high (above 200) THEN y is about 750 and rises",
    ]
    assert rules.equation(0) == "y = 600 + 3·(speed − 200)"


@pytest.mark.parametrize(("regressor", "most"), [(oc.SELMRegressor, 0.03), (oc.ETSRegressor, 0.33)])
def test_a_chaotic_series_is_forecast(regressor, most):
    series = [0.0] * 17 + [1.2]
    for _ in range(4000):  # Mackey and Glass's equation, in steps of one
        series.append(0.9 * series[-1] + 0.2 * series[-18] / (1 + series[-18] ** 10))
    series, times = np.array(series), np.arange(300, 3800)
    X, y = series[times[:, None] - [18, 12, 6, 0]], series[times + 85]
    misses = regressor().fit(X[:3000], y[:3000]).predict(X[3000:]) - y[3000:]
    assert np.sqrt(np.mean(misses**2)) <= most * y.std()


def test_ets_keeps_no_samples():
    sizes = [len(pickle.dumps(oc.ETSRegressor(10).fit(*surface(n)))) for n in (500, 20_000)]
    assert sizes[1] < sizes[0] + 200


def test_ets_gives_the_same_rules_row_by_row_as_in_one_block():
    X, y = surface(250)
    model = oc.ETSRegressor()
    for row in range(len(y)):
        model.partial_fit(X[[row]], y[[row]])
    whole = oc.ETSRegressor().fit(X, y)
    assert np.array_equal(model.rules_.ids, whole.rules_.ids) and np.allclose(model.predict(X), whole.predict(X))


def test_one_ets_rule_is_textbook_recursive_least_squares():
    X, y = surface(80)
    model = oc.ETSRegressor(1, radius=100).fit(X, y)
    widths = model.rules_.widths[0]
    theta, covariance = np.zeros(3), np.diag([1e9, *(10 / widths**2)])
    for x, target in zip(np.column_stack([np.ones(80), X]), y, strict=True):
        gain = covariance @ x / (1 + x @ covariance @ x)
        theta, covariance = theta + gain * (target - x @ theta), covariance - np.outer(gain, x @ covariance)
    assert np.allclose(model.predict(X), theta[0] + X @ theta[1:], atol=1e-5)


def test_ets_replaces_a_centre_by_a_near_sample_of_higher_potential():
    x = np.array([0, 10, 5.0, 4.0, 4.1, 3.9, 4.0, 4.05, 4.1])
    rules = oc.ETSRegressor(radius=0.4).fit(x[:, None], x).rules_
    assert len(rules) == 3 and 4 <= np.median(rules.centers) <= 4.1
