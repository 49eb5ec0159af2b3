"""The text of one rule base: every name is given once, so that all its rules agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oppcore.checks import Array, spans
from oppcore.fuzzy.numerals import place_text, rough_text
from oppcore.fuzzy.polynomials import Polynomial
from oppcore.fuzzy.profiles import Walks, walks_through
from oppcore.fuzzy.terms import Condition
from oppcore.fuzzy.variables import Variable
from oppcore.fuzzy.wording import condition_numbers, mix_name, name_conditions, stretch_of, trend, trends_text

_FINEST = 0.05  # of the outputs' range: a level is read out to a hundredth of this, or of the rule's own change
_MOST_INPUTS_LISTED = 3  # in a premise that always holds
_RULES_SAMPLED = 24  # for the range of the outputs, which only sets what counts as steep


@dataclass(frozen=True, eq=False)
class Sentences:
    """Words and equations for rules, which are given by their position."""

    inputs: Sequence[str]
    outputs: Sequence[str]
    domain: Array
    centers: Array
    reach: tuple[Array, Array]
    conditions: Sequence[tuple[Condition, ...]]
    consequent: Callable[[int], Polynomial]
    ties: Array | None = None

    @cached_property
    def _by_variable(self) -> dict[Variable, list[Condition]]:
        groups: dict[Variable, list[Condition]] = {}
        for condition in dict.fromkeys(condition for premise in self.conditions for condition in premise):
            groups.setdefault(condition.variable, []).append(condition)
        return groups

    @cached_property
    def extents(self) -> dict[Variable, tuple[float, float]]:
        """The lowest and highest position of each variable in a premise: the inputs in order, then the mixes."""
        ordered = sorted(self._by_variable, key=lambda v: len(self.inputs) if v.is_mix else v.axes[0])
        return {variable: variable.extent(*self.domain) for variable in ordered}

    @cached_property
    def term_names(self) -> dict[Condition, str]:
        """Every condition's name, by variable and then from low to high."""
        named = (name_conditions(self._by_variable[variable], *extent) for variable, extent in self.extents.items())
        return {condition: name for names in named for condition, name in names.items()}

    def name(self, variable: Variable) -> str:
        if not variable.is_mix:
            return self.inputs[variable.axes[0]]
        return mix_name(self._mixes.index(variable))

    @property
    def _several_inputs_vary(self) -> bool:
        return bool(np.count_nonzero(self.domain[1] > self.domain[0]) > 1)

    @cached_property
    def _mixes(self) -> list[Variable]:
        """Those in premises, and then those that only consequents use."""
        rules = range(len(self.centers) if self._several_inputs_vary else 0)
        used = [*self.extents, *(variable for rule in rules for variable in self.consequent(rule).variables)]
        return [variable for variable in dict.fromkeys(used) if variable.is_mix]

    def term(self, condition: Condition) -> str:
        """'low (about 4.2)'."""
        numbers = condition_numbers(condition, *self.extents[condition.variable], self._narrowest[condition.variable])
        return f"{self.term_names[condition]} ({numbers})"

    @cached_property
    def _narrowest(self) -> dict[Variable, float]:
        def widths(variable: Variable) -> list[float]:
            stretches = (
                stretch_of(c, *self.extents[variable]) for c in self._by_variable[variable] if c.center is None
            )
            return [end - start for start, end in stretches if end > start]

        return {variable: min(widths(variable), default=0.0) for variable in self.extents}

    def premise(self, rule: int) -> str:
        said = [f"{self.name(condition.variable)} is {self.term(condition)}" for condition in self.conditions[rule]]
        if not said and len(self.inputs) <= _MOST_INPUTS_LISTED:
            ranges = (" to ".join(place_text(end, *ends) for end in ends) for ends in self.domain.T)
            said = [f"{name} is anything ({ends})" for name, ends in zip(self.inputs, ranges, strict=True)]
        return " AND ".join(said) or "every input is anything"

    def _stretches(self, rule: int, polynomial: Polynomial) -> Array:
        """The lowest and highest position, (2, v), that the rule covers on each of its consequent's variables."""
        cores = {condition.variable: condition.core for condition in self.conditions[rule]}
        low, high = self.reach[0][rule], self.reach[1][rule]
        ends = [np.clip(cores.get(v, (-np.inf, np.inf)), *v.extent(low, high)) for v in polynomial.variables]
        return np.array(ends).reshape(-1, 2).T

    def _profiles(self, rule: int) -> tuple[Walks, Array, Array]:
        """Walks through a rule, and its proposal at its centre (m,) and along them (walks, steps, m)."""
        polynomial, center = self.consequent(rule), self.centers[rule]
        reach = np.array([end[rule] for end in self.reach])
        walks = walks_through(center, reach, self.domain, self.conditions[rule], polynomial.variables)
        points = walks.points.reshape(-1, len(center))
        if self.ties is not None:  # off a mixture's sum, the consequent says nothing real
            span = spans(*self.domain)
            points = np.clip(points - (points - center) / span @ self.ties.T @ self.ties * span, *self.domain)
        values = polynomial(np.concatenate([center[None], points]))
        return walks, values[0], values[1:].reshape(*walks.points.shape[:2], values.shape[1])

    @cached_property
    def _output_spans(self) -> Array:
        rules = np.unique(np.linspace(0, len(self.centers) - 1, _RULES_SAMPLED).astype(int))
        values = np.vstack([part.reshape(-1, len(self.outputs)) for r in rules for part in self._profiles(r)[1:]])
        # What is constant but for rounding has no trend.
        return np.maximum(spans(values.min(axis=0), values.max(axis=0)), 1e-9 * np.abs(values).max(axis=0))

    def _place(self, rule: int) -> str:
        """Where a rule's level holds, if its premise does not say."""
        if len(self.inputs) > 1:
            return " in the middle"
        return f" at {place_text(self.centers[rule, 0], *self.domain[:, 0])}"

    def conclusion(self, rule: int) -> str:
        """'power is about 310 and rises steeply'."""
        (subjects, _, shares), levels, along = self._profiles(rule)
        names = [self.name(variable) for variable in subjects] if self._several_inputs_vary else None
        said, place = [], "" if self.conditions[rule] else self._place(rule)
        for index, (output, span) in enumerate(zip(self.outputs, self._output_spans, strict=True)):
            trends = [trend(profile / span, share) for profile, share in zip(along[:, :, index], shares, strict=True)]
            change = float(np.ptp(along[:, :, index])) if along.size else 0.0
            level = rough_text(levels[index], max(change, _FINEST * span))
            said.append(f"{output} is about {level}{place}{trends_text(trends, names)}")
        return "; ".join(said)

    def equation(self, rule: int) -> str:
        """'power = 310 + 96·(speed − 4.2)'."""
        polynomial = self.consequent(rule)
        reach = np.abs(self._stretches(rule, polynomial) - polynomial.origin).max(axis=0)
        names = [self.name(v) if v.is_mix else v.formula(self.inputs) for v in polynomial.variables]
        return "; ".join(f"{name} = {polynomial.text(index, names, reach)}" for index, name in enumerate(self.outputs))

    def mixes(self, rule: int | None = None, *, equation: bool = False) -> dict[str, str]:
        """The formula of each mix in one rule's premise, and perhaps in its ``equation``; or in any rule."""
        variables = self._mixes if rule is None else [condition.variable for condition in self.conditions[rule]]
        if equation and rule is not None:
            variables = [*variables, *self.consequent(rule).variables]
        return {self.name(variable): variable.formula(self.inputs) for variable in variables if variable.is_mix}
