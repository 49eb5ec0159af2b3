import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

import oppcore as oc
from oppcore.analysis.accuracy import accuracy_in_words


@pytest.mark.parametrize("n", [3, 4, 6])
def test_a_few_noisy_rows_do_not_pass_for_an_exact_curve(n):
    rng, errors, covered = np.random.default_rng(0), [], []
    for _ in range(15):
        x = np.linspace(0, 1, n)
        model = oc.OppositeLearner().fit(x, 2 * x + rng.normal(0, 0.1, n))
        answer = model.solve(1.0).iloc[0]
        measured = 2 * answer["x"] + rng.normal(0, 0.1, 100)
        errors.append(model.unseen_error_[0])
        covered.append((answer["low"] <= measured) & (measured <= answer["high"]))
        assert f"only {n} rows" in accuracy_in_words(model)[0]
    assert 0.05 < np.median(errors) < 0.2 and np.mean(covered) > 0.85


def test_a_few_rows_that_predict_each_other_keep_a_narrow_interval():
    answer = oc.OppositeLearner().fit([1, 2, 3, 4, 5], [1, 4, 9, 16, 25]).solve(6.25).iloc[0]
    assert answer["high"] - answer["low"] < 1e-4


@pytest.mark.parametrize("y", [[0, 0, 0, 100, 100], [1, 10, 50, 90, 99]])
def test_a_few_rounded_rows_of_a_sigmoid_do_not_pass_for_exact(y):
    assert oc.OppositeLearner().fit([1, 2, 3, 4, 5], y).unseen_error_[0] > 1


def test_what_the_notes_call_unsupported_is_never_called_reliable():
    x = np.linspace(0, 1, 20)
    models = [oc.OppositeLearner().fit(x, 2 * x + np.random.default_rng(seed).normal(0, 0.8, 20)) for seed in range(20)]
    verdicts = {("unsupported" in " ".join(each.notes_), "Do not act" in accuracy_in_words(each)[0]) for each in models}
    assert verdicts == {(True, True), (False, False)}


def test_the_error_on_new_rows_is_no_less_than_on_those_seen():
    x = np.linspace(0, 1, 300)
    y = 10 * x + np.random.default_rng(0).lognormal(size=300)
    model = oc.OppositeLearner().fit(x, y)
    misses = np.delete(y - model.rules_.predict(x)[:, 0], model.wild_rows_)
    assert model.unseen_error_[0] > 0.99 * np.sqrt(np.mean(misses**2))


def bell(x):
    return np.exp(-((7.5 * x - 4) ** 2) / 3)


@pytest.mark.parametrize(
    ("f", "n", "noise"),
    [
        (bell, 12, 0.01),
        (bell, 16, 0.05),
        (bell, 24, 0.002),
        (lambda x: np.tanh(6 * x - 3) / 2, 16, 0.01),
        (lambda x: np.sin(40 * x) / 2, 100, 0.002),
    ],
)
def test_noise_that_the_rules_go_through_is_in_the_interval_and_the_error(f, n, noise):
    rng, x, covered, ratios = np.random.default_rng(0), np.linspace(0, 1, n), [], []
    for _ in range(12):
        y = f(x) + rng.normal(0, noise, n)
        model = oc.OppositeLearner().fit(x, y)
        found = model.solve(y, x[:, None])  # at or beside each sample
        measured = f(found["x"].to_numpy()) + rng.normal(0, noise, (50, n))
        covered.append((found["low"].to_numpy() <= measured) & (measured <= found["high"].to_numpy()))
        ratios.append(model.unseen_error_[0] / np.sqrt(np.mean((measured - found["predicted"].to_numpy()) ** 2)))
    assert 0.88 < np.mean(covered) < 0.99 and 0.6 < np.median(ratios) < 1.6


@pytest.mark.parametrize("f", [bell, np.exp, lambda x: np.abs(x - 0.37), lambda x: np.clip(3 * x - 1, 0, 1)])
def test_exact_samples_keep_a_narrow_interval(f):
    x = np.linspace(0, 1, 24)
    found = oc.OppositeLearner().fit(x, f(x)).solve(f(x), x[:, None])
    assert (found["high"] - found["low"]).max() < 1e-3


def test_a_regressor_is_not_judged_by_end_rows_that_it_could_only_extrapolate_to():
    x = np.linspace(0, 1, 30)
    joined = KNeighborsRegressor(2, weights="distance")  # exact between neighbours on a line, and flat beyond them
    rows, errors = oc.OppositeLearner(joined).fit(x, x).forward_.unseen
    assert sorted(rows) == list(range(1, 29)) and np.median(np.abs(errors)) < 1e-9
