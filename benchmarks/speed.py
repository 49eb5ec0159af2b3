"""The library beside its peers."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import skfuzzy

import oppcore as oc
from benchmarks.tables import print_table, seconds
from oppcore.checks import Array

# pyFUME is GPL and pins an old NumPy, so it is measured only if PYFUME_PYTHON names an interpreter that has it.
_PYFUME = """
import sys, time, numpy as np, pandas as pd
from pyfume import pyFUME
data = np.load(sys.argv[1]); names = [f"x{i}" for i in range(data["X"].shape[1])]
table = pd.DataFrame(data["X"], columns=names).assign(y=data["y"])
start = time.perf_counter()
model = pyFUME(dataframe=table, nr_clus=int(sys.argv[2]), percentage_training=0.99, verbose=False)
took = time.perf_counter() - start
misses = model.predict_label(data["test_X"]).ravel() - data["test_y"]
print(took, np.sqrt(np.mean(misses**2)) / data["test_y"].std())
"""


def _skfuzzy(points: Array, seed: int = 0) -> tuple:
    return skfuzzy.cmeans(points.T, 30, 2, 1e-5, 5000, init=np.random.default_rng(seed).random((30, len(points))))


def clustering() -> Iterator[list]:
    rng = np.random.default_rng(5)
    kinds = {
        "25 blobs, 4 columns": lambda n: (
            rng.normal(size=(25, 4))[rng.integers(25, size=n)] * 5 + rng.normal(size=(n, 4))
        ),
        "a noisy helix": lambda n: (
            lambda t: np.column_stack([np.cos(t), np.sin(t), t / 4]) + rng.normal(0, 0.05, (n, 3))
        )(rng.uniform(0, 12, n)),
    }
    for (kind, make), n in [
        *((item, n) for item in kinds.items() for n in (1000, 10_000)),
        (next(iter(kinds.items())), 100_000),
    ]:
        points, start = make(n), time.perf_counter()
        objective = _skfuzzy(points)[4][-1]
        theirs, fit = time.perf_counter() - start, partial(oc.fuzzy_cmeans, points, 30, random_state=0)
        ours = seconds(fit)
        yield [kind, n, theirs, ours, theirs / ours, fit().objective / objective]


def streaming() -> Iterator[list]:
    for name in ("f1", "f2", "figure1", "booth"):
        X, y = oc.get_problem(name).sample(200, seed=5)

        def afresh(X: Array = X, y: Array = y) -> None:
            for n in range(101, 201):
                _skfuzzy(np.column_stack([X[:n], y[:n], X[oc.mine_opposites(y[:n])]]), n)

        def stream(model: oc.OppositeLearner, X: Array = X, y: Array = y) -> float:
            model.fit(X[:100], y[:100])
            return seconds(lambda: [model.partial_fit(X[n], y[n]).opposite(X[n], y[n]) for n in range(100, 200)], 1)

        theirs = seconds(afresh)
        models = oc.OppositeLearner("fcm", n_clusters=30), oc.OppositeLearner()
        times = [min(stream(model) for _ in range(3)) for model in models]
        yield [name, theirs, *(f"{each:.3f} ({theirs / each:.0f}×)" for each in times)]


def fitting() -> Iterator[list]:
    from anfis_toolbox import ANFISRegressor

    problem = oc.Problem.from_formula("sin(3*x1)*x2 + (x3 - 0.4)^2", [(0, 1)] * 3)
    (X, y), (test_X, test_y) = problem.sample(10_000), problem.sample(1000, seed=1)
    for name, model in (
        ("default", oc.OppositeLearner()),
        ("`SELMRegressor`", oc.SELMRegressor()),
        ("anfis-toolbox, 10 epochs", ANFISRegressor(epochs=10, random_state=0)),
    ):
        took = seconds(partial(model.fit, X, y))
        predicted = (model if hasattr(model, "predict") else model.rules_).predict(test_X).ravel()
        yield [name, took, float(np.sqrt(np.mean((predicted - test_y) ** 2)) / test_y.std())]
    if python := os.environ.get("PYFUME_PYTHON"):
        with tempfile.TemporaryDirectory() as folder:
            np.savez(Path(folder) / "task.npz", X=X, y=y, test_X=test_X, test_y=test_y)
            for clusters in (4, 12):
                printed = subprocess.check_output(
                    [python, "-W", "ignore", "-c", _PYFUME, "task.npz", str(clusters)], cwd=folder, text=True
                )
                yield [f"pyFUME, {clusters} clusters", *map(float, printed.split()[-2:])]


def main() -> None:
    y = np.random.default_rng(5).normal(size=10**6)
    print_table(
        "Mining a million samples",
        ["Scheme", "Seconds"],
        ([name, seconds(partial(oc.mine_opposites, y, name))] for name in oc.SCHEMES),
    )
    print_table(
        "30 clusters, seconds to convergence",
        ["Data", "Rows", "scikit-fuzzy", "Ours", "Times faster", "Objective ratio"],
        clustering(),
    )
    print_table(
        "Samples 101 to 200 with a query after each, seconds",
        ["Function", "`cmeans` afresh", "fcm", "inverse"],
        streaming(),
    )
    print_table("10,000 rows, 3 inputs", ["Learner", "Seconds", "RMSE / std"], fitting())
