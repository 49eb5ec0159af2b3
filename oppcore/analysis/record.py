"""What can be read off a `Run`, as far as it has gone."""

import copy
from collections.abc import Iterable
from html import escape

lazy import pandas as pd

from oppcore.analysis.frames import Frame
from oppcore.analysis.history import RuleHistory
from oppcore.checks import Array, Indices
from oppcore.opposites.learner import OppositeLearner
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem


class RunRecord:
    source: Problem | Dataset
    method: str  # the name of the chosen one
    metric: str  # the main error: the distance if there is one, and otherwise the miss
    y: Array
    stops: Indices  # the number of samples seen at each step

    def _keep(self, frames: Iterable[Frame]) -> None:
        """Start a record of its own from these frames. The history follows the list as it grows."""
        self.frames = list(frames)
        self.history = RuleHistory(self.frames, self.method)

    @property
    def finished(self) -> bool:
        """Whether every sample has arrived."""
        return len(self.frames) == len(self.stops)

    @property
    def model(self) -> OppositeLearner:
        """A copy of the chosen method's latest model."""
        return copy.copy(self.frames[-1].models[self.method])

    def errors(self) -> pd.DataFrame:
        """Per step, method and metric: the held-out mean and std, and the paper's running mean and std.

        The running figures are over the samples so far, each judged just before it was learned.

        Returns
        -------
        DataFrame
            With the columns samples, method, metric, mean, std, running_mean and running_std.
        """
        rows = [
            (frame.n_seen, name, metric, *frame.statistics[metric][:, column])
            for frame in self.frames
            for column, name in enumerate(frame.evaluation.names)
            for metric in frame.judge.metrics
        ]
        return pd.DataFrame(rows, columns=["samples", "method", "metric", "mean", "std", "running_mean", "running_std"])

    def summary(self) -> pd.DataFrame:
        """The latest held-out errors, one row per method.

        Returns
        -------
        DataFrame
            With the columns samples, metric, mean and std.
        """
        errors = self.errors()
        latest = errors[(errors["samples"] == self.frames[-1].n_seen) & (errors["metric"] == self.metric)]
        return latest.set_index("method")[["samples", "metric", "mean", "std"]]

    def noticed(self) -> pd.DataFrame:
        """The changes of f that each model has noticed so far. `timeline` has those that happened.

        Returns
        -------
        DataFrame
            With the columns method, samples (seen by then), began (the first sample taken for the new f) and text.
        """
        models = self.frames[-1].models.items()
        rows = [(name, each.noticed, each.began, each.text) for name, model in models for each in model.changes_]
        return pd.DataFrame(rows, columns=["method", "samples", "began", "text"])

    def __repr__(self) -> str:
        return f"Run of {self.method} on {self.source.name}: {self.frames[-1].n_seen:,} of {len(self.y):,} samples"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(repr(self))}</b></p>{self.summary().to_html(float_format='{:.3g}'.format)}"
