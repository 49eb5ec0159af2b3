"""The first series: errors on nine functions with known inverses (Table I)."""

from typing import Any

import numpy as np
import pandas as pd

from oppcore.analysis.naming import TYPE1, named_methods
from oppcore.checks import LARGEST_VALUE
from oppcore.experiments.comparison import compare
from oppcore.experiments.entries import named_problems
from oppcore.experiments.jobs import Progress, run_seeds
from oppcore.experiments.published import published_table1
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.methods import METHODS

FUNCTIONS = tuple(f"f{number}" for number in range(1, 10))
SCHEMES = ("T1", "T2", "T3")
_TEST_POINTS = 1000  # about one per unit of the functions' domain


def table1(
    methods: Any = None,
    *,
    n_samples: int = 1000,
    runs: int = 30,
    n_clusters: int | None = None,
    design: str = "random",
    clip: bool = True,
    functions: Any = FUNCTIONS,
    schemes: Any = SCHEMES,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """Measure the distance to the true opposite as the paper defines it: by the samples' min, max and mean.

    Parameters
    ----------
    methods : list or dict, optional
        Names or scikit-learn regressors. By default, all of `METHODS`.
    n_samples, runs : int, default 1,000 and 30
    n_clusters : int, optional
    design : str, default "random"
    clip : bool, default True
        False lets learned opposites leave the bounds, as the paper's seem to.
    functions : list or dict, default f1 to f9
        Names or `Problem` objects, each of one input.
    schemes : list or dict, default T1 to T3
        Names or callables.
    seed : int, default 0
    n_jobs, progress
        As for `compare`.

    Returns
    -------
    DataFrame
        Per ``function``, ``scheme`` and ``method`` (type-I first), the ``mean`` and ``std``, pooled over the runs.
    """
    problems = named_problems(functions)
    for name, problem in problems.items():
        if problem.n_inputs > 1:
            raise ValueError(f"{name} has {problem.n_inputs} inputs, and a distance needs one; use compare.")
    bounds = None if clip else [(-LARGEST_VALUE, LARGEST_VALUE)]
    learners = {
        name: OppositeLearner(method, n_clusters=n_clusters, bounds=bounds)
        for name, method in named_methods(list(METHODS) if methods is None else methods).items()
    }
    table = compare(
        {TYPE1: TYPE1, **learners},
        problems,
        n_samples,
        run_seeds(seed, runs),
        scheme=schemes,
        design=design,
        n_points=_TEST_POINTS,
        true_range="samples",
        count_rules=False,
        n_jobs=n_jobs,
        progress=progress,
    )
    table = table.assign(function=table["problem"], variance=table["distance_std"] ** 2)
    cells = table.groupby(["function", "scheme", "method"], sort=False)
    std = np.sqrt(cells["variance"].mean() + cells["distance"].var(ddof=0))  # within the runs, and between them
    return pd.DataFrame({"mean": cells["distance"].mean(), "std": std}).reset_index()


def beside_published(measured: pd.DataFrame) -> pd.DataFrame:
    """Put measured means beside the published ones.

    Parameters
    ----------
    measured : DataFrame
        From `table1`.

    Returns
    -------
    DataFrame
        One row per cell of Table I: the published means, then each measured one.
    """
    means = measured.pivot(index=["function", "scheme"], columns="method", values="mean")
    means = means[measured["method"].unique()].add_prefix("measured_").reset_index()
    published = published_table1()[["function", "scheme", "published_type1_mean", "published_type2_mean"]]
    return published.rename(
        columns={"published_type1_mean": "published_type-I", "published_type2_mean": "published_type-II"}
    ).merge(means)
