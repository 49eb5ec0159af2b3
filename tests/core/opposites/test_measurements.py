"""The default method on what people measure. Each miss is judged by the true f and its true range."""

import numpy as np
import pandas as pd
import pytest

import oppcore as oc

DOSES = np.geomspace(1e-3, 1e3, 7)
SIGNALS = np.array([2, 3, 4, 3, 10, 12, 49, 52, 89, 92, 97, 99, 98, 101])


def fitted(x, y, **options):
    return oc.OppositeLearner(**options).fit(x, y)


def miss(model, f, x):
    heights = f(np.linspace(x.min(), x.max(), 20_001))
    wanted = heights.min() + heights.max() - f(x)
    return np.abs(f(model.opposite(x, f(x))[:, 0]) - wanted).mean() / np.ptp(heights)


def noted(model, words):
    return any(words in note for note in model.notes_)


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize("blanks", [0, 2])
def test_doses_over_decades(blanks):
    dose = pd.Series(np.append([0] * blanks, DOSES.repeat(2)), name="dose")
    model = fitted(dose, np.append([2, 3][:blanks], SIGNALS))
    assert model.opposite([1000, 10], [98, 89])[:, 0] == pytest.approx([0.027, 0.13], rel=0.3)
    assert model.log_inputs_.tolist() == [True] and noted(model, "dose is learned on a log scale")


def test_a_repeat_that_its_noise_puts_on_the_wanted_output_is_no_answer():
    doses, means = (
        np.array([0, 10, 20, 40, 80, 160, 320, 640]),
        np.array([3.84, 3.72, 3.42, 1.2, 0.75, 0.62, 0.7, 0.67]),
    )
    offsets = np.outer([0.63, 0.17, 0.43, 0.24, 0.13, 0.1, 0.14, 0.1], [-1.2, -0.3, 0.3, 1.2])
    model = fitted(doses.repeat(4), (means[:, None] + offsets).ravel())
    found = model.solve([3.08, 2.3, 1.49]).x
    assert found.is_monotonic_increasing and found.between(21, 39).all()


def test_wide_gaps_between_means():
    model = fitted(DOSES, SIGNALS.reshape(7, 2).mean(axis=1))
    assert model.opposite([1, 1], [2.5, 11])[:, 0] == pytest.approx([1000, 11], rel=0.06)
    assert np.diff(model.rules_.predict(np.geomspace(1e-3, 1e3, 2000))[:, 0]).min() > 0


def test_a_straight_calibration_over_decades_stays_straight():
    standards = np.array([0, 1, 2, 5, 10, 20, 50, 100.0])
    model = fitted(standards, 3 * standards + 1)
    assert model.opposite([30], [91])[0, 0] == pytest.approx(70) and model.notes_ == []


def test_rounded_outputs(rng):
    x = rng.uniform(0, 10, 3000)
    model = fitted(x, (x + 0.1 * rng.normal(size=3000)).round())
    assert model.all_opposites(2, 2)[:, 0] == pytest.approx([8], abs=0.1) and miss(model, lambda x: x, x) < 0.005


def test_noise_in_one_part(rng):
    x = rng.uniform(0, 10, 200)
    model = fitted(x, x**2 + (x > 6) * 5 * rng.normal(size=200))
    assert miss(model, np.square, x) < 0.02 and not len(model.wild_rows_)
    assert np.abs(model.rules_.predict(x)[:, 0] - x**2)[x < 4].max() < 0.1


def test_many_cycles():
    def f(hour):
        return np.sin(2 * np.pi * hour / 24)

    x = np.arange(24 * 180.0)
    model = fitted(x, f(x) + 0.02 * np.random.default_rng(0).normal(size=len(x)))
    every = model.all_opposites(2000, 0.3)[:, 0]
    assert miss(model, f, x) < 0.008 and len(every) == 360
    assert model.opposite([2000], [0.3])[0, 0] == every[np.abs(every - 2000).argmin()]


def test_on_few_samples_of_a_fast_wave_no_worse_than_the_nearest_sample():
    ours, mined = [], []
    for seed in range(20):
        x = np.random.default_rng(seed).uniform(0, 10, 10)
        y, grid = np.sin(2 * x), np.linspace(x.min(), x.max(), 100)
        wanted = oc.opposite_outputs(np.sin(2 * grid), samples=y)
        ours.append(np.abs(np.sin(2 * fitted(x, y).opposite(grid, np.sin(2 * grid))[:, 0]) - wanted).mean())
        mined.append(np.abs(y - wanted[:, None]).min(axis=1).mean())
    assert np.mean(ours) < np.mean(mined) and np.max(np.divide(ours, mined)) < 1.3


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_jump_is_never_a_root(rng, noise):
    x = np.append(rng.uniform(0, 9.95, 196), [0, 4.95, 5, 9.95])
    model = fitted(x, x % 5 + noise * rng.normal(size=200))
    assert model.all_opposites(4, 4)[:, 0] == pytest.approx([0.95, 5.95], abs=0.05 + 2 * noise)


def test_a_sample_halfway_up_a_steep_rise_shows_that_it_is_no_jump(rng):
    x = np.r_[0:24:2, 24:26:0.1, 26:50:3].round(1)
    model = fitted(x, (7 + np.arcsinh((x - 25) * 300) / 1.9 + 0.03 * rng.normal(size=40)).round(2))
    answer = model.solve(7).iloc[0]
    assert answer.reached and [answer.x, answer.predicted] == pytest.approx([25, 7], abs=0.01)
    assert model.opposite([24.9], [4.85])[0, 0] == pytest.approx(25.1, abs=0.03)


def test_a_steep_start_after_a_jump_is_no_typo(rng):
    x = np.concatenate([rng.uniform(0, 1, 100), [1.001, 1.004, 1.03, 1.033], rng.uniform(1.075, 2, 100)])
    model = oc.OppositeLearner().fit(x, x % 1 / (0.15 + x % 1) + rng.normal(0, 0.008, len(x)))
    assert not len(model.wild_rows_)


def test_an_output_that_f_jumps_over_gets_the_nearest_one_that_it_takes():
    problem = oc.get_problem("step")
    reached = problem(fitted(*problem.sample(200)).opposite([0, 0], [13 - 6.5, 13 - 8.5]))
    assert reached == pytest.approx([6, 9], abs=0.15)


def test_a_typo_is_set_aside_and_named():
    table = pd.DataFrame({"load": np.arange(1, 9), "temp": [21, 23, 25, 2700, 29, 31, 33, 35]})
    model, good = fitted(table[["load"]], table.temp), table.drop(3)
    assert model.opposite(good[["load"]], good.temp)[:, 0] == pytest.approx(9 - good.load)
    assert model.wild_rows_.tolist() == [3] and noted(model, "row 3 (load = 4, temp = 2700)")
    assert "temp = 2700" in model._repr_html_() and len(model.y_) == 8
    assert model.partners_[[0, 1, 2, 7]].tolist() == [7, 6, 5, 0]


@pytest.mark.parametrize(
    ("rows", "shift"), [([100], -999), ([60, 61], 60), ([0], 500), ([199], 900), ([5, 90, 91], 40)]
)
def test_wild_rows_change_no_answer(rng, rows, shift):
    x = np.sort(rng.uniform(0, 10, 200))
    y = x**2 + rng.normal(size=200)
    without = fitted(np.delete(x, rows), np.delete(y, rows))
    y[rows] += shift
    model = fitted(x, y)
    assert model.wild_rows_.tolist() == rows and np.allclose(model.opposite(x, x**2), without.opposite(x, x**2))


@pytest.mark.parametrize(
    ("start", "end", "value"), [(80, 86, -999), (198, 200, -999), (0, 9, -127), (50, 140, 9999), (60, 90, 0)]
)
def test_a_dropout_changes_no_answer(start, end, value):
    x, rows = np.linspace(0, 10, 200), list(range(start, end))
    y = 20 + 2 * x + 0.2 * np.random.default_rng(0).normal(size=200)
    good = np.delete(x, rows), np.delete(y, rows)
    y[rows] = value
    model = fitted(x, y)
    assert model.wild_rows_.tolist() == rows and noted(model, f"row {start} ")
    assert model.opposite(*good) == pytest.approx(fitted(*good).opposite(*good), abs=0.02)


@pytest.mark.parametrize(
    "reading",
    [
        lambda x, noise: x + 100 * (abs(x - 5) < 0.6) + noise,
        lambda x, noise: np.minimum(x / 5 + 100 * (abs(x - 5) < 0.6) + noise, 50),
        lambda x, noise: np.where(x > 8.5, 100, x + noise),
        lambda x, noise: np.minimum(np.exp(3 * x - 16) + noise, 9999),
        lambda x, noise: np.where(abs(x - 5) < 0.6, 50, x),
    ],
    ids=["pulse", "clipped pulse", "rail", "full display", "exact plateau"],
)
def test_a_plateau_is_no_dropout(reading):
    x = np.linspace(0, 10, 60)
    assert not len(fitted(x, reading(x, 0.2 * np.random.default_rng(0).normal(size=60))).wild_rows_)


@pytest.mark.parametrize("name", [name for name, problem in oc.PROBLEMS.items() if problem.n_inputs == 1])
@pytest.mark.parametrize("n", [20, 100])
def test_exact_samples_keep_their_extremes_and_their_own_range(name, n):
    for seed in range(4):
        X, y = oc.get_problem(name).sample(n, seed=seed)
        model = fitted(X, y, scheme="T3")
        assert np.array_equal(model.opposite_output(y), oc.opposite_outputs(y, "T3")) and not len(model.wild_rows_)


def test_a_narrow_line_on_a_noisy_baseline_is_no_typo(rng):
    x = np.arange(300.0)
    model = fitted(x, np.exp(-((x - 120) ** 2) / 3) + 0.01 * rng.normal(size=300))
    assert not len(model.wild_rows_) and model.output_extent_.high > 0.9


def test_narrow_peaks_in_counts_are_learned(rng):
    x = np.linspace(20, 80, 600)
    true = 50 + 900 * np.exp(-(((x - 44) / 0.1) ** 2)) + 400 * np.exp(-(((x - 64) / 0.12) ** 2))
    model = fitted(x, rng.poisson(true))
    assert np.abs(model.rules_.predict(x)[:, 0] - true).max() < 90 and not noted(model, "unsupported")
    assert abs(model.solve(600).x[0] - 44) == pytest.approx(0.07, abs=0.015)


def test_far_rows_that_meet_by_chance_are_no_peak():
    x, y = np.linspace(0, 1, 500), np.random.default_rng(17).lognormal(size=500)
    assert y[362] > 30 and y[360:365].min() > 5 and fitted(x, y).rules_.predict(x).max() < 3


@pytest.mark.parametrize("kind", ["counts", "heavy tails"])
def test_noisy_extremes_do_not_set_the_range(rng, kind):
    x = rng.uniform(0, 10, 1000)
    y = rng.poisson(x / 2) if kind == "counts" else x / 2 + 0.5 * rng.standard_t(2, 1000)
    assert miss(fitted(x, y), lambda x: x / 2, x) < 0.05


def test_where_nothing_predicts_y_it_says_so_and_samples_answer(rng):
    x = rng.uniform(0, 10, 200)
    y = rng.permutation(x**2)
    model = fitted(x, y)
    assert noted(model, "unsupported") and np.array_equal(model.opposite(x, y)[:, 0], x[oc.mine_opposites(y)])


def test_too_few_rules_let_the_samples_answer():
    problem = oc.get_problem("figure1")
    model = fitted(*problem.sample(200), n_clusters=1)
    assert oc.evaluate(model, problem).miss_mean.iloc[1] < 0.006 and noted(model, "the nearest sample answers")


@pytest.mark.parametrize("method", ["inverse", "fcm"])
def test_output_range_is_used_outright(method):
    x = np.linspace(3, 9, 200)
    model = oc.OppositeLearner(method, output_range=(0, 100)).fit(x, x**2)
    assert model.opposite_output([36]).tolist() == [64] and model.opposite([6], [36])[0, 0] == pytest.approx(
        8, abs=0.05
    )


@pytest.mark.parametrize(("noise", "allowed"), [(0, 1e-4), (0.02, 0.03)])
def test_rows_that_fill_a_gap_do_not_wait(noise, allowed):
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.uniform(0, 4, 5000), rng.uniform(7, 10, 5000), rng.uniform(4, 7, 190)])
    y = x + np.exp(-4 * (x - 5.5) ** 2) + noise * rng.normal(size=len(x))
    model = fitted(x[:10_000], y[:10_000])
    for rows in np.split(np.arange(10_000, len(x)), 10):
        model.partial_fit(x[rows], y[rows])
    grid = np.linspace(4, 7, 100)
    assert np.abs(model.rules_.predict(grid) - fitted(x, y).rules_.predict(grid)).max() < allowed
