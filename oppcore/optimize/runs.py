"""One-call runs on top of ask and tell."""

import math
import numbers
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.optimize import OptimizeResult

from oppcore.checks import Array, as_count, quote
from oppcore.optimize.evolution import LARGEST_POPULATION, SMALLEST_POPULATION, DifferentialEvolution
from oppcore.optimize.oppositions import Opposition
from oppcore.problems.calling import ROWS_TO_FIND_OUT, Objective
from oppcore.problems.problem import Problem


def as_objective(func: Callable[[Array], ArrayLike], batched: bool | None = None) -> Objective:
    """A function with a fresh count of evaluations. A `Problem` always takes batches."""
    return Objective(func, True if isinstance(func, Problem) else batched)


def advance(search: DifferentialEvolution, objective: Objective, max_evals: int) -> Iterator[Array]:
    """Evaluate one batch at a time until the budget is spent, yielding its values."""
    while objective.evaluations < max_evals - objective.needs_confirming:
        values = objective(search.ask(), max_evals, confirming=True)
        search.ask(len(values))
        search.tell(values)
        yield values


def minimize(
    func: Callable[[Array], ArrayLike],
    bounds: ArrayLike,
    opposition: str | Opposition | None = "type2",
    max_evals: int = 10_000,
    target: float | None = None,
    seed: int | None = 0,
    *,
    population_size: int | None = None,
    batched: bool | None = None,
) -> OptimizeResult:
    """Minimise a function by differential evolution with jumps to opposites.

    Parameters
    ----------
    func : callable
        Takes a batch (n, d) and returns (n,), or takes one point (d,) and returns a number, as for SciPy.
    bounds : array-like of shape (d, 2), or scipy.optimize.Bounds
    opposition : str, Opposition or None, default "type2"
        A key of `OPPOSITIONS`; None means no jumps.
    max_evals : int, default 10,000
        The most points that ``func`` is given.
    target : float, optional
        Stop at a value this low. Without it, any finite value is a success.
    seed : int or None, default 0
    population_size : int, optional
        By default 30 + 3 per input.
    batched : bool, optional
        Whether ``func`` takes batches. By default it is found out, usually with one to three evaluations.

    Returns
    -------
    scipy.optimize.OptimizeResult
        With ``x``, ``fun``, ``nfev``, ``nit`` (batches), ``restarts``, ``success``, ``message`` and ``stop``:
        "target", "max_evals", "no_finite_value" or "inconsistent".

    Examples
    --------
    >>> result = minimize(lambda X: ((X - 3) ** 2).sum(axis=1), [(-5, 5)] * 4, target=1e-9)
    >>> result.stop, result.x.round(3).tolist()
    ('target', [3.0, 3.0, 3.0, 3.0])
    """
    max_evals = as_count(max_evals, "max_evals")
    if target is not None and not (isinstance(target, numbers.Real) and math.isfinite(target)):
        raise ValueError(f"target is {quote(target)}; give a finite number, or None to use the whole budget.")
    goal = -math.inf if target is None else float(target)
    search = DifferentialEvolution(bounds, opposition, population_size=population_size, seed=seed)
    objective = as_objective(func, batched)
    for _ in advance(search, objective, max_evals):
        if search.best_value <= goal:
            break
    value = objective.confirm(search.best_x, search.best_value, max_evals)

    spent = f"{objective.evaluations:,} evaluations"
    if value != search.best_value:
        stop, success = "inconsistent", False
        detail = (
            f"x gave {search.best_value:g} in a batch and {value:g} alone; pass batched=False if func takes one "
            "point, or batched=True if it is noisy"
        )
    elif value <= goal:
        stop, success, detail = "target", True, f"reached {goal:g} in {spent}"
    elif value == math.inf:
        stop, success, detail = "no_finite_value", False, f"all {spent} gave NaN or inf; check the bounds"
    elif target is None:
        stop, success, detail = "max_evals", True, f"spent all {spent}"
    else:
        stop, success, detail = "max_evals", False, f"spent all {spent} without reaching {goal:g}"
    return OptimizeResult(
        x=search.best_x,
        fun=value,
        nfev=objective.evaluations,
        nit=search.generations,
        restarts=search.restarts,
        success=success,
        stop=stop,
        message=f"{stop}: {detail}.",
    )


def opposed_population(
    func: Callable[[Array], ArrayLike],
    bounds: ArrayLike,
    size: int,
    opposition: str | Opposition | None = "type2",
    seed: int | None = 0,
    *,
    batched: bool | None = None,
) -> Array:
    """The best ``size`` of ``size`` random points and their opposites.

    Made for ``scipy.optimize.differential_evolution(init=...)``. It costs at most 2·size evaluations: finding
    out how to call ``func`` may take the place of the last opposites.

    Parameters
    ----------
    func, bounds, opposition, seed, batched
        As for `minimize`.
    size : int
        Type-II needs size ≥ d + 2 to learn from; with fewer, the random points come back as they are.

    Returns
    -------
    ndarray of shape (size, d)
    """
    size = as_count(size, "size", SMALLEST_POPULATION, LARGEST_POPULATION)
    search = DifferentialEvolution(bounds, opposition, population_size=size, seed=seed)
    objective = as_objective(func, batched)
    start = search.ask()
    # Finding out on half the points wastes no more than that, if the function misreads them.
    parts = np.split(start, [max(size // 2, ROWS_TO_FIND_OUT)]) if objective.batched is None else [start]
    search.tell(np.concatenate([objective(part) for part in parts]))
    opposites = search.ask()  # plans the next step, which is wanted only if it is a jump
    if search.snapshot().step == "jump":
        values = objective(opposites, 2 * size)
        search.tell(np.pad(values, (0, len(opposites) - len(values)), constant_values=np.inf))
    return search.snapshot().population
