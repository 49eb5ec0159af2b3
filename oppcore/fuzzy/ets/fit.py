"""What eTS remembers, and the changes of structure that it makes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oppcore.checks import Array, Indices, spans
from oppcore.fuzzy.consequents import MOST_PROBES, firing_moments, solve_consequents
from oppcore.fuzzy.gaussian import GaussianRules, column_ranges, gaussian_shares
from oppcore.fuzzy.reasons import Reason
from oppcore.fuzzy.rulebase import NO_PARENT

_WIDTH_IN_RADII = 0.4  # so that terms a radius apart cross near 1/2
_WIDTH_IN_GAPS = 0.33  # terms farther apart still cross near 1/3; wider ones blur the rules
_WIDEST_GAP = 3  # in median gaps: a rule at an outlier should not reach over all the others
_PROBES = 300  # points between samples at which proposals are checked, since narrow terms leave rules much ground


@dataclass(frozen=True, eq=False)
class ETSFit:
    """All that eTS remembers. Nothing here grows with the number of samples. z is [inputs, outputs]."""

    n_rows: int
    origin: Array  # the first z; sums are taken from it so that large offsets cost no digits
    sums: Array  # (2, d + m): Σ z and Σ z², from which every potential follows
    ranges: Array  # (2, d + m): the lowest and highest z
    radius: float
    ids: Indices
    parents: Indices
    focal_rows: Indices  # which sample each centre is
    centers: Array  # (r, d + m)
    widths: Array  # (r, d), in ranges of the inputs
    moments: Array  # each rule's least squares, in information form
    reasons: Mapping[int, Reason]

    @property
    def n_inputs(self) -> int:
        return self.moments.shape[1] - 1

    def terms(self) -> tuple[Array, Array]:
        """Means and widths, each (r, d). Widths follow the range seen so far."""
        d = self.n_inputs
        return self.centers[:, :d], self.widths * spans(*self.ranges)[:d]

    @cached_property
    def rules(self) -> GaussianRules:
        return self.solve(self.centers[:, : self.n_inputs])

    def solve(self, probes: Array) -> GaussianRules:
        """The rules, with proposals that stay near the outputs' range at these points."""
        means, widths = self.terms()
        probes = probes[:: 1 + len(probes) // MOST_PROBES]
        shares = gaussian_shares(probes, means, widths)
        levels, slopes = solve_consequents(self.moments, self.origin, means, widths, self.ranges, probes, shares)
        return GaussianRules(
            ids=self.ids,
            parents=self.parents,
            means=means,
            widths=widths,
            levels=levels,
            slopes=slopes,
            domain=self.ranges[:, : self.n_inputs],
            reasons=self.reasons,
        )

    def infer(self, X: Array) -> Array:
        return self.rules.infer(X)


def term_widths(centers: Array, radius: float) -> Array:
    """From centres scaled by the ranges: each term reaches its neighbours on that input, however few they are."""
    order = centers.argsort(axis=0, kind="stable"), np.arange(centers.shape[1])
    gaps = np.zeros((len(centers) + 1, centers.shape[1]))
    gaps[1:-1] = np.diff(centers[order], axis=0)
    np.minimum(gaps, _WIDEST_GAP * np.sort(gaps, axis=0)[len(gaps) // 2 + 1 if len(gaps) > 2 else 0], out=gaps)
    widths = np.empty_like(centers)
    widths[order] = np.maximum(_WIDTH_IN_GAPS * np.maximum(gaps[1:], gaps[:-1]), _WIDTH_IN_RADII * radius)
    return widths


def merge_rule(fit: ETSFit, slot: int, heir: int, why: Reason) -> ETSFit:
    """Drop the rule at ``slot``. What it has learned goes to the one at ``heir``."""
    moments = fit.moments.copy()
    moments[heir] += moments[slot]
    kept = np.arange(len(fit.ids)) != slot
    return replace(
        fit,
        ids=fit.ids[kept],
        parents=fit.parents[kept],
        focal_rows=fit.focal_rows[kept],
        centers=fit.centers[kept],
        widths=fit.widths[kept],
        moments=moments[kept],
        reasons=_with_end(fit, slot, why),
    )


def _with_end(fit: ETSFit, slot: int, why: Reason) -> dict[int, Reason]:
    """The reasons, once the rule at ``slot`` has gone. One that came and went in this update leaves no trace."""
    reasons, rule = dict(fit.reasons), int(fit.ids[slot])
    if reasons.pop(rule, None) is None:
        reasons[rule] = why
    return reasons


def place_rule(fit: ETSFit, z: Array, replaced: int | None, why: Reason, rule: int | None = None) -> ETSFit:
    """Make z the centre of a new rule, perhaps in the place of another, and let the rules learn from it."""
    slot, d = len(fit.ids) if replaced is None else replaced, fit.n_inputs
    rule = int(fit.ids.max()) + 1 if rule is None else rule

    def put(values: np.ndarray, value: object) -> np.ndarray:
        return np.concatenate([values[:slot], np.array([value]), values[slot + 1 :]])

    parent, reasons = NO_PARENT, dict(fit.reasons)
    if replaced is not None:
        parent = fit.parents[slot] if fit.ids[slot] in fit.reasons else fit.ids[slot]
        reasons = _with_end(fit, slot, why)
    centers = put(fit.centers, z)
    fit = replace(
        fit,
        ids=put(fit.ids, rule),
        parents=put(fit.parents, parent),
        focal_rows=put(fit.focal_rows, fit.n_rows - 1),
        centers=centers,
        widths=term_widths(centers[:, :d] / spans(*fit.ranges)[:d], fit.radius),
        moments=put(fit.moments, np.zeros(fit.moments.shape[1:])) if replaced is None else fit.moments,
        reasons=reasons | {rule: why},
    )
    return replace(fit, moments=fit.moments + firing_moments(z[None, :d], z[None, d:], *fit.terms(), fit.origin))


def _with_midpoints(X: Array) -> Array:
    pairs = np.arange(max(_PROBES - len(X), 0))
    return np.concatenate([X, (X[pairs % len(X)] + X[(pairs + 1 + pairs // len(X)) % len(X)]) / 2]) if len(pairs) else X


def replay(fit: ETSFit, X: Array, Y: Array, rules: GaussianRules | None = None) -> ETSFit:
    """Rebuild the sums from all rows, for a caller that keeps them and may revise old outputs."""
    joint = np.concatenate([X, Y], axis=1)
    origin = joint[0].copy()
    shifted = joint - origin
    sums = np.array([np.einsum("nd->d", shifted), np.einsum("nd,nd->d", shifted, shifted)])
    fit = replace(
        fit, n_rows=len(X), origin=origin, sums=sums, ranges=column_ranges(joint)[0], centers=joint[fit.focal_rows]
    )
    fit = replace(fit, moments=firing_moments(X, Y, *fit.terms(), origin))
    vars(fit)["rules"] = fit.solve(_with_midpoints(X)) if rules is None else rules
    return fit
