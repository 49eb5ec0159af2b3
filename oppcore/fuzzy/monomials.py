"""The rules' polynomials and their slopes at many points, which is most of the time that solving takes."""

from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices


def hash_rows(rows: Indices) -> Indices:
    """Return one integer per row of small integers. Two different rows collide with probability about 1e-16."""
    return rows @ _get_multipliers(rows.shape[1])


@cache
def _get_multipliers(count: int) -> Indices:
    return np.random.default_rng(0).integers(2**55, size=count)


def per_point(per_rule: Array, counts: Indices) -> Array:
    """From (…, r) to what broadcasts against so many points of each rule in turn."""
    return per_rule.repeat(counts, axis=-1) if len(counts) > 1 else per_rule


class Polynomials:
    """Coefficients (r, t, m) on powers (t, v) of (variable − origin) / unit, with origins and units (v, r).

    The powers are in order of degree, and every divisor of each is among them.
    """

    def __init__(self, powers: Indices, coefficients: Array, origins: Array, units: Array) -> None:
        self._origins, self._units = origins, units
        keys, (rows, variables) = hash_rows(powers), powers.nonzero()
        by_key, steps = keys.argsort(), hash_rows(np.eye(powers.shape[1], dtype=np.intp))
        lowered = by_key[keys.searchsorted(keys[rows] - steps[variables], sorter=by_key)]
        # Slopes need only the monomials that divide another. Those come first, and all the rest as one last level.
        levels = np.full(len(powers), powers.sum(axis=1).max() + 1)
        levels[0], levels[lowered] = 0, powers[lowered].sum(axis=1)
        order = levels.argsort(kind="stable")
        places = order.argsort()
        self._coefficients = coefficients.mT.take(order, axis=2)
        self._n_divisors = int(places[lowered].max(initial=0)) + 1
        self._terms = places[rows], variables, places[lowered], powers[rows, variables]
        lower, factors = np.zeros((2, len(powers)), np.intp)
        lower[places[rows]], factors[places[rows]] = places[lowered], variables
        ends = np.bincount(levels).cumsum().tolist()
        runs = [slice(start, stop) for start, stop in pairwise(ends) if stop > start]
        self._levels = [(run, lower[run], factors[run]) for run in runs]

    @cached_property
    def _with_slopes(self) -> Array:
        """The divisors' coefficients in the value and then in its slope along each variable, (r, (1 + v)·m, ·)."""
        (r, m, _), (rows, variables, lowered, powers) = self._coefficients.shape, self._terms
        result = np.zeros((r, 1 + len(self._units), m, self._n_divisors))
        result[:, 0] = self._coefficients[:, :, : self._n_divisors]
        slopes = self._coefficients.transpose(2, 0, 1)[rows] * (powers[:, None] / self._units[variables])[:, :, None]
        result[:, 1 + variables, :, lowered] = slopes
        return result.reshape(r, -1, self._n_divisors)

    def _monomials(self, points: Array) -> Array:
        values = np.empty((self._coefficients.shape[2], points.shape[1]))
        values[0] = 1
        for run, lower, factors in self._levels:
            level = values[: run.start].take(lower, axis=0, out=values[run], mode="clip")  # "raise" would copy
            level *= points.take(factors, axis=0)
        return values

    def at(self, points: Array, counts: Indices, *, slopes: bool = False) -> Array:
        """At points (v, k), so many of each rule in turn: values (1, m, k), or with the ``slopes`` (1 + v, m, k)."""
        points = (points - per_point(self._origins, counts)) / per_point(self._units, counts)
        (_, m, t), cut, ends = self._coefficients.shape, self._n_divisors, counts.cumsum()
        values = np.empty((m + slopes * m * len(points), points.shape[1]))
        for block in row_blocks(points.shape[1], t // 2):
            monomials, own, start = self._monomials(points[:, block]), values[:, block], 0
            first, last = ends.searchsorted([block.start + 1, block.start + own.shape[1]]).tolist()
            for rule, end in enumerate((ends[first : last + 1] - block.start).tolist(), first):
                run, start = slice(start, end), end
                if slopes:
                    np.matmul(self._with_slopes[rule], monomials[:cut, run], out=own[:, run])
                    own[:m, run] += self._coefficients[rule, :, cut:] @ monomials[cut:, run]
                else:
                    np.matmul(self._coefficients[rule], monomials[:, run], out=own[:, run])
        return values.reshape(-1, m, points.shape[1])
