"""The third series: is a random guess, or its opposite, nearer the minimum? (Tables II to IV)"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from oppcore.analysis.evaluation import judge_models
from oppcore.analysis.naming import named_methods
from oppcore.analysis.truth import MISS, Truth
from oppcore.checks import as_count
from oppcore.experiments.entries import named_problems
from oppcore.experiments.jobs import Progress, naming_failures, run_jobs, run_seeds
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.methods import Method, get_method
from oppcore.opposites.schemes import Scheme, SchemeLike, get_scheme
from oppcore.problems.problem import Problem

FUNCTIONS = ("ackley", "booth", "bukin4", "bukin6")
_SAMPLES_PER_GUESS = 10  # as in the paper
_COLUMNS = ["function", "run", "point", "mean", "std", "best_mean", "best_std", "p_same", "miss"]


def guess_errors(
    methods: Any = ("genfis3", "inverse"),
    *,
    n_samples: int = 1000,
    runs: int = 5,
    functions: Any = FUNCTIONS,
    scheme: SchemeLike = "T1",
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """Measure f at n_samples/10 random guesses and at their opposites.

    Parameters
    ----------
    methods : list or dict, default ("genfis3", "inverse")
        Names or scikit-learn regressors.
    n_samples, runs : int, default 1,000 and 5
    functions : list or dict, default Ackley, Booth and both Bukins
        Names or `Problem` objects.
    scheme : str or callable, default "T1"
    seed : int, default 0
    n_jobs, progress
        As for `compare`.

    Returns
    -------
    DataFrame
        One row per ``function``, ``run`` and kind of ``point``: the guess, type-I, each method. ``mean`` and
        ``std`` are of f, which is the error where the minimum is 0. ``best_mean`` and ``best_std`` are of the
        better of guess and opposite. ``p_same`` is the two-sample Kolmogorov-Smirnov p-value against the guesses.
        ``miss`` is the mean output miss by the samples' range, which tells a real opposite from an average.
    """
    chosen = [get_method(method) for method in named_methods(methods).values()]
    shared = chosen, get_scheme(scheme), as_count(n_samples, "n_samples", 2)
    jobs = [
        (name, problem, number, each, *shared)
        for name, problem in named_problems(functions).items()
        for number, each in enumerate(run_seeds(seed, runs), start=1)
    ]
    return pd.DataFrame([row for rows in run_jobs(_one_run, jobs, n_jobs, progress) for row in rows], columns=_COLUMNS)


def median_guess_errors(errors: pd.DataFrame) -> pd.DataFrame:
    """Take the medians over the runs.

    Parameters
    ----------
    errors : DataFrame
        From `guess_errors`.

    Returns
    -------
    DataFrame
        One row per function and kind of point.
    """
    return errors.drop(columns="run").groupby(["function", "point"], sort=False).median().reset_index()


def _one_run(
    function: str, problem: Problem, number: int, seed: int, methods: list[Method], scheme: Scheme, n_samples: int
) -> list[tuple]:
    X, y = problem.sample(n_samples + max(n_samples // _SAMPLES_PER_GUESS, 2), seed=seed)
    models = {}
    for method in methods:
        with naming_failures(method.name, {"problem": function, "seed": seed}):
            learner = OppositeLearner(method, scheme, bounds=problem.bounds, random_state=seed)
            models[method.name] = learner.fit(X[:n_samples], y[:n_samples])
    guessed = y[n_samples:]
    evaluation = judge_models(Truth(problem, true_range="samples"), models, X[n_samples:], guessed)
    rows: list[tuple] = [(function, number, "guess", guessed.mean(), guessed.std(), *[np.nan] * 4)]
    for name, values, misses in zip(evaluation.names, evaluation.reached, evaluation.errors[MISS], strict=True):
        best, p_same = np.minimum(guessed, values), ks_2samp(guessed, values, method="asymp").pvalue
        rows.append(
            (function, number, name, values.mean(), values.std(), best.mean(), best.std(), p_same, misses.mean())
        )
    return rows
