"""Fuzzy c-means (Bezdek, 1981), with warm starts."""

import warnings
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from oppcore.blocks import row_blocks
from oppcore.checks import Array, as_count, as_inputs, as_real, as_seed
from oppcore.fuzzy.gaussian import closest_pair

_NEAREST = 1e-14  # of the data's variance: keeps 1/distance² finite on a centre
_TRIAL_ROWS_PER_CLUSTER, _TRIAL_SHARE, _TRIAL_TOL = 100, 8, 1e-4  # a subsample that places the centres roughly
_LEAST_CLOSENESS = 1e-100  # at a low m, a cluster far from every point would otherwise weigh nothing
_DECIMALS = 12  # to which equal points agree after rounding
_CANDIDATES = 8  # for each starting centre
COINCIDE = 0.05  # of the usual distance to their own points: closer centres have collapsed
_ON_A_CENTER = 1e-10  # of the data's variance: a smaller squared distance is rounding
_ALWAYS_PART = 0.9  # a 2λ at which m is not to blame for twin centres
_MOST_ROWS_FOR_COLLAPSE = 5000


class Cloud:
    """Points, centred and laid out so that one matrix product gives all squared distances.

    Its methods take and give centres in the cloud's own coordinates, where the variance is 1.
    """

    def __init__(self, points: Array, m: float = 2.0) -> None:
        n, d = points.shape
        self.m = m
        self.table = np.ones((d + 2, n))
        shifted = self.table[:d]
        shifted[:] = points.T
        self.origin = shifted.sum(axis=1) / n
        shifted -= self.origin[:, None]
        squares = np.einsum("ij,ij->j", shifted, shifted)
        self.unit = float(np.sqrt(squares.sum() / n)) or 1.0
        shifted /= self.unit
        self.table[-1] = squares * ((1 + _NEAREST) / self.unit**2) + _NEAREST

    def inward(self, points: Array) -> Array:
        return (points - self.origin) / self.unit

    def outward(self, centers: Array) -> Array:
        return centers * self.unit + self.origin

    def squared_distances(self, centers: Array, rows: slice = slice(None)) -> Array:
        """Shape (clusters, rows), always above 0."""
        factors = np.ones((len(centers), len(self.table)))
        factors[:, :-2] = -2 * centers
        factors[:, -2] = np.einsum("ij,ij->i", centers, centers)
        return factors @ self.table[:, rows]

    def closeness(self, centers: Array, rows: slice = slice(None)) -> Array:
        """Memberships before they are divided by their sum, shape (clusters, rows)."""
        distances = self.squared_distances(centers, rows)
        if self.m == 2:
            return np.divide(1.0, distances, out=distances)
        return np.maximum((distances.min(axis=0) / distances) ** (1 / (self.m - 1)), _LEAST_CLOSENESS)

    def step(self, centers: Array) -> Array:
        """Move each centre to the mean of the points, weighted by membership to the power m."""
        sums = np.zeros((len(centers), len(self.table) - 1))
        for rows in row_blocks(self.table.shape[1], 2 * len(centers)):
            weights = self.closeness(centers, rows)
            scaled = self.table[:-1, rows] / (np.ones(len(centers)) @ weights) ** self.m
            weights **= self.m
            sums += weights @ scaled.T
        return np.divide(sums[:, :-1], sums[:, -1:], out=centers.copy(), where=sums[:, -1:] > 0)

    def converge(self, centers: Array, tol: float, max_iter: int) -> tuple[Array, int]:
        """Step until no centre moves by ``tol``, with momentum that restarts whenever it overshoots."""
        ahead, run = centers, 0
        for iteration in range(1, max_iter + 1):
            moved = self.step(ahead)
            pull, drift = moved - ahead, moved - centers
            if np.abs(pull).max() < tol:
                return moved, iteration
            run = run + 1 if np.vdot(pull, drift) > 0 else 0
            centers, ahead = moved, moved + run / (run + 3) * drift
        return centers, max_iter

    def objective(self, centers: Array) -> float:
        """Σ membership^m · distance², with the best memberships for these centres."""
        total = 0.0
        for rows in row_blocks(self.table.shape[1], 2 * len(centers)):
            closeness = self.closeness(centers, rows)
            total += float(
                np.vdot((closeness / closeness.sum(axis=0)) ** self.m, self.squared_distances(centers, rows))
            )
        return total

    def farthest(self, centers: Array) -> tuple[int, float, float]:
        """The row farthest from every centre, its squared distance, and the mean of that over all rows."""
        blocks = row_blocks(self.table.shape[1], len(centers))
        distances = np.concatenate([self.squared_distances(centers, rows).min(axis=0) for rows in blocks])
        row = int(distances.argmax())
        return row, float(distances[row]), float(distances.sum()) / len(distances)

    def count_distinct(self) -> int:
        """How many different points there are, told apart along a direction that no grid lines up with."""
        direction = np.sqrt(np.arange(len(self.table) - 2) + np.pi)
        return len(np.unique((direction @ self.table[:-2]).round(_DECIMALS)))

    def point(self, row: int) -> Array:
        return self.table[:-2, row]

    def parting_m(self, centers: Array, first: int) -> float | None:
        """If other centres have collapsed onto this one, a lower exponent at which they should part.

        Points draw coinciding centres together if m − 1 ≥ 2λ / (1 − 2λ), where λ is the largest eigenvalue of
        the second moments of the directions to them. With many columns λ is small, and m = 2 is too fuzzy.
        """
        rows = slice(None, None, 1 + self.table.shape[1] // _MOST_ROWS_FOR_COLLAPSE)
        distances, gaps = self.squared_distances(centers, rows), ((centers - centers[first]) ** 2).sum(axis=1)
        nearest = distances.argmin(axis=0)
        own = gaps[nearest] < COINCIDE**2 * distances[first]
        usual = distances[first, own].mean() if own.any() else 0
        if usual < _ON_A_CENTER or np.count_nonzero(gaps < COINCIDE**2 * usual) < 2:
            return None
        directions = (self.table[:-2, rows][:, own] - centers[first, :, None]) / np.sqrt(distances[first, own])
        twice = 2 * np.linalg.norm(directions, 2) ** 2 / own.sum()
        if twice >= _ALWAYS_PART:
            return None
        excess = (self.m - 1) / 2
        while excess * (1 - twice) >= twice:
            excess /= 2
        return 1 + excess

    def cluster(self, n_clusters: int, tol: float, max_iter: int, rng: np.random.Generator) -> tuple[Array, int]:
        """`converge` from a start of its own."""
        n = self.table.shape[1]
        trial_rows = max(_TRIAL_ROWS_PER_CLUSTER * n_clusters, n // _TRIAL_SHARE)
        if n <= 2 * trial_rows:
            return self.converge(self.spread_start(n_clusters, rng), tol, max_iter)
        # Most of the way is travelled on a subsample, where steps are cheap.
        trial = Cloud(self.table[:-2, rng.choice(n, trial_rows, replace=False)].T, self.m)
        rough, _ = trial.cluster(n_clusters, max(tol, _TRIAL_TOL), max_iter, np.random.default_rng(as_seed(rng)))
        return self.converge(trial.outward(rough), tol, max_iter)

    def spread_start(self, n_clusters: int, rng: np.random.Generator) -> Array:
        """Greedy k-means++: each centre is the best of a few points drawn far from the centres so far."""
        points = self.table[:-2].T
        centers = points[rng.integers(len(points), size=n_clusters)]
        nearest = self.squared_distances(centers[:1])[0]
        for cluster, draws in enumerate(rng.random((n_clusters - 1, _CANDIDATES)), start=1):
            mass = nearest.cumsum()
            candidates = points[mass.searchsorted(draws * mass[-1])]
            outcomes = np.minimum(nearest, self.squared_distances(candidates))
            best = outcomes.sum(axis=1).argmin()
            centers[cluster], nearest = candidates[best], outcomes[best]
        return centers


@dataclass(frozen=True)
class Clustering:
    """``centers`` is (clusters, d). Memberships are computed only if asked for: they take n × clusters."""

    centers: Array
    n_iter: int
    _cloud: Cloud = field(repr=False)

    @cached_property
    def memberships(self) -> Array:
        """Shape (n, clusters); rows sum to 1."""
        closeness = self._cloud.closeness(self._cloud.inward(self.centers))
        return (closeness / closeness.sum(axis=0)).T

    @cached_property
    def objective(self) -> float:
        """Σ membership^m · distance²."""
        return self._cloud.objective(self._cloud.inward(self.centers)) * self._cloud.unit**2


def fuzzy_cmeans(
    X: ArrayLike,
    n_clusters: int,
    m: float = 2,
    tol: float = 1e-5,
    max_iter: int = 5000,
    init: ArrayLike | None = None,
    random_state: int | None = None,
) -> Clustering:
    """Cluster the rows of X, as they are: scale the columns first if their units differ.

    Parameters
    ----------
    X : array-like of shape (n, d)
    n_clusters : int
    m : float, default 2
        The fuzzy exponent, above 1. Lower values give crisper clusters.
    tol : float, default 1e-5
        It stops when no centre moves by this times the data's spread.
    max_iter : int, default 5000
    init : array-like, optional
        Centres (clusters, d), or memberships (clusters, n) as scikit-fuzzy takes them.
    random_state : int, optional

    Returns
    -------
    Clustering
        With ``centers``, ``memberships``, ``objective`` and ``n_iter``.

    Warns
    -----
    UserWarning
        If centres coincide. With many columns that is the optimum for m = 2; the warning names a lower m.

    Examples
    --------
    >>> np.sort(fuzzy_cmeans([0, 0, 10, 10], 2).centers.ravel()).round(6).tolist() == [0, 10]
    True
    """
    points = as_inputs(X)
    n_clusters = as_count(n_clusters, "n_clusters")
    if n_clusters > len(points):
        raise ValueError(f"n_clusters is {n_clusters}, but there are only {len(points)} samples; ask for fewer.")
    if as_real(m, "m", 1, 20) == 1:
        raise ValueError("m is 1; the fuzzy exponent must be above 1 (2 is usual).")
    tol, max_iter = as_real(tol, "tol"), as_count(max_iter, "max_iter")
    cloud = Cloud(points, m)
    rng = np.random.default_rng(as_seed(random_state))
    if init is None:
        centers, n_iter = cloud.cluster(n_clusters, tol, max_iter, rng)
    else:
        start = cloud.inward(_given_start(as_inputs(init, name="init"), points, n_clusters, m))
        centers, n_iter = cloud.converge(start, tol, max_iter)
    first, second, _ = closest_pair(centers)
    if lower := cloud.parting_m(centers, first):
        warnings.warn(
            f"The clusters have collapsed: centres {first} and {second} coincide, and others may. m = {m:g} is too "
            f"fuzzy for these {points.shape[1]} columns; try a lower m, such as m = {lower:.3g}.",
            stacklevel=2,
        )
    return Clustering(cloud.outward(centers), n_iter, cloud)


def _given_start(init: Array, points: Array, n_clusters: int, m: float) -> Array:
    if init.shape == (n_clusters, points.shape[1]):
        return init
    if init.shape == (n_clusters, len(points)) and init.min() >= 0 and init.any(0).all() and init.any(1).all():
        weights = (init / init.sum(axis=0)) ** m
        return weights @ points / weights.sum(axis=1, keepdims=True)
    raise ValueError(
        f"init has shape {init.shape}; give centres of shape {(n_clusters, points.shape[1])} "
        f"or positive memberships of shape {(n_clusters, len(points))}."
    )
