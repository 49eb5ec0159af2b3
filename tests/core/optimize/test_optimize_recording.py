import numpy as np
import pytest

import oppcore as oc
from oppcore.optimize import convergence, shifted, trace

ACKLEY = oc.get_problem("ackley")


@pytest.mark.parametrize("max_evals", [1, 40, 500])
def test_trace_is_the_run_that_minimize_makes(max_evals):
    records = trace(ACKLEY, "type2", max_evals, 4)
    result = oc.minimize(ACKLEY, ACKLEY.bounds, "type2", max_evals, seed=4)
    assert len(records) == result.nit
    assert (records[-1].evaluations, records[-1].best_value) == (max_evals, result.fun)
    for record in records:
        assert record.values == pytest.approx(ACKLEY(record.population))
        assert record.opposed.shape == record.opposites.shape
        assert (len(record.opposed) > 0) == (record.step == "jump")


def test_convergence_agrees_with_separate_shorter_runs():
    frame = convergence(ACKLEY, [None, "type2", "none"], [3, 4, 5, 6], 300)
    assert frame.opposition.tolist() == ["none"] * 100 + ["type2"] * 100
    assert frame.evaluations.tolist() == list(range(3, 301, 3)) * 2
    for row in frame.iloc[[0, 40, 113, 199]].itertuples():
        runs = [oc.minimize(ACKLEY, ACKLEY.bounds, row.opposition, row.evaluations, seed=s) for s in range(3, 7)]
        expected = np.percentile([run.fun for run in runs], [25, 50, 75])
        assert [row.lower, row.median, row.upper] == pytest.approx(expected)


def test_progress_is_reported_and_can_cancel():
    calls = []

    def progress(done, total):
        calls.append((done, total))
        if done == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        convergence(ACKLEY, "type1", 5, 7, progress)
    assert calls == [(0, 5), (1, 5), (2, 5)]


@pytest.mark.parametrize("change", [{"seeds": []}, {"seeds": 0}, {"oppositions": []}, {"problem": np.sin}])
def test_convergence_names_the_bad_argument(change):
    with pytest.raises(ValueError, match=f"{next(iter(change))} is"):
        convergence(**{"problem": ACKLEY, **change})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["ackley", "booth", "kink"])
def test_shifted_keeps_the_minimum_and_moves_it_off_centre(name, seed):
    problem = oc.get_problem(name)
    moved = shifted(problem, seed)
    assert moved.bounds.tolist() == problem.bounds.tolist()
    result = oc.minimize(moved, moved.bounds, target=1e-6)
    assert result.success
    assert np.all(np.abs(result.x - moved.bounds.mean(axis=1)) > 0.14 * np.ptp(moved.bounds, axis=1))


def test_shifted_never_leaves_the_bounds_and_keeps_the_range():
    dome = oc.Problem(lambda X: -np.sqrt((X[:, 0] - 0.1) * (0.7 - X[:, 0])) * X[:, 1], [(0.1, 0.7), (2, 2)])
    y = shifted(dome)(np.column_stack([np.linspace(0.1, 0.7, 1001), np.full(1001, 2)]))
    assert (y[0], y[-1]) == (0, 0)
    assert y.min() == pytest.approx(-0.6, abs=1e-4)
    assert abs(y.argmin() - 500) >= 150
