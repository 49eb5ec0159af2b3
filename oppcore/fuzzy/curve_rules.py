"""Rules along one input: each is a cubic that is true on its own interval, and fades into its neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices
from oppcore.fuzzy.polynomials import Polynomial
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.fuzzy.terms import OPEN_ABOVE, OPEN_BELOW, Plateau, Term, smoothstep
from oppcore.fuzzy.variables import Variable
from oppcore.stats.scales import Scale

_POWERS = np.arange(4)[:, None]
_PAIR = np.array([[0], [1]])


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CurveRules(RuleBase):
    """In order along input ``axis``; any other input is constant. Places are positions on ``scale``.

    Neighbours meet halfway between their intervals, which touch unless f jumps. Beyond its interval and overlaps,
    a rule's value is held.
    """

    next_id: int
    axis: int
    scale: Scale
    intervals: Array  # (2, r): where each starts and ends
    overlaps: Array  # (r − 1,): how far each pair of neighbours reach into each other
    cubics: Array  # (4, r): coefficients of 1, t, t², t³, with t from −1 to 1 across the interval

    @cached_property
    def _table(self) -> Array:
        """Per rule: middle, half-width, the limits of its cubic, the start and width of its fall, and the cubic."""
        low, high = self.intervals
        table = np.empty((10, len(low)))
        table[0], table[1], table[2], table[3], table[6:] = (low + high) / 2, (high - low) / 2, low, high, self.cubics
        table[2, 1:] -= self.overlaps
        table[3, :-1] += self.overlaps
        table[4, :-1], table[4, -1] = (high[:-1] + low[1:]) / 2 - self.overlaps, np.inf
        table[5, :-1], table[5, -1] = np.maximum(2 * self.overlaps, 1e-15 * table[1, :-1]), 1
        return table

    @cached_property
    def centers(self) -> Array:
        centers = self.domain[:1].repeat(len(self), axis=0)
        centers[:, self.axis] = self.scale.inverse(self._table[0])
        return centers

    def premise(self, rule: int) -> tuple[Term, ...]:
        if len(self) == 1:
            return ()

        def shoulder(left: int) -> tuple[float, float]:
            start = float(self._table[4, left])
            return start, start + 2 * float(self.overlaps[left])

        rise, fall = shoulder(rule - 1) if rule else OPEN_BELOW, shoulder(rule) if rule < len(self) - 1 else OPEN_ABOVE
        return (Plateau(Variable.of(self.axis, self.scale), rise, fall, center=float(self._table[0, rule])),)

    def consequent(self, rule: int) -> Polynomial:
        own = self._table[:, rule, None]
        return Polynomial((Variable.of(self.axis, self.scale),), own[0], _POWERS, own[6:], own[1], own[2:4])

    def _pairs(self, positions: Array) -> tuple[Indices, Array, Array]:
        """The two rules (2, n) that may fire at each position, their columns of the table, and the second's share."""
        pairs = np.minimum(self._table[0, 1:].searchsorted(positions) + _PAIR, len(self.ids) - 1)
        columns = self._table.take(pairs, axis=1)
        across = np.minimum(np.maximum(positions - columns[4, 0], 0), columns[5, 0]) / columns[5, 0]
        return pairs, columns, smoothstep(across)

    def along(self, x: Array) -> Array:
        """The answer at values of the one input that varies."""
        positions = self.scale.forward(x)
        _, columns, share = self._pairs(positions)
        left, right = _proposals(columns, positions)
        return left + share * (right - left)

    def infer(self, X: Array) -> Array:
        answer = np.empty((len(X), 1))
        for rows in row_blocks(len(X), 2 * len(self._table)):
            answer[rows, 0] = self.along(X[rows, self.axis])
        return answer

    def _shares(self, X: Array) -> Array:
        (left, right), _, share = self._pairs(self.scale.forward(X[:, self.axis]))
        shares, rows = np.zeros((len(X), len(self))), np.arange(len(X))
        shares[rows, right] = share
        shares[rows, left] += 1 - share
        return shares

    def own_proposals(self, points: Array) -> Array:
        return _proposals(self._table, self.scale.forward(points[:, :, self.axis]))[:, :, None]

    def landmarks(self, per_rule: int) -> Array:
        """Values of the input, (r, per_rule + 2) and ascending, between which no rule's cubic turns."""
        _, b, c, d = self.cubics
        t = np.empty((len(self), per_rule + 2))
        t[:, 2:] = np.arange(per_rule) * (2 / (per_rule - 1)) - 1
        with np.errstate(all="ignore"):  # a missing turn comes out as NaN or infinity, and lands on an end
            pivot = -c - np.copysign(np.sqrt(c * c - 3 * b * d), c)
            t[:, 0], t[:, 1] = pivot / (3 * d), b / pivot
        t = np.fmin(np.fmax(t, -1), 1)
        t.sort(axis=1)
        low, high = self.intervals[:, :, None]
        return self.scale.inverse((low * (1 - t) + high * (1 + t)) / 2)


def _proposals(table: Array, positions: Array) -> Array:
    middle, half, lowest, highest, _, _, a, b, c, d = table
    t = (np.minimum(np.maximum(positions, lowest), highest) - middle) / half
    return a + t * (b + t * (c + t * d))
