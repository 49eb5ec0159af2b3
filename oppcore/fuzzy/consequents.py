"""Linear consequents for Gaussian rules: each rule's own regression, weighted by its share of each row."""

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array
from oppcore.fuzzy.gaussian import gaussian_shares

RIDGE = 0.1  # with inputs in the rule's own widths; recursive least squares would start from the covariance I / RIDGE
_RIDGE_PER_ROW = 1e-9  # keeps the ridge above rounding error, however many rows there are
_FIRES = 1e-6  # a share; far below what shows, because a rule also fires between and beside the rows checked
_OVERSHOOT = 0.25  # ranges of the outputs by which a proposal may lie beyond them where its rule fires
_TINY = np.finfo(float).tiny  # the room for a constant output
MOST_PROBES = 1000  # rows at which that is checked


def weighted_moments(weights: Array, X: Array, Y: Array, origin: Array) -> Array:
    """Σ weight · [1, x]ᵀ [1, x, y] for each rule, shape (r, 1 + d, 1 + d + m), measured from ``origin``.

    These are the normal equations of each rule's regression. They add up over blocks of rows.
    """
    columns = np.ones((1 + len(origin), len(X)))
    columns[1:] = (np.concatenate([X, Y], axis=1) - origin).T
    products = columns[: 1 + X.shape[1], None] * columns
    return (weights @ products.reshape(-1, len(X)).T).reshape(len(weights), *products.shape[:2])


def firing_moments(X: Array, Y: Array, means: Array, widths: Array, origin: Array) -> Array:
    """`weighted_moments` of all rows, weighted by each rule's share of them."""
    blocks = row_blocks(len(X), len(means) + X.shape[1] * len(origin))
    return sum(  # type: ignore[return-value]
        weighted_moments(gaussian_shares(X[rows], means, widths), X[rows], Y[rows], origin) for rows in blocks
    )


def fit_consequents(X: Array, Y: Array, means: Array, widths: Array, ends: Array) -> tuple[Array, Array]:
    """Each rule's level and slopes from rows whose (2, d + m) lowest and highest values are ``ends``."""
    probes = X[:: 1 + (len(X) - 1) // MOST_PROBES]
    shares = gaussian_shares(probes, means, widths)
    few = len(probes) == len(X)
    moments = weighted_moments(shares, X, Y, ends[0]) if few else firing_moments(X, Y, means, widths, ends[0])
    return solve_consequents(moments, ends[0], means, widths, ends, probes, shares)


def solve_consequents(
    moments: Array, origin: Array, means: Array, widths: Array, ends: Array, probes: Array, shares: Array
) -> tuple[Array, Array]:
    """Each rule's level and slopes by ridge regression.

    A rule with few samples can point anywhere. So its slopes are flattened until it proposes nothing far
    beyond the outputs' ``ends`` at those ``probes`` (n, d) where it has one of the ``shares`` (r, n).
    """
    d = means.shape[1]
    mass = moments[:, :1, :1]  # never 0, since shares have a floor
    centroid = moments[:, :1, 1:] / mass
    scatter = (moments[:, 1:, 1:] - moments[:, 1:, :1] * centroid) / widths[:, :, None]
    gram = scatter[:, :, :d] / widths[:, None, :]
    gram += (RIDGE + _RIDGE_PER_ROW * mass) * np.eye(d)
    slopes = np.linalg.solve(gram, scatter[:, :, d:]) / widths[:, :, None]
    pivot, level = centroid[:, :, :d], centroid[:, 0, d:] + origin[d:]
    swings = slopes.transpose(0, 2, 1) @ (probes - origin[:d]).T - (pivot @ slopes).transpose(0, 2, 1)
    swings *= (shares > _FIRES)[:, None]
    low, high = ends[:, d:]
    room = np.maximum([high - level, level - low], 0) + (_OVERSHOOT * (high - low) + _TINY)
    slopes *= (room / np.maximum([swings.max(axis=2), -swings.min(axis=2)], room)).min(axis=0)[:, None]
    return level + (((means - origin[:d])[:, None] - pivot) @ slopes)[:, 0], slopes
