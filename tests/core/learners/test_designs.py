"""Designed experiments: repeated settings, centre points, and runs that arrive in stages."""

from itertools import combinations, product

import numpy as np
import pytest

from oppcore import OppositeLearner


def process(X):
    return 70 + X @ [6, 4, 2] - X**2 @ [3, 2, 0] + 2.5 * X[:, 0] * X[:, 1]


def dome(X):
    return 90 - 5 * (X**2).sum(axis=1) + X[:, 0]


def scattered(n, d=3, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (n, d))


def noise(n, seed=1):
    return np.random.default_rng(seed).normal(size=n)


def grid(*levels):
    return np.array(list(product(*(np.linspace(-1, 1, each) for each in levels))))


def composite(d, centres):
    star = 2 ** (d / 4) * np.eye(d)
    return np.vstack([grid(*[2] * d), star, -star, np.zeros((centres, d))])


def box_behnken(d, centres):
    return np.vstack(
        [*(grid(2, 2) @ np.eye(d)[list(pair)] for pair in combinations(range(d), 2)), np.zeros((centres, d))]
    )


def learn(X, y):
    return OppositeLearner().fit(X, y)


def error(fit, f):
    X = 0.8 * scattered(500, fit.n_features_in_, seed=9)
    return np.sqrt(np.mean((fit.rules_.predict(X)[:, 0] - f(X)) ** 2))


@pytest.mark.parametrize(("repeats", "scatter", "drift"), [(2, 0, 0), (3, 0.15, 0), (10, 0, 0.01)])
def test_repeats_that_share_their_noise_count_once(repeats, scatter, drift):
    y = process(X := scattered(40)) + 0.6 * noise(40)
    once, n = learn(X, y), 40 * repeats
    X, y = X.repeat(repeats, axis=0) + drift * noise((n, 3), 2), y.repeat(repeats) + scatter * noise(n, 3)
    stream = OppositeLearner().partial_fit(X[:20], y[:20]).partial_fit(X[20:], y[20:])
    for fit in (learn(X, y), stream):
        assert error(fit, process) < 1.3 * error(once, process)
        assert fit.unseen_error_[0] == pytest.approx(once.unseen_error_[0], rel=0.25)
    answers = OppositeLearner().fit(X, y).solve(np.linspace(62, 74, 20))
    assert answers.low.le(true := process(answers.iloc[:, :3].to_numpy())).all() and answers.high.ge(true).all()


def test_true_replicates_gain_from_their_number_and_give_the_noise():
    X = scattered(30).repeat(10, axis=0)
    y = process(X) + 0.6 * noise(300)
    fit = learn(X, y)
    assert error(fit, process) < error(learn(X[::10], y[::10]), process) / 2
    assert fit.unseen_error_[0] == pytest.approx(0.6, rel=0.15)


def test_replicates_settle_a_design_with_no_setting_to_spare():
    def twisted(X):
        return 3 * X[:, 0] + X[:, 1] + 2 * X.prod(axis=1)

    fit = learn(X := grid(2, 2).repeat(5, axis=0), twisted(X) + 0.1 * noise(20))
    assert error(fit, twisted) < 0.05 and fit.unseen_error_[0] < 0.15


@pytest.mark.parametrize(
    "X", [grid(4, 4).repeat(2, axis=0), scattered(30, 2).repeat(4, axis=0) + noise((120, 2)) / 100]
)
def test_exact_polynomials_stay_exact_with_repeats(X):
    def f(X):
        return (X[:, 0] + 0.2) ** 3 * (X[:, 1] + 0.3) ** 2

    assert error(learn(X, f(X)), f) < 1e-6


@pytest.mark.parametrize("X", [scattered(20).repeat(2, axis=0), grid(2, 2, 2).repeat(4, axis=0), box_behnken(3, 3)])
@pytest.mark.parametrize("factor", [10, 0.1])
def test_a_typo_among_replicates_is_set_aside_alone(X, factor):
    y = process(X) + 0.3 * noise(len(X))
    y[-1] *= factor
    assert learn(X, y).wild_rows_.tolist() == [len(X) - 1]


def test_neither_a_copy_nor_the_centre_shelters_a_typo():
    y = dome(X := box_behnken(4, 1)) + 0.25 * noise(25)
    y[24] *= 10
    assert learn(X, y).wild_rows_.tolist() == [24]
    assert learn(np.tile(X, (2, 1)), np.tile(y, 2)).wild_rows_.tolist() == [24, 49]


@pytest.mark.parametrize(("design", "d", "centres"), list(product([composite, box_behnken], [3, 4], [1, 3])))
def test_centre_points_stay_and_show_the_bend(design, d, centres):
    X = design(d, centres)
    model = OppositeLearner().fit(1.5 * X, dome(X) + 0.25 * noise(len(X)))  # answers would keep to whole levels
    assert not len(model.wild_rows_)
    assert dome(model.solve(87.0).iloc[:, :d].to_numpy() / 1.5) == pytest.approx(
        87, abs=1
    )  # the other runs are below 82


@pytest.mark.parametrize("step", [1, 11])
def test_star_points_that_follow_the_cube_bring_the_squares(step):
    y = process(X := composite(3, 5)) + 0.3 * noise(19)
    fit = learn(X[:8], y[:8])
    for n in range(8 + step, 20, step):
        fit.partial_fit(X[n - step : n], y[n - step : n])
    assert error(fit, process) < 0.3 and fit.rules_.ids.tolist() == [0]


def test_fourth_powers_do_not_stand_in_for_the_squares_of_a_design():
    X = composite(2, 5)
    assert error(learn(X, dome(X) + 0.25 * noise(13)), dome) < 0.2
