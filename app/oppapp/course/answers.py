"""Each exercise's numbers and its answer. The questions and the worked answers are in the notebooks."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import oppcore as oc
from oppapp.runtime.assets import STATIC
from oppcore import experiments
from oppcore.analysis.truth import Truth


class Given(NamedTuple):
    """A number between two ends. Without decimals, it is an int."""

    low: float
    high: float
    decimals: int = 0


class Question(NamedTuple):
    """``answer`` takes the ``givens`` by name. If it returns an int, only that very number is right."""

    asks: str
    givens: dict[str, Given]
    answer: Callable[..., float]


_SEED = Given(1, 9999)


def _parabola(low: float = 0) -> oc.Problem:
    return oc.Problem.from_formula("x^2", bounds=[(low, 10)])


def _error(
    problem: oc.Problem, n: int, seed: int, n_clusters: int | None = None, column: str = "distance_mean"
) -> float:
    model = oc.OppositeLearner("fcm", n_clusters=n_clusters).fit(*problem.sample(n, seed=seed))
    return float(oc.evaluate(model, problem).loc["fcm", column])


def _turned_twice(low: float, value: float, high: float) -> float:
    for _ in range(2):
        value = max((value + (low + high) / 2) % high, low)
    return value


def _mined(n: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    X, y = _parabola().sample(n, seed=seed)
    return X[:, 0], y, np.abs(y - (y.min() + y.max() - y)[:, None]).argmin(axis=1)


def _partners_distance(n: int, seed: int) -> float:
    x, y, partners = _mined(n, seed)
    return float(np.abs(x[partners] - np.sqrt(100 - y)).mean())


def _mutual(n: int, seed: int) -> int:
    partners = _mined(n, seed)[2]
    return int((partners[partners] == np.arange(n)).sum())


def _run(method: str, budget: int, seed: int) -> oc.Run:
    return oc.Run("f2", method=method, n_clusters=12, first_batch=10, budget=budget, seed=seed).advance_to()


def _first_opposite_output(share: float, seed: int) -> float:
    y = oc.get_problem("f2").sample(120, seed=seed, ends=False)[1][:5]
    return float(y.max() - share * np.ptp(y))


def _largest_opposite(x: float) -> float:
    problem = oc.get_problem("figure1")
    return float(Truth(problem).opposites(sum(problem.output_range) - problem([x])).high.max())


def _opposite_wind(power: int) -> float:
    data = oc.Dataset(oc.read_table(str(STATIC / "synthetic_turbine.csv")), "power [kW]", ["wind [m/s]"])
    return oc.OppositeLearner().fit(data.X, data.y).opposite([6], [power]).item()


def _table1_cell(seed: int) -> float:
    table = experiments.table1(["genfis3"], n_samples=100, runs=3, functions=["f5"], schemes=["T1"], seed=seed)
    return float(table["mean"].iloc[-1])


def _evaluations(seed: int) -> int:
    booth = oc.get_problem("booth")
    return int(oc.minimize(booth, booth.bounds, "type1", target=1e-6, seed=seed).nfev)


QUESTIONS = {
    "1.1": Question(
        "the input that is its own type-II opposite",
        {"low": Given(0, 5, 1), "high": Given(8, 40)},
        lambda low, high: math.sqrt((low**2 + high**2) / 2),
    ),
    "1.2": Question(
        "how far apart the two opposites of x are on the curve",
        {"high": Given(10, 40), "x": Given(1, 8, 1)},
        lambda high, x: 2 * (math.sqrt(x * high) - x),
    ),
    "1.3": Question(
        "what T2, applied twice, makes of value",
        {"low": Given(2, 6, 1), "value": Given(7, 12, 1), "high": Given(34, 45)},
        _turned_twice,
    ),
    "2.1": Question(
        "the lowest of the five errors",
        {"seed": _SEED},
        lambda seed: min(_error(_parabola(), 25, seed, count) for count in (1, 2, 5, 10, 25)),
    ),
    "2.2": Question("the mean distance with n samples", {"n": Given(20, 60), "seed": _SEED}, _partners_distance),
    "2.3": Question("how many samples have a mutual partner", {"n": Given(60, 400), "seed": _SEED}, _mutual),
    "3.1": Question(
        "the number of events in the eTS run",
        {"budget": Given(50, 90), "seed": _SEED},
        lambda budget, seed: len(_run("ets", budget, seed).history.events()),
    ),
    "3.2": Question(
        "the lowest of the three final errors",
        {"seed": _SEED},
        lambda seed: min(float(_run(name, 60, seed).summary().loc[name, "mean"]) for name in ("fcm", "ets", "selm")),
    ),
    "3.3": Question(
        "the opposite output after the first batch",
        {"share": Given(0.1, 0.9, 2), "seed": _SEED},
        _first_opposite_output,
    ),
    "4.1": Question("the largest opposite of x", {"x": Given(2.9, 5.8, 2)}, _largest_opposite),
    "4.2": Question(
        "the mean miss from low with 100 samples, as a share of the range",
        {"low": Given(-9, -3, 1), "seed": _SEED},
        lambda low, seed: _error(_parabola(low), 100, seed, column="miss_mean"),
    ),
    "4.3": Question("the opposite wind, in m/s", {"power": Given(200, 1400)}, _opposite_wind),
    "5.1": Question("the measured mean with 100 samples", {"seed": _SEED}, _table1_cell),
    "5.2": Question(
        "the error of fcm with n_clusters",
        {"n_clusters": Given(8, 30), "seed": _SEED},
        lambda n_clusters, seed: _error(oc.get_problem("f4"), 400, seed, n_clusters),
    ),
    "5.3": Question("the evaluations that type-I needs", {"seed": _SEED}, _evaluations),
}
