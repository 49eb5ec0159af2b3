"""What more rules buy: a run's method fitted afresh under each of several limits."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oppcore.analysis.evaluation import Evaluation
from oppcore.analysis.runs import Run

RULE_LIMITS = (1, 2, 3, 5, 8, 12, 20, 30, 45, 60)
_MOST_SAMPLES = 1000  # it takes a fit per limit, and someone is waiting


class LimitTrial(NamedTuple):
    limit: int
    rules: int  # how many the method took
    error: float  # the mean on the run's held-out points
    samples: int


def try_rule_limits(run: Run, limits: Iterable[int] = RULE_LIMITS) -> Iterator[LimitTrial]:
    """Fit the run's whole budget, or its first 1,000 samples, under ascending limits, until more stop changing it.

    Each model is judged by the outputs that it aims at. No number of rules finds a range that the samples miss, and
    that error would hide the rest.

    >>> import oppcore as oc
    >>> [trial.rules for trial in try_rule_limits(oc.Run(oc.get_problem("f4"), method="fcm"), [2, 5])]
    [2, 5]
    """
    changes = run.timeline.moments() if run.timeline else []  # the samples after one are of another f
    X, y = (values[: min([_MOST_SAMPLES, *changes])] for values in (run.X, run.y))
    judge, last = run.judge, None
    for limit in limits:
        model = run.model.set_params(n_clusters=limit).fit(X, y)
        answers, aimed = {run.method: model.opposite(judge.X, judge.y)}, model.opposite_output(judge.y)
        errors = Evaluation.of(judge, answers, aimed, judge.extent(model)).errors[run.metric]
        yield (trial := LimitTrial(limit, len(model.rules_), float(errors[-1].mean()), len(y)))
        if last and last.rules == trial.rules < last.limit:
            return
        last = trial
