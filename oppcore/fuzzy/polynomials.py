"""A rule's consequent: a polynomial in variables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.numerals import number_text, offset_text, sum_text, superscript
from oppcore.fuzzy.variables import Variable

_FELT = 1e-6  # of the largest term's effect: smaller terms are not written
_ROUNDING = 1e-12  # of the constant


@dataclass(frozen=True, eq=False)
class Polynomial:
    """Σ coefficient · Π u^power, where u = (position − origin) / unit on each of v variables.

    With ``limits``, positions are first clipped to them, so the value is held beyond.
    """

    variables: tuple[Variable, ...]
    origin: Array  # (v,)
    powers: Indices  # (t, v): one row per monomial
    coefficients: Array  # (t, m)
    unit: Array | float = 1.0  # (v,)
    limits: Array | None = None  # (2, v)

    def __call__(self, X: Array) -> Array:
        """The value at points (n, d), shape (n, m)."""
        return self.at(self.positions(X))

    def positions(self, X: Array) -> Array:
        """Points (n, d) on the polynomial's variables, (n, v)."""
        return np.array([variable.position(X) for variable in self.variables]).reshape(-1, len(X)).T

    def at(self, positions: Array) -> Array:
        """The value at positions (..., v), shape (..., m)."""
        held = positions if self.limits is None else np.clip(positions, *self.limits)
        u = (held - self.origin) / self.unit
        monomials = np.ones((*u.shape[:-1], len(self.powers)))
        for column, powers in enumerate(self.powers.T):
            used = powers.nonzero()[0]
            monomials[..., used] *= u[..., column, None] ** powers[used]
        return monomials @ self.coefficients

    def text(self, output: int, names: Sequence[str], reach: Array) -> str:
        """One output's formula. Terms that are not felt within ``reach`` (v,) of the origin are left out."""
        coefficients = self.coefficients[:, output] / (self.unit**self.powers).prod(axis=1)
        varying = self.powers.any(axis=1)
        constant = coefficients[~varying].sum()
        effects = np.abs(coefficients) * (reach**self.powers).prod(axis=1) * varying
        felt = np.flatnonzero(effects > max(_FELT * effects.max(initial=0), _ROUNDING * abs(constant)))
        offsets = [offset_text(*parts) for parts in zip(names, self.origin, reach, strict=True)]
        factors = (
            "·".join(name + _exponent(power) for name, power in zip(offsets, powers, strict=True) if power)
            for powers in self.powers[felt]
        )
        start = number_text(constant if abs(constant) > _ROUNDING * effects.sum() else 0, effects[felt].max(initial=0))
        return sum_text(zip(coefficients[felt], factors, strict=True), start)


def _exponent(power: int) -> str:
    return "" if power == 1 else superscript(power)
