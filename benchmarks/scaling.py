"""CPU time and memory as the rows grow to the limit."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import psutil

import oppcore as oc
from benchmarks import tables
from benchmarks.tables import print_table

ROWS = (10_000, 100_000, 1_000_000)
_BLOCK = 1000
_WATCH_SECONDS = 0.01  # shorter than it takes to fill a large array
seconds = partial(tables.seconds, clock=time.process_time)


def _samples(n_inputs: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    problem = oc.Problem(lambda X: np.sin(2 * X[:, 0] * X[:, -1]) + X.sum(axis=1), [(0, 2)] * n_inputs)
    return problem.sample(n, noise=0.001, seed=5)


def _times(method: str, n_inputs: int, n: int) -> list[float]:
    (X, y), model = _samples(n_inputs, n), oc.OppositeLearner(method)

    def stream() -> None:
        streamed = oc.OppositeLearner(method)
        for start in range(0, n, _BLOCK):
            streamed.partial_fit(X[start : start + _BLOCK], y[start : start + _BLOCK]).opposite(X[:1], y[:1])

    return [seconds(lambda: model.fit(X, y)), seconds(lambda: model.opposite(X, y)), seconds(stream)]


def _with_growth(times: np.ndarray) -> str:
    return f"{times[-1]:.2f} ({', '.join(f'{b / a:.0f}×' for a, b in pairwise(times))})"


def growth() -> Iterator[list]:
    for n_inputs in (1, 3):
        for method in oc.METHODS:
            yield [method, n_inputs, *map(_with_growth, np.transpose([_times(method, n_inputs, n) for n in ROWS]))]


def _feature_times(n: int) -> dict[str, float]:
    X, y = _samples(3, n)
    model, several = oc.OppositeLearner().fit(X, y), oc.OppositeLearner()
    Y, changed = np.column_stack([y, X[:, 0] * X[:, 1]]), np.where(np.arange(n) < n // 2, y, y / 2)

    def stream() -> None:
        streamed = oc.OppositeLearner()
        for start in range(0, n, _BLOCK):
            streamed.partial_fit(X[start : start + _BLOCK], changed[start : start + _BLOCK])

    return {
        "`solve` near each row, one input fixed": seconds(lambda: model.solve(y + 0.1 * np.ptp(y), X, fixed=[1])),
        "`solve` anywhere": seconds(lambda: model.solve(y[::-1])),
        "Two outputs: fit": seconds(lambda: several.fit(X, Y)),
        "Two outputs: query": seconds(lambda: several.opposite(X, Y)),
        "Two outputs: mining": seconds(lambda: oc.mine_opposites(Y)),
        "Two outputs along a curve: mining": seconds(lambda: oc.mine_opposites(np.column_stack([y, y**2]))),
        "A stream that changes half way": seconds(stream),
    }


def features() -> Iterator[list]:
    times = [_feature_times(n) for n in ROWS]
    return ([name, _with_growth(np.array([each[name] for each in times]))] for name in times[0])


def at_the_limit(n_inputs: int) -> None:
    """Runs in a process of its own, so that its peak memory is its own."""
    sizes, done = [psutil.Process().memory_info().rss], threading.Event()

    def watch() -> None:  # no portable call gives the peak
        while not done.wait(_WATCH_SECONDS):
            sizes.append(psutil.Process().memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    (X, y), model = _samples(n_inputs, ROWS[-1]), oc.OppositeLearner()
    times = seconds(lambda: model.fit(X, y), 1), seconds(lambda: model.opposite(X, y), 1)
    done.set()
    print(*times, max(sizes) / 2**30)


def main() -> None:
    limit = "from benchmarks.scaling import at_the_limit; at_the_limit({})"
    peaks = (
        [d, *map(float, subprocess.check_output([sys.executable, "-c", limit.format(d)]).split())] for d in (1, 3, 20)
    )
    print_table("The default method on a million rows", ["Inputs", "Fit, s", "Query, s", "Peak GB"], peaks)
    title = f"Seconds at a million rows (growth from 10,000 to 100,000, and from there); blocks of {_BLOCK:,}"
    print_table(title, ["Method", "Inputs", "Fit", "Query", "Stream"], growth())
    print_table("The same for the default method with three inputs", ["Feature", "Seconds"], features())
