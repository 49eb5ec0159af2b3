"""A quadratic model of a function: fit it, find its lowest point, and solve it for an output."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.linalg import solve_triangular

from oppcore.checks import Array, spans

MOST_COUPLED_INPUTS = 25  # fitting cross terms costs O(d⁶)
_RIDGE = 1e-12  # of the diagonal: lets Cholesky through when the points lie in a plane
_DAMPINGS = np.logspace(-12, 3, 46)  # as shares of the model's steepest slope or curvature
_TINY = 1e-100  # keeps a flat model from dividing by zero
_LEAST_BEND = 1e-3  # of the greatest, so that a flat axis does not draw every ray


def count_terms(n_inputs: int) -> int:
    """The number of coefficients in the richest model that `fit_quadratic` tries."""
    cross_terms = n_inputs * (n_inputs - 1) // 2 if n_inputs <= MOST_COUPLED_INPUTS else 0
    return 1 + 2 * n_inputs + cross_terms


@dataclass(frozen=True)
class Quadratic:
    """m(z) = constant + slope·z + z·curvature·z."""

    constant: float
    slope: Array
    curvature: Array

    def __call__(self, points: Array) -> Array:
        return self.constant + points @ self.slope + ((points @ self.curvature) * points).sum(axis=-1)

    def gradient(self, point: Array) -> Array:
        return self.slope + 2 * self.curvature @ point

    def lowest_point(self, start: Array, radius: float, low: Array, high: Array) -> tuple[Array, bool]:
        """A damped Newton step from ``start``, inside [low, high], and whether ``radius`` cut it short."""
        point, free = start.copy(), np.ones(len(start), dtype=bool)
        while True:
            step, cut_short = _newton_step(self.gradient(point)[free], self.curvature[free][:, free], radius)
            moved = point.copy()
            moved[free] += step
            inside = np.clip(moved, low, high)
            blocked = free & (inside != moved)
            free &= ~blocked
            if not blocked.any() or not free.any():
                return inside, cut_short
            # Holding an input at its bound changes where the others are best.
            point[blocked] = inside[blocked]

    def climb(self, start: Array, rises: Array, reach: float, rng: np.random.Generator) -> Array:
        """For each rise ≥ 0, a point in a random direction where the model is that far above m(start).

        A ray that does not rise enough within ``reach`` ends there.
        """
        bends, axes = np.linalg.eigh(self.curvature)
        # Drawing more often along flat axes spreads the points evenly around a long contour.
        widths = (np.abs(bends) + _LEAST_BEND * np.abs(bends).max() + _TINY) ** -0.5
        rays = (rng.standard_normal((len(rises), len(start))) * widths) @ axes.T
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        slopes = rays @ self.gradient(start)
        rays[slopes < 0] *= -1
        bend = ((rays @ self.curvature) * rays).sum(axis=1)
        # The first root of bend·t² + |slope|·t = rise, in the form that survives bend = 0.
        root = np.sqrt(np.maximum(slopes**2 + 4 * bend * rises, 0))
        distances = 2 * rises / (np.abs(slopes) + root + _TINY)
        return start + np.minimum(distances, reach)[:, None] * rays


def _newton_step(gradient: Array, curvature: Array, radius: float) -> tuple[Array, bool]:
    """The least damped step downhill that fits in the radius."""
    bends, axes = np.linalg.eigh(curvature)
    size = max(np.abs(bends).max(), np.abs(gradient).max() / radius, _TINY)
    steps = -(gradient @ axes) / (2 * (bends - min(bends[0], 0) + size * _DAMPINGS[:, None]))
    first = int(np.argmax(np.linalg.norm(steps, axis=1) <= radius))
    return axes @ steps[first], first > 0


def fit_quadratic(points: Array, values: Array) -> Quadratic | None:
    """Least squares on points (n, d) and values (n,) of about unit size. None if n ≤ d + 1.

    Generalised cross-validation chooses between a plane, a bowl along the axes and a tilted bowl, so that
    ripples are averaged out and not fitted.
    """
    n, d = points.shape
    sizes = [size for size in (1 + d, 1 + 2 * d, count_terms(d)) if size < n]
    if not sizes:
        return None
    rows, columns = np.triu_indices(d if sizes[-1] > 1 + 2 * d else 0, 1)
    inputs = np.ascontiguousarray(points.T)
    terms = np.vstack([np.ones(n), inputs, inputs**2, inputs[rows] * inputs[columns]])[: sizes[-1]]
    gram = terms @ terms.T
    diagonal = gram.diagonal()
    np.fill_diagonal(gram, diagonal + _RIDGE * spans(np.zeros_like(diagonal), diagonal))
    try:
        factor = np.linalg.cholesky(gram)
    except np.linalg.LinAlgError:
        return None
    # The three models are nested, so one factorisation gives the residual of each.
    explained = solve_triangular(factor, terms @ values, lower=True, check_finite=False)
    residuals = np.maximum(values @ values - np.cumsum(explained**2), 0)
    size = min(sizes, key=lambda k: residuals[k - 1] / (n - k) ** 2)
    weights = np.zeros(1 + 2 * d + len(rows))
    weights[:size] = solve_triangular(factor[:size, :size].T, explained[:size], check_finite=False)
    curvature = np.diag(weights[1 + d : 1 + 2 * d])
    curvature[rows, columns] = curvature[columns, rows] = weights[1 + 2 * d :] / 2
    return Quadratic(float(weights[0]), weights[1 : 1 + d], curvature)
