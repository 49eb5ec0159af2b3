"""The default method's 95% intervals beside a Gaussian process's, and the stability of its answers.

The `TUNED` functions were looked at while the model was designed, and the `UNSEEN` ones were not.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.signal import lfilter

import oppcore as oc
from benchmarks import messy, surfaces
from benchmarks.tables import geometric_mean, print_table
from oppcore.checks import Array

type Function = Callable[[Array], Array]  # of rows (n, d) in the unit cube, with values from 0 to 1
type Noise = Callable[[Array], stats.rv_continuous]  # the distribution of a measurement, given f

CURVE_NOISES: dict[str, Noise] = {
    "Constant": lambda f: stats.norm(f, 0.03),
    "Proportional": lambda f: stats.norm(100**f, 0.05 * 100**f),
    "Counts": lambda f: stats.poisson(2 + 200 * f**2),
    "Log-normal": lambda f: stats.lognorm(0.3, scale=30**f),
}
SURFACE_NOISE = 0.04


class Trial(NamedTuple):
    X: Array
    y: Array
    new_X: Array
    truth: stats.rv_continuous  # of new measurements at ``new_X``


def normalize(function: Function, input_count: int) -> Function:
    values = function(np.random.default_rng(0).random((5000, input_count)))
    return lambda X: np.clip((function(X) - values.min()) / np.ptp(values), 0, None)


def make_trial(function: Function, input_count: int, row_count: int, noise: Noise, rng: np.random.Generator) -> Trial:
    X = rng.random((row_count, input_count))
    new_X = rng.uniform(X.min(axis=0), X.max(axis=0), (400, input_count))
    return Trial(X, noise(function(X)).rvs(random_state=rng) * 1.0, new_X, noise(function(new_X)))


def simulate_autoregression(correlation: float, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    innovations = rng.normal(size=(shape[0] + 500, *shape[1:]))
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], innovations, axis=0)[500:]


def make_surface_trial(kind: str, function: Function, input_count: int, rng: np.random.Generator) -> Trial:
    def constant(f: Array) -> stats.rv_continuous:
        return stats.norm(f, SURFACE_NOISE)

    trial = make_trial(
        function, input_count, 60 if kind == "Copied rows" else 250, CURVE_NOISES.get(kind, constant), rng
    )
    X, y = trial.X, trial.y
    if kind == "Copied rows":
        X, y = X.repeat(2, axis=0), y.repeat(2)
    elif kind == "Batches of 25":
        y = function(X) + SURFACE_NOISE * (0.8 * rng.normal(size=10).repeat(25) + 0.6 * rng.normal(size=250))
    elif kind == "Correlated noise":
        X = stats.norm.cdf(simulate_autoregression(0.97, (400, input_count), rng))
        y = function(X) + SURFACE_NOISE * simulate_autoregression(0.9, (400,), rng)
        return Trial(X, y, X, constant(function(X)))
    elif kind == "One factor at a time":
        X = np.where(np.arange(input_count) == rng.integers(input_count, size=(250, 1)), X, 0.5)
        y = function(X) + SURFACE_NOISE * rng.normal(size=250)
    return trial._replace(X=X, y=y)


def score_bounds(low: Array, high: Array, trial: Trial) -> tuple[float, float]:
    """Return the coverage, and Winkler's score over that of the true noise's interval."""
    measured = trial.truth.rvs((20, len(low)), random_state=0)

    def compute_winkler_score(low: Array, high: Array) -> float:
        return float(np.mean(high - low + 40 * (np.maximum(low - measured, 0) + np.maximum(measured - high, 0))))

    coverage = np.mean((low <= measured) & (measured <= high))
    return float(100 * coverage), compute_winkler_score(low, high) / compute_winkler_score(*trial.truth.interval(0.95))


def score_trial(trial: Trial, *, peer: bool) -> list[float]:
    model = oc.OppositeLearner().fit(trial.X, trial.y)
    answers = model.solve(0.0, near=trial.new_X, fixed=range(trial.X.shape[1]))
    scores = [*score_bounds(answers["low"].to_numpy(), answers["high"].to_numpy(), trial)]
    if peer:
        means, deviations = surfaces.fit_gaussian_process(trial.X, trial.y).predict(trial.new_X, return_std=True)
        scores += score_bounds(means - 1.96 * deviations, means + 1.96 * deviations, trial)
    return scores


def summarize(kind: str, trials: list[Trial], *, peer: bool) -> list:
    scores = np.array([score_trial(trial, peer=peer) for trial in trials]).T
    ours = [float(scores[0].mean()), float(scores[0].min()), geometric_mean(scores[1]), float(scores[1].max())]
    return [kind, *ours, *([float(scores[2].mean()), geometric_mean(scores[3])] if peer else [])]


def measure_curves(curves: list[messy.Curve], seed: int, *, peer: bool = True) -> Iterator[list]:
    functions = [normalize(lambda X, curve=curve: curve(X[:, 0]), 1) for curve in curves]
    for kind, noise in CURVE_NOISES.items():
        rng = np.random.default_rng(seed)
        yield summarize(kind, [make_trial(f, 1, n, noise, rng) for f in functions for n in (30, 100, 300)], peer=peer)
    for kind in ("Copied rows", "Correlated noise"):
        rng = np.random.default_rng(seed)
        yield summarize(kind, [make_surface_trial(kind, f, 1, rng) for f in functions * 2], peer=peer)


def measure_surfaces(cases: dict[str, surfaces.Case], seed: int, *, peer: bool = True) -> Iterator[list]:
    functions = [(normalize(lambda X, f=f: f(X.T), d), d) for f, d in cases.values()]
    for kind in (*CURVE_NOISES, "Copied rows", "Correlated noise", "Batches of 25", "One factor at a time"):
        rng = np.random.default_rng(seed)
        yield summarize(kind, [make_surface_trial(kind, f, d, rng) for f, d in functions], peer=peer)


def measure_stability(cases: list[tuple[Function, int]], seed: int) -> Iterator[list]:
    """A trial is stable if 95% of the changed model's answers lie in the original's intervals, by its predictions."""
    fractions: dict[str, list[float]] = {}
    rng = np.random.default_rng(seed)
    for function, input_count in cases:
        for row_count in (40, 150):
            X = rng.random((row_count + 1, input_count))
            y = function(X) + 0.03 * rng.normal(size=len(X))
            model, stream = oc.OppositeLearner().fit(X[:-1], y[:-1]), oc.OppositeLearner()
            for rows in np.array_split(np.arange(row_count), row_count // 5):
                stream.partial_fit(X[rows], y[rows])
            wide = np.column_stack([X, rng.random(len(X))])
            changes = {
                "An irrelevant input": (oc.OppositeLearner().fit(wide[:-1], y[:-1]), wide, 1),
                "Negated inputs": (oc.OppositeLearner().fit(-X[:-1], y[:-1]), -X, -1),
                "One more row": (oc.OppositeLearner().fit(X, y), X, 1),
                "`partial_fit` for `fit`": (stream, X, 1),
            }
            targets = np.quantile(y, rng.uniform(0.1, 0.9, 40))
            for name, (changed, near, sign) in changes.items():
                answers = changed.solve(targets, near[:40])
                points = sign * answers.iloc[:, :input_count].to_numpy()
                original = model.solve(targets, points, fixed=range(input_count))
                fractions.setdefault(name, []).append(answers.predicted.between(original.low, original.high).mean())
    for name, values in fractions.items():
        yield [name, len(values), float(100 * np.mean(np.array(values) >= 0.95)), float(100 * np.mean(values))]


def list_functions(curves: list[messy.Curve], cases: dict[str, surfaces.Case]) -> list[tuple[Function, int]]:
    functions = [(lambda X, curve=curve: curve(X[:, 0]), 1) for curve in curves]
    functions += [(lambda X, f=f: f(X.T), d) for f, d in cases.values()]
    return [(normalize(function, d), d) for function, d in functions]


def main() -> None:
    header = ["Noise", "Coverage, %", "Lowest", "Winkler ratio", "Highest", "Process's coverage", "Its Winkler ratio"]
    print_table("Curves not tuned on, 30 to 300 rows", header, measure_curves(messy.UNSEEN, 100))
    print_table("Surfaces not tuned on, 250 rows", header, measure_surfaces(surfaces.UNSEEN, 100))
    header = ["Change", "Trials", "Stable trials, %", "Stable answers, %"]
    cases = list_functions(messy.UNSEEN, surfaces.UNSEEN) * 2
    print_table("Stability on functions not tuned on", header, measure_stability(cases, 100))
