"""SELM's rule base: boxes that tile the inputs, with one rule per corner."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices, as_count, spans
from oppcore.fuzzy.polynomials import Polynomial
from oppcore.fuzzy.records import Record, counts_in, numbers_in
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.fuzzy.selm.basis import Basis, get_basis
from oppcore.fuzzy.terms import OPEN_ABOVE, OPEN_BELOW, Plateau, Term, straight
from oppcore.fuzzy.variables import Variable

_MOST_CELLS_COPIED = 2**16  # beyond this, a product per region beats copying coefficients for every row


def box_coordinates(X: Array, low: Array, high: Array) -> Array:
    """From −1 to 1 across the box; 0 along an input on which it has no width."""
    return ((X - low) - (high - X)) / spans(low, high)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BoxRules(RuleBase):
    """Each of k regions, in order of its lower corner, has parameters of its own.

    Beyond the boxes, the value at their edge is held.
    """

    low: Array  # (k, d)
    high: Array  # (k, d)
    coefficients: Array  # (k, p, m): the blend of each region's rules, in `Basis` order
    degree: int  # of the consequents: 0 is the Mamdani form, 1 the TS form
    blended: tuple[int, ...]
    next_id: int = 0  # no lower id may be given to a new rule
    domain: Array = field(init=False)

    def __post_init__(self) -> None:
        vars(self)["domain"] = np.array([self.low.min(axis=0), self.high.max(axis=0)])

    def to_record(self) -> dict[str, Any]:
        """Each box's corners, and its polynomial: one coefficient per monomial of `Basis` and output."""
        return {
            "ids": self.ids,
            "parents": self.parents,
            "next_id": self.next_id,
            "low": self.low,
            "high": self.high,
            "consequent_degree": self.degree,
            "blended_inputs": np.array(self.blended, dtype=np.intp),
            "coefficients": self.coefficients,
        }

    @classmethod
    def from_record(cls, record: Record, d: int, m: int) -> BoxRules:
        degree = as_count(record["consequent_degree"], "consequent_degree", 0, 2)
        blended = tuple(
            as_count(axis, "a blended input", 0, d - 1) for axis in np.asarray(record["blended_inputs"]).tolist()
        )
        k, count = len(record["low"]), len(record["low"]) * 2 ** len(blended)
        return cls(
            ids=counts_in(record, "ids", count),
            parents=counts_in(record, "parents", count),
            next_id=as_count(record["next_id"], "next_id", 0),
            low=numbers_in(record, "low", k, d),
            high=numbers_in(record, "high", k, d),
            coefficients=numbers_in(record, "coefficients", k, len(get_basis(d, degree, blended)), m),
            degree=degree,
            blended=blended,
        )

    @cached_property
    def open_faces(self) -> tuple[Array, Array]:
        """The boxes, with their outer faces at infinity."""
        low, high = self.low, self.high
        return np.where(low == self.domain[0], -np.inf, low), np.where(high == self.domain[1], np.inf, high)

    @property
    def basis(self) -> Basis:
        return get_basis(self.low.shape[1], self.degree, self.blended)

    @cached_property
    def centers(self) -> Array:
        """The middle of the part of its box where each rule is the strongest."""
        share = (2 + self.basis.sides) / 4
        return (self.low[:, None] * (1 - share) + self.high[:, None] * share).reshape(len(self), -1)

    def locate(self, X: Array) -> Indices:
        """The region of each row. A row on a border goes to the region below it."""
        if X.shape[1] == 1:
            return self.high[:-1, 0].searchsorted(X[:, 0])
        if len(self.low) == 1:
            return np.zeros(len(X), dtype=np.intp)
        regions = np.empty(len(X), dtype=np.intp)
        low, high = self.open_faces
        for rows in row_blocks(len(X), len(low) // 4):
            inside = np.ones((len(low), len(X[rows])), dtype=bool)
            for axis in np.flatnonzero(np.isfinite(low).any(axis=0)):
                values = np.ascontiguousarray(X[rows, axis])
                inside &= (values > low[:, axis, None]) & (values <= high[:, axis, None])
            regions[rows] = inside.argmax(axis=0)
        return regions

    def strongest(self, X: Array) -> Indices:
        """The position of the rule that fires most at each row."""
        regions = self.locate(X)
        return regions * len(self.basis.sides) + (self._coordinates(X, regions) @ self.basis.sides.T).argmax(axis=1)

    def _coordinates(self, X: Array, regions: Indices) -> Array:
        return box_coordinates(np.clip(X, *self.domain), self.low[regions], self.high[regions])

    def _polynomials(self, u: Array, regions: Indices) -> Array:
        """Each row's own region's polynomial, at box coordinates u."""
        monomials, coefficients = self.basis.evaluate(u), self.coefficients
        if len(u) * coefficients[0].size < _MOST_CELLS_COPIED:
            return np.einsum("pn,npm->nm", monomials, coefficients[regions])
        answer = np.empty((len(u), coefficients.shape[2]))
        for region in np.unique(regions):
            rows = np.flatnonzero(regions == region)
            answer[rows] = monomials[:, rows].T @ coefficients[region]
        return answer

    def infer(self, X: Array) -> Array:
        regions = self.locate(X)
        answer = np.empty((len(X), self.coefficients.shape[2]))
        order = np.argsort(regions, kind="stable")
        for rows in (order[block] for block in row_blocks(len(X), len(self.basis))):
            answer[rows] = self._polynomials(self._coordinates(X[rows], regions[rows]), regions[rows])
        return answer

    def premise(self, rule: int) -> tuple[Term, ...]:
        """Half a triangle on each blended input, and a crisp stretch on any other that was cut."""
        region, corner = divmod(rule, len(self.basis.corners))
        low, high = self.low[region].tolist(), self.high[region].tolist()
        terms = []
        for axis, side in enumerate(self.basis.sides[corner].tolist()):
            ends = low[axis], high[axis]
            rise = ends if side > 0 else OPEN_BELOW if ends[0] == self.domain[0, axis] else (ends[0], ends[0])
            fall = ends if side < 0 else OPEN_ABOVE if ends[1] == self.domain[1, axis] else (ends[1], ends[1])
            if ends[0] < ends[1] and (rise, fall) != (OPEN_BELOW, OPEN_ABOVE):
                terms.append(Plateau(Variable.of(axis), rise, fall, straight))
        return tuple(terms)

    def consequent(self, rule: int) -> Polynomial:
        region, corner = divmod(rule, len(self.basis.corners))
        low, high = self.low[region], self.high[region]
        powers = np.array([[term.count(axis) for axis in range(len(low))] for term in self.basis.terms])
        variables = tuple(map(Variable.of, range(len(low))))
        coefficients = self._consequents[region, corner]
        return Polynomial(variables, (low + high) / 2, powers, coefficients, spans(low, high) / 2, self.domain)

    def _shares(self, X: Array) -> Array:
        regions = self.locate(X)
        u = self._coordinates(X, regions)[:, None, self.basis.blended]
        shares = np.zeros((len(X), len(self.low), len(self.basis.corners)))
        shares[np.arange(len(X)), regions] = ((1 + self.basis.corners * u) / 2).prod(axis=2)
        return shares.reshape(len(X), -1)

    def own_proposals(self, points: Array) -> Array:
        u = box_coordinates(np.clip(points, *self.domain), *self._boxes)
        terms = np.stack([u[:, :, list(term)].prod(axis=2) for term in self.basis.terms], axis=2)
        return np.einsum("nrt,rtm->nrm", terms, self._consequents.reshape(len(self), len(self.basis.terms), -1))

    @property
    def _boxes(self) -> tuple[Array, Array]:
        corners = len(self.basis.corners)
        return self.low.repeat(corners, axis=0), self.high.repeat(corners, axis=0)

    @cached_property
    def _consequents(self) -> Array:
        """Shape (k, corners, terms, m), in box coordinates."""
        return self.basis.to_consequents @ self.coefficients[:, None]
