"""How c-means clusters keep up with a stream, and why they did what they did."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.cmeans import COINCIDE, Cloud
from oppcore.fuzzy.gaussian import closest_pair
from oppcore.fuzzy.numerals import count_text, percent_text, rough_text
from oppcore.fuzzy.reasons import Reason
from oppcore.fuzzy.rulebase import NO_PARENT

PAPERS_CLUSTERS = 30
_ROWS_PER_CLUSTER = 3  # at least, unless a number is given: a line and a check on it
_RELOCATE_BEYOND = 2.0  # times the squared distance of the two closest centres
_TRIAL_STEPS, _CLEARLY_LOWER = 2, 0.95  # a smaller gain in the objective would soon be undone
_RETRY_GROWTH = 1.05  # of the rows, before a cluster is offered to an old point again
_COVERED = 1e-9  # of the data's variance: a row this near a centre needs no cluster of its own
_MOST_ROWS_EXPLAINED = 100  # of the new and of the revised ones; more are never one row's doing
_BELONGS = 0.25  # the membership at which a row is counted as a cluster's own
_MAIN_PULL = 2 / 3  # of all the changed rows' pull on a centre
_LEAST_PULL = 0.25  # of the centre's move; a smaller pull was only the last straw


def cluster_count(n_clusters: int | None, n_rows: int) -> int:
    """The paper's 30 unless told otherwise, and never more than the samples can support."""
    if n_clusters is None:
        return max(1, min(PAPERS_CLUSTERS, n_rows // _ROWS_PER_CLUSTER))
    return min(n_clusters, n_rows)


@dataclass
class Roster:
    """Centres in a cloud's coordinates with their ids, while one update rearranges them."""

    centers: Array
    ids: Indices
    parents: Indices
    reasons: dict[int, Reason] = field(default_factory=dict)

    def fill(self, cloud: Cloud, count: int, rows: Indices | None = None) -> None:
        """Add clusters up to ``count``, each at the worst-served point. ``rows`` are the points' own, if not all."""
        while len(self.ids) < count:
            point, distance, usual = cloud.farthest(self.centers)
            if distance < _COVERED or len(self.ids) >= cloud.count_distinct():
                return
            rule, row = self.ids.max() + 1, point if rows is None else int(rows[point])
            self.centers = np.concatenate([self.centers, cloud.point(point)[None]])
            self.ids, self.parents = np.append(self.ids, rule), np.append(self.parents, NO_PARENT)
            self.reasons[int(rule)] = Reason(
                f"There are now samples enough for {len(self.ids)} clusters. This one started at sample {row + 1:,}, "
                f"the farthest from every centre: {rough_text(np.sqrt(distance / usual))} times as far as is usual."
            )

    def relocate(self, cloud: Cloud, first_new: int) -> float | None:
        """Merge the closest two clusters to free one for a point far from all.

        If they have collapsed, that would not last; the exponent that would part them is returned.
        """
        due = int(math.log(cloud.table.shape[1], _RETRY_GROWTH)) > int(math.log(first_new, _RETRY_GROWTH))
        first_free = int(self.ids.max()) + 1
        for rule in range(first_free, first_free + len(self.ids)):
            row, distance, _ = cloud.farthest(self.centers)
            *pair, gap = closest_pair(self.centers)
            if gap < COINCIDE**2 * distance and (lower := cloud.parting_m(self.centers, pair[0])):
                return lower
            heir, crowded = sorted(pair, key=self.ids.__getitem__)  # the older rule lives on
            old, kept = int(self.ids[crowded]), int(self.ids[heir])
            if (
                distance <= _RELOCATE_BEYOND * gap + _COVERED
                or old in self.reasons
                or not (due or row >= first_new or gap < _COVERED)
            ):
                break
            centers = self.centers.copy()
            centers[heir], centers[crowded] = (centers[heir] + centers[crowded]) / 2, cloud.point(row)
            # Judged after a few steps, since c-means often pulls a lone centre straight back.
            before, after = (
                cloud.objective(cloud.converge(trial, 0, _TRIAL_STEPS)[0]) for trial in (self.centers, centers)
            )
            if after > _CLEARLY_LOWER * before:
                break
            far, near = (percent_text(np.sqrt(square) * cloud.unit) for square in (distance, gap))
            text = (
                f"Sample {row + 1:,} lay {far} of the range from every centre, while R{kept} and R{old} were only "
                f"{near} apart. Merging them and starting a cluster there lowered the c-means objective by "
                f"{percent_text(1 - after / before)}."
            )
            cause = row if row >= first_new else None
            self.reasons |= {rule: Reason(text, cause), old: Reason(text, cause, into=kept)}
            self.centers, self.ids[crowded], self.parents[crowded] = centers, rule, NO_PARENT
        return None


def changed_rows(first_new: int, n_rows: int, revised: Indices) -> Indices:
    """The new and the revised rows, or a sample of each if they are many."""
    new = np.arange(first_new, n_rows, 1 + (n_rows - first_new) // _MOST_ROWS_EXPLAINED)
    return np.concatenate([new, revised[:: 1 + len(revised) // _MOST_ROWS_EXPLAINED]])


@dataclass(frozen=True, eq=False)
class Pulls(Mapping[int, Reason]):
    """A reason for every cluster: one that was given, or else what pulled at its centre. Worded only on demand."""

    given: Mapping[int, Reason]
    ids: Indices
    centers: Array  # (r, d + m), in the units of ``points``
    shifts: Array  # (r, d + m): this update's move
    m: float
    first_new: int
    n_rows: int
    n_revised: int
    rows: Indices  # from `changed_rows`
    points: Array

    def __iter__(self) -> Iterator[int]:
        return iter(dict.fromkeys([*self.ids.tolist(), *self.given]))

    def __len__(self) -> int:
        return len(list(iter(self)))

    @cached_property
    def _memberships(self) -> tuple[Array, Array]:
        """Of each changed row in each cluster, and its distance from the centre; both (r, rows)."""
        distances = np.linalg.norm(self.centers[:, None] - self.points, axis=2) + np.finfo(float).tiny
        closeness = (distances.min(axis=0) / distances) ** (2 / (self.m - 1))
        return closeness / closeness.sum(axis=0), distances

    def __getitem__(self, rule: int) -> Reason:
        if rule in self.given or rule not in self.ids:
            return self.given[rule]
        place = int(np.flatnonzero(self.ids == rule)[0])
        memberships, distances = (part[place] for part in self._memberships)
        shift = float(np.linalg.norm(self.shifts[place]))
        cause, row = self._one_row(memberships, distances, shift) or (self._many_rows(memberships > _BELONGS), None)
        return Reason(f"{cause}, and c-means moved its centre by {percent_text(shift)} of the range.", row)

    def _one_row(self, memberships: Array, distances: Array, shift: float) -> tuple[str, int] | None:
        """The new row that is to blame for a centre's move, if one is."""
        n_new, pulls = self.n_rows - self.first_new, memberships**self.m * distances
        if not len(pulls) or len(pulls) < n_new + self.n_revised:
            return None
        main = int(pulls.argmax())
        row, weight = int(self.rows[main]), self.n_rows / len(self.ids) / self.m  # about what a cluster weighs
        if pulls[main] <= max(_MAIN_PULL * pulls.sum(), _LEAST_PULL * shift * weight) or memberships[main] < _BELONGS:
            return None
        belonging = f"membership {memberships[main]:.2f}"
        if row >= self.first_new:
            return f"Sample {row + 1:,} joined it with {belonging}", row
        if n_new > 1:
            return None
        return f"Sample {self.n_rows:,} changed the partner of its sample {row + 1:,} ({belonging})", self.first_new

    def _many_rows(self, own: np.ndarray) -> str:
        new = self.rows >= self.first_new
        joined, changed = (
            round(own[kind].mean() * total) if kind.any() else 0
            for kind, total in ((new, self.n_rows - self.first_new), (~new, self.n_revised))
        )
        causes = [f"{count_text(joined, 'new sample')} joined it"] if joined else []
        causes += [f"{changed:,} of its samples got a new partner"] if changed else []
        if not causes and self.n_revised:
            return f"{count_text(self.n_revised, 'sample')} of other clusters got a new partner"
        return " and ".join(causes) or "No sample of its own changed, but its neighbours had shifted"
