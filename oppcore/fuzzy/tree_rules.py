"""The rules of a surface: what answers, and what is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oppcore.blocks import blocks_of
from oppcore.checks import Array, Indices
from oppcore.fuzzy.monomials import Polynomials, per_point
from oppcore.fuzzy.numerals import number_text
from oppcore.fuzzy.polynomials import Polynomial
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.fuzzy.terms import Plateau, Term
from oppcore.fuzzy.tree import Tree, smootherstep
from oppcore.fuzzy.variables import Variable
from oppcore.stats.scales import Scaling

_NONLINEAR_MARGIN = 0.1
_MAX_OFFSET = 10  # in half-ranges of a rule
_ROWS_AT_ONCE = 2**14  # enough that each rule gets a long run of them


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldPolynomial(Polynomial):
    """A polynomial whose value is held within ``output_limits`` (2, m)."""

    output_limits: Array

    def at(self, positions: Array) -> Array:
        return np.clip(super().at(positions), *self.output_limits)

    def text(self, output: int, names: Sequence[str], reach: Array) -> str:
        low, high = self.output_limits[:, output]
        formula = super().text(output, names, reach)
        if np.isinf(high) or not self.coefficients[self.powers.any(axis=1), output].any():
            return formula
        return f"{formula}, held within {number_text(low, high - low)} and {number_text(high, high - low)}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TreeRules(RuleBase):
    """The leaves of a tree of splits, each with a polynomial in the tree's v variables.

    A rule's variables are clipped to ``limits`` and its output to ``output_limits``, either of which may be infinite.
    """

    scaling: Scaling
    tree: Tree
    powers: Indices  # (t, v), as `Polynomials` takes them
    coefficients: Array  # (r, t, m), on (variable − origin) / unit
    origins: Array  # (v, r)
    units: Array  # (v, r)
    limits: Array  # (2, v, r)
    output_limits: Array  # (2, r, m)

    @classmethod
    def assemble(
        cls,
        tree: Tree,
        scaling: Scaling,
        domain: Array,
        powers: Indices,
        coefficients: Array,
        origins: Array,
        units: Array,
        margin: float = _NONLINEAR_MARGIN,
    ) -> TreeRules:
        """Keep only the monomials in use and their divisors. Nonlinear terms are extrapolated by ``margin`` ranges."""
        is_used = coefficients.any(axis=2)
        is_divisor = (powers[:, None] <= powers[is_used.any(axis=0)]).all(axis=2).any(axis=1) | ~powers.any(axis=1)
        is_nonlinear = (is_used & (powers.sum(axis=1) > 1)) @ powers > 0
        low, high = scaling.forward(domain).T
        corners = np.array([np.where(tree.mixes > 0, *ends) * tree.mixes for ends in ((low, high), (high, low))])
        extents = np.hstack([[low, high], corners.sum(axis=2)])
        signs = np.array([-1, 1])[:, None, None]
        return cls(
            ids=tree.ids[tree.leaves],
            parents=tree.parents[tree.leaves],
            domain=domain,
            scaling=scaling,
            tree=tree,
            powers=powers[is_divisor],
            coefficients=coefficients[:, is_divisor],
            origins=origins,
            units=units,
            limits=extents[:, :, None]
            + signs * np.diff(extents, axis=0).T * np.where(is_nonlinear.T, margin, max(margin, 1)),
            output_limits=signs * np.full(coefficients[:, 0].shape, np.inf),
        )

    @cached_property
    def centers(self) -> Array:
        return np.clip(self.scaling.inverse(self.origins[: len(self.scaling.scales)]), *self.domain)

    @cached_property
    def _variables(self) -> tuple[tuple[Variable, ...], Array, Array]:
        """The variables, and the center and span that turn the tree's numbers into positions on them."""
        scaling, count = self.scaling, len(self.tree.mixes)
        inputs = [Variable.of(axis, scale) for axis, scale in enumerate(scaling.scales)]
        weights = self.tree.mixes / scaling.spans
        mixes = [Variable.mix(each, scaling.scales, -each @ scaling.centers) for each in weights]
        return (*inputs, *mixes), np.append(scaling.centers, [0] * count), np.append(scaling.spans, [1] * count)

    def premise(self, rule: int) -> tuple[Term, ...]:
        (variables, centers, spans), tree = self._variables, self.tree
        terms = []
        for node in tree.paths[tree.leaves[rule]][1:]:
            split, above = divmod(node - 1, 2)
            along = tree.split_variables[split]
            ends = tree.thresholds[split] + np.array([-1, 1]) * tree.half_widths[split]
            start, end = (centers[along] + spans[along] * ends).tolist()
            side = {"rise" if above else "fall": (start, end)}
            terms.append(Plateau(variables[along], shoulder=smootherstep, center=None, **side))
        return tuple(terms)

    def consequent(self, rule: int) -> Polynomial:
        variables, centers, spans = self._variables
        used = self.coefficients[rule].any(axis=1)
        used[0] = True
        powers, coefficients = self.powers[used], self.coefficients[rule, used]
        origin, unit = centers + spans * self.origins[:, rule], spans * self.units[:, rule]
        # A variable that enters only linearly is written without its origin, where that costs at most a digit.
        is_linear = powers.sum(axis=1) == 1
        is_shifted = ~powers[~is_linear].any(axis=0) & (np.abs(origin) <= _MAX_OFFSET * unit)
        coefficients[0] -= powers[is_linear] @ (is_shifted * origin / unit) @ coefficients[is_linear]
        return HeldPolynomial(
            variables,
            np.where(is_shifted, 0, origin),
            powers,
            coefficients,
            unit,
            centers + spans * self.limits[:, :, rule],
            output_limits=self.output_limits[:, rule],
        )

    def _shares(self, X: Array) -> Array:
        tree = self.tree
        return tree.fire(tree.cross(tree.expand(self.scaling.forward(X))))[tree.leaves].T

    @cached_property
    def _polynomials(self) -> Polynomials:
        return Polynomials(self.powers, self.coefficients, self.origins, self.units)

    def _proposals(self, points: Array, counts: Indices, *, slopes: bool) -> Array:
        """As `Polynomials.at`, but with each rule held within its limits."""
        held = _within(points, per_point(self.limits, counts))
        both = self._polynomials.at(held, counts, slopes=slopes)
        proposals = _within(both[0], per_point(self.output_limits.mT, counts))
        if slopes:  # what is held has none
            both[1:] *= (held == points)[:, None] & (proposals == both[0])
        both[0] = proposals
        return both

    def _blend(self, X: Array, *, slopes: bool) -> Array:
        """The rules' `_proposals` at rows (n, d), weighted by their shares."""
        tree, variables = self.tree, self.tree.expand(self.scaling.forward(X))
        if len(self) == 1:
            return self._proposals(variables, np.array([len(X)]), slopes=slopes)
        crossings = tree.cross(variables)
        shares = tree.fire(crossings)[tree.leaves].ravel()
        cells = (shares > 0).nonzero()[0]
        firsts = np.arange(len(self) + 1) * len(X)
        counts = np.diff(cells.searchsorted(firsts))
        rows, shares = cells - firsts[:-1].repeat(counts), shares.take(cells)
        parts = self._proposals(variables.take(rows, axis=1), counts, slopes=slopes)
        parts *= shares
        sums: Array = np.array([np.bincount(rows, part) for part in parts.reshape(-1, len(rows))])
        sums = sums.reshape(*parts.shape[:2], len(X))
        if slopes:  # the shares have slopes too
            cells = rows + (tree.leaves * len(X)).repeat(counts)
            for output, (part, answer) in enumerate(zip(parts[0], sums[0], strict=True)):
                excess = np.zeros((len(tree.ids), len(X)))
                excess.ravel()[cells] = part - answer.take(rows) * shares
                sums[1:, output] += self._splits_along @ tree.differentiate_splits(excess, crossings)
        return sums

    @cached_property
    def _splits_along(self) -> Array:
        """1 where a split lies along a variable, (v, splits)."""
        return (self.tree.split_variables == np.arange(len(self.origins))[:, None]).astype(float)

    def infer(self, X: Array) -> Array:
        answers = np.empty((len(X), self.coefficients.shape[2]))
        for block in blocks_of(len(X), _ROWS_AT_ONCE):
            answers[block] = self._blend(X[block], slopes=False)[0].T
        return answers

    def value_and_gradient(self, X: Array) -> tuple[Array, Array]:
        """The answer (n, m) at checked points, and its derivative along each input (n, d, m)."""
        (n, d), mixes = X.shape, self.tree.mixes
        both = np.empty((1 + len(self.origins), self.coefficients.shape[2], n))
        for block in blocks_of(len(X), _ROWS_AT_ONCE):
            both[:, :, block] = self._blend(X[block], slopes=True)
        gradients = both[1 : 1 + d].swapaxes(0, 1)
        if len(mixes):
            gradients += mixes.T @ both[1 + d :].swapaxes(0, 1)
        gradients *= self.scaling.differentiate(X).T
        return both[0].T, gradients.T


def _within(values: Array, limits: Array) -> Array:
    return np.minimum(np.maximum(values, limits[0]), limits[1])
