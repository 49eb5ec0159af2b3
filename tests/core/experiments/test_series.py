import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import oppcore as oc
from oppcore import experiments
from oppcore.experiments.jobs import run_seeds


def test_table_1_reproduces_at_1000_samples():
    table = experiments.beside_published(experiments.table1(["genfis3"], clip=False)).query("scheme != 'T3'")
    type2, type1 = table.query("function != 'f8'"), table.query("scheme == 'T1'")
    allowed = np.maximum(0.15 * type2["published_type-II"], 0.02)
    assert len(type2) == 16 and ((type2["measured_genfis3"] - type2["published_type-II"]).abs() <= allowed).all()
    assert np.allclose(type1["measured_type-I"], type1["published_type-I"], rtol=0.05)


def test_results_depend_on_neither_the_jobs_nor_for_genfis3_the_clusters():
    options = {"methods": ["genfis3", "fcm"], "n_samples": 100, "runs": 2}
    serial = experiments.table1(**options, n_clusters=30)
    pd.testing.assert_frame_equal(serial, experiments.table1(**options, n_clusters=30, n_jobs=2), check_exact=True)
    same = serial["mean"] == experiments.table1(**options, n_clusters=60)["mean"]
    assert same[serial.method == "genfis3"].all() and not same[serial.method == "fcm"].any()


def test_progress_can_cancel():
    def stop(done, total):
        seen.append((done, total))
        raise KeyboardInterrupt

    seen = []
    with pytest.raises(KeyboardInterrupt):
        experiments.table1(progress=stop)
    assert seen == [(1, 270)]


def test_evolving_runs_cover_samples_100_to_200():
    errors = experiments.evolving_errors(runs=2).query("method == 'genfis3'")
    assert errors.groupby("run").samples.agg(["min", "max", "size"]).values.tolist() == [[100, 200, 101]] * 2
    assert errors.query("samples == 200").running_mean.between(15, 35).all()


def test_the_miss_tells_an_average_from_an_opposite():
    measured = (
        experiments.guess_errors(runs=1, functions=["ackley", "booth", "bukin4"]).groupby(["function", "point"]).mean()
    )
    published = experiments.published_guess_errors().groupby("function").published_type2_mean.median()
    assert measured["mean"]["booth", "genfis3"] == pytest.approx(published["booth"], rel=0.1)
    assert measured["mean"]["bukin4", "genfis3"] < 50 and measured.miss["bukin4", "genfis3"] > 0.5
    assert measured.miss["bukin4", "inverse"] < 1e-3
    assert measured.p_same["ackley", "type-I"] > 0.99 and measured.p_same["ackley", "genfis3"] < 1e-6


def test_table_1_pools_the_papers_own_errors():
    problem, x = oc.get_problem("f4"), 1 + 999 * (np.arange(1000) + 0.5) / 1000
    errors = []
    for seed in run_seeds(0, 3):
        X, y = problem.sample(30, seed=seed)
        mirrored = 2 * y.mean() - x**2
        wanted = np.where((mirrored < 1) | (mirrored > 1e6), 1 + 1e6 - x**2, mirrored)
        errors.append(np.abs(oc.OppositeLearner("genfis3", "T3").fit(X, y).opposite(x, x**2)[:, 0] - np.sqrt(wanted)))
    row = experiments.table1("genfis3", n_samples=30, runs=3, functions="f4", schemes="T3").iloc[1]
    assert [row["mean"], row["std"]] == pytest.approx([np.mean(errors), np.std(errors)])


def test_the_series_take_a_regressor_a_scheme_and_a_problem_of_ones_own():
    line = oc.Problem(lambda X: 3 * X[:, 0], [(0, 5)], name="line")
    methods, options = [LinearRegression(), LinearRegression()], {"n_samples": 20, "runs": 1, "functions": line}

    def mirror(values, y):
        return y.min() + y.max() - values

    first = experiments.table1(methods, schemes=mirror, **options)
    second = experiments.evolving_errors(methods[0], function=line, scheme=mirror, offline=5, online=3, runs=1)
    third = experiments.guess_errors(methods, scheme=mirror, **options)
    assert first.method.tolist() == third.point.tolist()[1:] == ["type-I", "LinearRegression", "LinearRegression 2"]
    assert len(second) == 8 and max(first["mean"].max(), second["mean"].max(), third.miss.max()) < 1e-6
