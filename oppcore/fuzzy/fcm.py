"""Rules from fuzzy c-means: Algorithm 1, lines 26 to 29, with a consequent of its own for each rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from oppcore.blocks import row_blocks
from oppcore.checks import Array, Indices, as_count, as_real
from oppcore.fuzzy.clusters import Pulls, Roster, changed_rows, cluster_count
from oppcore.fuzzy.cmeans import Cloud
from oppcore.fuzzy.consequents import fit_consequents
from oppcore.fuzzy.gaussian import GaussianRules, closest_pair, column_ranges, gaps_between
from oppcore.fuzzy.reasons import EVERY_RULE, Reason
from oppcore.fuzzy.records import Record, numbers_in
from oppcore.fuzzy.rulebase import NO_PARENT

MOST_CLUSTERS = 1000
_LEAST_VARIANCE = 0.3  # of the data's, shared among the clusters
_TOL, _MOST_STEPS = 1e-3, 5000  # of the data's spread: the consequents make up for a centre that is a little off
_STEPS_IF_ALL_NEW = 100  # an update takes steps in proportion to its share of new rows
_ROWS_FOR_M = 20_000  # a collapse shows on this many, where starting again is cheap
_ROWS_PER_CENTER = 4000  # place it to a sixtieth of its width, for which the consequents make up too
_LOWEST_M = 1.01  # as good as crisp
_SAME = 1e-12  # a squared distance at which two centres are one, as when rows repeat


@dataclass(frozen=True, eq=False)
class FCMFit:
    rules: GaussianRules
    n_rows: int
    centers: Array  # (r, d + m): clusters live in the joint space of inputs and outputs
    m: float = 2.0  # the fuzzy exponent: lower than the paper's 2 only if the clusters had collapsed

    def infer(self, X: Array) -> Array:
        return self.rules.infer(X)


@dataclass(frozen=True)
class FCM:
    """Cluster [inputs, outputs] scaled to the unit cube; each cluster becomes one rule."""

    n_clusters: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.n_clusters is not None:
            as_count(self.n_clusters, "n_clusters", most=MOST_CLUSTERS)

    def learn(self, X: Array, Y: Array) -> FCMFit:
        joint = _Joint(X, Y, 2.0)
        cloud, count = joint.cloud, cluster_count(self.n_clusters, len(X))
        centers = self._cluster_many(joint, count) if len(X) > 2 * _ROWS_FOR_M else self._cluster(cloud, count)
        centers = centers[~np.tril(gaps_between(centers) < _SAME).any(axis=1)]
        centers = centers[np.argsort(centers[:, 0], kind="stable")]
        why = Reason(f"Fuzzy c-means (m = {cloud.m:.3g}) shared {len(X):,} samples among {len(centers)} clusters.")
        roster = Roster(centers, np.arange(len(centers)), np.full(len(centers), NO_PARENT))
        return joint.to_rules(roster, {EVERY_RULE: why})

    def _cluster_many(self, joint: _Joint, count: int) -> Array:
        """The exponent is found on a few rows, the centres on more, and the last step is taken on all."""
        rng, cloud, n = np.random.default_rng(self.seed), joint.cloud, len(joint.X)
        for size in (_ROWS_FOR_M, min(max(_ROWS_PER_CENTER * count, 2 * _ROWS_FOR_M), n)):
            trial = Cloud(joint.scaled.take(rng.choice(n, size, replace=False), axis=0), cloud.m)
            centers, cloud.m = trial.outward(self._cluster(trial, count)), trial.m
        return cloud.step(cloud.inward(centers))

    def _cluster(self, cloud: Cloud, count: int) -> Array:
        """Centres that do not coincide, for which the cloud's exponent may have to be lowered."""
        while True:
            centers, _ = cloud.cluster(count, _TOL, _MOST_STEPS, np.random.default_rng(self.seed))
            if not _sharpen(cloud, cloud.parting_m(centers, closest_pair(centers)[0])):
                return centers

    def update(self, fit: FCMFit, X: Array, Y: Array, revised: Indices) -> FCMFit:
        """Add or relocate clusters where the samples now need them, then take a few c-means steps."""
        joint = _Joint(X, Y, fit.m)
        cloud = joint.cloud
        roster = Roster(cloud.inward(joint.to_cube(fit.centers)), fit.rules.ids.copy(), fit.rules.parents.copy())
        roster.fill(cloud, cluster_count(self.n_clusters, len(X)))
        steps = 1 + int(_STEPS_IF_ALL_NEW * (1 - fit.n_rows / len(X)))
        parting_m = roster.relocate(cloud, fit.n_rows)
        start = roster.centers
        roster.centers, _ = cloud.converge(start, _TOL, _MOST_STEPS if _sharpen(cloud, parting_m) else steps)
        # Over many steps, clusters can collapse within one update.
        while steps > 1 and _sharpen(cloud, cloud.parting_m(roster.centers, closest_pair(roster.centers)[0])):
            roster.centers, _ = cloud.converge(start, _TOL, _MOST_STEPS)
        if cloud.m < fit.m:
            why = Reason(f"Centres had come to coincide, so the fuzzy exponent fell from {fit.m:.3g} to {cloud.m:.3g}.")
            roster.reasons = dict.fromkeys(roster.ids.tolist(), why) | roster.reasons
        rows = changed_rows(fit.n_rows, len(X), revised)
        reasons = Pulls(
            roster.reasons,
            roster.ids,
            cloud.outward(roster.centers),
            (roster.centers - start) * cloud.unit,
            cloud.m,
            fit.n_rows,
            len(X),
            len(revised),
            rows,
            joint.scaled[rows],
        )
        return joint.to_rules(roster, reasons)

    def to_record(self, fit: FCMFit) -> dict[str, Any]:
        """The rules as plain data, with each cluster's centre among the outputs."""
        outputs = fit.centers[:, fit.rules.means.shape[1] :]
        return {**fit.rules.to_record(), "output_centers": outputs, "fuzzy_exponent": fit.m}

    def from_record(self, record: Record, X: Array, Y: Array) -> FCMFit:
        """The fit that `to_record` described, given the rows that it was taught."""
        rules = GaussianRules.from_record(record, X, Y)
        centers = np.concatenate([rules.means, numbers_in(record, "output_centers", *rules.levels.shape)], axis=1)
        return FCMFit(rules, len(X), centers, as_real(record["fuzzy_exponent"], "fuzzy_exponent", _LOWEST_M, 2))


def _sharpen(cloud: Cloud, m: float | None) -> bool:
    """Lower the fuzzy exponent to ``m``, if there is one and it can go lower."""
    before, cloud.m = cloud.m, max(m or cloud.m, _LOWEST_M)
    return cloud.m < before


class _Joint:
    """Inputs and outputs side by side, ready to be clustered."""

    def __init__(self, X: Array, Y: Array, m: float) -> None:
        self.X, self.Y = X, Y
        self.scaled = np.concatenate([X, Y], axis=1)
        self.domain, self.span = column_ranges(self.scaled)
        self.scaled -= self.domain[0]
        self.scaled /= self.span
        self.cloud = Cloud(self.scaled, m)

    def to_cube(self, points: Array) -> Array:
        return (points - self.domain[0]) / self.span

    def to_rules(self, roster: Roster, reasons: Mapping[int, Reason]) -> FCMFit:
        d, origin = self.X.shape[1], self.domain[0]
        raw = self.cloud.outward(roster.centers) * self.span + origin
        means = raw[:, :d].copy()
        widths = self._spreads(roster.centers) * (self.cloud.unit * self.span[:d])
        levels, slopes = fit_consequents(self.X, self.Y, means, widths, self.domain)
        rules = GaussianRules(
            ids=roster.ids,
            parents=roster.parents,
            means=means,
            widths=widths,
            levels=levels,
            slopes=slopes,
            domain=self.domain[:, :d].copy(),
            reasons=reasons,
        )
        return FCMFit(rules, len(self.X), raw, self.cloud.m)

    def _spreads(self, centers: Array) -> Array:
        """Each cluster's fuzzy standard deviation along each input, (r, d)."""
        d = self.X.shape[1]
        sums = np.zeros((len(centers), 2 * d + 1))
        for rows in row_blocks(len(self.X), len(centers)):
            weights = self.cloud.closeness(centers, rows)
            weights /= weights.sum(axis=0)
            points = self.cloud.table[:d, rows]
            sums += weights**self.cloud.m @ np.concatenate([points, points**2, self.cloud.table[-2:-1, rows]]).T
        first, second = sums[:, :d] / sums[:, -1:], sums[:, d:-1] / sums[:, -1:]
        variances = second - (2 * first - centers[:, :d]) * centers[:, :d]
        # A cluster of one sample has no spread, yet its rule must reach towards its neighbours.
        return np.sqrt(np.maximum(variances, 0) + _LEAST_VARIANCE / len(centers))
