import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oppcore as oc
from oppcore.fuzzy.selm.basis import get_basis
from oppcore.fuzzy.selm.identity import first_rules
from oppcore.fuzzy.selm.regions import Region

seeds, forms = st.integers(0, 10**6), st.sampled_from(["mamdani", "ts", "quadratic"])


def as_rules(regions, basis):
    parts = (np.array([getattr(region, name) for region in regions]) for name in ("low", "high", "coefficients"))
    return first_rules(*parts, basis)


@given(seeds, st.integers(1, 4), st.integers(0, 2), st.floats(0.05, 0.95))
def test_theorem_1_a_split_leaves_the_output_unchanged(seed, d, degree, share):
    rng, basis = np.random.default_rng(seed), get_basis(d, degree, tuple(range(min(d, 3))))
    low = rng.normal(size=d)
    high = low + rng.uniform(0.1, 5, d)
    X, axis, coefficients = rng.uniform(low, high, (50, d)), rng.integers(d), rng.normal(size=(len(basis), 2))
    whole = Region(low, high, np.arange(50), np.arange(0), coefficients, coefficients)
    halves = whole.split(basis, X, axis, low[axis] + share * (high - low)[axis])
    assert np.allclose(as_rules(halves, basis).predict(X), as_rules([whole], basis).predict(X))


@given(seeds, st.integers(1, 3), forms, st.sampled_from([0, 0.2]))
def test_theorem_2_training_error_never_rises(seed, d, form, noise):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (300, d))
    y = np.sin(X @ rng.normal(size=d) * 2) + np.abs(X[:, 0]) + noise * rng.normal(size=300)
    errors = [np.sum((oc.SELMRegressor(k, form=form).fit(X, y).predict(X) - y) ** 2) for k in (1, 2, 3, 5, 8)]
    assert np.all(np.diff(errors) <= 1e-9 * errors[0])


@pytest.mark.parametrize("d", [1, 2])
def test_it_stops_at_the_budget_at_the_accuracy_or_at_the_noise(d):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 3, (2000, d))
    y = np.sin(3 * X).sum(axis=1)

    def regions(model, y):
        return len(model.fit(X, y).rules_.low)

    assert regions(oc.SELMRegressor(5), y) == 5
    rough = oc.SELMRegressor(accuracy=0.01)
    assert regions(rough, y) < regions(oc.SELMRegressor(), y) / 3
    assert np.std(rough.predict(X) - y) < 0.01 * np.ptp(y)
    assert regions(oc.SELMRegressor(), X.sum(axis=1) + rng.normal(size=2000)) <= 2


def test_twenty_inputs_keep_few_and_readable_rules():
    X = np.random.default_rng(0).uniform(-1, 1, (2500, 20))
    y = (X**2).sum(axis=1) + 3 * X[:, 4] * X[:, 9] + np.abs(X[:, 0])
    model = oc.SELMRegressor().fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) > 0.995
    assert len(model.rules_) <= 64 and max(map(len, str(model.rules_).splitlines())) < 450


def test_auto_gives_the_quadratic_boxes_also_for_one_input():
    x = np.random.default_rng(0).uniform(0, 3, (80, 1))
    auto, quadratic = (oc.SELMRegressor(form=form).fit(x, np.exp(x[:, 0])).predict(x) for form in ("auto", "quadratic"))
    assert np.array_equal(auto, quadratic) and np.allclose(auto, np.exp(x[:, 0]), rtol=1e-3)


@pytest.mark.parametrize("options", [{"form": "cubic"}, {"max_regions": 0}, {"accuracy": -1}])
def test_bad_options_are_quoted(options):
    with pytest.raises(ValueError, match=str(*options.values())):
        oc.SELMRegressor(**options).fit([[0], [1]], [0, 1])
