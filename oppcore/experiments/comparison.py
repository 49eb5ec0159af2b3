"""A fair comparison: every method gets the same samples and meets the same truth."""

import copy
import time
from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from oppcore.analysis.evaluation import UNAVOIDABLE, Evaluation, errors_from_range, unavoidable_miss
from oppcore.analysis.truth import DISTANCE, MISS, N_POINTS, Truth
from oppcore.checks import Array, as_count, as_list, as_real, as_seeds, look_up
from oppcore.experiments.entries import Learners, learners_by_scheme, named_problems
from oppcore.experiments.jobs import Progress, naming_failures, run_jobs
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.schemes import Extent, Scheme
from oppcore.problems.problem import Problem
from oppcore.problems.sampling import DESIGNS, MAX_SAMPLES

_ERRORS = [f"{metric}{part}" for metric in (MISS, DISTANCE) for part in ("", "_std", "_from_range")]
_COLUMNS = ["method", "problem", "scheme", "budget", "seed", *_ERRORS, "seconds", "rules"]


class _Training(NamedTuple):
    """A run's scheme and samples, under the names that a fitted model gives them."""

    scheme_: Scheme
    X_: Array
    y_: Array


def compare(
    methods: Any,
    problems: Any,
    budgets: int | Iterable[int] = 100,
    seeds: int | Iterable[int] = 10,
    *,
    scheme: Any = None,
    design: str = "random",
    noise: float = 0.0,
    ends: bool = True,
    n_points: int = N_POINTS,
    true_range: str = "function",
    count_rules: bool = True,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """Run every method on every problem, at every budget, with every seed.

    Parameters
    ----------
    methods : dict or list
        Keys of `METHODS`, "type-I", scikit-learn regressors, or `OppositeLearner` objects with options of their
        own. A dict's keys name them. Each learner gets the run's seed, and the problem's bounds if it has none.
    problems : dict or list
        `Problem` objects, or the names of built-in ones.
    budgets : int or list of int, default 100
        The numbers of samples.
    seeds : int or list of int, default 10
        A count n stands for 0 to n − 1.
    scheme : str or callable, or a dict or list of them, optional
        Every method runs under each. By default a learner keeps its own, and the others use T1.
    design, noise, ends
        As for `Problem.sample`.
    n_points, true_range
        As for `evaluate`.
    count_rules : bool, default True
        False saves time with genfis3, which clusters only when its rules are looked at.
    n_jobs : int, optional
        Processes, as in joblib. Only ``seconds`` depends on it.
    progress : bool or callable, optional
        By default a bar shows in a terminal or a notebook. ``progress(done, total)`` is called in its place, each
        time that all methods have finished a set of samples, and may raise to cancel.

    Returns
    -------
    DataFrame
        One row per run: ``method``, ``problem``, ``scheme``, ``budget`` and ``seed``; the mean ``miss`` over the
        held-out points, ``miss_std`` and ``miss_from_range``; the same for ``distance`` (NaN with several
        inputs); the ``seconds`` to fit and answer; and the number of ``rules``, where there are any. If a
        problem has several outputs, ``miss_unavoidable`` follows, as in `evaluate`.

    See Also
    --------
    summarize : Intervals and paired tests of this table.

    Examples
    --------
    >>> table = compare(["type-I", "inverse"], ["f4"], budgets=[20], seeds=3)
    >>> table.groupby("method").distance.mean().round().to_dict()
    {'inverse': 0.0, 'type-I': 285.0}
    """
    groups, problems, seeds = learners_by_scheme(methods, scheme), named_problems(problems), as_seeds(seeds)
    budgets = dict.fromkeys(as_count(each, "A budget", 2, MAX_SAMPLES) for each in as_list(budgets, "budgets"))
    look_up(DESIGNS, design, "design")
    sampling = {"design": design, "noise": as_real(noise, "noise"), "ends": ends}
    # Made here, once, so that no worker surveys a function again.
    truths = {name: _truth(name, problem, n_points, true_range) for name, problem in problems.items()}
    jobs = [(*cell, *run, groups, sampling, count_rules) for cell in truths.items() for run in product(budgets, seeds)]
    rows = [row for rows in run_jobs(_one_set_of_samples, jobs, n_jobs, progress) for row in rows]
    columns = _COLUMNS + [UNAVOIDABLE] * any(UNAVOIDABLE in row for row in rows)
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(_ERRORS, float) | {"rules": "Int64"})


def _truth(name: str, problem: Problem, n_points: int, true_range: str) -> Truth:
    try:
        return Truth(problem, n_points, true_range)
    except Exception as error:
        error.add_note(f"This happened while finding the truth of {name}.")
        raise


def _one_set_of_samples(
    problem: str,
    truth: Truth,
    budget: int,
    seed: int,
    groups: list[tuple[Scheme, Learners]],
    sampling: dict[str, Any],
    count_rules: bool,
) -> list[dict[str, Any]]:
    run = {"problem": problem, "budget": budget, "seed": seed}
    with naming_failures("Sampling", run):
        X, y = truth.problem.sample(budget, seed=seed, **sampling)
    rows = []
    for scheme, learners in groups:
        training, run = _Training(scheme, X, y), run | {"scheme": scheme.name}
        with naming_failures("The scheme", run):
            extent = truth.extent(training)
            wanted = scheme(truth.y, extent)
        unavoidable = unavoidable_miss(truth, wanted, extent)
        for name, learner in learners.items():
            model = None if learner is None else _for_one_run(learner, truth.problem, scheme, seed)
            with naming_failures(name, run):
                row = {"method": name} | run | _measure(model, training, truth, wanted, extent)
                rules = getattr(model, "rules_", None) if count_rules else None
            rows.append(row | unavoidable | {"rules": None if rules is None else len(rules)})
    return rows


def _for_one_run(learner: OppositeLearner, problem: Problem, scheme: Scheme, seed: int) -> OppositeLearner:
    model = copy.copy(learner)
    model.scheme, model.random_state = scheme, seed
    model.bounds = problem.bounds if model.bounds is None else model.bounds
    return model


def _measure(
    model: OppositeLearner | None, training: _Training, truth: Truth, wanted: Array, extent: Extent
) -> dict[str, float]:
    """The time and the errors of one learner, or of type-I."""
    start = time.perf_counter()
    if model is None:
        opposites = truth.type1(training, truth.X)
    else:
        opposites = model.fit(training.X_, training.y_).opposite(truth.X, truth.y)
    row = {"seconds": time.perf_counter() - start}
    from_range = errors_from_range(truth, model, opposites, wanted, extent)
    for metric, errors in Evaluation.of(truth, {"": opposites}, wanted, extent).errors.items():
        row |= {metric: errors.mean(), f"{metric}_std": errors.std(), f"{metric}_from_range": from_range[metric]}
    return row
