"""The second series: errors while samples arrive one by one (Figures 3 and 4)."""

from typing import Any

import pandas as pd

from oppcore.analysis.runs import Run
from oppcore.checks import as_count
from oppcore.experiments.jobs import Progress, naming_failures, run_jobs, run_seeds
from oppcore.opposites.methods import Method, get_method
from oppcore.opposites.schemes import Scheme, SchemeLike, get_scheme
from oppcore.problems.catalogue import as_problem
from oppcore.problems.problem import Problem


def evolving_errors(
    method: Any = "genfis3",
    *,
    function: Problem | str = "f1",
    scheme: SchemeLike = "T1",
    offline: int = 100,
    online: int = 100,
    runs: int = 3,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """Follow the errors of several runs, judged as in the paper by the samples' min, max and mean.

    Parameters
    ----------
    method : str or scikit-learn regressor, default "genfis3"
    function : Problem or str, default "f1"
    scheme : str or callable, default "T1"
    offline, online : int, default 100
        The samples of the first batch, and those that follow. A small ``offline`` shows Figure 4's early peak.
    runs : int, default 3
    seed : int, default 0
    n_jobs, progress
        As for `compare`.

    Returns
    -------
    DataFrame
        `Run.errors`, after the number of the ``run``. Figure 3 plots ``running_mean`` and ``running_std``.
    """
    sizes = as_count(offline, "offline", 2), as_count(online, "online", 0)
    shared = get_method(method), as_problem(function), get_scheme(scheme), *sizes
    tables = run_jobs(_one_run, [(*shared, each) for each in run_seeds(seed, runs)], n_jobs, progress)
    return (
        pd.concat(tables, keys=range(1, len(tables) + 1), names=["run", None]).reset_index("run").reset_index(drop=True)
    )


def _one_run(method: Method, problem: Problem, scheme: Scheme, offline: int, online: int, seed: int) -> pd.DataFrame:
    budget = offline + online
    with naming_failures(method.name, {"problem": problem.name, "seed": seed}):
        run = Run(
            problem, method=method, scheme=scheme, budget=budget, first_batch=offline, seed=seed, true_range="samples"
        )
        errors = run.advance_to().errors()
    return errors[errors["metric"] == run.metric]
