"""The points at which a surface's rules approximate the regressions, and the monomials that they may use."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from oppcore.checks import Array, Indices
from oppcore.learners.default.criterion import MIN_MASS
from oppcore.stats.diagnostics import is_noisy
from oppcore.stats.process import Process
from oppcore.stats.regression import Regression
from oppcore.stats.scales import Scaling

MAX_DEGREE = 8
_MAX_MONOMIALS = 100
_MAX_QUADRATIC_COST = 6.0  # that of a fourth power of an input whose length is about twice its range
# The points between the rows, and anywhere in their box. A table's rows may fill little of the box.
_NOISY_COUNTS, _EXACT_COUNTS = (800, 100), (500, 500)
_NOISY_MASSES, _EXACT_MASSES = (0.5, 0.499, 0.001), (0.5, 0.25, 0.25)  # of the rows and of those points
_RELATIVE_ACCURACY = 1e-6  # of the output's range: what a Gaussian process and normal equations resolve
_NEIGHBOR_COUNT = 20
_EXACT_VARIANCE_RANGE = 30


@dataclass(frozen=True, eq=False)
class Targets:
    """The regressions' means at N points. The loss of an error e at a point is weight · Σ e² over the outputs."""

    X: Array  # (N, d)
    values: Array  # (N, m): (mean − level) / unit
    weights: Array
    masses: Array  # how many rows each point stands for
    levels: Array  # (m,)
    units: Array  # (m,): a typical predictive standard deviation

    @classmethod
    def sample(cls, regressions: Sequence[Regression], rows: Array, seed: int) -> Targets:
        """Take the distinct ``rows`` (n, d), and synthetic points that keep the rules true between them."""
        rng, count = np.random.default_rng(seed), len(rows)
        rows = np.unique(rows, axis=0)
        count = count if any(regression.model.within for regression in regressions) else len(rows)
        low, high = rows.min(axis=0), rows.max(axis=0)
        scaling = Scaling.fit(rows, tuple(regressions[0].get_input_scale(axis) for axis in range(rows.shape[1])))
        is_exact = not any(is_noisy(regression.model) for regression in regressions)
        counts = np.array([len(rows), *(_EXACT_COUNTS if is_exact else _NOISY_COUNTS)])
        masses = (count * np.array(_EXACT_MASSES if is_exact else _NOISY_MASSES) / counts).repeat(counts)
        uniform = rng.uniform(-0.5, 0.5, (counts[2], len(low)))
        blended = _cross_over(scaling.forward(rows).T, int(counts[1]), rng)
        synthetic = np.clip(scaling.inverse(np.vstack([blended, uniform]).T), low, high)
        is_binary = ((rows == low) | (rows == high)).all(axis=0)
        X = np.vstack([rows, np.where(is_binary, np.where(synthetic > (low + high) / 2, high, low), synthetic)])

        means, variances, noise = np.array([regression.predict(X) for regression in regressions]).transpose(1, 2, 0)
        variances += noise
        if is_exact:  # the variance spans decades, and the rules should be evenly accurate wherever f is known
            variances = np.median(variances[len(rows) :][: counts[1]], axis=0) + variances / _EXACT_VARIANCE_RANGE
        variances += (
            _RELATIVE_ACCURACY * (np.ptp(means, axis=0) + _RELATIVE_ACCURACY * np.abs(means).max(axis=0))
        ) ** 2
        logs = np.log(variances + np.finfo(float).tiny)
        units, levels = np.exp(logs.mean(axis=0) / 2), means.mean(axis=0)
        weights = masses * np.exp(logs.mean() - logs.mean(axis=1))
        return cls(X, (means - levels) / units, weights, masses * max(MIN_MASS / count, 1), levels, units)

    def with_rows(self, X: Array, Y: Array, weights: Array) -> Targets:
        """Add measured rows as further points."""
        return replace(
            self,
            X=np.vstack([self.X, X]),
            values=np.vstack([self.values, (Y - self.levels) / self.units]),
            weights=np.append(self.weights, weights),
            masses=np.append(self.masses, np.ones(len(X))),
        )


def _cross_over(points: Array, count: int, rng: np.random.Generator) -> Array:
    """Blend pairs of ``points`` in each coordinate: half of them near neighbours, and half any two."""
    first = points[rng.permutation(max(count, len(points)))[:count] % len(points)]
    partners = rng.integers(len(points), size=count)
    neighbors = KDTree(points).query(first[::2], np.arange(1, min(_NEIGHBOR_COUNT, len(points)) + 1))[1]
    partners[::2] = rng.permuted(neighbors, axis=1)[:, 0]
    return first + rng.uniform(-0.5, 1, first.shape) * (points[partners] - first)


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Monomials as ``powers`` (t, v), in order of degree and closed under division."""

    powers: Indices

    @classmethod
    def select(cls, lengths: Array, degree: int) -> Dictionary:
        """Take every linear term, and the higher ones with the largest variance under a kernel with ``lengths``."""
        active = np.flatnonzero(np.isfinite(lengths)).tolist()
        costs = np.log(1 + 2 * lengths).tolist()
        found: list[tuple[int, ...]] = []
        queue: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        while queue and len(found) < _MAX_MONOMIALS:
            factors = heapq.heappop(queue)[1]
            found.append(factors)
            for variable in active if len(factors) < min(degree, MAX_DEGREE) else ():
                if not factors or variable >= factors[-1]:
                    product = (*factors, variable)
                    cost = sum(costs[each] for each in product) * bool(factors)
                    if len(product) == 2:  # the kernel's quadratic part acts however long the lengths are
                        cost = min(cost, _MAX_QUADRATIC_COST / (1 + (product[0] == product[1])))
                    heapq.heappush(queue, (cost, product))
        return cls(np.array([np.bincount(each, minlength=len(lengths)) for each in sorted(found, key=len)], np.intp))

    @cached_property
    def degrees(self) -> Indices:
        return self.powers.sum(axis=1)

    @cached_property
    def _recurrence(self) -> list[tuple[Indices, Indices, Indices]]:
        """For each degree: its monomials, and for each of them a divisor and the remaining variable."""
        indices = {tuple(row): index for index, row in enumerate(self.powers.tolist())}
        factors = self.powers.shape[1] - 1 - (self.powers[:, ::-1] > 0).argmax(axis=1)
        lowered = self.powers - np.eye(self.powers.shape[1], dtype=np.intp)[factors]
        divisors = np.array([indices.get(tuple(row), 0) for row in lowered.tolist()])
        levels = (np.flatnonzero(self.degrees == degree) for degree in range(1, self.degrees.max() + 1))
        return [(level, divisors[level], factors[level]) for level in levels]

    def evaluate(self, points: Array) -> Array:
        """Return every monomial (t, n) at points (v, n)."""
        values = np.ones((len(self.powers), points.shape[1]))
        for level, divisors, factors in self._recurrence:
            values[level] = values[divisors] * points[factors]
        return values


def get_lengths(regressions: Sequence[Regression], input_count: int) -> Array:
    """Return the shortest kernel length of each input, which is infinite for a constant input."""
    lengths = np.full(input_count, np.inf)
    for regression in regressions:
        smoother = regression.model.smoother
        own = np.ones(1)
        if isinstance(smoother, Process):
            kernel = smoother.kernel
            own = np.minimum(kernel.lengths, 0.1 / np.sqrt(kernel.additive_variances))[: len(regression.axes)]
        lengths[regression.axes] = np.minimum(lengths[regression.axes], own)
    return lengths


def get_jumps(regressions: Sequence[Regression], scaling: Scaling) -> list[tuple[int, float]]:
    """Return the input's index and the standardized threshold of each jump that the regressions have found."""
    jumps = []
    for regression in regressions:
        smoother, inputs = regression.model.smoother, regression.model.form.inputs
        if isinstance(smoother, Process):
            steps = smoother.kernel.steps.tolist()
        else:
            steps = [(0, smoother.observations.points[gap : gap + 2, 0].mean()) for gap in smoother.jumps]
        for index, threshold in steps:
            axis = int(regression.axes[int(index)])
            value = inputs.inverse(np.full((len(inputs.scales), 1), threshold))[0, int(index)]
            jumps.append((axis, float(scaling.forward(np.full((1, len(scaling.scales)), value))[axis, 0])))
    return jumps
