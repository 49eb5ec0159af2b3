"""Growing SELM's boxes: split the worst region first, at its best cut."""

import heapq
import math
from dataclasses import replace
from itertools import count, pairwise

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.selm.regions import Cut, Region, RegionFitter

SLICES = 8  # along an input, to see whether a mean drifts
_CUT_WINDOWS = np.array([0.2, 0.4, 0.6, 0.8])  # quantiles; one cut is tried between each two
_INPUTS_TRIED, _LARGE_BASIS = 4, 150  # with more monomials than this, each trial is dear and half as many are made
_ROWS_FOR_A_CUT, _ROWS_PER_MONOMIAL = 1000, 6  # enough to rank the cuts
_TRIAL_RIDGE = 1e-8  # per row: only keeps the trial fits solvable
_WEIGHT_OF_BENDS = 4  # a change of slope is a better sign than a drift that a cut will help
_GAIN_NEEDED = 4.0  # about what picking the best of several cuts gains on pure noise


def grow(
    fitter: RegionFitter,
    settled: list[Region],
    open_regions: list[Region],
    most: int,
    accuracy: float,
    gain_needed: float = _GAIN_NEEDED,
) -> list[Region]:
    """Split the open region with the largest error, until the budget, the accuracy or the noise is met."""
    settled, tiebreak = list(settled), count()
    queue = [(-region.squared_error, next(tiebreak), region) for region in open_regions]
    heapq.heapify(queue)
    while queue and len(settled) + len(queue) < most:
        region = heapq.heappop(queue)[2]
        inaccurate = region.squared_error > accuracy**2 * len(region.rows)
        place = _best_cut(fitter, region) if inaccurate and len(region.rows) >= 2 * len(fitter.basis) else None
        halves = [fitter.fit(half) for half in region.split(fitter.basis, fitter.X, *place)] if place else []
        if place and sum(half.gain for half in halves) > gain_needed:
            cut = Cut(*place, region, sum(half.squared_error for half in halves))
            for half in halves:
                heapq.heappush(queue, (-half.squared_error, next(tiebreak), replace(half, cut=cut)))
        else:
            settled.append(region)
    return settled + [region for _, _, region in queue]


def _best_cut(fitter: RegionFitter, region: Region) -> tuple[int, float] | None:
    """The input and point, of a few tried, whose two halves explain most of the region's error."""
    p = len(fitter.basis)
    rows = region.rows
    if len(rows) > (enough := max(_ROWS_FOR_A_CUT, _ROWS_PER_MONOMIAL * p)):
        rows = np.random.default_rng(0).choice(rows, enough, replace=False)
    monomials, misses = fitter.misses(region, rows, region.coefficients)
    points = fitter.X[rows]
    whole_gram, whole_moment = monomials @ monomials.T, monomials @ misses
    cuts, grams, moments = [], [], []
    for axis in _promising_inputs(points, misses, _INPUTS_TRIED if p < _LARGE_BASIS else _INPUTS_TRIED // 2):
        order = np.argsort(points[:, axis], kind="stable")
        values = points[order, axis]
        fences = np.clip(_CUT_WINDOWS * len(rows), p - 1, len(rows) - p)
        gram, moment, taken = np.zeros_like(whole_gram), np.zeros_like(whole_moment), 0
        for low, high in pairwise(values[fences.astype(int)].tolist()):
            cut = _roundest(low, high)
            size = values.searchsorted(cut, "right")
            if size > taken and cut > region.low[axis] and size <= len(rows) - p:
                slab = monomials[:, order[taken:size]]
                gram, moment, taken = (
                    gram + slab @ slab.T,
                    moment + slab @ misses[order[taken:size]],
                    size,
                )
                cuts.append((int(axis), cut))
                grams += [gram, whole_gram - gram]
                moments += [moment, whole_moment - moment]
    if not cuts:
        return None
    solved = np.linalg.solve(np.array(grams) + _TRIAL_RIDGE * len(rows) * np.eye(p), np.array(moments))
    return cuts[int((solved * moments).reshape(len(cuts), -1).sum(axis=1).argmax())]


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits in (low, high). Round cuts read well, and recur as samples arrive."""
    if high - low > 1e-12 * max(abs(low), abs(high), 1e-200):
        power = math.ceil(math.log10(high - low))
        for digit, exponent in ((1, power), (5, power - 1), (1, power - 1), (5, power - 2)):
            multiple = round((low + high) / 2 / (digit * 10.0**exponent)) * digit
            if low < (cut := float(f"{multiple}e{exponent}")) < high:
                return cut
    return low


def _promising_inputs(points: Array, misses: Array, most: int) -> Indices:
    """With many inputs, the few along which the misses drift or change slope."""
    n, d = points.shape
    if d <= most:
        return np.arange(d)
    order = np.argsort(points, axis=0, kind="stable")
    drift = (np.add.reduceat(misses[order], np.arange(SLICES) * n // SLICES) ** 2).sum(axis=(0, 2)) * SLICES
    standard = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-300)
    sides = np.sign(points - points[order[n // 2], np.arange(d)])
    bends = np.sum([((sides * column[:, None]).T @ standard) ** 2 for column in misses.T], axis=(0, 2))
    return np.argsort(-(drift + _WEIGHT_OF_BENDS * bends), kind="stable")[:most]
