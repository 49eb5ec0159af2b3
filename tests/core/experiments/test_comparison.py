import io
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import oppcore as oc


def median(values, y):
    return 2 * np.median(y) - values


def test_each_row_is_the_run_that_one_would_make_by_hand():
    methods = {"ours": oc.OppositeLearner("fcm", n_clusters=3), "mine": KNeighborsRegressor(2)}
    table = oc.compare(
        methods, ["figure1", "booth"], budgets=[20, 30], seeds=2, scheme="T3", noise=0.01, design="sobol"
    )
    assert len(table) == len(table.drop_duplicates(["method", "problem", "budget", "seed"])) == 16
    for row in table.itertuples():
        problem = oc.get_problem(row.problem)
        model = oc.OppositeLearner(
            "fcm" if row.method == "ours" else methods["mine"], "T3", 3, problem.bounds, row.seed
        )
        errors = oc.evaluate(model.fit(*problem.sample(row.budget, "sobol", row.seed, noise=0.01)), problem).iloc[1]
        assert [row.miss, row.miss_std, row.miss_from_range] == pytest.approx(errors.filter(like="miss").tolist())
        assert row.distance == pytest.approx(errors.get("distance_mean", np.nan), nan_ok=True)
    assert table.groupby("method").rules.sum().to_dict() == {"mine": 0, "ours": 24} and (table.seconds > 0).all()
    assert not hasattr(methods["ours"], "X_") and methods["ours"].bounds is None


def test_every_budget_and_seed_meets_one_truth():
    table = oc.compare("type-I", "ackley", [5, 500], 3, scheme=["T1", "T3"])
    assert len(table) == 12 and table.groupby("scheme").miss.nunique().tolist() == [1, 1]


def test_things_of_one_name_are_numbered_and_repeats_count_once():
    lines = [oc.Problem(lambda X, k=k: k * X, [(0, 1)]) for k in (1, 2)]
    methods = ["genfis3", "GENFIS3", LinearRegression(), oc.OppositeLearner(LinearRegression(fit_intercept=False))]
    table = oc.compare(methods, lines, 10, 1, scheme=[lambda v, y: y.max() - v, lambda v, y: v], count_rules=False)
    assert table.method.unique().tolist() == ["genfis3", "LinearRegression", "LinearRegression 2"]
    assert table.problem.unique().tolist() == ["f", "f 2"] and table.scheme.nunique() == 2 and len(table) == 12
    assert table.distance.max() < 0.2


def test_a_learner_keeps_its_own_scheme():
    table = oc.compare({"a": "selm", "b": oc.OppositeLearner("selm", median)}, "f4", 20, 1)
    assert table.scheme.tolist() == ["T1", "median"]
    assert table.miss[1] == oc.compare("selm", "f4", 20, 1, scheme=median).miss[0] != table.miss[0]


def test_results_do_not_depend_on_the_jobs(monkeypatch):
    monkeypatch.setitem(oc.METHODS, "added", replace(oc.METHODS["fcm"], name="added"))
    problem = oc.Problem(lambda x: x[0] ** 2 + np.sin(x[1]), [(0, 2)] * 2)
    arguments = ["added", RandomForestRegressor(3)], [problem, "f4"], 20, 2
    serial, parallel = (
        oc.compare(*arguments, scheme=lambda v, y: y.max() - v, noise=0.01, n_jobs=n).drop(columns="seconds")
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(serial, parallel, check_exact=True)


def test_a_failing_run_is_named():
    with pytest.raises(ValueError, match=r"^knn failed .* problem f4, budget 4, seed 7, scheme T1\. .*n_neighbors"):
        oc.compare({"knn": KNeighborsRegressor(5)}, "f4", [10, 4], [7])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"methods": []}, "methods is empty"),
        ({"methods": ["svm"]}, "Unknown method 'svm'"),
        ({"methods": oc.OppositeLearner(scheme="T3"), "scheme": "T2"}, "leave one of them out"),
        ({"problems": [np.sin]}, "problem is"),
        ({"budgets": [10, 1]}, "A budget is 1;"),
        ({"seeds": 0}, "seeds is 0"),
        ({"design": "grid"}, "^Unknown design"),
        ({"progress": "bar"}, "progress is 'bar'"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        oc.compare(**{"methods": "fcm", "problems": "f4", **change})


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_shows_only_where_it_is_watched(terminal, monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr(sys, "stderr", Screen())
    monkeypatch.setattr("oppcore.experiments.jobs._QUIET_SECONDS", 0)
    oc.compare("type-I", "f4", 5, 3)
    assert (" 0/3 " in sys.stderr.getvalue()) if terminal else not sys.stderr.getvalue()


def table_of(**values):
    rows = [(name, "f", "T1", 10, seed, miss) for name, misses in values.items() for seed, miss in enumerate(misses)]
    return pd.DataFrame(rows, columns=["method", "problem", "scheme", "budget", "seed", "miss"])


def test_the_summary_agrees_with_scipy_and_pairs_by_seed():
    rng = np.random.default_rng(0)
    a = rng.uniform(5, 9, 12)
    b = a + rng.normal(0.2, 0.3, 12)
    summary = oc.summarize(table_of(b=b, a=a).sample(frac=1, random_state=0), baseline="a", confidence=0.9)
    row, paired = summary.set_index("method").loc["b"], stats.ttest_rel(b, a)
    assert [row.low, row.high] == pytest.approx(stats.ttest_1samp(b, 0).confidence_interval(0.9))
    assert [row.difference_low, row.difference_high] == pytest.approx(paired.confidence_interval(0.9))
    assert [row.p_ttest, row.p_wilcoxon] == pytest.approx([paired.pvalue, stats.wilcoxon(b, a).pvalue])
    assert (row.runs, row.wins, row.baseline) == (12, np.sum(b < a), "a")


@pytest.mark.filterwarnings("error")
def test_the_summary_of_ties_and_of_one_seed():
    summary = oc.summarize(table_of(a=[1, 2, 9], same=[1, 2, 9], worse=[2, 3, 10], lone=[4])).set_index("method")
    assert summary.p_ttest.tolist() == pytest.approx([np.nan, 1, 0, np.nan], nan_ok=True)
    assert summary.low.tolist() == pytest.approx([0, 0, 0, np.nan], nan_ok=True) and summary.difference["lone"] == 3


def test_runs_that_cannot_be_paired_are_refused():
    with pytest.raises(ValueError, match="two runs with one seed"):
        oc.summarize(pd.concat([table_of(a=[1, 2])] * 2))
