"""Algorithm 1 as we infer MATLAB's ``genfis3`` built it: c-means terms, and one regression for all rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy import skfuzzy

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices, as_count
from oppcore.fuzzy.clusters import Pulls, Roster, changed_rows, cluster_count
from oppcore.fuzzy.cmeans import Cloud
from oppcore.fuzzy.fcm import MOST_CLUSTERS
from oppcore.fuzzy.gaussian import GaussianRules, column_ranges
from oppcore.fuzzy.reasons import EVERY_RULE, Reason
from oppcore.fuzzy.records import Record, numbers_in
from oppcore.fuzzy.rulebase import NO_PARENT

_MOST_ROWS_CLUSTERED = 1000  # the paper's largest sample
_GOLDEN = (5**0.5 - 1) / 2
_PAPERS_M, _PAPERS_TOL, _PAPERS_STEPS = 2, 1e-5, 5000
_OWN_TOL, _OWN_STEPS = 1e-8, 1000  # near enough that scikit-fuzzy has only a few of its dearer steps left
_TRACKING_STEPS = 5  # per update
_NARROWEST = 1e-3  # of an input's range, for a cluster of one sample
_COLLINEAR = 1e-10


@dataclass(frozen=True, eq=False)
class Genfis3Fit:
    """The answer needs no clusters, so they are found only when the rules are first looked at."""

    n_rows: int
    domain: Array  # (2, d)
    level: Array  # (m,): the regression at the lowest inputs
    slope: Array  # (d, m)
    joint: Array  # the rows to cluster: unscaled [inputs, outputs]
    starts: Array  # (r, d + m): where each cluster starts from. Its place here is its id.
    reasons: Mapping[int, Reason]

    def infer(self, X: Array) -> Array:
        """Every rule proposes the same, so their weighted mean is that."""
        return self.level + (X - self.domain[0]) @ self.slope

    @cached_property
    def rules(self) -> GaussianRules:
        means, widths = (part[:, : len(self.slope)] for part in paper_clusters(self.joint, self.starts))
        return GaussianRules(
            ids=np.arange(len(means)),
            parents=np.full(len(means), NO_PARENT),
            means=means,
            widths=widths,
            levels=self.infer(means),
            slopes=np.tile(self.slope, (len(means), 1, 1)),
            domain=self.domain,
            reasons=self.reasons,
        )


def paper_clusters(joint: Array, starts: Array) -> tuple[Array, Array]:
    """Centres and widths, each (r, d + m), of the c-means optimum that ``starts`` lead to."""
    # Our own c-means takes the long walk to the optimum; scikit-fuzzy has the last word on it.
    cloud = Cloud(joint)
    closeness = cloud.closeness(cloud.converge(cloud.inward(starts), _OWN_TOL, _OWN_STEPS)[0])
    start = closeness / closeness.sum(axis=0)
    points = cloud.inward(joint).T  # all columns shrink alike, which changes no cluster but spares tiny units its floor
    centers, memberships, *_ = skfuzzy.cmeans(points, len(starts), _PAPERS_M, _PAPERS_TOL, _PAPERS_STEPS, init=start)
    centers = cloud.outward(centers)
    # The width that would give each sample its membership, averaged over the samples.
    reach = 1 / np.sqrt(-2 * np.log(np.clip(memberships, 1e-300, 1 - 1e-9)))
    widths = np.einsum("rnd,rn->rd", np.abs(joint - centers[:, None]), reach) / len(joint)
    return centers, np.maximum(widths, _NARROWEST * column_ranges(joint)[1])


@dataclass(frozen=True)
class Genfis3:
    """Like the paper, it regresses and clusters all samples again whenever some arrive.

    The paper's clusters start at random. Ours start near where they were, so that a rule stays the same rule.
    """

    n_clusters: int | None = None
    seed: int = 0  # nothing here is random; every method takes a seed

    def __post_init__(self) -> None:
        if self.n_clusters is not None:
            as_count(self.n_clusters, "n_clusters", most=MOST_CLUSTERS)

    def learn(self, X: Array, Y: Array) -> Genfis3Fit:
        joint, _ = _rows_to_cluster(X, Y)
        distinct = joint[np.sort(np.unique(joint, axis=0, return_index=True)[1])]
        starts = distinct[: cluster_count(self.n_clusters, len(joint))]
        why = Reason(f"Fuzzy c-means shared {len(joint):,} unscaled samples among {len(starts)} clusters.")
        return _regress(X, Y, joint, starts[np.argsort(starts[:, 0], kind="stable")], {EVERY_RULE: why})

    def update(self, fit: Genfis3Fit, X: Array, Y: Array, revised: Indices) -> Genfis3Fit:
        joint, rows = _rows_to_cluster(X, Y)
        cloud, count = Cloud(joint), len(fit.starts)
        roster = Roster(cloud.inward(fit.starts), np.arange(count), np.full(count, NO_PARENT))
        roster.fill(cloud, cluster_count(self.n_clusters, len(joint)), rows)
        centers, _ = cloud.converge(roster.centers, _PAPERS_TOL, _TRACKING_STEPS)
        starts, changed = cloud.outward(centers), changed_rows(fit.n_rows, len(X), revised)
        span = np.ptp(joint, axis=0).max()
        points = np.concatenate([X[changed], Y[changed]], axis=1)
        shifts = (centers - roster.centers) * cloud.unit
        reasons = Pulls(
            roster.reasons,
            roster.ids,
            starts / span,
            shifts / span,
            _PAPERS_M,
            fit.n_rows,
            len(X),
            len(revised),
            changed,
            points / span,
        )
        return _regress(X, Y, joint, starts, reasons)

    def to_record(self, fit: Genfis3Fit) -> dict[str, Any]:
        """The rules as plain data, with where each cluster starts from when more samples come."""
        return {**fit.rules.to_record(), "starting_centers": fit.starts}

    def from_record(self, record: Record, X: Array, Y: Array) -> Genfis3Fit:
        """The fit that `to_record` described, given the rows that it was taught."""
        rules = GaussianRules.from_record(record, X, Y)
        starts = numbers_in(record, "starting_centers", len(rules), X.shape[1] + Y.shape[1])
        fit = _regress(X, Y, _rows_to_cluster(X, Y)[0], starts, {})
        vars(fit)["rules"] = rules
        return fit


def _rows_to_cluster(X: Array, Y: Array) -> tuple[Array, Indices]:
    """A golden-ratio sequence spreads the choice over the rows, and changes little as more arrive."""
    turns = np.arange(len(X)) * _GOLDEN
    turns -= np.floor(turns)
    early = np.flatnonzero(turns < 2 * _MOST_ROWS_CLUSTERED / len(X))  # so even a sequence has enough there
    rows = early[np.argsort(turns[early])[:_MOST_ROWS_CLUSTERED]]
    return np.concatenate([X[rows], Y[rows]], axis=1), rows


def _regress(X: Array, Y: Array, joint: Array, starts: Array, reasons: Mapping[int, Reason]) -> Genfis3Fit:
    domain, span = column_ranges(X)
    level, d = np.ones(len(Y)) @ Y / len(Y), X.shape[1]
    triangle = np.empty((0, 1 + d + Y.shape[1]))
    for rows in row_blocks(len(X), 4 * triangle.shape[1]):  # a QR factor stands for all the rows before
        block = np.column_stack([np.ones(len(X[rows])), (X[rows] - domain[0]) / span, Y[rows] - level])
        triangle = np.asarray(np.linalg.qr(np.concatenate([triangle, block]), mode="r"))
    means, centred = triangle[0, 1:] / triangle[0, 0], triangle[1:, 1:]
    slope = np.linalg.lstsq(centred[:, :d], centred[:, d:], rcond=_COLLINEAR)[0]
    centre, level = means[:d], level + means[d:]
    return Genfis3Fit(len(X), domain, level - centre @ slope, slope / span[:, None], joint, starts, reasons)
