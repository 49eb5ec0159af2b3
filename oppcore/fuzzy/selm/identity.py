"""Which of SELM's rules is which, from one set of boxes to the next."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np
lazy from scipy.optimize import linear_sum_assignment
lazy from scipy.spatial.distance import cdist

from oppcore.checks import Array, Indices, spans
from oppcore.fuzzy.reasons import EVERY_RULE, Reason
from oppcore.fuzzy.rulebase import NO_PARENT
from oppcore.fuzzy.selm.basis import Basis
from oppcore.fuzzy.selm.boxes import BoxRules


def first_rules(low: Array, high: Array, coefficients: Array, basis: Basis) -> BoxRules:
    """Rules with no past, numbered from 0."""
    count = len(low) * len(basis.corners)
    return BoxRules(
        ids=np.arange(count),
        parents=np.full(count, NO_PARENT),
        low=low,
        high=high,
        coefficients=coefficients,
        degree=basis.degree,
        blended=tuple(basis.blended),
        next_id=count,
    )


def follow(
    before: BoxRules | None, rules: BoxRules, cuts: Sequence[Reason | None] = (), otherwise: Reason | None = None
) -> BoxRules:
    """``rules`` under the ids of ``before``, with a reason for each box in ``cuts`` and one for all other changes.

    A rule whose corner stayed keeps its id. The others go to the nearest free corners, so that only a change
    in number adds rules or merges them.
    """
    reasons = {} if otherwise is None else {EVERY_RULE: otherwise}
    if before is not None:
        old = _predecessors(before, rules)
        ids, parents, new = before.ids[old], before.parents[old], np.flatnonzero(old < 0)
        next_id = max(before.next_id, int(before.ids.max()) + 1)
        if len(new):
            ids[new], parents[new] = next_id + np.arange(len(new)), before.ids[before.strongest(rules.centers[new])]
        if len(rules) < len(before):
            gone = np.setdiff1d(np.arange(len(before)), old)
            heirs = ids[rules.strongest(before.centers[gone])].tolist()
            why = otherwise or Reason("Fewer boxes fit the samples.")
            reasons |= {
                rule: replace(why, into=heir) for rule, heir in zip(before.ids[gone].tolist(), heirs, strict=True)
            }
        rules = replace(rules, ids=ids, parents=parents, next_id=next_id + len(new))
    for box, reason in zip(rules.ids.reshape(len(rules.low), -1), cuts, strict=False):
        if reason:
            reasons |= dict.fromkeys(box.tolist(), reason)
    return replace(rules, reasons=reasons)


def _predecessors(before: BoxRules, rules: BoxRules) -> Indices:
    """For each rule, its position in ``before``, or −1."""
    places = dict(zip(_corner_keys(before), range(len(before)), strict=True)) if before.blended == rules.blended else {}
    old = np.fromiter(map(places.get, _corner_keys(rules), repeat(-1)), np.intp, len(rules))
    unplaced = np.flatnonzero(old < 0)
    if len(unplaced) and len(free := np.setdiff1d(np.arange(len(before)), old)):
        span = spans(*rules.domain)
        was, now = linear_sum_assignment(
            cdist(before.centers[free] / span, rules.centers[unplaced] / span, "sqeuclidean")
        )
        old[unplaced[now]] = free[was]
    return old


def _corner_keys(rules: BoxRules) -> list[bytes]:
    """Each rule's corner, and which way it faces. Outer faces count as unmoved when they stretch."""
    low, high = rules.open_faces
    sides = rules.basis.sides
    keys = np.empty((len(low), len(sides), low.shape[1] + 1))
    keys[:, :, :-1] = np.where(sides > 0, high[:, None], low[:, None])
    keys[:, :, -1] = np.arange(len(sides))
    return keys.view(f"V{keys.strides[1]}").ravel().tolist()
