"""One region of a surface: the terms of its polynomial by forward selection, and its best split.

References
----------
Nelles (2001), Nonlinear System Identification, chapter 13: local linear model trees. Springer.
Chen, Billings and Luo (1989), Orthogonal least squares methods. International Journal of Control 50, 1873–1896.
"""

from dataclasses import dataclass

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.rulebase import NO_PARENT
from oppcore.learners.default.criterion import SURFACE_PENALTY, SURFACE_RULE_SIZE
from oppcore.learners.default.targets import Dictionary, Targets

_COLLINEAR = 1e-10  # of a monomial's squared norm: with less left after orthogonalization, it adds nothing
_MAX_START_TERMS = 28  # a quadratic in six inputs
_POINTS_PER_TERM = 4
_MIN_POINTS = 20
_THRESHOLD_COUNT, _REFINEMENTS = 7, 2
_MAX_SPLIT_TERMS = 24  # with which the candidate splits are compared


@dataclass(eq=False)
class Region:
    """A node of the tree, with the polynomial that it has as a leaf. ``children`` lie below and above ``threshold``."""

    points: Indices
    origin: Array  # (v,): monomials are in (variable − origin) / unit
    unit: Array
    terms: Indices  # in the dictionary
    loss: float
    deviance: float
    size: int
    rule_id: int = 0
    parent_id: int = NO_PARENT
    variable: int = 0
    threshold: float = 0.0
    children: tuple[Region, ...] = ()

    @property
    def leaves(self) -> list[Region]:
        return [leaf for child in self.children for leaf in child.leaves] or [self]

    @property
    def branches(self) -> list[Region]:
        """The regions that are split, parents first."""
        return [self, *(branch for child in self.children for branch in child.branches)] if self.children else []

    @property
    def cost(self) -> float:
        """The cost as a leaf."""
        return self.deviance + SURFACE_PENALTY * self.size


class RegionFitter:
    """Fits regions to ``targets``, whose standardized inputs and mixes are ``variables`` (v, N)."""

    def __init__(
        self, targets: Targets, variables: Array, dictionary: Dictionary, jumps: list[tuple[int, float]]
    ) -> None:
        self.targets, self.variables, self.dictionary, self.jumps = targets, variables, dictionary, jumps
        self._sizes = np.maximum(dictionary.degrees, 1)

    def _weigh_columns(self, points: Indices, origin: Array, unit: Array) -> Array:
        """Return the monomials and then the targets, each times the root of its point's weight, (t + m, n)."""
        monomials = self.dictionary.evaluate((self.variables[:, points] - origin[:, None]) / unit[:, None])
        return np.vstack([monomials, self.targets.values[points].T]) * np.sqrt(self.targets.weights[points])

    def fit(self, points: Indices) -> Region:
        """Add the monomial with the largest gain per size for as long as it pays, then drop those that no longer do."""
        variables, masses = self.variables[:, points], self.targets.masses[points]
        mass, count = float(masses.sum()), len(self._sizes)
        origin = variables @ masses / mass
        unit = np.abs(variables - origin[:, None]).max(axis=1)
        unit[unit < 1e-9] = 1
        columns = self._weigh_columns(points, origin, unit)
        # Centering the targets keeps the digits of their sums of squares.
        columns[count:] -= np.outer(columns[count:] @ columns[0] / (columns[0] @ columns[0]), columns[0])
        gram = columns @ columns.T
        norms = gram.diagonal()[:count].copy()
        is_chosen = np.zeros(count, dtype=bool)

        def toggle(index: int) -> None:
            """Apply Goodnight's sweep operator, which adds a term or removes it."""
            pivot, row = gram[index, index], gram[index].copy()
            gram[:] -= np.outer(row, row / pivot)
            gram[index] = gram[:, index] = row / abs(pivot)
            gram[index, index] = -1 / pivot
            is_chosen[index] ^= True

        toggle(0)
        floor = 1e-14 * np.trace(gram[count:, count:])
        # In a designed experiment the squares pay only together, so a small quadratic is the start.
        quadratic = np.flatnonzero(self.dictionary.degrees <= 2)
        if self._sizes.max() > 1 and len(quadratic) <= min(_MAX_START_TERMS, len(points) / _POINTS_PER_TERM):
            for index in quadratic[1:].tolist():
                if gram[index, index] > _COLLINEAR * norms[index]:
                    toggle(index)
        for _ in range(2 * count):
            loss, pivots = max(np.trace(gram[count:, count:]), floor), gram.diagonal()[:count]
            changes = (gram[count:, :count] ** 2).sum(axis=0) / np.maximum(np.abs(pivots), 1e-300)
            # The deviance counts the region's own loss as variance, so the penalty rises where the fit is poor.
            price = SURFACE_PENALTY * self._sizes * (1 + loss / mass)
            ratios = changes / price
            removable = np.where(is_chosen, ratios, np.inf)[1:]
            addable = np.where(~is_chosen & (pivots > _COLLINEAR * norms) & (changes > floor), ratios, 0)
            if len(removable) and removable.min() < 0.9:
                toggle(int(removable.argmin()) + 1)
            elif addable.max() > 1 and _POINTS_PER_TERM * is_chosen.sum() < len(points):
                toggle(int(addable.argmax()))
            else:
                break
        loss = float(max(np.trace(gram[count:, count:]), floor))
        terms = np.flatnonzero(is_chosen)
        size = SURFACE_RULE_SIZE + int(self._sizes[terms].sum())
        return Region(points, origin, unit, terms, loss, mass * float(np.log1p(loss / mass)), size)

    def divide(self, region: Region, variable: int, threshold: float) -> tuple[Region, ...]:
        """Return the regions below and above ``threshold``, or none if one would be almost empty."""
        is_above = self.variables[variable, region.points] > threshold
        sides = region.points[~is_above], region.points[is_above]
        return tuple(map(self.fit, sides)) if min(map(len, sides)) >= _MIN_POINTS else ()

    def find_split(self, region: Region) -> tuple[int, float] | None:
        """Return the variable and threshold at which two polynomials with the region's terms have the lowest loss."""
        columns, count = self._weigh_columns(region.points, region.origin, region.unit), len(self._sizes)
        terms = np.union1d(region.terms, np.flatnonzero(self.dictionary.degrees <= 1))
        basis = columns[region.terms].T
        residuals = columns[count:] - (basis @ np.linalg.lstsq(basis, columns[count:].T)[0]).T
        columns, count = np.vstack([columns[terms[:_MAX_SPLIT_TERMS]], residuals]), len(terms[:_MAX_SPLIT_TERMS])
        first, second = np.triu_indices(len(columns))
        products = columns[first] * columns[second]
        variables = self.variables[:, region.points]
        ordered = np.sort(variables, axis=1)

        def compute_gains(candidates: Array) -> Array:
            is_above = variables[candidates[:, 0].astype(np.intp)] > candidates[:, 1:]
            above = is_above @ products.T
            grams = np.empty((2, len(candidates), len(columns), len(columns)))
            grams[:, :, first, second] = grams[:, :, second, first] = above, products.sum(axis=1) - above
            ridge = np.diag(_COLLINEAR * (columns[:count] ** 2).sum(axis=1) + 1e-300)
            moments = grams[:, :, :count, count:]
            gains = (moments * np.linalg.solve(grams[:, :, :count, :count] + ridge, moments)).sum(axis=(0, 2, 3))
            sizes = is_above.sum(axis=1)
            return np.where(np.minimum(sizes, variables.shape[1] - sizes) >= _MIN_POINTS, gains, -1)

        def list_thresholds(variable: int, low: float, high: float) -> list[tuple[int, float]]:
            """Return thresholds between distinct values, evenly spread between two ranks."""
            values = ordered[variable]
            ranks = np.linspace(max(low, 0), min(high, len(values) - 1), _THRESHOLD_COUNT + 2)[1:-1].astype(np.intp)
            above = np.unique(
                values.searchsorted(np.minimum(values[ranks], np.nextafter(values[-1], -np.inf)), "right")
            )
            return [(variable, (values[rank - 1] + values[rank]) / 2) for rank in above[above > 0]]

        width = variables.shape[1]
        candidates = [each for variable in range(len(variables)) for each in list_thresholds(variable, 0, width)]
        for _ in range(_REFINEMENTS + 1):
            candidates = [*self.jumps, *candidates]
            if not candidates or (gains := compute_gains(np.array(candidates))).max() < 0:
                return None
            variable, threshold = best = candidates[int(np.argmax(gains >= gains.max() * (1 - 1e-9)))]
            rank, width = ordered[variable].searchsorted(threshold), 2 * width / (_THRESHOLD_COUNT + 1)
            candidates = [best, *list_thresholds(variable, rank - width / 2, rank + width / 2)]
        return variable, float(threshold)
