"""Streams whose f changes: the default method beside river's learners. Each row is predicted before it is learned."""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import oppcore as oc
from benchmarks.tables import geometric_mean, print_table
from oppcore.checks import Array

ROWS, FIRST = 3000, 20
type Function = Callable[[Array, Array], Array]

# Before and after, on the unit square. Only the first two pairs were looked at while the memory was designed.
PAIRS: list[tuple[Function, Function]] = [
    (lambda a, b: np.sin(3 * a) + b**2, lambda a, b: np.cos(3 * b) + a * b),
    (lambda a, b: 3 * a * b + a, lambda a, b: 1.5 * a * b + 2 * b**2),
    (
        lambda a, b: np.exp(-4 * ((a - 0.3) ** 2 + (b - 0.4) ** 2)),
        lambda a, b: np.exp(-4 * ((a - 0.7) ** 2 + (b - 0.6) ** 2)),
    ),
    (lambda a, b: np.tanh(4 * (a - b)), lambda a, b: 0.6 * np.tanh(4 * (a - b)) + 0.5),
    (lambda a, b: np.sqrt(a + 0.1) * np.sin(5 * b), lambda a, b: np.sqrt(a + 0.1) * np.sin(5 * b + 1.5)),
]
# The share of the second function, from the time (0 to 1) and the inputs.
KINDS: dict[str, Callable[[Array, Array], Array]] = {
    "steady": lambda t, X: 0 * t,
    "abrupt": lambda t, X: 1.0 * (t >= 0.5),
    "gradual": lambda t, X: np.clip(2 * t - 0.5, 0, 1),
    "in one part": lambda t, X: 1.0 * (t >= 0.5) * (X[:, 0] > 0.6),
    "back and forth": lambda t, X: 4 * t // 1 % 2,
}


class Stream(NamedTuple):
    X: Array
    y: Array
    truth: Array
    unit: float


def stream(pair: int, kind: str, seed: int) -> Stream:
    rng = np.random.default_rng([seed, pair])
    X = rng.random((ROWS, 2))
    before, after = (f(*X.T) for f in PAIRS[pair])
    truth = before + KINDS[kind](np.arange(ROWS) / ROWS, X) * (after - before)
    return Stream(X, truth + 0.02 * np.ptp(before) * rng.normal(size=ROWS), truth, float(np.ptp(before)))


def ours(rows: Stream, memory: str = "auto") -> tuple[Array, Array]:
    """The predictions from row `FIRST` on, and the seconds that each row took."""
    model = oc.OppositeLearner(memory=memory).fit(rows.X[:FIRST], rows.y[:FIRST])
    predicted, clock = [], [time.process_time()]
    for x, y in zip(rows.X[FIRST:], rows.y[FIRST:], strict=True):
        predicted.append(model.rules_.predict(x)[0, 0])
        model.partial_fit(x, y)
        clock.append(time.process_time())
    return np.array(predicted), np.diff(clock)


def rivers(rows: Stream) -> Iterator[Array]:
    """Each with its defaults, but for a seed, scaled inputs, and a second, shorter window of neighbours."""
    from river import forest, neighbors, preprocessing, rules, tree

    learners: list[Any] = [rules.AMRules(), tree.HoeffdingAdaptiveTreeRegressor(seed=0), forest.ARFRegressor(seed=0)]
    learners = [preprocessing.StandardScaler() | learner for learner in learners]
    learners += [neighbors.KNNRegressor(engine=neighbors.LazySearch(window_size=size)) for size in (100, 300)]
    for learner in learners:
        predicted = []
        for (a, b), y in zip(rows.X.tolist(), rows.y.tolist(), strict=True):
            predicted.append(learner.predict_one({"a": a, "b": b}) or 0.0)
            learner.learn_one({"a": a, "b": b}, y)
        yield np.array(predicted[FIRST:])


def _errors(rows: Stream, predicted: Array) -> list[float]:
    """Mean absolute error in % of the range: against f as it then is, and against the noisy output."""
    return [100 * np.abs(predicted - actual[FIRST:]).mean() / rows.unit for actual in (rows.truth, rows.y)]


def changing(pairs: range) -> Iterator[list]:
    for kind in KINDS:
        cells, seconds = [], []
        for rows in (stream(pair, kind, 100) for pair in pairs):
            predicted, took = ours(rows)
            rivals = [ours(rows, "all")[0]] if kind == "steady" else rivers(rows)
            cells.append([_errors(rows, predicted), np.min([_errors(rows, each) for each in rivals], axis=0)])
            seconds.append([part.mean() for part in np.array_split(took, 3)])
        own, theirs = np.array(cells).transpose(1, 2, 0)
        ratios = (f"{geometric_mean(each):.2f} ({each.max():.2f})" for each in own / theirs)
        times = ", ".join(f"{1000 * each:.1f}" for each in np.mean(seconds, axis=0))
        yield [kind, geometric_mean(own[0]), geometric_mean(theirs[0]), *ratios, times]


def main() -> None:
    header = [
        "Change",
        "Ours, %",
        "River's best, or memory='all'",
        "Ratio (worst)",
        "On noisy outputs",
        "ms per row, by thirds",
    ]
    print_table("3,000 rows of three pairs of functions not tuned on", header, changing(range(2, len(PAIRS))))
