"""Takagi-Sugeno rules with Gaussian terms and linear consequents."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, spans
from oppcore.fuzzy.fis import sugeno_text
from oppcore.fuzzy.polynomials import Polynomial
from oppcore.fuzzy.records import Record, counts_in, numbers_in
from oppcore.fuzzy.rulebase import RuleBase, shares_from_logs
from oppcore.fuzzy.terms import HALF_HEIGHT, Bell, Term
from oppcore.fuzzy.variables import Variable

_CIRCLE = np.exp(np.linspace(0, 2j * np.pi, 33))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GaussianRules(RuleBase):
    """Rule j fires Π exp(−(x − mean_j)² / 2·width_j²) and proposes level_j + (x − mean_j)·slope_j."""

    means: Array  # (r, d)
    widths: Array  # (r, d)
    levels: Array  # (r, m)
    slopes: Array  # (r, d, m)

    @property
    def centers(self) -> Array:
        return self.means

    def premise(self, rule: int) -> tuple[Term, ...]:
        """An input that never varied tells no rule from another, and is left out."""
        means, widths = self.means[rule].tolist(), self.widths[rule].tolist()
        varying = np.flatnonzero(self.domain[1] > self.domain[0]).tolist()
        return tuple(Bell(Variable.of(axis), widths[axis], center=means[axis]) for axis in varying)

    def consequent(self, rule: int) -> Polynomial:
        d = self.means.shape[1]
        coefficients = np.concatenate([self.levels[[rule]], self.slopes[rule]])
        powers = np.eye(d + 1, d, -1, dtype=np.intp)
        return Polynomial(tuple(map(Variable.of, range(d))), self.means[rule], powers, coefficients)

    def outlines(self, across: int, up: int) -> tuple[Array, Array]:
        """The ellipse on which each rule's strength is 1/2."""
        radii = HALF_HEIGHT * self.widths
        return (
            self.means[:, [across]] + radii[:, [across]] * _CIRCLE.real,
            self.means[:, [up]] + radii[:, [up]] * _CIRCLE.imag,
        )

    def to_record(self) -> dict[str, Any]:
        """Each rule's terms, its proposal at its centre, and its slopes."""
        terms = {"centers": self.means, "widths": self.widths}
        return {"ids": self.ids, "parents": self.parents, **terms, "levels": self.levels, "slopes": self.slopes}

    @classmethod
    def from_record(cls, record: Record, X: Array, Y: Array) -> GaussianRules:
        r, d, m = len(record["ids"]), X.shape[1], Y.shape[1]
        if not r or numbers_in(record, "widths", r, d).min() <= 0:
            raise ValueError("there must be rules, and their widths must be positive")
        return cls(
            ids=counts_in(record, "ids", r),
            parents=counts_in(record, "parents", r),
            means=numbers_in(record, "centers", r, d),
            widths=numbers_in(record, "widths", r, d),
            levels=numbers_in(record, "levels", r, m),
            slopes=numbers_in(record, "slopes", r, d, m),
            domain=column_ranges(X)[0],
        )

    def fis_text(self) -> str:
        intercepts = self.proposals(np.zeros((1, self.means.shape[1])))[0]
        linear = np.concatenate([self.slopes, intercepts[:, None]], axis=1)
        names = [*self.words.inputs, *self.words.outputs]
        return sugeno_text(names, self.ids, self.domain, self.means, self.widths, self.levels, linear)

    def _shares(self, X: Array) -> Array:
        return gaussian_shares(X, self.means, self.widths).T

    def own_proposals(self, points: Array) -> Array:
        return self.levels + np.einsum("nrd,rdm->nrm", points - self.means, self.slopes)

    def infer(self, X: Array) -> Array:
        n_rules, n_inputs, n_outputs = self.slopes.shape
        origin = self.means[0]
        intercepts = self.levels + np.einsum("rd,rdm->rm", origin - self.means, self.slopes)
        answer = np.empty((len(X), n_outputs))
        for rows in row_blocks(len(X), n_rules + n_inputs * n_outputs):
            shares = self._shares(X[rows])
            slopes = (shares @ self.slopes.reshape(n_rules, -1)).reshape(-1, n_inputs, n_outputs)
            answer[rows] = shares @ intercepts + np.einsum("nd,ndm->nm", X[rows] - origin, slopes)
        return answer


def gaussian_shares(X: Array, means: Array, widths: Array) -> Array:
    """Normalised firing, shape (r, n). Working in logarithms lets the nearest rule answer where none fires."""
    unit = widths.max(axis=0)
    points, centers = ((X - means[0]) / unit).T, (means - means[0]) / unit
    sharpness = (unit / widths) ** 2
    pulls = sharpness * centers
    logs = np.concatenate([-0.5 * sharpness, pulls], axis=1) @ np.concatenate([points**2, points])
    logs -= 0.5 * np.einsum("rd,rd->r", pulls, centers)[:, None]
    return shares_from_logs(logs)


def column_ranges(points: Array) -> tuple[Array, Array]:
    """The (2, d) lowest and highest values, and widths that are safe to divide by."""
    blocks = (points[rows].T.copy() for rows in row_blocks(*points.shape))  # thin columns are slow to reduce
    lows, highs = zip(*((columns.min(axis=1), columns.max(axis=1)) for columns in blocks), strict=True)
    domain = np.array([reduce(np.minimum, lows), reduce(np.maximum, highs)])
    return domain, spans(*domain)


def gaps_between(points: Array) -> Array:
    """The squared distances (r, r) among a few points; infinite from a point to itself."""
    centered = points - points[0]
    products = centered @ centered.T
    squares = products.diagonal()
    distances = np.maximum(squares[:, None] + squares - 2 * products, 0)
    distances.flat[:: len(points) + 1] = np.inf
    return distances


def closest_pair(points: Array) -> tuple[int, int, float]:
    """The two nearest of a few points, and their squared distance (infinite if there is only one point)."""
    distances = gaps_between(points)
    first, second = divmod(int(distances.argmin()), len(points))
    return first, second, float(distances[first, second])
