"""SELM as its paper has it: boxes with parameters of their own, for any number of inputs and outputs."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from oppcore.checks import NO_ROWS, Array, Indices
from oppcore.fuzzy.gaussian import column_ranges
from oppcore.fuzzy.reasons import Reason
from oppcore.fuzzy.selm.basis import Basis
from oppcore.fuzzy.selm.boxes import BoxRules
from oppcore.fuzzy.selm.explanations import cut_reason, first_box_reason, stretch_reason
from oppcore.fuzzy.selm.growth import grow
from oppcore.fuzzy.selm.identity import first_rules, follow
from oppcore.fuzzy.selm.regions import Region, RegionFitter

_MOST_ROWS_FOR_CUTS = 50_000  # more would hardly move a cut
_RETRY_GROWTH = 1.1  # a region that refused to split is asked again after growing this much
_EXACT = 1e-20  # an expected mean square, in ranges of the outputs


class Limits(NamedTuple):
    """Where growth stops, and how many ranges a proposal may lie beyond the outputs."""

    most_boxes: int
    accuracy: float
    overshoot: float


@dataclass(frozen=True, eq=False)
class TilingFit:
    rules: BoxRules
    n_rows: int
    priors: Array  # (k, p, m)
    squared_errors: Array  # (k,), in ranges of the outputs
    expected_errors: Array  # (k,): the mean square expected on new rows
    sizes: Indices  # rows in each region
    tried_at: Indices  # its size when a split was last tried
    unit: Array  # (m,): those ranges

    def expected_error(self, unit: Array) -> float:
        """The error expected on new rows, in these ranges: a mean over the boxes, so that no one box decides."""
        return float(np.average(np.sqrt(self.expected_errors), weights=self.sizes) * np.mean(self.unit / unit))


def place_boxes(X: Array, Y: Array, basis: Basis, limits: Limits, fewest: int = 1) -> TilingFit:
    """Grow boxes from one, and up to ``fewest`` even if that gains little.

    Of very many rows only some are used, and `finish_boxes` takes in the rest.
    """
    domain, _ = column_ranges(X)
    many = len(X) > _MOST_ROWS_FOR_CUTS
    rows = np.random.default_rng(0).choice(len(X), _MOST_ROWS_FOR_CUTS, replace=False) if many else slice(None)
    fitter = RegionFitter(X[rows], Y[rows], domain, column_ranges(Y)[1], basis, limits.overshoot)
    mean = fitter.level(slice(None))
    root = fitter.fit(Region(domain[0], domain[1], np.arange(len(fitter.X)), NO_ROWS, mean, mean))
    regions = grow(fitter, [], [root], limits.most_boxes, limits.accuracy)
    regions = grow(fitter, [], regions, min(fewest, limits.most_boxes), 0, gain_needed=-math.inf)
    cuts = [cut_reason(region.cut, fitter, 0, NO_ROWS) if region.cut else None for region in regions]
    uncut = first_box_reason(len(X), math.sqrt(root.squared_error / fitter.Y.size))
    return _freeze(regions, [len(region.rows) for region in regions], fitter, None, cuts, uncut)


def finish_boxes(fit: TilingFit, X: Array, Y: Array, limits: Limits) -> TilingFit:
    """Let the consequents learn from every row, if the boxes were placed on only some."""
    if fit.n_rows == len(X):
        return fit
    full = update_boxes(replace(fit, n_rows=0), X, Y, NO_ROWS, limits._replace(most_boxes=len(fit.sizes)))
    return replace(full, rules=replace(full.rules, reasons=fit.rules.reasons))


def update_boxes(fit: TilingFit, X: Array, Y: Array, revised: Indices, limits: Limits) -> TilingFit:
    """Refit only the regions whose rows changed, and let those split."""
    rules = fit.rules
    domain, _ = column_ranges(X)
    fitter = RegionFitter(X, Y, domain, fit.unit, rules.basis, limits.overshoot)
    lows = np.where(rules.low == rules.domain[0], domain[0], rules.low)
    highs = np.where(rules.high == rules.domain[1], domain[1], rules.high)
    home = rules.locate(X)
    changes = np.bincount(np.concatenate([home[revised], home[fit.n_rows :]]), minlength=len(lows))
    members = np.split(np.argsort(home, kind="stable"), np.bincount(home, minlength=len(lows)).cumsum()[:-1])
    some = np.arange(0, len(X), 1 + len(X) // _MOST_ROWS_FOR_CUTS)
    settled, tried_at, open_regions = [], [], []
    for k, rows in enumerate(members):
        errors = fit.squared_errors[k], fit.expected_errors[k]
        region = Region(rules.low[k], rules.high[k], rows, NO_ROWS, fit.priors[k], rules.coefficients[k], *errors)
        region = region.resized(rules.basis, lows[k], highs[k])
        if fitter.overshoots(region.prior):  # stretched beyond where it was fitted
            region = fitter.fit(replace(region, prior=fitter.level(rows), nearby=some[home[some] != k]))
        elif changes[k] or fitter.overshoots(region.coefficients):
            # An exact polynomial is its own best prior: if the new rows agree, there is nothing to solve.
            prior = region.coefficients if region.expected_error < _EXACT else region.prior
            region = fitter.fit(replace(region, prior=prior, nearby=some[home[some] != k]))
        if changes[k] and fit.sizes[k] + changes[k] >= _RETRY_GROWTH * fit.tried_at[k]:
            open_regions.append(region)
        else:
            settled.append(region)
            tried_at.append(fit.tried_at[k])
    regions = grow(fitter, settled, open_regions, limits.most_boxes, limits.accuracy)
    tried_at += [len(region.rows) for region in regions[len(settled) :]]
    cuts = [cut_reason(region.cut, fitter, fit.n_rows, revised) if region.cut else None for region in regions]
    return _freeze(regions, tried_at, fitter, rules, cuts, stretch_reason(rules.domain, domain, X, fit.n_rows))


def _freeze(
    regions: list[Region],
    tried_at: list[int],
    fitter: RegionFitter,
    before: BoxRules | None,
    cuts: list[Reason | None],
    otherwise: Reason | None,
) -> TilingFit:
    order = np.lexsort(np.array([region.low for region in regions]).T[::-1])

    def column(name: str) -> Array:
        return np.array([getattr(regions[k], name) for k in order], dtype=float)

    rules = first_rules(column("low"), column("high"), column("coefficients"), fitter.basis)
    return TilingFit(
        rules=follow(before, rules, [cuts[k] for k in order], otherwise),
        n_rows=len(fitter.X),
        priors=column("prior"),
        squared_errors=column("squared_error"),
        expected_errors=column("expected_error"),
        sizes=np.array([len(regions[k].rows) for k in order]),
        tried_at=np.array(tried_at)[order],
        unit=fitter.unit,
    )
