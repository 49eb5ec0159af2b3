"""A run: samples arrive, learners follow, and every step is kept so that it can be seen again."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oppcore.analysis.frames import Frame, plan_stops, record_frame
from oppcore.analysis.naming import named_with_memory
from oppcore.analysis.record import RunRecord
from oppcore.analysis.streams import FunctionStream, Stream, TableStream
from oppcore.analysis.truth import Judge
from oppcore.checks import Array, Indices, as_count, quote
from oppcore.learners.default.learner import Degree
from oppcore.opposites.columns import Names
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.memory import as_memory
from oppcore.opposites.options import is_auto
from oppcore.opposites.schemes import SchemeLike
from oppcore.problems.catalogue import as_problem
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem
from oppcore.problems.timeline import Changes, ProblemChange, Timeline, as_changes

_ONLY_FUNCTIONS = "Only a function can be made to change; a table's rows are what they are."
_USUAL_BUDGET = 200  # of a function, as in the paper


class Run(RunRecord):
    """Trains on a first batch, then streams the rest of the budget, as the paper's second series does.

    Parameters
    ----------
    source : Problem, Dataset or str
        A function, the rows of a table, or the name of a built-in problem.
    method : str or scikit-learn regressor, default "inverse"
    compare : str or scikit-learn regressor, optional
        A second method, which sees the same samples. Of two with one name, the second gets " 2" added.
    scheme, n_clusters, output_range, discrete, degree
        As for `OppositeLearner`.
    budget, first_batch : int, optional
        The number of samples in all, and at the start. By default 200 or a table's every row, and 100.
    design, noise, ends
        How a function is sampled, as for `Problem.sample`.
    true_range : {"function", "samples"}, default "function"
        How a function's errors are judged, as for `evaluate`.
    shuffle : bool, default True
        If False, a table's rows arrive in its own order.
    seed : int, default 0
    change : str or ProblemChange, or a list of them, optional
        How a function changes during the run: "abrupt", "gradual", "local" or "recurring".
    memory : "auto", "all" or int, optional
        As for `OppositeLearner`. By default "auto" for a function, and "all" for a table, whose order means nothing
        unless you say so: with ``shuffle=False`` and another memory, its rows are a stream in time.
    compare_memory : "auto", "all" or int, optional
        The second method's, if it differs. Without ``compare``, the second method is the first with this memory.

    Attributes
    ----------
    X, y : ndarray
        All the samples, in the order in which they arrive.
    rows : ndarray of int, or None
        For a Dataset, the position of each sample in its table.
    frames : list of Frame
        One per step so far, with the ``models`` by name.
    history : RuleHistory
    timeline : Timeline or None
        For a function, what it is at each sample and when it changes.

    Examples
    --------
    >>> import oppcore as oc
    >>> run = Run(oc.get_problem("f4"), budget=30, first_batch=10).advance_to()
    >>> len(run.frames), run.frames[-1].n_seen
    (21, 30)
    """

    def __init__(
        self,
        source: Problem | Dataset | str,
        *,
        method: Any = "inverse",
        compare: Any = None,
        scheme: SchemeLike = "T1",
        n_clusters: int | None = None,
        budget: int | None = None,
        first_batch: int = 100,
        design: str = "random",
        noise: float = 0.0,
        ends: bool = True,
        shuffle: bool = True,
        seed: int = 0,
        output_range: ArrayLike | None = None,
        discrete: str | Sequence[str | int] | None = "auto",
        true_range: str = "function",
        change: Changes = None,
        memory: str | int | None = None,
        compare_memory: str | int | None = None,
        degree: Degree = "auto",
    ) -> None:
        self.source = source = source if isinstance(source, Dataset) else as_problem(source)
        usual_memory = "all" if isinstance(source, Dataset) else "auto"
        memory = as_memory(usual_memory if memory is None else memory)
        compare_memory = None if compare_memory is None else as_memory(compare_memory)
        methods = named_with_memory(method, memory, compare, compare_memory)
        self.method, self.design, self.noise = next(iter(methods)), design, noise
        budget = None if budget is None else as_count(budget, "budget", 2)
        first_batch = as_count(first_batch, "first_batch", 2)
        if isinstance(source, Dataset):
            if as_changes(change):
                raise ValueError(_ONLY_FUNCTIONS)
            in_time = not shuffle and any(its_memory != "all" for _, its_memory in methods.values())
            self._follow(TableStream(source, budget, seed, shuffle=shuffle, in_time=in_time))
            self.stops, self._refits = plan_stops(self.X, self.y, first_batch), not in_time
        else:
            X, y = source.sample(budget or _USUAL_BUDGET, design, seed, noise=noise, ends=ends)
            self.stops, self._refits = plan_stops(X, y, first_batch), False
            self._follow(FunctionStream(X, y, Timeline(source, change, len(y), int(self.stops[0])), true_range))
        if not is_auto(discrete):  # the models get their names only after fitting
            discrete = list(Names(tuple(map(str, source.inputs)), (), given=True).positions(discrete, "discrete"))
        options: dict[str, Any] = {"output_range": output_range, "discrete": discrete, "degree": degree}
        self._learners = {
            name: OppositeLearner(each, scheme, n_clusters, source.bounds, seed, memory=its_memory, **options)
            for name, (each, its_memory) in methods.items()
        }
        self.judge: Judge = self._stream.judge(0)
        self.metric = self.judge.metrics[0]
        if self._is_refitted(0):
            self._keep([self._whole_table])
        else:
            self._keep([self._frame_of(0, self._fitted(np.arange(self.stops[0])))])

    def _follow(self, stream: Stream) -> None:
        self._stream, self.X, self.y = stream, stream.X, stream.y
        self.rows: Indices | None = stream.rows
        self.timeline: Timeline | None = stream.timeline

    def _fitted(self, samples: Indices) -> dict[str, OppositeLearner]:
        return {name: self._fit(name, self.X[samples], self.y[samples]) for name in self._learners}

    def _fit(self, name: str, X: Array, y: Array) -> OppositeLearner:
        learner = copy.copy(self._learners[name])
        if self.rows is not None and len(y) == len(self.y):
            learner.bounds = None  # these rows' own range, which later rows may widen
        return learner.fit(X, y).set_names(self.source.inputs, self.source.outputs)

    @cached_property
    def _whole_table(self) -> Frame:
        """Fitted in the table's order, so that the answers do not depend on the order of arrival."""
        assert self.rows is not None
        order = np.argsort(self.rows)
        return replace(self._frame_of(len(self.stops) - 1, self._fitted(order)), rows=self.rows[order], refitted=True)

    def _is_refitted(self, step: int) -> bool:
        return self._refits and step == len(self.stops) - 1

    def _frame_of(self, step: int, models: dict[str, OppositeLearner]) -> Frame:
        return record_frame(self._stream, self.stops, step, models)

    def advance(self) -> Frame:
        """Learn the next sample or block, if there is one.

        Returns
        -------
        Frame
            The latest.
        """
        last, step = self.frames[-1], len(self.frames)
        if self.finished:
            return last
        if self._is_refitted(step):
            frame = self._whole_table
        else:
            new = slice(last.n_seen, self.stops[step])
            models = {
                name: copy.copy(model).partial_fit(self.X[new], self.y[new]) for name, model in last.models.items()
            }
            frame = self._frame_of(step, models)
        self.frames.append(frame.after(last))
        return self.frames[-1]

    def advance_to(self, n_seen: float = math.inf) -> Run:
        """Go on until this many samples have been seen.

        Parameters
        ----------
        n_seen : int, optional
            By default, all.

        Returns
        -------
        Run
            Itself.
        """
        while not self.finished and self.frames[-1].n_seen < n_seen:
            self.advance()
        return self

    def frame(self, step: int = -1) -> Frame:
        """The frame of any step, learning up to it if need be.

        The last one of a table comes at once, without the stream before it; it then has no running errors.

        Parameters
        ----------
        step : int, default -1
            A position in ``stops``.

        Returns
        -------
        Frame
        """
        step = as_count(step, "step", -len(self.stops), len(self.stops) - 1) % len(self.stops)
        if self._is_refitted(step) and not self.finished:
            return self._whole_table
        return self.advance_to(self.stops[step]).frames[step]

    def all_at_once(self) -> Run:
        """The same run with every sample in its first batch, if that would end alike, as a table's does.

        Returns
        -------
        Run
            One with a single frame, or else this one.
        """
        if not self._refits:
            return self
        run = copy.copy(self)
        run.stops = self.stops[-1:]
        run._keep([self._whole_table])
        return run

    def copy(self) -> Run:
        """A run that goes on from here by itself."""
        run = copy.copy(self)
        run._keep(self.frames)
        return run

    def change_now(self, change: str | ProblemChange = "abrupt", step: int | None = None) -> Run:
        """Change the function from the next sample on. Later frames and changes are discarded.

        ``change=run.timeline.changes``, or their text ``str(run.timeline)``, gives the same run from its start.

        Parameters
        ----------
        change : str or ProblemChange, default "abrupt"
        step : int, optional
            The step after which it happens. By default, the latest.

        Returns
        -------
        Run
            Itself. A `copy` that was made before is left as it was.
        """
        if not isinstance(self._stream, FunctionStream):
            raise ValueError(_ONLY_FUNCTIONS)
        step = len(self.frames) - 1 if step is None else as_count(step, "step", 0, len(self.stops) - 1)
        if step == len(self.stops) - 1:
            raise ValueError("Every sample has arrived, so a change would not show; go back, or give a larger budget.")
        if len(changes := as_changes(change)) != 1 or changes[0].at is not None:
            raise ValueError(f"change is {quote(change)}; give one change, without a moment of its own.")
        now = self.frame(step)
        self._follow(self._stream.under(self._stream.timeline.with_change(replace(changes[0], at=now.n_seen))))
        return self.resume(self.frames[: step + 1])

    def resume(self, frames: Sequence[Frame]) -> Run:
        """Go on from the first frames of a run that differs from this one only in later changes of f.

        Parameters
        ----------
        frames : list of Frame

        Returns
        -------
        Run
            Itself.
        """
        *earlier, last = frames
        if not np.array_equal(next(iter(last.models.values())).y_, self.y[: self.stops[: len(frames)][-1]]):
            raise ValueError("These frames have seen other samples; give those of a run with the same settings.")
        upcoming = self._frame_of(len(earlier), last.models).upcoming
        self._keep([*earlier, replace(last, upcoming=upcoming)])
        return self
