"""The rules for one output of one input."""

from dataclasses import replace

import numpy as np

from oppcore.checks import Array
from oppcore.fuzzy.curve_rules import CurveRules
from oppcore.fuzzy.reasons import EVERY_RULE, Reason
from oppcore.fuzzy.rulebase import NO_PARENT
from oppcore.learners.default.partition import MAX_READABLE, Partition
from oppcore.learners.default.pieces import CurveTarget
from oppcore.learners.default.reasons import Event, explain_event
from oppcore.stats.regression import Regression
from oppcore.stats.scales import LINEAR, Scale
from oppcore.stats.selection import interpolate_curve

_MAX_REVERSAL = 0.01  # of the output's range: less cannot be seen in a chart
_SMALL_STEP = 0.05  # of the rows: after no more new ones, rules that can be read change only for a clear gain
_MAX_RULES = 4096  # four for each of a thousand cycles


def fit_curve_rules(
    regression: Regression,
    X: Array,
    domain: Array,
    degree: int | None,
    max_rules: int | None,
    before: CurveRules | None,
    new_row_count: int,
) -> CurveRules:
    """Approximate ``regression`` within ``domain`` (2, d), going on from the rules ``before`` if they are given."""
    axis = int(regression.axes[0])
    limits = np.sort(X[regression.model.rows, axis])[[0, -1]]

    is_small_step = new_row_count <= 1 + _SMALL_STEP * len(X)

    def search(scale: Scale) -> Partition:
        target = CurveTarget(regression, domain[0], limits, scale, degree, max_rules)
        partition = _resume(target, max_rules or _MAX_RULES, scale, before)
        if before and len(before) <= MAX_READABLE and (max_rules or regression.has_noise) and is_small_step:
            partition.update()
        else:
            partition.optimize()
        return partition

    # A straight calibration over decades is fitted on log scales, but reads best on a linear one.
    scales = [LINEAR, regression.get_input_scale(axis)]
    if before and regression.selection_row_count < len(X) and before.scale.accepts(limits):
        scales = [before.scale]
    partitions = {scale: search(scale) for scale in dict.fromkeys(scales)}
    scale = min(partitions, key=lambda scale: partitions[scale].pieces.costs.sum())
    partition = partitions[scale]
    target, pieces = partition.target, partition.pieces
    parents = dict(zip(before.ids.tolist(), before.parents.tolist(), strict=True)) | partition.parents if before else {}
    arrival = float(scale.forward(X[-1, axis])) if new_row_count == 1 else np.nan
    return CurveRules(
        ids=partition.ids if before else np.arange(len(partition.ids)),
        parents=np.array([parents.get(rule, NO_PARENT) for rule in partition.ids.tolist()]),
        next_id=partition.next_id if before else len(partition.ids),
        domain=domain,
        reasons=_explain(partition, arrival, len(X)) if before else {},
        axis=axis,
        scale=scale,
        intervals=pieces.intervals,
        overlaps=target.choose_overlaps(pieces),
        cubics=target.restore_cubics(pieces),
    )


def find_monotone_alternative(regression: Regression, rules: CurveRules, X: Array, y: Array) -> Regression | None:
    """Return the shape-preserving interpolant if the rows are strictly monotone and ``rules`` reverse or overshoot."""
    if not regression.has_noise:
        return None
    rows = regression.model.rows[X[regression.model.rows, rules.axis].argsort()]
    sign = np.sign(y[rows[-1]] - y[rows[0]])
    if (np.diff(X[rows, rules.axis]) <= 0).any() or (sign * np.diff(y[rows]) <= 0).any():
        return None
    probes = np.linspace(X[rows[:-1]], X[rows[1:]], 16, axis=1).reshape(-1, X.shape[1])
    values = sign * np.concatenate([y[rows[:1]], rules.infer(probes)[:, 0], y[rows[-1:]]])
    if (np.maximum.accumulate(values) - values).max() <= _MAX_REVERSAL * np.ptp(y[rows]):
        return None
    return replace(regression, model=interpolate_curve(X[:, regression.axes], y, regression.model.rows))


def _resume(target: CurveTarget, max_count: int, scale: Scale, before: CurveRules | None) -> Partition:
    """Return the borders of the rules ``before``, moved to the nearest nodes of ``target``."""
    if before is None:
        return Partition(target, max_count, np.arange(1), np.arange(1), 1)
    starts = target.find_nearest_gaps(scale.forward(before.scale.inverse(before.intervals[0])))
    starts[0] = 0
    is_kept = np.append(starts[1:] > starts[:-1], True)
    partition = Partition(target, max_count, starts[is_kept], before.ids[is_kept], before.next_id)
    for index in np.flatnonzero(~is_kept).tolist():
        successor = before.ids[index + is_kept[index:].argmax()]
        partition.events[int(before.ids[index])] = Event("emptied", 0, 0, into=int(successor))
    return partition


def _explain(partition: Partition, arrival: float, row_count: int) -> dict[int, Reason]:
    """``arrival`` is the position of the only new row, or NaN."""
    events, output_range = partition.events, partition.target.output_range
    reasons = {EVERY_RULE: Reason(f"Its range ends at the outermost samples, and {row_count:,} now reach elsewhere.")}
    if partition.move:
        reasons[EVERY_RULE] = explain_event(partition.move, events, output_range)
    for rule, event in events.items():
        is_cause = event.interval is not None and event.interval[0] <= arrival <= event.interval[1]
        reasons[rule] = explain_event(event, events, output_range, row_count - 1 if is_cause else None)
    return reasons
