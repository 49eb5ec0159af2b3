"""Runs recorded for plotting: one in full, or many in summary."""

from collections.abc import Callable, Iterable

import numpy as np
lazy import pandas as pd

from oppcore.checks import Array, Indices, as_count, as_list, as_seeds
from oppcore.optimize.evolution import DifferentialEvolution, Generation
from oppcore.optimize.oppositions import Opposition, get_opposition
from oppcore.optimize.runs import advance, as_objective
from oppcore.problems.catalogue import as_problem
from oppcore.problems.problem import Problem

GRID_POINTS = 100  # of a convergence curve: enough for a smooth line
LONGEST_TRACE = 1_000_000  # evaluations; a trace keeps every population


def trace(
    problem: Problem | str,
    opposition: str | Opposition | None = "type2",
    max_evals: int = 2_000,
    seed: int | None = 0,
) -> list[Generation]:
    """The run that `minimize` makes with these arguments, as one record per batch of evaluations.

    Parameters
    ----------
    problem : Problem or str
    opposition, max_evals, seed
        As for `minimize`.

    Returns
    -------
    list of Generation
    """
    max_evals = as_count(max_evals, "max_evals", most=LONGEST_TRACE)
    problem = as_problem(problem)
    search = DifferentialEvolution(problem.bounds, opposition, seed=seed)
    return [search.snapshot() for _ in advance(search, as_objective(problem), max_evals)]


def convergence(
    problem: Problem | str,
    oppositions: Iterable[str | Opposition | None] | str | None = ("none", "type1", "type2"),
    seeds: Iterable[int] | int = 10,
    max_evals: int = 2_000,
    progress: Callable[[int, int], object] | None = None,
) -> pd.DataFrame:
    """The best value so far against evaluations: its median and quartiles over seeds.

    Parameters
    ----------
    problem : Problem or str
    oppositions : list of str, Opposition or None
    seeds : int or list of int, default 10
        A count n stands for 0 to n − 1.
    max_evals : int, default 2,000
    progress : callable, optional
        ``progress(done, total)`` is called before the first run and after each one, and may raise to cancel.

    Returns
    -------
    DataFrame
        With the columns opposition (its name), evaluations, median, lower and upper.
    """
    problem = as_problem(problem)
    entries = list(dict.fromkeys(map(get_opposition, as_list(oppositions, "oppositions"))))
    chosen_seeds = as_seeds(seeds)
    max_evals = as_count(max_evals, "max_evals")
    grid = np.unique(np.ceil(np.arange(1, GRID_POINTS + 1) * max_evals / GRID_POINTS).astype(np.intp))

    report = progress or (lambda done, total: None)
    total = len(entries) * len(chosen_seeds)
    report(0, total)
    curves = []
    for entry in entries:
        for seed in chosen_seeds:
            curves.append(_best_so_far(problem, entry, seed, grid))
            report(len(curves), total)
    by_entry = np.reshape(curves, (len(entries), len(chosen_seeds), len(grid)))
    lower, median, upper = np.quantile(by_entry, [0.25, 0.5, 0.75], axis=1).reshape(3, -1)
    return pd.DataFrame(
        {
            "opposition": np.repeat([entry.name for entry in entries], len(grid)),
            "evaluations": np.tile(grid, len(entries)),
            "median": median,
            "lower": lower,
            "upper": upper,
        }
    )


def _best_so_far(problem: Problem, opposition: Opposition, seed: int, grid: Indices) -> Array:
    """The lowest of the first n values, for each n of the grid."""
    search = DifferentialEvolution(problem.bounds, opposition, seed=seed)
    lowest = np.full(len(grid), np.inf)
    for values in advance(search, as_objective(problem), int(grid[-1])):
        counts = np.arange(search.evaluations - len(values), search.evaluations) + 1
        np.minimum.at(lowest, np.searchsorted(grid, counts), values)
    return np.minimum.accumulate(lowest)
