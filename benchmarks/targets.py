"""Answers on noisy tables: opposites beside a Gaussian process, and least changes beside SLSQP on f and DiCE."""

import contextlib
import io
import time
import warnings
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

import oppcore as oc
from benchmarks.tables import geometric_mean, print_table
from oppcore.checks import Array

type Function = Callable[[Array], Array]  # on the unit cube


def _borehole(X: Array) -> Array:
    low, high = np.array(
        [[0.05, 100, 63070, 990, 63.1, 700, 1120, 9855], [0.15, 5e4, 115600, 1110, 116, 820, 1680, 12045]]
    )
    well, reach, upper, head, lower, foot, length, conductivity = (low + X * (high - low)).T
    log = np.log(reach / well)
    return (
        2
        * np.pi
        * upper
        * (head - foot)
        / (log * (1 + 2 * length * upper / (log * well**2 * conductivity) + upper / lower))
    )


# Only Friedman's was looked at while the solver was designed.
FUNCTIONS: dict[str, tuple[int, Function]] = {
    "Two hills": (2, lambda X: np.exp(-9 * ((X - 0.3) ** 2).sum(1)) - 0.7 * np.exp(-14 * ((X - 0.75) ** 2).sum(1))),
    "Saturation": (3, lambda X: X[:, 0] / (0.2 + X[:, 0]) * (1 + X[:, 1]) + np.cos(4 * X[:, 2]) / 2),
    "Friedman": (5, lambda X: 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + X[:, 3:] @ [10, 5]),
    "Logistic": (6, lambda X: 1 / (1 + np.exp(-(X - 0.5) @ [3, -2, 2, 1, -1, 0.5])) + 0.3 * X[:, 0] * X[:, 5]),
    "Power law": (7, lambda X: ((0.5 + X) ** np.array([1, 0.8, -0.6, 0.5, 0.4, -0.3, 0.2])).prod(1)),
    "Borehole": (8, _borehole),
}


def _process(d: int) -> GaussianProcessRegressor:
    return GaussianProcessRegressor(ConstantKernel() * RBF(np.ones(d)) + WhiteKernel(0.01), normalize_y=True)


def _newton(predict: Function, x: Array, wanted: Array) -> Array:
    steps = 1e-4 * np.eye(x.shape[1])
    for _ in range(12):
        height = predict(x)
        slope = np.column_stack([(predict(x + step) - height) / 1e-4 for step in steps])
        move = slope * ((wanted - height) / ((slope**2).sum(axis=1) + 1e-300))[:, None]
        x = np.clip(x + move / np.maximum(np.linalg.norm(move, axis=1, keepdims=True) / 0.3, 1), 0, 1)
    return x


def _opposite_misses(problem: oc.Problem, seed: int) -> list[float]:
    """Each method takes the range from its own fit. The truth takes it from f at the same samples."""
    (X, y), (probes, asked) = problem.sample(300, noise=0.05, seed=seed), problem.sample(200, seed=999)
    fitted = (process := _process(X.shape[1]).fit(X, y)).predict(X)
    theirs, mined = oc.opposite_outputs(asked, samples=fitted), oc.opposite_outputs(asked, samples=y)
    answers = (
        oc.OppositeLearner().fit(X, y).opposite(probes, asked),
        _newton(process.predict, probes, theirs),
        _newton(process.predict, X[np.abs(fitted - theirs[:, None]).argmin(axis=1)], theirs),
        X[np.abs(y - mined[:, None]).argmin(axis=1)],
    )
    wanted = oc.opposite_outputs(asked, samples=problem(X))
    return [100 * np.abs(problem(found) - wanted).mean() / np.ptp(problem.output_range) for found in answers]


def opposites(seeds: range = range(100, 105)) -> Iterator[list]:
    rows = []
    for name, (d, f) in FUNCTIONS.items():
        problem = oc.Problem(f, [(0, 1)] * d, batched=True)
        rows.append(np.mean([_opposite_misses(problem, seed) for seed in seeds], axis=0))
        yield [name, d, *rows[-1]]
    yield ["Geometric mean", "", *map(geometric_mean, np.transpose(rows))]


def _on_f(objective: Function, start: Array, constraints: list) -> Array:
    """SLSQP from the row and from four other points, with the first input fixed."""
    bounds = [(start[0], start[0])] + [(0, 1)] * (len(start) - 1)
    starts = [start, *np.random.default_rng(0).random((4, len(start)))]
    found = [minimize(objective, each, bounds=bounds, constraints=constraints, method="SLSQP") for each in starts]
    return min((each.fun for each in found if each.success), default=np.nan)


def _dice(table: pd.DataFrame, y: Array, near: Array, targets: Array, width: float) -> tuple[Array, float]:
    """Its random search, the faster and closer of its two, on a Gaussian process. The fit is not timed."""
    import dice_ml

    process = _process(table.shape[1]).fit(table, y)
    data = dice_ml.Data(dataframe=table.assign(y=y), continuous_features=list(table), outcome_name="y")
    dice = dice_ml.Dice(data, dice_ml.Model(model=process, backend="sklearn", model_type="regressor"), method="random")
    found, start = np.full(near.shape, np.nan), time.perf_counter()
    for row, target in enumerate(targets):
        with (
            contextlib.suppress(Exception),
            contextlib.redirect_stderr(io.StringIO()),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            result = dice.generate_counterfactuals(
                pd.DataFrame(near[[row]], columns=table.columns),
                total_CFs=1,
                desired_range=[target - width, target + width],
                features_to_vary=list(table)[1:],
                random_seed=0,
            ).cf_examples_list[0]
            found[row] = result.final_cfs_df_sparse[list(table)].to_numpy(float)[0]
    return found, time.perf_counter() - start


def least_changes(*, dice: bool = True) -> Iterator[list]:
    for name, (d, f) in FUNCTIONS.items():
        if d < 5:
            continue
        rng, unit = np.random.default_rng(100), np.ptp(oc.Problem(f, [(0, 1)] * d, batched=True).output_range)
        X = rng.random((600, d))
        y, near = f(X) + 0.01 * unit * rng.normal(size=600), X[:40]
        targets = f(near) + 0.1 * unit * np.where(f(near) < np.median(y), 1, -1)
        model, start = oc.OppositeLearner().fit(X, y), time.perf_counter()
        answers = model.solve(targets, near, fixed=[0])
        ours, found = time.perf_counter() - start, answers.iloc[:, :d].to_numpy()
        least = np.sqrt(
            [
                _on_f(
                    lambda x, row=row: ((x - row) ** 2).sum(),
                    row,
                    [{"type": "eq", "fun": lambda x, t=t, f=f: f(x[None])[0] - t}],
                )  # type: ignore[misc]
                for row, t in zip(near, targets, strict=True)
            ]
        )
        tops = -np.array([_on_f(lambda x, f=f: -f(x[None])[0], row, []) for row in near])  # type: ignore[misc]
        anywhere = f(near) + (tops - f(near)) * rng.uniform(0, 2, (10, 40))
        right = model.solve(anywhere.ravel(), np.tile(near, (10, 1)), fixed=[0]).reached == (anywhere <= tops).ravel()
        cells = [
            name,
            d,
            np.nanmedian(answers.change / least),
            100 * np.abs(f(found) - targets).mean() / unit,
            f"{right.mean():.0%}",
        ]
        if dice:
            theirs, seconds = _dice(pd.DataFrame(X).add_prefix("x"), y, near, targets, 0.01 * unit)
            cells += [
                np.nanmedian(np.linalg.norm(theirs - near, axis=1) / least),
                100 * np.nanmean(np.abs(f(theirs) - targets)) / unit,
                seconds / ours,
            ]
        yield cells


def coverage() -> Iterator[list]:
    shapes: dict[str, Callable[[Array, Array], Array]] = {
        "Even": lambda X, y: np.ones(len(y)),
        "Tenfold along an input": lambda X, y: 0.2 + 1.8 * X[:, 1],
        "Growing with the output": lambda X, y: 0.2 + 2 * y,
    }
    for kind, shape in shapes.items():
        shares = []
        for d, f in (each for each in FUNCTIONS.values() if each[0] >= 5):
            rng, (low, high) = np.random.default_rng(100), oc.Problem(f, [(0, 1)] * d, batched=True).output_range

            def measure(
                X: Array,
                f: Function = f,
                low: float = low,
                unit: float = high - low,
                shape: Callable = shape,
                rng: np.random.Generator = rng,
            ) -> Array:
                return f(X) + 0.01 * unit * shape(X, (f(X) - low) / unit) * rng.normal(size=len(X))

            y = measure(X := rng.random((600, d)))
            answers = (
                oc.OppositeLearner().fit(X, y).solve(y + 0.1 * (high - low) * np.sign(np.median(y) - y), X, fixed=[0])
            )
            new = measure(answers.iloc[:, :d].to_numpy())
            shares.append(((answers.low <= new) & (new <= answers.high)).mean())
        yield [kind, f"{min(shares):.1%}", f"{max(shares):.1%}"]


def two_outputs() -> Iterator[list]:
    def f(X: Array) -> Array:
        return np.column_stack([FUNCTIONS["Saturation"][1](X), np.exp(X[:, 0] * X[:, 2]) - np.sin(3 * X[:, 1])])

    rng = np.random.default_rng(100)
    X, targets = rng.random((400, 3)), f(rng.random((200, 3)))
    unit = np.ptp(f(X), axis=0)
    found = oc.OppositeLearner().fit(X, f(X)).solve(targets).iloc[:, :3].to_numpy()
    ours = np.linalg.norm((f(found) - targets) / unit, axis=1).mean()
    nearest = np.linalg.norm((f(X) - targets[:, None]) / unit, axis=2).min(axis=1).mean()
    yield [100 * ours, 100 * nearest, ours / nearest]


def main() -> None:
    warnings.filterwarnings("ignore", module="sklearn|dice_ml")
    header = ["Function", "Inputs", "Ours", "Process, from the row", "Process, from the nearest sample", "Mining"]
    print_table("Opposites from 300 rows with 5% noise: miss in % of the range", header, opposites())
    header = [
        "Function",
        "Inputs",
        "Change over the least",
        "Miss, %",
        "`reached` is right",
        "DiCE: change",
        "Miss, %",
        "Its time over ours",
    ]
    print_table("A target 10% of the range away: 600 rows, 1% noise, one input fixed", header, least_changes())
    print_table("New measurements within the interval", ["Noise", "Least", "Most"], coverage())
    print_table(
        "Two outputs, 400 exact rows: miss in % of the ranges", ["Ours", "Nearest sample", "Ratio"], two_outputs()
    )
