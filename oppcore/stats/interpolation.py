"""A piecewise cubic through nodes, which adds no extremum that the nodes do not show.

References
----------
Dougherty, Edelman and Hyman (1989), Nonnegativity-, monotonicity-, or convexity-preserving cubic and quintic Hermite
interpolation. Mathematics of Computation 52, 471–494.
Aràndiga, Cohen, Donat and Dyn (2005), Interpolation and approximation of piecewise smooth functions. SIAM Journal on
Numerical Analysis 43, 41–57.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg.lapack import dgtsv

from oppcore.checks import Array, Indices

_KINK_RATIO = 8  # of the curvature across a kink to the curvature beside it
_MARGIN = 1e-6  # of a gap: a kink this close to a node is at that node


@dataclass(frozen=True, eq=False)
class Interpolant:
    """One cubic per gap. The slope may break at the nodes ``corners``, and the value in the gaps ``jumps``."""

    u: Array
    cubics: Array  # (4, gaps): the coefficients of 1, t, t² and t³, with t from 0 to 1 across the gap
    corners: Indices
    jumps: Indices

    @classmethod
    def fit(cls, u: Array, y: Array, jumps: Indices, *, find_kinks: bool) -> Interpolant:
        corners, jump_starts = u[np.concatenate([jumps, jumps + 1])], u[jumps]
        if find_kinks:
            u, y, kinks = _insert_kinks(u, y, jumps)
            corners = np.concatenate([corners, kinks])
        corner_nodes = np.unique(u.searchsorted(corners))
        widths, rises = np.diff(u), np.diff(y)
        runs = [slice(*ends) for ends in pairwise([0, *corner_nodes.tolist(), len(widths)]) if ends[1] > ends[0]]
        left, right = np.hstack([_limit_slopes(widths[run], rises[run] / widths[run]) for run in runs]) * widths
        cubics = np.array([y[:-1], left, 3 * rises - 2 * left - right, left + right - 2 * rises])
        return cls(u, cubics, corner_nodes, u.searchsorted(jump_starts))

    def __call__(self, u: Array) -> Array:
        """Evaluate the curve. It is constant beyond the nodes."""
        gaps = self.u[1:-1].searchsorted(u)
        t = np.clip((u - self.u[gaps]) / (self.u[gaps + 1] - self.u[gaps]), 0, 1)
        if len(self.jumps):
            t = np.where(np.isin(gaps, self.jumps), t.round(), t)
        a, b, c, d = self.cubics[:, gaps]
        return a + t * (b + t * (c + t * d))


def _limit_slopes(widths: Array, secants: Array) -> Array:
    """Return the spline's slopes (2, gaps) at both ends of each gap, limited to keep the gap monotone.

    A gap may hold an extremum only if the secants beside it have opposite signs and the curvature keeps its sign.
    """
    slopes = _solve_spline_slopes(widths, secants)
    low, high = np.minimum(3 * secants, 0), np.maximum(3 * secants, 0)
    before = np.append(secants[0], secants[:-1])
    after = np.append(secants[1:], secants[-1])
    has_extremum = (before * after < 0) & ((secants - before) * (after - secants) >= 0)
    limits = 3 * np.maximum(np.abs(secants), np.minimum(np.abs(before), np.abs(after))) * has_extremum
    return np.clip([slopes[:-1], slopes[1:]], np.minimum(low, -limits), np.maximum(high, limits))


def _solve_spline_slopes(widths: Array, secants: Array) -> Array:
    """Return the slopes of the not-a-knot cubic spline at the nodes."""
    if len(widths) < 3:
        curvature = (secants[-1] - secants[0]) / widths.sum()
        return np.append(secants - curvature * widths, secants[-1] + curvature * widths[-1])
    diagonal, right_side = np.empty((2, len(widths) + 1))
    diagonal[1:-1] = 2 * (widths[:-1] + widths[1:])
    right_side[1:-1] = 3 * (widths[1:] * secants[:-1] + widths[:-1] * secants[1:])
    for end, inner in ((0, 1), (-1, -2)):
        total = widths[end] + widths[inner]
        diagonal[end] = widths[inner]
        outer_term = (widths[end] + 2 * total) * widths[inner] * secants[end]
        right_side[end] = (outer_term + widths[end] ** 2 * secants[inner]) / total
    lower = np.append(widths[1:], widths[-1] + widths[-2])
    upper = np.append(widths[0] + widths[1], widths[:-1])
    return dgtsv(lower, diagonal, upper, right_side)[3]


def _insert_kinks(u: Array, y: Array, jumps: Indices) -> tuple[Array, Array, Array]:
    """Add a node where the parabolas on both sides of a kink meet. Return the nodes, and the kinks' inputs."""
    widths = np.diff(u)
    secants = np.diff(y) / widths
    curvatures = np.diff(secants) / (widths[1:] + widths[:-1])
    sizes = np.abs(curvatures)
    across = sizes[1:-2] + sizes[2:-1]
    is_kink = (across > _KINK_RATIO * (sizes[:-3] + sizes[3:])) & (across * widths[2:-2] ** 2 > 1e-10)
    if not is_kink.any():
        return u, y, u[:0]
    strengths = np.pad(across * is_kink, 1)
    is_peak = (strengths[1:-1] > strengths[:-2]) & (strengths[1:-1] >= strengths[2:])
    gaps = np.setdiff1d(np.flatnonzero(is_peak) + 2, jumps)

    width, left_curvature, right_curvature = widths[gaps], curvatures[gaps - 2], curvatures[gaps + 1]
    left_slope = secants[gaps - 1] + left_curvature * widths[gaps - 1]
    right_slope = secants[gaps + 1] - right_curvature * widths[gaps + 1]
    offset = width / 2
    with np.errstate(all="ignore"):  # Newton's method diverges where the parabolas do not meet
        for _ in range(4):
            remainder = offset - width
            value = y[gaps] + offset * (left_slope + left_curvature * offset)
            mismatch = value - y[gaps + 1] - remainder * (right_slope + right_curvature * remainder)
            derivative = left_slope - right_slope + 2 * (left_curvature * offset - right_curvature * remainder)
            offset = offset - mismatch / derivative
        fraction = np.where(np.abs(mismatch) < 1e-9, offset / width, np.nan)
    is_inside = np.abs(fraction - 0.5) < 0.5 - _MARGIN
    tips = u[gaps[is_inside]] + offset[is_inside]
    at_left = gaps[~is_inside & ~(np.abs(fraction - 1) <= _MARGIN)]
    at_right = gaps[~is_inside & ~(np.abs(fraction) <= _MARGIN)] + 1
    indices = gaps[is_inside] + 1
    kinks = np.concatenate([tips, u[at_left], u[at_right]])
    return np.insert(u, indices, tips), np.insert(y, indices, value[is_inside]), kinks
