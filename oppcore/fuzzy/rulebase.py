"""What every rule base offers."""

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from oppcore.checks import Array, Indices, as_inputs, quote
from oppcore.files import printable, write_atomically
from oppcore.fuzzy.listings import as_frame, as_html, as_text
from oppcore.fuzzy.outlines import bounding_box, outline
from oppcore.fuzzy.polynomials import Polynomial
from oppcore.fuzzy.reasons import Reason
from oppcore.fuzzy.sentences import Sentences
from oppcore.fuzzy.terms import Condition, Term, conditions_of
from oppcore.fuzzy.variables import Variable
from oppcore.names import in_order, numbered

NO_PARENT = -1
_LEAST_LOG_SHARE = -200.0  # spares exp and the products after it their slow path for denormal numbers
_POINTS_ON_A_TERM = 61  # smooth to the eye, and shared evenly among one to six stretches


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RuleBase(ABC):
    """Takagi-Sugeno rules: the answer is the mean of the rules' proposals, weighted by firing (equation 4).

    A rule base never changes; learning makes a new one. A kind of rule base gives `centers`, `premise`,
    `consequent` and `infer`; the rest follows from those, when it is first asked for. Methods take a rule's
    position, not its id. Shapes: r rules, d inputs, m outputs.

    Attributes
    ----------
    ids : ndarray of shape (r,)
        A rule keeps its id from one rule base to the next, and ids are not reused.
    parents : ndarray of shape (r,)
        The id of the rule that each split from or replaced, or `NO_PARENT`.
    domain : ndarray of shape (2, d)
        The lowest and highest inputs seen.
    reasons : mapping from id to Reason
        Why the update that made these rules added, moved or dropped a rule.
    inputs, outputs : tuple of str
        The names, which `named` gives.
    ties : ndarray of shape (t, d), or None
        Sums of inputs that never change, as orthonormal weights on their ranges. Trends are told with them kept.
    """

    ids: Indices
    parents: Indices
    domain: Array
    reasons: Mapping[int, Reason] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    ties: Array | None = None

    @property
    @abstractmethod
    def centers(self) -> Array:
        """A typical point of each rule, in the inputs' own units, (r, d)."""

    @abstractmethod
    def premise(self, rule: int) -> tuple[Term, ...]:
        """The terms whose product is this rule's strength. A rule with none always holds."""

    @abstractmethod
    def consequent(self, rule: int) -> Polynomial:
        """What this rule proposes."""

    @abstractmethod
    def infer(self, X: Array) -> Array:
        """Equation 4 for checked input, (n, m), in memory that does not grow with n × r."""

    def predict(self, X: ArrayLike) -> Array:
        """The rules' answer.

        Parameters
        ----------
        X : array-like of shape (n, d)
            A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (n, m)
        """
        return self.infer(self._checked(X))

    def firing(self, X: ArrayLike) -> Array:
        """Each rule's share of the answer.

        Parameters
        ----------
        X : array-like of shape (n, d)
            A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (n, r)
            Rows sum to 1, also far from every rule.
        """
        return self._shares(self._checked(X))

    def proposals(self, X: ArrayLike) -> Array:
        """Each rule's consequent.

        Parameters
        ----------
        X : array-like of shape (n, d)
            A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (n, r, m)
        """
        return self.own_proposals(self._checked(X)[:, None])

    def _checked(self, X: Any) -> Array:
        return as_inputs(_by_name(X, self.inputs), self.domain.shape[1])

    def _shares(self, X: Array) -> Array:
        premises = [self.premise(rule) for rule in range(len(self))]
        logs = {term: term.log_degree(term.variable.position(X)) for term in set().union(*premises)}
        return shares_from_logs(np.array([sum(map(logs.__getitem__, terms), np.zeros(len(X))) for terms in premises])).T

    def own_proposals(self, points: Array) -> Array:
        """Each rule's consequent at points of its own: (n, r, d), or (n, 1, d) for all alike, to (n, r, m)."""
        own = np.broadcast_to(points, (len(points), *self.centers.shape))
        return np.stack([self.consequent(rule)(own[:, rule]) for rule in range(len(self))], axis=1)

    @cached_property
    def conditions(self) -> tuple[tuple[Condition, ...], ...]:
        """Each rule's premise as it is read: one condition per variable."""
        return tuple(conditions_of(self.premise(rule)) for rule in range(len(self)))

    @cached_property
    def reach(self) -> tuple[Array, Array]:
        """The lower and upper corner, each (r, d), of a box around where each rule's conditions are half true."""
        low, high = np.stack([bounding_box(conditions, self.domain) for conditions in self.conditions], axis=1)
        return low, high

    def rank_inputs(self) -> Indices:
        """The inputs' indices, those in most premises first, and then those that change the output most."""
        count = self.domain.shape[1]
        axes = [axis for premise in self.conditions for condition in premise for axis in condition.variable.axes]
        middle = self.centers.mean(axis=0)
        low, high = (self.infer(np.where(np.eye(count, dtype=bool), end, middle)) for end in self.domain)
        effects = np.abs(high - low)[:, 0]
        return np.lexsort((-effects, -np.bincount(np.array(axes, dtype=np.intp), minlength=count)))

    def conditions_on(self, variable: Variable) -> list[Condition | None]:
        """Each rule's condition on one variable, or None."""
        return [next((c for c in conditions if c.variable == variable), None) for conditions in self.conditions]

    @property
    def variables(self) -> dict[Variable, str]:
        """The variables in the premises, with their names: the inputs in order, and then the mixes."""
        return {variable: self.words.name(variable) for variable in self.words.extents}

    def term_curves(self, on: Variable | int) -> tuple[Array, Array]:
        """Each rule's term on a variable, or on an input's axis: values and degrees, each (r, points).

        Values are in the input's own units. A rule that says nothing of the variable has degree 1 throughout.
        """
        if not isinstance(on, Variable):
            on = next((v for v in self.words.extents if v.axes == (on,) and not v.is_mix), Variable.of(on))
        low, high = on.extent(*self.domain)
        conditions = self.conditions_on(on)
        always = np.linspace(low, high, _POINTS_ON_A_TERM), np.ones(_POINTS_ON_A_TERM)
        curves = {c: c.curve(low, high, _POINTS_ON_A_TERM) if c else always for c in set(conditions)}
        positions, degrees = np.array([curves[condition] for condition in conditions]).transpose(1, 0, 2)
        return on.value(positions), degrees

    def outlines(self, across: int, up: int) -> tuple[Array, Array]:
        """Where each rule holds on a map of two inputs, as closed lines: two arrays (r, points).

        A rule's other inputs are held at its centre.
        """
        parts = zip(self.conditions, *self.reach, self.centers, strict=True)
        lines = [outline(conditions, low, high, center, (across, up)) for conditions, low, high, center in parts]
        points = np.arange(max(map(len, lines)))
        padded = np.array([line[np.minimum(points, len(line) - 1)] for line in lines])
        return padded[:, :, 0], padded[:, :, 1]

    @cached_property
    def words(self) -> Sentences:
        """The names of terms and mixes, and each part of each rule as text."""
        inputs = self.inputs or numbered("x", self.domain.shape[1])
        outputs = self.outputs or numbered("y", self.consequent(0).coefficients.shape[1])
        # Through a copy, since a cycle would keep this rule base's memory until the next full collection.
        consequent = copy.copy(self).consequent
        return Sentences(inputs, outputs, self.domain, self.centers, self.reach, self.conditions, consequent, self.ties)

    def describe(self, rule: int) -> tuple[str, str]:
        """The IF and THEN parts of a rule, in words."""
        return self.words.premise(rule), self.words.conclusion(rule)

    def equation(self, rule: int) -> str:
        """The THEN part of a rule, exactly."""
        return self.words.equation(rule)

    def sentence(self, rule: int) -> str:
        """A whole rule in words."""
        return "IF {} THEN {}".format(*self.describe(rule))

    def named(self, inputs: Sequence[str], outputs: Sequence[str]) -> Self:
        """The same rules with these names. Asking again gives the same object, with its words ready."""
        last = vars(self).get("_named")
        if last is None or (last.inputs, last.outputs) != (tuple(inputs), tuple(outputs)):
            last = vars(self)["_named"] = replace(self, inputs=tuple(inputs), outputs=tuple(outputs))
        return last

    def to_frame(self) -> pd.DataFrame:
        """One row per rule: its id, IF and THEN in words, its centre, its equation, and any mixes it uses."""
        return as_frame(self.words, self.ids)

    def to_fis(self, path: str | PathLike[str]) -> None:
        """Write a MATLAB .fis file. Only Gaussian rule bases fit that format."""
        write_atomically(path, self.fis_text())

    def fis_text(self) -> str:
        """What `to_fis` writes."""
        raise ValueError(
            "The .fis format cannot hold these rules: it has neither their terms nor curved consequents. "
            "Use the method fcm, genfis3 or ets, or take the rules as a table (in Python: rules_.to_frame())."
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return printable(as_text(self.words, self.ids))

    def _repr_html_(self) -> str:
        return as_html(self.words, self.ids)


def _by_name(X: Any, names: Sequence[str]) -> Any:
    """A pandas table or row in the order of ``names``. If either side has no names of its own, position decides."""
    if not hasattr(X, "iloc") or not names:
        return X
    labels = list(X.columns if X.ndim == 2 else X.index)
    if (ordered := in_order(X, labels, names)) is not None:
        return ordered
    given = list(map(str, labels))
    made_up = set(given).isdisjoint(names) and all(re.fullmatch(r"[xy]\d*", name) for name in names)
    is_the_only_column = X.ndim == len(names) == 1
    if made_up or is_the_only_column or not any(isinstance(label, str) for label in labels):
        return X
    raise ValueError(f"X has the columns {quote(given)}, but the rules take {quote(list(names))}.")


def shares_from_logs(logs: Array) -> Array:
    """Turn log firing (r, n) into shares, in place."""
    logs -= logs.max(axis=0)
    shares = np.exp(np.maximum(logs, _LEAST_LOG_SHARE, out=logs), out=logs)
    shares /= shares.sum(axis=0)
    return shares
