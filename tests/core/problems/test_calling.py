import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen

import oppcore as oc

# Each is written for one point. Given a batch, some fail, and the others return nonsense.
OF_ONE_POINT = {
    "rosen": rosen,
    "indexed": lambda x: (x[0] - 1) ** 2 + x[-1] ** 2,
    "sum": lambda x: np.sum(x**2) + 10 * len(x),
    "math": lambda x: math.sin(x[0]) + math.fsum(x),
    "dot and norm": lambda x: x @ np.ones(x.shape[-1]) + np.linalg.norm(x) ** 2,
    "dot and slice": lambda x: x @ np.ones(x.shape[-1]) + np.sum(x[1:] ** 2),
    "far from zero": lambda x: 1e9 + x @ np.ones(x.shape[-1]) + np.sum(x**2),
    "dot and max": lambda x: x @ np.ones(x.shape[-1]) + np.max(x),
    "array of one": lambda x: np.abs(x[:1] - 2),
}
functions = st.sampled_from(list(OF_ONE_POINT.values()))


def bowl(X):
    return ((X - 1.5) ** 2).sum(axis=1)


def test_a_square_population_of_rosenbrocks_function():
    result = oc.minimize(rosen, [(-5, 5)] * 10, "type1", 2000, population_size=10)
    batched = oc.minimize(lambda X: rosen(X.T), [(-5, 5)] * 10, "type1", 1999, population_size=10, batched=True)
    assert result.fun == rosen(result.x) == pytest.approx(batched.fun)


@given(functions, st.integers(1, 6), st.integers(4, 6), st.integers(6, 60), st.integers(0, 9))
def test_the_reported_value_is_f_at_the_reported_point(func, n_inputs, size, max_evals, seed):
    rows = []

    def counted(x):
        rows.append(1)
        y = func(x)
        if x.ndim == 2 and np.shape(y) in ((len(x),), (len(x), 1)):
            rows[-1] = len(x)
        return y

    result = oc.minimize(counted, [(-5, 5)] * n_inputs, "type1", max_evals, seed=seed, population_size=size)
    assert result.success and result.fun == pytest.approx(func(result.x), rel=1e-12)
    assert result.nfev == sum(rows) == max_evals


@given(functions, st.integers(1, 5), st.integers(1, 5))
def test_a_problem_reads_a_function_of_one_point(func, n_inputs, n):
    X, y = oc.Problem(func, [(-5, 5)] * n_inputs).sample(n)
    assert y == pytest.approx(np.ravel([func(x) for x in X]), rel=1e-12)


@pytest.mark.parametrize("func", OF_ONE_POINT.values(), ids=OF_ONE_POINT)
def test_opposed_population_keeps_the_best_by_their_real_values(func):
    start = oc.DifferentialEvolution([(-4, 6)] * 12, population_size=12).ask()
    values = np.ravel([func(x) for x in np.vstack([start, 2 - start])])
    kept = np.sort(np.ravel([func(x) for x in oc.opposed_population(func, [(-4, 6)] * 12, 12, "type1")]))
    assert any(kept == pytest.approx(np.sort(values[:n])[:12]) for n in range(16, 25))


def test_a_misreading_that_shows_only_later_is_not_reported_as_a_result():
    def penalised(x):  # one bad row spoils a whole batch, as it does the first
        return x @ np.ones(6) + 1000 * np.any(np.abs(x) > 0.5)

    results = [oc.minimize(penalised, [(-0.7, 0.7)] * 6, None, 50, seed=seed) for seed in range(30)]
    assert [each.fun for each in results] == pytest.approx([penalised(each.x) for each in results])
    assert {each.success for each in results if each.stop == "inconsistent"} == {False}


@pytest.mark.parametrize(
    "func",
    [bowl, lambda X: bowl(X).squeeze(), lambda X: bowl(X)[:, None], lambda X: [bowl(x[None])[0] for x in X]],
    ids=["plain", "squeezed", "column", "list"],
)
def test_a_function_of_batches_keeps_its_batches_and_its_search(func):
    shapes = []
    found = oc.minimize(lambda X: shapes.append(X.shape) or func(X), [(-5, 5)] * 3, target=1e-9)
    told = oc.minimize(func, [(-5, 5)] * 3, target=1e-9, batched=True)
    assert found.x.tolist() == told.x.tolist() and found.nfev <= told.nfev + 4 and len(shapes) <= told.nit + 4


def test_a_noisy_function_of_batches_is_still_given_batches():
    rng, shapes = np.random.default_rng(0), []
    result = oc.minimize(lambda X: shapes.append(X.shape) or bowl(X) + rng.normal(0, 0.01, len(X)), [(-5, 5)] * 3)
    assert result.success and result.x == pytest.approx(1.5, abs=0.2) and len(shapes) < 1000


def test_a_batch_function_whose_sum_lacks_its_axis_is_given_one_row_at_a_time():
    result = oc.minimize(lambda X: X[:, 0] + np.sum(X**2), [(-5, 5)] * 2, max_evals=500)
    assert result.fun == pytest.approx(-0.25) and result.x == pytest.approx([-0.5, 0], abs=1e-4)


def test_the_functions_own_error_comes_through():
    def broken(X):
        raise OSError("no licence")

    with pytest.raises(OSError, match="no licence"):
        oc.minimize(broken, [(0, 1)])
