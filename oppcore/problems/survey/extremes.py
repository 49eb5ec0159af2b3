"""The lowest point of a function of several inputs. Each stage finds what the others miss."""

from collections.abc import Callable

import numpy as np
lazy from scipy.optimize import minimize

from oppcore.checks import Array

_CORNERS = 2048  # all of them up to 11 inputs; with more, the line scans walk to the best
_STARTS = 24  # local searches: a narrow well need not hold the lowest of the spread points
_TRIALS, _ROUNDS = 12, 50  # per start; steps can shrink to a billionth in these rounds
_FIRST_STEP = 0.05  # of the width: a few times the spacing of the spread points
_GROWTH, _SHRINKAGE = 1.3, 0.6  # of the step, after a round with and without a gain
_MEMBERS, _GENERATIONS_PER_INPUT = 48, 40  # of the evolution, which sees a funnel through its ripples
_MUTATION, _CROSSOVER = (0.3, 0.9), 0.9  # mostly whole moves, which can follow a slanted trench
_LINE = np.linspace(0, 1, 1025)  # resolves about 200 ripples along an input
_NUDGES = np.outer([-1, 1], 0.5 ** np.arange(8, 50)).ravel()  # of the width, down to the last digit
_MOST_SWEEPS = 6  # inputs that do not interact need two
_SLOPE_STEP = 1e-6  # of the width: about the best for central differences
_MOST_POLISHING_CALLS = 200  # enough for the length of a curved valley


def lowest_point(func: Callable[[Array], Array], points: Array, values: Array, hints: Array | None = None) -> Array:
    """Where ``func`` is lowest in the unit cube, given its values at well-spread points, and any likely places."""

    def measure(X: Array) -> Array:
        y = func(X)
        return np.where(np.isnan(y), np.inf, y)

    if hints is not None:
        likely = np.vstack([hints, points[values.argmin()]])
        return _scan_lines(measure, likely[measure(likely).argmin()])
    rng, n_inputs = np.random.default_rng(0), points.shape[1]
    if 2**n_inputs <= _CORNERS:
        corners = np.arange(2**n_inputs)[:, None] >> np.arange(n_inputs) & 1
    else:
        corners = rng.integers(2, size=(_CORNERS, n_inputs))
    landmarks = np.vstack([corners, np.full(n_inputs, 0.5)])
    best = np.argsort(values)[:_MEMBERS]
    starts = np.vstack([_apart(points, values), landmarks[measure(landmarks).argmin()]])
    found = _descend(measure, starts, rng), _evolve(measure, np.resize(points[best], (_MEMBERS, n_inputs)), rng)
    ends = np.array([_polish(measure, _scan_lines(measure, point), float(np.ptp(values)) or 1.0) for point in found])
    return ends[measure(ends).argmin()]


def _apart(points: Array, values: Array) -> Array:
    """The lowest points that are more than a step apart, so that one wide basin does not take every start."""
    left = points[np.argsort(values)[: len(values) // _STARTS + 1]]
    chosen: list[Array] = []
    while len(left) and len(chosen) < _STARTS:
        chosen.append(left[0])
        left = left[np.abs(left - left[0]).max(axis=1) > _FIRST_STEP]
    return np.array(chosen)


def _descend(measure: Callable[[Array], Array], points: Array, rng: np.random.Generator) -> Array:
    """The best end of random local searches, which all run at once."""
    (n, d), values = points.shape, measure(points)
    each, steps = np.arange(n), np.full(n, _FIRST_STEP / np.sqrt(d))
    for _ in range(_ROUNDS):
        trials = np.clip(points + steps[:, None] * rng.standard_normal((_TRIALS, n, d)), 0, 1)
        heights = measure(trials.reshape(-1, d)).reshape(_TRIALS, n)
        winner = heights.argmin(axis=0)
        gained = heights[winner, each] < values
        points = np.where(gained[:, None], trials[winner, each], points)
        values = np.minimum(values, heights[winner, each])
        steps *= np.where(gained, _GROWTH, _SHRINKAGE)
    return points[values.argmin()]


def _evolve(measure: Callable[[Array], Array], population: Array, rng: np.random.Generator) -> Array:
    """The best end of a bare differential evolution. SciPy's is slower, and hides the function's own errors."""
    n, d = population.shape
    values = measure(population)
    for _ in range(_GENERATIONS_PER_INPUT * d):
        base, plus, minus = population[rng.integers(n, size=(3, n))]
        mutants = np.clip(base + rng.uniform(*_MUTATION, (n, 1)) * (plus - minus), 0, 1)
        trials = np.where(rng.random((n, d)) < _CROSSOVER, mutants, population)
        heights = measure(trials)
        population, values = np.where((heights <= values)[:, None], trials, population), np.minimum(heights, values)
    return population[values.argmin()]


def _scan_lines(measure: Callable[[Array], Array], point: Array) -> Array:
    """Move each input in turn to the best place on its whole line. This reaches faces, corners and kinks."""
    for _ in range(_MOST_SWEEPS):
        before = point
        for axis in range(len(point)):
            options = np.concatenate([[point[axis]], np.clip(point[axis] + _NUDGES, 0, 1), _LINE])
            trials = np.tile(point, (len(options), 1))
            trials[:, axis] = options
            point = trials[measure(trials).argmin()]
        if np.array_equal(point, before):
            break
    return point


def _polish(measure: Callable[[Array], Array], point: Array, unit: float) -> Array:
    """The lowest point that a quasi-Newton descent meets. It follows a smooth valley in any direction."""
    start = lowest = float(measure(point[None])[0])
    nudges = _SLOPE_STEP * np.eye(len(point))

    def height_and_slope(x: Array) -> tuple[float, Array]:
        nonlocal lowest, point
        above, below = np.clip(x + nudges, 0, 1), np.clip(x - nudges, 0, 1)
        y = measure(np.vstack([x, above, below]))
        if y[0] < lowest:
            lowest, point = y[0], x.copy()
        y = (np.where(np.isfinite(y), y, start + unit) - start) / unit
        return y[0], (y[1 : len(x) + 1] - y[len(x) + 1 :]) / (above - below).diagonal()

    options = {"maxfun": _MOST_POLISHING_CALLS, "ftol": 0, "gtol": 0}
    minimize(height_and_slope, point, jac=True, method="L-BFGS-B", bounds=[(0, 1)] * len(point), options=options)
    return point
