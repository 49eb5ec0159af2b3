"""Evaluations to reach 1e-6 with each opposition, two ablations of type-II, and SciPy.

Run: make bench ARGS=optimiser
"""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution

from benchmarks.tables import print_table
from oppcore.checks import Array, Indices
from oppcore.optimize import OPPOSITIONS, Opposition, minimize
from oppcore.optimize.type2 import OutputJumper

TARGET = 1e-6
MAX_EVALS = 30_000
DIMENSIONS = (2, 5, 10)
SEEDS = 5


class Landscape(NamedTuple):
    """A function whose minimum is 0 at z = 0, searched within ±half_width."""

    name: str
    func: Callable[[Array], Array]
    half_width: float
    rotated: bool = False


def ranks(z: Array) -> Array:
    return np.arange(1.0, z.shape[1] + 1)


def ackley(z: Array) -> Array:
    funnel = 20 - 20 * np.exp(-0.2 * np.sqrt((z**2).mean(1)))
    return funnel + np.e - np.exp(np.cos(2 * np.pi * z).mean(1))


def rastrigin(z: Array) -> Array:
    return (z**2 + 10 - 10 * np.cos(2 * np.pi * z)).sum(1)


def griewank(z: Array) -> Array:
    return 1 + (z**2).sum(1) / 4000 - np.cos(z / np.sqrt(ranks(z))).prod(1)


def rosenbrock(z: Array) -> Array:
    return (100 * (z[:, 1:] + 1 - (z[:, :-1] + 1) ** 2) ** 2 + z[:, :-1] ** 2).sum(1)


def zakharov(z: Array) -> Array:
    tilt = z @ ranks(z) / 2
    return (z**2).sum(1) + tilt**2 + tilt**4


def levy(z: Array) -> Array:
    w = z / 4
    inner = (w[:, :-1] ** 2 * (1 + 10 * np.sin(np.pi * w[:, :-1] + 1) ** 2)).sum(1)
    return np.sin(np.pi * w[:, 0]) ** 2 + inner + w[:, -1] ** 2 * (1 + np.sin(2 * np.pi * w[:, -1]) ** 2)


def styblinski_tang(z: Array) -> Array:
    x = z - 2.903534027771177
    return ((x**4 - 16 * x**2 + 5 * x) / 2 + 39.16616570377141).sum(1)


def salomon(z: Array) -> Array:
    radius = np.linalg.norm(z, axis=1)
    return 1 - np.cos(2 * np.pi * radius) + 0.1 * radius


# Type-II's design and constants were chosen on the tuning set alone.
SETS = {
    "Tuning": (
        Landscape("Sphere", lambda z: (z**2).sum(1), 5.12),
        Landscape("Ellipsoid", lambda z: z**2 @ np.logspace(0, 6, z.shape[1]), 5, rotated=True),
        Landscape("Quartic", lambda z: z**4 @ ranks(z), 5, rotated=True),
        Landscape("Schwefel 2.21", lambda z: np.abs(z).max(1), 100),
        Landscape("Rosenbrock", rosenbrock, 5),
        Landscape("Ackley", ackley, 32),
        Landscape("Griewank", griewank, 600),
        Landscape("Alpine", lambda z: np.abs(z * np.sin(z) + 0.1 * z).sum(1), 10),
        Landscape("Rastrigin", rastrigin, 5.12),
    ),
    "Held-out": (
        Landscape("Schwefel 1.2", lambda z: (z.cumsum(1) ** 2).sum(1), 100),
        Landscape("Schwefel 2.22", lambda z: np.abs(z).sum(1) + np.abs(z).prod(1), 10),
        Landscape("Zakharov", zakharov, 10),
        Landscape("Different powers", lambda z: (np.abs(z) ** (ranks(z) + 1)).sum(1), 5, rotated=True),
        Landscape("Step", lambda z: (np.round(z) ** 2).sum(1), 100),
        Landscape("Levy", levy, 10),
        Landscape("Styblinski-Tang", styblinski_tang, 10),
        Landscape("Salomon", salomon, 100),
    ),
}
QUADRATICS = ("Sphere", "Ellipsoid", "Schwefel 1.2")  # the model fits these exactly


class LowestOnly(OutputJumper):
    """The model without opposition: evaluate its lowest point, and nothing else."""

    def wanted_outputs(self, values: Array, lowest: float) -> tuple[Indices, Array]:
        return np.array([values.argmax()]), np.array([lowest])


class AnyBetterOutput(OutputJumper):
    """The model without opposition: the same members aim anywhere in the better half of the range."""

    def wanted_outputs(self, values: Array, lowest: float) -> tuple[Indices, Array]:
        members, _ = super().wanted_outputs(values, lowest)
        return members, self.rng.uniform(lowest, (lowest + values.max()) / 2, len(members))


class Finished(Exception):
    """The target is reached or the budget spent."""


class Referee:
    """Counts rows up to the first that reaches the target, so that batch size favours no method."""

    def __init__(self, landscape: Landscape, n_inputs: int, seed: int) -> None:
        rng = np.random.default_rng([2015, n_inputs, seed])
        self.func = landscape.func
        self.optimum = rng.uniform(-0.6, 0.6, n_inputs) * landscape.half_width
        rotation = np.linalg.qr(rng.normal(size=(n_inputs, n_inputs)))[0]
        self.rotation = rotation if landscape.rotated else np.eye(n_inputs)
        self.bounds = [(-landscape.half_width, landscape.half_width)] * n_inputs
        self.evaluations, self.success = 0, False

    def __call__(self, X: Array) -> Array:
        y = self.func((X[: MAX_EVALS - self.evaluations] - self.optimum) @ self.rotation)
        hits = np.flatnonzero(y <= TARGET)
        self.success = len(hits) > 0
        self.evaluations += int(hits[0]) + 1 if self.success else len(y)
        if self.success or self.evaluations == MAX_EVALS:
            raise Finished
        return y


def run_ours(opposition: Opposition, referee: Referee, seed: int) -> None:
    minimize(referee, referee.bounds, opposition, MAX_EVALS, seed=seed, batched=True)


def run_scipy(referee: Referee, seed: int) -> None:
    """SciPy's default strategy and population, unpolished, and restarted when it settles as ours is."""
    rng = np.random.default_rng(seed)
    while True:
        differential_evolution(
            lambda columns: referee(columns.T),
            referee.bounds,
            maxiter=MAX_EVALS,
            tol=1e-13,
            polish=False,
            vectorized=True,
            updating="deferred",
            rng=rng,
        )


ABLATIONS = (
    Opposition("lowest", "Model: lowest point", "", LowestOnly),
    Opposition("better", "Model: random better output", "", AnyBetterOutput),
)
METHODS: dict[str, Callable[[Referee, int], None]] = {
    **{entry.label: partial(run_ours, entry) for entry in (*OPPOSITIONS.values(), *ABLATIONS)},
    "SciPy": run_scipy,
}
TYPE1, TYPE2 = OPPOSITIONS["type1"].label, OPPOSITIONS["type2"].label


def measure(seeds: int) -> Iterator[dict[str, Any]]:
    for group, landscapes in SETS.items():
        for landscape, d, seed, method in itertools.product(landscapes, DIMENSIONS, range(seeds), METHODS):
            referee = Referee(landscape, d, seed)
            start = time.perf_counter()
            with contextlib.suppress(Finished):
                METHODS[method](referee, seed)
            yield {
                "set": group,
                "function": landscape.name,
                "d": d,
                "seed": seed,
                "method": method,
                "evaluations": referee.evaluations,
                "success": referee.success,
                "seconds": time.perf_counter() - start,
            }


def typical(runs: pd.DataFrame, method: str) -> float:
    """The geometric mean of the evaluations. A failed run counts as the whole budget."""
    return float(np.exp(np.log(runs.evaluations[runs.method == method]).mean()))


def successes(runs: pd.DataFrame, method: str) -> int:
    return int(runs.success[runs.method == method].sum())


def summary_row(runs: pd.DataFrame, method: str) -> list[str]:
    own, hard = runs[runs.method == method], runs[~runs.function.isin(QUADRATICS)]
    return [
        method,
        f"{typical(runs, method):,.0f}",
        *(f"{typical(part, TYPE1) / typical(part, method):.2f}" for part in (runs, hard)),
        f"{successes(runs, method)}/{len(own)}",
        f"{own.seconds.sum():.1f}",
    ]


def compare(runs: pd.DataFrame) -> str:
    """Type-II's gain and both counts of successes, in bold where it loses on either."""
    first, second = successes(runs, TYPE1), successes(runs, TYPE2)
    if not first and not second:
        return "both fail"
    gain = typical(runs, TYPE1) / typical(runs, TYPE2)
    cell = f"{gain:.2f}× ({second} : {first})"
    return f"**{cell}**" if gain < 1 or second < first else cell


def main(seeds: int = SEEDS) -> None:
    runs = pd.DataFrame(measure(seeds))
    header = ["Method", "Evaluations", "Gain over type-I", "Gain without quadratics", "Successes", "Seconds"]
    for group, part in runs.groupby("set", sort=False):
        print_table(f"{group} set", header, (summary_row(part, method) for method in METHODS))
    print_table(
        "Gain of type-II over type-I (successes of type-II : type-I), losses in bold",
        ["Set", "Function", *(f"{d} inputs" for d in DIMENSIONS)],
        (
            [group, function, *(compare(part[part.d == d]) for d in DIMENSIONS)]
            for (group, function), part in runs.groupby(["set", "function"], sort=False)
        ),
    )
