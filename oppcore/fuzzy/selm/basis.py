"""The polynomials that one region's rules can express together.

A region has two triangular terms on each *blended* input, so one rule per corner. With consequents of degree
q, the blend spans the monomials u^(a + b), where a has at most one of each blended input and b has degree q
or less. Coordinates u run from −1 to 1 across the region.
"""

from functools import cache, cached_property
from itertools import combinations_with_replacement, product
from math import comb

import numpy as np

from oppcore.checks import Array

_MOST_INPUTS_BLENDED_FULLY = 8  # beyond this, corners differ only in the terms of blended inputs
_MOST_INPUTS_CROSSED = 24  # beyond this, the d²/2 cross terms cost more than they bring


class Basis:
    """Monomials in order of degree. Every divisor of one is there too, which is why Theorem 1 holds."""

    def __init__(self, n_inputs: int, degree: int, blended: tuple[int, ...]) -> None:
        self.degree, self.blended = degree, list(blended)
        consequent = [
            factors
            for order in range(degree + 1)
            for factors in combinations_with_replacement(range(n_inputs), order)
            if n_inputs <= _MOST_INPUTS_CROSSED or len(set(factors)) < 2
        ]
        self.corners = np.array(list(product((-1, 1), repeat=len(blended))), dtype=np.intp)
        # The corners in box coordinates: ±1 on blended inputs, 0 on the others.
        self.sides = np.zeros((len(self.corners), n_inputs))
        self.sides[:, self.blended] = self.corners
        blends = [tuple(np.array(blended)[corner > 0].tolist()) for corner in self.corners]
        # Each monomial as a blend times a term of the consequent. Larger blends come first, so smaller win.
        self._parts = {
            tuple(sorted(blend + term)): (blend, index)
            for blend in sorted(blends, key=len, reverse=True)
            for index, term in enumerate(consequent)
            if n_inputs <= _MOST_INPUTS_BLENDED_FULLY or not blend or set(term) <= set(blended)
        }
        self.terms = consequent
        self.monomials = sorted(self._parts, key=lambda factors: (len(factors), factors))
        self.position = {factors: index for index, factors in enumerate(self.monomials)}
        self.powers = np.array([[factors.count(i) for i in range(n_inputs)] for factors in self.monomials])
        self.degrees = self.powers.sum(axis=1)

    def __len__(self) -> int:
        return len(self.monomials)

    @cached_property
    def _recipe(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each degree: its monomials, and for each the lower monomial and the input that make it."""
        levels = (np.flatnonzero(self.degrees == degree) for degree in range(1, self.degrees.max() + 1))
        return [
            (
                level,
                np.array([self.position[self.monomials[index][:-1]] for index in level]),
                np.array([self.monomials[index][-1] for index in level]),
            )
            for level in levels
        ]

    def evaluate(self, U: Array) -> Array:
        """All monomials at points (n, d), shape (p, n)."""
        columns = np.ascontiguousarray(U.T)
        values = np.empty((len(self), len(U)))
        values[0] = 1
        for level, lower, axis in self._recipe:
            np.multiply(values[lower], columns[axis], out=values[level[0] : level[-1] + 1])
        return values

    def substitute(self, coefficients: Array, axis: int, scale: float, shift: float) -> Array:
        """The same polynomial (p, m) in v, where this input's u = scale·v + shift."""
        result = np.zeros_like(coefficients)
        for by in range(self.powers[:, axis].max() + 1):
            source, target = _lowered(self, axis, by)
            factors = [comb(power, by) * scale ** (power - by) * shift**by for power in self.powers[source, axis]]
            result[target] += coefficients[source] * np.array(factors)[:, None]
        return result

    @cached_property
    def to_consequents(self) -> Array:
        """Maps a region's coefficients to each corner rule's, shape (corners, terms, p).

        The triangular terms reproduce a line: Σ membership · corner = u. So a blended factor u becomes the
        corner's own ±1.
        """
        mapping = np.zeros((len(self.corners), len(self.terms), len(self)))
        for factors, (blend, term) in self._parts.items():
            signs = self.corners[:, [self.blended.index(axis) for axis in blend]]
            mapping[:, term, self.position[factors]] = signs.prod(axis=1)
        return mapping


@cache
def _lowered(basis: Basis, axis: int, by: int) -> tuple[np.ndarray, np.ndarray]:
    """The monomials that hold this input at least ``by`` times, and where they go when divided by it."""
    source = np.flatnonzero(basis.powers[:, axis] >= by)
    targets = []
    for factors in (basis.monomials[index] for index in source):
        first = factors.index(axis) if by else 0
        targets.append(basis.position[factors[:first] + factors[first + by :]])
    return source, np.array(targets, dtype=np.intp)


@cache
def get_basis(n_inputs: int, degree: int, blended: tuple[int, ...]) -> Basis:
    return Basis(n_inputs, degree, blended)
