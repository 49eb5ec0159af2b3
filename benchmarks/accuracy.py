"""How right the default method is. No constant was tuned on the functions defined here."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator, make_smoothing_spline

import oppcore as oc
from benchmarks.mackey_glass import mackey_glass, ndei
from benchmarks.tables import geometric_mean, print_table, seconds
from oppcore.analysis.truth import Truth
from oppcore.experiments import beside_published, table1

SEEDS = range(100, 110)
_AS_GOOD_AS_EXACT = 1e-9  # added to an error, or a polynomial would decide a geometric mean
MONOTONE = {
    "exp(x^2/4)": (0.5, 3),
    "ln(1 + x^2)": (0.3, 8),
    "x/sqrt(1 + x^2)": (-2, 4),
    "x + sin(2x)/3": (0, 9),
    "tan(x)": (-1.2, 1.3),
    "1 - exp(-sqrt(x))": (1, 12),
    "x^2.5": (1, 40),
    "x^-0.5": (2, 30),
}
FOLDED = {
    "sin(x) + sin(2.3x)/2": (0, 14),
    "abs(x^3 - 2x)": (-2, 1.8),
    "max(cos(x), x/5 - 1)": (-1, 12),
    "x*exp(-x)": (0, 6),
    "abs(abs(x - 3) - 1.7)": (0, 7),
    "x^4 - 3x^2 + x": (-2, 2),
    "exp(-abs(x))*(2 + x)": (-3, 4),
    "cos(x)^3 + x/20": (0, 16),
}
SURFACES = {  # each takes the first d of x1 to x5
    "Dixon-Price": (
        lambda X: (X[:, 0] - 1) ** 2 + (np.arange(2, X.shape[1] + 1) * (2 * X[:, 1:] ** 2 - X[:, :-1]) ** 2).sum(1),
        -3,
        3,
    ),
    "Zakharov": (lambda X: (X**2).sum(1) + (X @ np.arange(1, X.shape[1] + 1) / 2) ** 4, -1, 2),
    "Alpine": (lambda X: np.abs(X * np.sin(X) + 0.1 * X).sum(1), -10, 10),
    "Salomon": (lambda X: 1 - np.cos(2 * np.pi * np.linalg.norm(X, axis=1)) + 0.1 * np.linalg.norm(X, axis=1), -5, 5),
    "log-sum-exp": (lambda X: np.log(np.exp(2 * X).sum(1)), -2, 2),
    "tanh ridge": (lambda X: np.tanh(X.sum(1)) + X[:, 0] * X[:, -1] / 4, -2, 2),
    "cone": (lambda X: np.linalg.norm(X - 0.3, axis=1), -1, 1),
}


def _curves(formulas: dict[str, tuple[float, float]]) -> list[oc.Problem]:
    return [oc.Problem.from_formula(formula, [bounds]) for formula, bounds in formulas.items()]


def _fits(problem: oc.Problem, n: int, seeds: range = SEEDS, **options: Any) -> Iterator[oc.OppositeLearner]:
    return (oc.OppositeLearner(bounds=problem.bounds).fit(*problem.sample(n, seed=seed, **options)) for seed in seeds)


def table_one() -> Iterator[list]:
    for method, design, schemes in (("inverse", "adaptive", ["T1", "T2", "T3"]), ("fcm", "random", ["T1"])):
        cells = beside_published(table1([method], n_samples=100, design=design))
        cells = cells[
            cells.scheme.isin(schemes) & ((method == "inverse") | cells.function.isin(["f1", "f2", "f4", "f6", "f7"]))
        ]
        gains = cells["published_type-II"] / cells[f"measured_{method}"]
        yield [f"{method}, {design}", len(cells), float(gains.min()), float(gains.median())]


def monotone() -> Iterator[list]:
    ratios = []
    for problem in _curves(MONOTONE):
        truth, errors = Truth(problem), []
        for model in _fits(problem, 100):
            x, y, wanted = model.X_[:, 0], model.y_, model.opposite_output(truth.y)
            spline = CubicSpline(np.sort(x), y[np.argsort(x)])
            solved = [
                np.append(spline.solve(level, extrapolate=False), x[np.abs(y - level).argmin()])[0] for level in wanted
            ]
            found = (
                model.opposite(truth.X, truth.y)[:, 0],
                solved,
                PchipInterpolator(np.sort(y), x[np.argsort(y)])(wanted),
            )
            errors.append(truth.distances(np.array(found)[:, :, None], wanted).mean(axis=1))
        ours, spline, pchip = np.mean(errors, axis=0)
        ratios.append([ours / pchip, spline / pchip])
        yield [f"`{problem.formula}`", *ratios[-1]]
    yield ["geometric mean", *(geometric_mean(column) for column in np.transpose(ratios))]


def folded() -> Iterator[list]:
    totals = np.zeros(4)
    for problem in _curves(FOLDED):
        truth, counts = Truth(problem, 100), np.zeros(4)
        for model in _fits(problem, 200):
            level, low, high = truth.opposites(model.opposite_output(truth.y))
            for row in range(len(truth.y)):
                found = model.all_opposites(truth.X[row], truth.y[row])
                near = np.maximum(low[level == row] - found, found - high[level == row]) <= 0.005 * np.ptp(
                    problem.bounds
                )
                counts += near.any(axis=0).sum(), near.shape[1], (~near.any(axis=1)).sum(), len(found)
        totals += counts
        yield [f"`{problem.formula}`", f"{counts[0] / counts[1]:.2%}", f"{counts[2] / counts[3]:.2%}"]
    yield ["all", f"{totals[0] / totals[1]:.2%}", f"{totals[2] / totals[3]:.2%}"]


def dozen() -> Iterator[list]:
    """RMS error over the range with twelve rules, on the paper's curves and the sixteen here."""
    from anfis_toolbox import ANFISRegressor

    groups = {"f1 to f9": [oc.get_problem(f"f{k}") for k in range(1, 10)], "monotone": _curves(MONOTONE)}
    everything = []
    for name, problems in {**groups, "folds and kinks": _curves(FOLDED)}.items():
        errors = []
        for problem in problems:
            (X, y), grid = problem.sample(200, seed=SEEDS[0]), np.linspace(*problem.bounds[0], 2001)[:, None]
            rules = oc.OppositeLearner(n_clusters=12).fit(X, y).rules_
            strongest = rules.proposals(grid)[np.arange(len(grid)), rules.firing(grid).argmax(axis=1), 0]
            low, span = X.min(), np.ptp(X)  # anfis-toolbox's step sizes suit the unit square
            anfis = ANFISRegressor(n_mfs=12, epochs=100, random_state=0).fit((X - low) / span, y / np.ptp(y))
            curves = rules.predict(grid)[:, 0], strongest, anfis.predict((grid - low) / span).ravel() * np.ptp(y)
            errors.append(np.sqrt(((curves - problem(grid)) ** 2).mean(axis=1)) / np.ptp(y) + _AS_GOOD_AS_EXACT)
        everything += errors
        yield [name, *map(geometric_mean, np.transpose(errors))]
    yield ["all", *map(geometric_mean, np.transpose(everything))]


def _misses(problem: oc.Problem) -> np.ndarray:
    """Per seed: our mean output miss, and the nearest mined sample's, as shares of the range."""
    truth, misses = Truth(problem), []
    for model in _fits(problem, 1000, SEEDS[:2]):
        wanted = model.opposite_output(truth.y)
        both = (
            np.abs(problem(model.opposite(truth.X, truth.y)) - wanted),
            np.abs(model.y_ - wanted[:, None]).min(axis=1),
        )
        misses.append(np.mean(both, axis=1) / np.ptp(model.y_))
    return np.array(misses)


def surfaces() -> Iterator[list]:
    ratios, runs = [], []
    for name, (func, low, high) in SURFACES.items():
        misses = [_misses(oc.Problem(func, [(low, high)] * d)) for d in range(2, 6)]
        ratios.append([np.divide(*each.mean(axis=0)) for each in misses])
        runs += [ours / mined for each in misses for ours, mined in each]
        yield [name, *ratios[-1]]
    yield ["geometric mean", *(geometric_mean(column) for column in np.transpose(ratios))]
    yield [
        f"single runs above 1: {sum(run > 1 + 1e-9 for run in runs)} of {len(runs)}; worst {max(runs):.2f}",
        *[""] * 4,
    ]


def noisy() -> Iterator[list]:
    problems = _curves(MONOTONE) + _curves(FOLDED)
    for n, noise in ((30, 0.01), (30, 0.05), (60, 0.05), (200, 0.01), (200, 0.05), (1000, 0.05)):
        curve_ratios, miss_ratios, branched = [], [], []
        for problem in problems:
            truth, grid, errors = Truth(problem, 100), np.linspace(*problem.bounds[0], 2001), []
            f = problem(grid)
            for model in _fits(problem, n, noise=noise):
                order, wanted = np.argsort(model.X_[:, 0]), model.opposite_output(truth.y)
                unit = np.ptp(grid) / n  # SciPy searches for its penalty within [0, n], so give it unit spacing
                try:
                    smooth = make_smoothing_spline(model.X_[order, 0] / unit, model.y_[order])(grid / unit)
                except ValueError:  # it refuses samples that nearly coincide
                    continue
                reached = problem(model.opposite(truth.X, truth.y)), f[np.abs(smooth - wanted[:, None]).argmin(axis=1)]
                curves = model.rules_.predict(grid)[:, 0], smooth
                errors.append(
                    [
                        np.sqrt(((curves - f) ** 2).mean(axis=1)),
                        np.abs(reached - np.clip(wanted, f.min(), f.max())).mean(axis=1),
                    ]
                )
                if problem.formula in MONOTONE:
                    branched += [
                        len(model.all_opposites(x, y)) > 1 for x, y in zip(truth.X[::5], truth.y[::5], strict=True)
                    ]
            curve, miss = np.mean(errors, axis=0)
            curve_ratios.append(curve[0] / curve[1])
            miss_ratios.append(miss[0] / miss[1])
        yield [
            n,
            f"{noise:.0%}",
            *(f"{geometric_mean(each):.2f} ({max(each):.2f})" for each in (curve_ratios, miss_ratios)),
            f"{np.mean(branched):.1%}",
        ]


def forecasting() -> Iterator[list]:
    X, y, test_X, test_y = mackey_glass()
    others = [mackey_glass(start) for start in (0.7, 0.9, 1.0, 1.1, 1.3)]
    for model in (oc.SELMRegressor(), oc.SELMRegressor(form="ts"), oc.ETSRegressor(), oc.FCMRegressor()):
        worst = max(ndei(model.fit(*task[:2]).predict(task[2]), task[3]) for task in others)
        time = seconds(lambda model=model: model.fit(X, y))  # type: ignore[misc]
        yield [f"`{model}`", ndei(model.predict(test_X), test_y), worst, len(model.rules_), time]


def streams() -> Iterator[list]:
    problems = [*_curves(MONOTONE)[:3], *_curves(FOLDED)[:3], oc.Problem(SURFACES["tanh ridge"][0], [(-2, 2)] * 2)]
    for method in oc.METHODS:
        cells = []
        for arrival in ("shuffled", "sorted", "late"):
            ratios = []
            for problem in problems:
                errors = []
                for seed in SEEDS[:3]:
                    X, _ = problem.sample(200, seed=seed, ends=False)
                    if arrival == "sorted":
                        X = X[np.argsort(X[:, 0])]
                    if arrival == "late":
                        X[:140] = problem.bounds[:, 0] + (X[:140] - problem.bounds[:, 0]) / 100
                    y = problem(X)
                    model = oc.OppositeLearner(method).fit(X[:10], y[:10])
                    for row in range(10, 200):
                        model.partial_fit(X[row], y[row])
                    errors.append(
                        [
                            oc.evaluate(each, problem, true_range="samples").iloc[1, 0]
                            for each in (model, oc.OppositeLearner(method).fit(X, y))
                        ]
                    )
                ratios.append(np.divide(*(np.mean(errors, axis=0) + 1e-12)))
            cells.append(f"{geometric_mean(ratios):.2f} ({max(ratios):.2f})")
        yield [method, *cells]


def main() -> None:
    print_table("Published Table I error over ours, 100 samples", ["Method", "Cells", "Least", "Median"], table_one())
    print_table(
        "Monotone curves, 100 samples: error over PCHIP's", ["Curve", "inverse", "CubicSpline.solve"], monotone()
    )
    print_table("Folds and kinks, 200 samples", ["Curve", "Found", "Spurious"], folded())
    print_table("Twelve rules, 200 samples", ["Curves", "Ours", "Strongest rule alone", "anfis-toolbox"], dozen())
    print_table("1,000 samples: miss over the mined sample's", ["Function", "2 inputs", "3", "4", "5"], surfaces())
    named = (
        [name, *(100 * _misses(oc.get_problem(name)).mean(axis=0))] for name in ("booth", "bukin4", "bukin6", "ackley")
    )
    print_table("1,000 samples: miss in % of the range", ["Function", "inverse", "Mined sample"], named)
    print_table(
        "Noise: error over the smoothing spline's, geometric mean (worst)",
        ["Rows", "Noise", "Curve", "Output miss", "False branches"],
        noisy(),
    )
    print_table("Mackey-Glass", ["Model", "NDEI", "Worst of 5 other starts", "Rules", "Seconds"], forecasting())
    print_table(
        "Error after a stream over a fresh fit's, geometric mean (worst)",
        ["Method", "Shuffled", "Sorted", "Range grows late"],
        streams(),
    )
