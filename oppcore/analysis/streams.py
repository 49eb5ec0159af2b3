"""The samples of a run in the order in which they arrive, and what each is judged by."""

import copy
from typing import Self

import numpy as np

from oppcore.analysis.truth import CrossValidated, Truth
from oppcore.checks import Array, Indices, as_seed
from oppcore.opposites.learner import OppositeLearner
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem
from oppcore.problems.timeline import Timeline

_MOST_REFEREED = 20_000  # rows: more would hardly sharpen the referee, and someone is waiting
_SHORTEST_PERIOD, _MOST_PERIODS = 100, 30  # of a table in time; each has a referee of its own


class FunctionStream:
    rows = None

    def __init__(self, X: Array, y: Array, timeline: Timeline, true_range: str) -> None:
        """``y`` is of the unchanged problem."""
        self.X, self._unchanged, self._true_range = X, y, true_range
        self.timeline, self.y = timeline, timeline.outputs(X, y)
        self._truths: dict[Problem, Truth] = {}

    def under(self, timeline: Timeline) -> Self:
        stream = copy.copy(self)
        stream.timeline, stream.y = timeline, timeline.outputs(self.X, self._unchanged)
        stream._truths = {problem: truth for problem, truth in self._truths.items() if problem is timeline.problem}
        return stream

    def judge(self, sample: int) -> Truth:
        problem = self.timeline.at(sample)
        if problem not in self._truths:
            self._truths[problem] = Truth(problem, true_range=self._true_range)
        return self._truths[problem]


class TableStream:
    """A table ``in_time`` may change along its rows, so each is judged by the rows of its own period."""

    timeline = None

    def __init__(self, dataset: Dataset, budget: int | None, seed: int, *, shuffle: bool, in_time: bool) -> None:
        self._dataset, count = dataset, len(dataset.y)
        order = np.random.default_rng(as_seed(seed, "seed")).permutation(count) if shuffle else np.arange(count)
        order = order[:budget]
        self.X, self.y, self.rows = dataset.X[order], dataset.y[order], dataset.rows[order]
        self._n_periods = int(np.clip(count // _SHORTEST_PERIOD, 1, _MOST_PERIODS)) if in_time else 1
        self._judges: dict[int, CrossValidated] = {}

    def judge(self, sample: int) -> CrossValidated:
        count = len(self._dataset.y)
        period = sample * self._n_periods // count
        if period not in self._judges:
            rows = np.flatnonzero(np.arange(count) * self._n_periods // count == period)
            self._judges[period] = CrossValidated(self._referee(rows if self._varies(rows) else np.arange(count)))
        return self._judges[period]

    def _varies(self, rows: Indices) -> bool:
        return bool(np.ptp(self._dataset.y[rows], axis=0).all() and np.ptp(self._dataset.X[rows], axis=0).any())

    def _referee(self, rows: Indices) -> OppositeLearner:
        some = np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_REFEREED])
        rows = some if self._varies(some) else rows
        return OppositeLearner().fit(self._dataset.X[rows], self._dataset.y[rows])


type Stream = FunctionStream | TableStream
