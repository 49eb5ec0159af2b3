"""`OppositeLearner`: samples in, type-II opposites out."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from oppcore.checks import Array, as_inputs, as_output_table
from oppcore.files import write_atomically
from oppcore.learners.default.learner import Degree
from oppcore.opposites.columns import Inputs, Names
from oppcore.opposites.fitted import Fitted
from oppcore.opposites.methods import get_method
from oppcore.opposites.options import Options
from oppcore.opposites.questions import Questions
from oppcore.opposites.samples import Samples
from oppcore.opposites.saved import from_json, to_json
from oppcore.opposites.schemes import SchemeLike, output_extent


class OppositeLearner(Questions, BaseEstimator):
    """Learn the input whose output is opposite.

    Parameters
    ----------
    method : str or scikit-learn regressor, default "inverse"
        A key of `METHODS`. A regressor is cloned, learns f, and is solved like the default.
    scheme : str or callable, default "T1"
        A key of `SCHEMES`, or a function ``(values, y) -> opposite values``, where y is all the outputs in use.
    n_clusters : int, optional
        The most rules. By default the method takes as many as pay. A regressor keeps to its own options.
    bounds : array-like of shape (d, 2), optional
        Opposites stay within these. By default, the range of the samples.
    random_state : int or None, default 0
        The same seed gives the same result.
    output_range : (float, float), or one such pair per output, optional
        The minimum and maximum that the scheme uses, where they are known.
    discrete : "auto" or list of str or int, default "auto"
        The names or positions of the inputs that take only their observed values. "auto" means any input with
        two values and, among several inputs, consecutive whole numbers that repeat.
    memory : "auto", "all" or int, default "auto"
        Which rows are trusted. "auto" notices in `partial_fit` that f has changed, and stops trusting old rows
        where they no longer hold. A number is the most recent rows to trust. "genfis3" always trusts all.
    degree : "auto" or int, default "auto"
        The highest degree of the default method's consequents, up to 8; 1 is the paper's form. "auto" takes the
        simplest rules that are as good within the noise.
    reject_outliers : bool, default True
        Whether the default method leaves out outliers and missing-value codes, and lists them in ``wild_rows_``.

    Attributes
    ----------
    rules_ : RuleBase
        Rules for f ("inverse"), or from (x, y) to the opposite of x (the mined methods).
    notes_ : list of str
        What to know before trusting the answers: rows set aside, a log scale, a weak fit.
    X_, y_ : ndarray
        The samples seen so far, read-only.

    Examples
    --------
    >>> model = OppositeLearner().fit([-2, -1, 0, 1, 2], [4, 1, 0, 1, 4])
    >>> model.all_opposites(1, 1).round(3).ravel().tolist()
    [-1.732, 1.732]
    """

    _too_few: tuple[Samples, Names] | None = None  # a stream's first samples, until there is something to oppose

    def __init__(
        self,
        method: Any = "inverse",
        scheme: SchemeLike = "T1",
        n_clusters: int | None = None,
        bounds: ArrayLike | None = None,
        random_state: int | None = 0,
        *,
        output_range: ArrayLike | None = None,
        discrete: Inputs = "auto",
        memory: str | int = "auto",
        degree: Degree = "auto",
        reject_outliers: bool = True,
    ) -> None:
        self.method, self.scheme, self.n_clusters = method, scheme, n_clusters
        self.bounds, self.random_state = bounds, random_state
        self.output_range, self.discrete, self.memory = output_range, discrete, memory
        self.degree, self.reject_outliers = degree, reject_outliers

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from samples, forgetting earlier ones.

        Parameters
        ----------
        X : array-like of shape (n, d), or (n,) for one input
        y : array-like of shape (n,), or (n, m) for several outputs
            Pandas names appear in the rules, and later tables are matched by them.

        Returns
        -------
        OppositeLearner
        """
        points = as_inputs(X)
        outputs = as_output_table(y, len(points))
        output_extent(outputs)  # refuses outputs that do not vary
        return self._learn(Samples.of(points, outputs), Names.of(X, y, points, outputs))

    def _learn(self, samples: Samples, names: Names) -> Self:
        method = get_method(self.method)
        options = Options.checked(vars(self), method.learner, names)
        options.scheme(samples.Y[:2], options.extent(samples.output_extent))  # an impossible one is refused at once
        if np.array_equal(*samples.input_limits):
            raise ValueError(f"Every sample has the same input ({samples.X[0].tolist()}); add samples that differ.")
        self._fitted, self._too_few = Fitted.learn(method, names, options, samples), None
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Add one sample or a block, and update the rules. There are rules once two samples differ.

        Parameters
        ----------
        X : array-like of shape (n, d), or (d,) for one sample
        y : array-like of shape (n,) or (n, m), or one sample's outputs

        Returns
        -------
        OppositeLearner
        """
        if self._fitted is None:
            return self._begin(X, y)
        points, outputs = self._known.names.samples(X, y)
        if len(points):
            self._fitted = self._fitted.extended(points, outputs)
        return self

    def _begin(self, X: Any, y: Any) -> Self:
        """Hold a stream's first samples back until an input and every output have varied."""
        earlier, names = self._too_few or (None, None)
        points, outputs = names.samples(X, y) if names else _first_samples(X, y)
        if not len(points):
            return self
        samples = earlier.extended(points, outputs) if earlier else Samples.of(points, outputs)
        if not (names and names.given):
            names = Names.of(X, y, points, outputs)
        varies = samples.limits[1] > samples.limits[0]
        if varies[: len(names.inputs)].any() and varies[len(names.inputs) :].all():
            return self._learn(samples, names)
        self._too_few = samples, names
        return self

    def set_names(self, inputs: str | Sequence[str], output: str | Sequence[str]) -> Self:
        """Name the variables of a fitted model, for its rules, its tables and matching later DataFrames.

        Parameters
        ----------
        inputs, output : str, or sequence of str for several

        Returns
        -------
        OppositeLearner
        """
        self._fitted = replace(self._known, names=self._known.names.renamed(inputs, output))
        return self

    def to_json(self) -> str:
        """The text that `save` writes."""
        return to_json(self._known)

    def save(self, path: str | PathLike[str]) -> None:
        """Write versioned JSON, atomically. The file holds the samples too, so learning can go on."""
        write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a file that `save` wrote, with this version or an earlier one."""
        return cls.from_json(Path(path).read_bytes(), Path(path).name)

    @classmethod
    def from_json(cls, content: bytes | str, name: str = "The text") -> Self:
        """Open what `to_json` gave. Messages call it ``name``."""
        fitted = from_json(content, name)
        model = cls(fitted.method.name, **fitted.state.taught.options.as_arguments())
        model._fitted = fitted
        return model

    def _repr_html_(self) -> str:
        title = f"<code>{escape(repr(self))}</code>"
        if self._fitted is None:
            return f"<p>{title}, not fitted yet</p>"
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes_)
        rules = self.rules_._repr_html_() if hasattr(self, "rules_") else ""
        return f"<p>{title}, fitted on {len(self.y_):,} samples</p>{f'<ul>{notes}</ul>' if notes else ''}{rules}"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, the notes and the rules take the place of scikit-learn's diagram."""
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


def _first_samples(X: Any, y: Any) -> tuple[Array, Array]:
    """X and y as tables, before their widths are known. A flat X that is not as long as y is one sample."""
    points, flat_y = as_inputs(X), np.ndim(y) < 2
    if np.ndim(X) == 1 and flat_y and np.size(y) != len(points) and (np.size(y) == 1 or hasattr(X, "iloc")):
        points = points.reshape(1, -1)
    return points, as_output_table(y, len(points), np.size(y) if flat_y and len(points) == 1 else None)
