"""The steps of a run, and what is kept of each."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oppcore.analysis.evaluation import Evaluation, judge_models
from oppcore.analysis.streams import Stream
from oppcore.analysis.truth import Judge, Truth
from oppcore.checks import Array, Indices
from oppcore.opposites.learner import OppositeLearner
from oppcore.problems.problem import Problem

MAX_STEPS = 400  # longer streams arrive in blocks, which bounds the record
_MOST_ARRIVALS_JUDGED = 50  # of a block: enough for the running mean, and a step's cost stays bounded


@dataclass(frozen=True, eq=False)
class Frame:
    """The state after one step. Errors are for type-I and then each model."""

    n_seen: int
    models: dict[str, OppositeLearner]
    evaluation: Evaluation  # on the held-out points
    arrivals: dict[str, Array]  # metric -> (3, names): count, Σ error, Σ error² of samples judged on arrival
    upcoming: dict[str, Array]  # errors on the next samples, before they are learned
    judge: Judge  # of f as it now is
    earlier: Problem | None  # f before it last changed
    rows: Indices | None  # for a table, the position in it of each of the models' samples
    refitted: bool  # whether the models were fitted afresh to a table, in its own order

    @property
    def problem(self) -> Problem | None:
        """The f that the latest sample came from, or None for a table."""
        return self.judge.problem if isinstance(self.judge, Truth) else None

    @cached_property
    def statistics(self) -> dict[str, Array]:
        """For each metric, shape (4, names): held-out mean and std, then the running mean and std."""
        result = {}
        for metric, errors in self.evaluation.errors.items():
            count, total, squares = self.arrivals[metric]
            count = np.where(count, count, np.nan)
            spread = np.sqrt(np.maximum(squares / count - (total / count) ** 2, 0))
            result[metric] = np.array([errors.mean(axis=1), errors.std(axis=1), total / count, spread])
        return result

    def after(self, last: Frame) -> Frame:
        """With the running errors carried on from the step before."""
        arrivals = {
            metric: last.arrivals[metric] + [(errors**power).sum(axis=1) for power in range(3)]
            for metric, errors in last.upcoming.items()
        }
        return replace(self, arrivals=arrivals)


def plan_stops(X: Array, y: Array, first_batch: int) -> Indices:
    """The number of samples seen at each step. The first batch grows until it has something to oppose."""
    varied = np.column_stack([y != y[0], (X[0] != X).any(axis=1)]).argmax(axis=0) + 1
    total, first = len(y), min(max(first_batch, *varied), len(y))
    return np.append(np.arange(first, total, max(math.ceil((total - first) / MAX_STEPS), 1)), total)


def record_frame(stream: Stream, stops: Indices, step: int, models: dict[str, OppositeLearner]) -> Frame:
    """A frame without the running errors of the steps before it."""
    seen, following = int(stops[step]), stops[min(step + 1, len(stops) - 1)]
    judge = stream.judge(seen - 1)
    n = len(judge.y)  # the held-out points, which are judged in one call with the arrivals that follow them
    coming = np.arange(seen, min(following, seen + _MOST_ARRIVALS_JUDGED))
    judges = [stream.judge(sample) for sample in coming.tolist()]  # each meets the f that it comes from
    alike = coming[[each is judge for each in judges]]
    X, y = np.concatenate([judge.X, stream.X[alike]]), np.concatenate([judge.y, stream.y[alike]])
    both = judge_models(judge, models, X, y)
    parts = [both.part(slice(n, None))]
    for other in (each for each in dict.fromkeys(judges) if each is not judge):
        samples = coming[[each is other for each in judges]]
        parts.append(judge_models(other, models, stream.X[samples], stream.y[samples]))
    return Frame(
        seen,
        models,
        both.part(slice(n)),
        {metric: np.zeros((3, 1 + len(models))) for metric in judge.metrics},
        {metric: np.hstack([part.errors[metric] for part in parts]) for metric in judge.metrics},
        judge,
        stream.timeline.before(seen - 1) if stream.timeline else None,
        None if stream.rows is None else stream.rows[:seen],
        refitted=False,
    )
