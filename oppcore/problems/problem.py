"""A function on a box of inputs."""

from collections.abc import Callable, Sequence
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oppcore.checks import LARGEST_VALUE, Array, as_bounds, as_inputs, quote
from oppcore.names import numbered
from oppcore.problems.calling import ROWS_TO_FIND_OUT, Objective, count_outputs
from oppcore.problems.formulas.compiler import compile_formula
from oppcore.problems.names import output_names, point_text
from oppcore.problems.reachable import Reachable
from oppcore.problems.sampling import draw_samples, from_unit
from oppcore.problems.survey import Survey, survey

_TYPED = "formula"  # the name of a problem that was made from one


class Problem:
    """A function and its bounds.

    Parameters
    ----------
    func : callable
        Takes a batch (n, d) and returns (n,), or takes one point (d,) and returns a number. With several outputs it
        returns (n, m), or m numbers.
    bounds : array-like of shape (d, 2), or scipy.optimize.Bounds
        One (low, high) pair per input.
    name, formula, summary : str, optional
        Shown in tables and titles.
    inverse : callable, optional
        From outputs to inputs, for one input. Distances are then measured against it.
    batched : bool, optional
        Whether ``func`` takes batches. By default the first call finds out, with a few evaluations more.
    outputs : list of str, optional
        The outputs' names. By default y, or y1, y2, … if the first call gives several.

    Examples
    --------
    >>> square = Problem(lambda X: X[:, 0] ** 2, bounds=[(0, 10)])
    >>> square([3]).tolist(), square.output_range
    ([9.0], (0.0, 100.0))
    """

    def __init__(
        self,
        func: Callable[[Array], ArrayLike],
        bounds: ArrayLike,
        *,
        name: str = "f",
        formula: str = "",
        summary: str = "",
        inverse: Callable[[Array], Array] | None = None,
        batched: bool | None = None,
        outputs: Sequence[str] | None = None,
    ) -> None:
        self._outputs = None if outputs is None else output_names(outputs)
        self._objective = Objective(func, batched, len(self._outputs) if self._outputs else 1)
        self.func, self.inverse = func, inverse
        self.name, self.formula, self.summary = name, formula, summary
        self.bounds = as_bounds(bounds)
        self.bounds.flags.writeable = False  # catalogue problems are shared by everyone
        if np.all(self.bounds[:, 0] == self.bounds[:, 1]):
            raise ValueError(f"The bounds {quote(self.bounds.tolist())} have no width; put high above low.")
        self.n_inputs = len(self.bounds)
        self.inputs = numbered("x", self.n_inputs)
        if shared := set(self._outputs or ()) & set(self.inputs):
            raise ValueError(f"{quote(min(shared))} is the name of an input; give the output another.")

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the outputs. Unless they were given, f is called to count them."""
        if self._outputs is None:
            self.unchecked(self.bounds.mean(axis=1)[None])
        assert self._outputs
        return self._outputs

    @property
    def output(self) -> str:
        """The name of the first output."""
        return self.outputs[0]

    @output.setter
    def output(self, name: str) -> None:
        self._outputs = (name, *self.outputs[1:])

    @property
    def n_outputs(self) -> int:
        """The number of outputs."""
        return len(self.outputs)

    @property
    def title(self) -> str:
        """Its name, or its formula if it was typed."""
        return self.formula if self.name == _TYPED else self.name

    @classmethod
    def from_formula(cls, formula: str, bounds: ArrayLike) -> Problem:
        """A problem from typed text, which is parsed and never run as code.

        Parameters
        ----------
        formula : str
            Such as ``x^2*sin(x)`` or ``x1^2 + 3*x2``. Semicolons or new lines part several outputs, which may be
            named: ``area = x1*x2; fence = 2*x1 + 2*x2``.
        bounds : array-like of shape (d, 2)

        Returns
        -------
        Problem
        """
        func = compile_formula(formula, as_bounds(bounds))
        return cls(func, bounds, name=_TYPED, formula=formula.strip(), batched=True, outputs=func.outputs)

    def __call__(self, X: ArrayLike) -> Array:
        points = as_inputs(X, self.n_inputs)
        y = self.unchecked(points)
        _require(np.abs(y) <= LARGEST_VALUE, points, y)
        return y

    def unchecked(self, points: Array) -> Array:
        """f where it may be undefined, such as outside the bounds.

        Parameters
        ----------
        points : ndarray of shape (n, d)

        Returns
        -------
        ndarray of shape (n,) or (n, m)
            It may hold NaN and infinity.
        """
        with np.errstate(all="ignore"):
            if self._outputs or not len(points):
                return self._call(points)
            try:
                y = self._call(points)
            except Exception:  # a function of several outputs can fail in any way when it is taken to have one
                if (count := count_outputs(self.func, points[0], self._objective.batched)) < 2:
                    raise
                self._objective = Objective(self.func, self._objective.batched, count)
                y = self._call(points)
        self._outputs = output_names([None] * self._objective.n_outputs)
        return y

    def _call(self, points: Array) -> Array:
        if self._objective.batched is None and 0 < len(points) < ROWS_TO_FIND_OUT:
            probes = np.random.default_rng(0).random((ROWS_TO_FIND_OUT, self.n_inputs))
            self._objective(from_unit(probes, self.bounds))
        return self._objective(points)

    @cached_property
    def survey(self) -> Survey:
        """What f does over its bounds. It is worked out once, on first use."""
        return survey(self._defined, self.bounds)

    def _defined(self, points: Array) -> Array:
        y = self.unchecked(points)
        # The search finds holes such as 0/0 that no sample would. They do no harm, but a pole has no range.
        _require((np.abs(y) <= LARGEST_VALUE) | np.isnan(y), points, y)
        return y

    @cached_property
    def reachable(self) -> Reachable:
        """The outputs that some input gives together. It is worked out once, on first use."""
        return Reachable(self._defined, self.bounds, self.survey)

    @property
    def output_range(self) -> Any:
        """The lowest and highest output within the bounds; with several outputs, one such pair each."""
        low, high = self.survey.low, self.survey.high
        return (low, high) if self.n_outputs == 1 else tuple(zip(low.tolist(), high.tolist(), strict=True))

    @property
    def output_mean(self) -> Any:
        """The mean output over the bounds; with several outputs, an array."""
        return self.survey.mean

    def sample(
        self, n: int, design: str = "random", seed: int | None = 0, *, noise: float = 0.0, ends: bool = True
    ) -> tuple[Array, Array]:
        """Draw samples of the function.

        Parameters
        ----------
        n : int
        design : {"random", "sobol", "adaptive"}, default "random"
        seed : int or None, default 0
        noise : float, default 0
            The std of added Gaussian noise, as a share of each output's range.
        ends : bool, default True
            With one input, whether the first two samples are the bounds.

        Returns
        -------
        X : ndarray of shape (n, d)
        y : ndarray of shape (n,) or (n, m)
        """
        return draw_samples(self, self.bounds, n, design, seed, noise, ends)

    def __repr__(self) -> str:
        box = " × ".join(f"[{low:g}, {high:g}]" for low, high in self.bounds)
        outputs, formula = self._outputs or ("y",), self.formula or f"f({', '.join(self.inputs)})"
        names_itself = outputs != ("y",) and "=" in formula
        return f"{self.name}: {'' if names_itself else ', '.join(outputs) + ' = '}{formula} on {box}"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(repr(self))}</b><br>{escape(self.summary)}</p>"


def _require(usable: np.ndarray, points: Array, y: Array) -> None:
    if not usable.all():
        where = point_text(points[np.argwhere(~usable)[0, 0]])
        raise ValueError(f"The function gives {y[~usable][0]:g} at {where}; choose bounds on which it is finite.")
