"""What happened to the rules between two rule bases, told from their ids and reasons."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import linear_sum_assignment
lazy from scipy.spatial.distance import cdist

from oppcore.checks import Array, Indices, spans
from oppcore.fuzzy.reasons import Reason
from oppcore.fuzzy.rulebase import NO_PARENT, RuleBase

KINDS = ("born", "split", "replaced", "moved", "retired", "merged")
BORN, SPLIT, REPLACED, MOVED, RETIRED, MERGED = range(len(KINDS))
_NOTICEABLE = 0.03  # of an input's range


@dataclass(frozen=True, eq=False)
class RuleChanges:
    """One entry per event. ``kinds`` index `KINDS`."""

    kinds: Indices
    rules: Indices
    parents: Indices  # the rule that each came from, or was merged into
    centers: Array
    origins: Array  # the parent's centre, or NaN
    anchors: Array  # for each rule now, where it was last reported, so that slow drift adds up to a move

    @property
    def ended(self) -> Indices:
        return np.concatenate(
            [self.parents[self.kinds == REPLACED], self.rules[np.isin(self.kinds, (RETIRED, MERGED))]]
        )


def paired_by_place(before: RuleBase, after: RuleBase) -> tuple[Indices, Indices]:
    """Positions in ``before`` and in ``after`` of rules that stand near each other, one to one."""
    span = spans(*before.domain)
    return linear_sum_assignment(cdist(before.centers / span, after.centers / span, "sqeuclidean"))


def _drifted(rules: RuleBase, anchors: Array) -> np.ndarray:
    everywhere = len(rules) == 1 and not rules.premise(0)  # such a rule has nowhere to move
    distances = np.abs(rules.centers - anchors)
    is_far = distances > _NOTICEABLE * spans(*rules.domain)
    if is_far.any() and not everywhere:  # and the rule no longer holds where its center was
        is_far &= (anchors < rules.reach[0]) | (anchors > rules.reach[1])
    return np.logical_and(is_far.any(axis=1), not everywhere)


def find_successors(before: RuleBase, anchors: Array, after: RuleBase) -> RuleChanges:
    """As `find_changes`, for rules that were fitted and numbered afresh, so that only their places link them."""
    old, new = paired_by_place(before, after)
    parents, origins, reported_at = np.full(len(after), NO_PARENT), after.centers * np.nan, after.centers.copy()
    parents[new], origins[new], reported_at[new] = before.ids[old], before.centers[old], anchors[old]
    stays = parents == after.ids
    kinds = np.where(stays, MOVED, np.where(parents == NO_PARENT, BORN, REPLACED))
    parents[stays], origins[stays] = NO_PARENT, np.nan
    reported, gone = ~stays | _drifted(after, reported_at), np.delete(np.arange(len(before)), old)
    return RuleChanges(
        kinds=np.append(kinds[reported], np.full(len(gone), RETIRED)),
        rules=np.append(after.ids[reported], before.ids[gone]),
        parents=np.append(parents[reported], np.full(len(gone), NO_PARENT)),
        centers=np.concatenate([after.centers[reported], before.centers[gone]]),
        origins=np.concatenate([origins[reported], before.centers[gone] * np.nan]),
        anchors=after.centers,
    )


def find_changes(before: RuleBase | None, anchors: Array | None, after: RuleBase) -> RuleChanges:
    """``anchors`` are those of the changes that led to ``before``."""
    centers = after.centers
    if before is None or anchors is None:
        return RuleChanges(
            np.full(len(after), BORN),
            after.ids,
            np.full(len(after), NO_PARENT),
            centers,
            centers * np.nan,
            centers,
        )
    place = dict(zip(before.ids.tolist(), range(len(before)), strict=True))
    was = np.array([place.get(rule, -1) for rule in after.ids.tolist()])
    new = was < 0
    gone = np.flatnonzero(~np.isin(before.ids, np.concatenate([after.ids, after.parents[new]])))
    heirs = [after.reasons.get(rule, Reason("")).into for rule in before.ids[gone].tolist()]
    into = np.array([heir if heir in after.ids else NO_PARENT for heir in heirs], dtype=np.intp)
    parents = np.where(new & np.isin(after.parents, before.ids), after.parents, NO_PARENT)
    kinds = np.where(np.isin(parents, after.ids), SPLIT, np.where(parents == NO_PARENT, BORN, REPLACED))
    # A rule that gives or takes ground in a split or a merger shifts as part of that event.
    involved = np.isin(after.ids, np.concatenate([parents, into]))
    reported = new | (_drifted(after, anchors[was]) & ~involved)
    now = dict(zip(after.ids.tolist(), centers, strict=True))
    nowhere = np.full(centers.shape[1], np.nan)
    origins = [before.centers[place[parent]] if parent in place else nowhere for parent in parents[reported].tolist()]
    return RuleChanges(
        kinds=np.concatenate([np.where(new, kinds, MOVED)[reported], np.where(into == NO_PARENT, RETIRED, MERGED)]),
        rules=np.concatenate([after.ids[reported], before.ids[gone]]),
        parents=np.concatenate([parents[reported], into]),
        centers=np.concatenate([centers[reported], before.centers[gone]]),
        origins=np.array([*origins, *(now.get(heir, nowhere) for heir in into.tolist())]).reshape(-1, len(nowhere)),
        anchors=np.where((reported | involved)[:, None], centers, anchors[was]),
    )
