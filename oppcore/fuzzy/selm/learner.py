"""SELM's options, and how it keeps up with a stream."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oppcore.checks import Array, Indices, as_count, as_real, look_up
from oppcore.fuzzy.gaussian import column_ranges
from oppcore.fuzzy.records import Record, counts_in, numbers_in
from oppcore.fuzzy.selm.basis import Basis, get_basis
from oppcore.fuzzy.selm.boxes import BoxRules
from oppcore.fuzzy.selm.explanations import review_reason
from oppcore.fuzzy.selm.growth import SLICES
from oppcore.fuzzy.selm.identity import follow
from oppcore.fuzzy.selm.tiling import Limits, TilingFit, finish_boxes, place_boxes, update_boxes

DEGREES = {"auto": 2, "mamdani": 0, "ts": 1, "quadratic": 2}
MINED_OVERSHOOT = 0.5  # keeps printed proposals believable; with no limit, errors are only a tenth lower
_MOST_BOXES = 128  # unless told otherwise
_MOST_BLENDED = {0: 4, 1: 4, 2: 3}  # by degree of the consequents; each blended input doubles a box's rules
_FEWEST_BOXES = 3  # that a limit on the rules should leave room for, if need be by blending fewer inputs
_ROWS_FOR_RANKING = 5000  # enough to see which inputs matter most
_MANY_ROWS = 10_000  # where trying cuts starts to be most of an update's cost
_REVIEW_GROWTH = 1.1
_WEIGHT_OF_A_REVISION = 0.25  # beside a new row: most revised targets move only a little
_BOXES_KEPT = 0.8  # at least, by a review: growth can stop early by chance, and the rules would soon be back
_CLEARLY_BETTER = 0.95  # of the present error: a smaller gain is not worth moving every rule for


@dataclass(frozen=True, eq=False)
class SELMFit:
    boxes: TilingFit
    reviewed_rows: int  # the rows and the input widths when the regions were last grown afresh
    reviewed_widths: Array

    @property
    def rules(self) -> BoxRules:
        return self.boxes.rules

    @property
    def n_rows(self) -> int:
        return self.boxes.n_rows

    def infer(self, X: Array) -> Array:
        return self.rules.infer(X)


@dataclass(frozen=True)
class SELM:
    """Split the region with the largest error, until ``accuracy``, a limit or the noise is reached.

    Parameters
    ----------
    form : {"auto", "mamdani", "ts", "quadratic"}
        The consequents: constant ("mamdani"), linear ("ts") or quadratic.
    max_regions, max_rules : int or None
        The most boxes, and the most rules in all. A box has a rule per corner.
    accuracy : float
        An RMS error that is good enough, as a share of the output's range.
    overshoot : float
        How many ranges of the outputs a proposal may lie beyond them, anywhere in its box.
    """

    form: str = "auto"
    max_regions: int | None = None
    accuracy: float = 1e-7
    max_rules: int | None = None
    overshoot: float = math.inf

    def __post_init__(self) -> None:
        look_up(DEGREES, self.form, "form")
        as_real(self.accuracy, "accuracy", most=1)
        for value, name in ((self.max_regions, "The most regions"), (self.max_rules, "The most rules")):
            if value is not None:
                as_count(value, name, most=1000)

    def learn(self, X: Array, Y: Array) -> SELMFit:
        widths = np.ptp(X, axis=0)
        basis = self._basis(X, Y, widths)
        limits = self._limits(basis)
        return SELMFit(finish_boxes(place_boxes(X, Y, basis, limits), X, Y, limits), len(X), widths)

    def update(self, fit: SELMFit, X: Array, Y: Array, revised: Indices) -> SELMFit:
        """Refit and split the regions there are.

        Early cuts were placed on little evidence, and splitting cannot undo them. So each time the samples
        or their spread have grown by a tenth, a review grows boxes afresh, and takes them if clearly better.
        """
        boxes, widths = fit.boxes, np.ptp(X, axis=0)
        due = len(X) + _WEIGHT_OF_A_REVISION * len(revised) >= _REVIEW_GROWTH * fit.reviewed_rows
        due = due or bool((widths > _REVIEW_GROWTH * fit.reviewed_widths).any())
        limits = self._limits(boxes.rules.basis)
        if due and len(X) > _MANY_ROWS:  # the review tries cuts anyway, and on fewer rows
            limits = limits._replace(most_boxes=len(boxes.sizes))
        boxes = update_boxes(boxes, X, Y, revised, limits)
        too_many = len(boxes.rules) > (self.max_rules or math.inf)  # only in a model saved under an older meaning
        if not (due or too_many):
            return SELMFit(boxes, fit.reviewed_rows, fit.reviewed_widths)
        basis = self._basis(X, Y, widths)
        fewest = math.ceil(_BOXES_KEPT * len(fit.rules.low))
        rival = place_boxes(X, Y, basis, self._limits(basis), fewest)
        errors = boxes.expected_error(rival.unit), rival.expected_error(rival.unit)
        outgrown = too_many or len(basis.blended) != len(boxes.rules.blended)
        better = max(errors[1], self.accuracy) < _CLEARLY_BETTER * errors[0]
        if outgrown or (better and len(rival.sizes) >= fewest):
            rival = finish_boxes(rival, X, Y, self._limits(basis))
            why = review_reason(len(X), (len(fit.rules.low), len(rival.rules.low)), errors)
            boxes = replace(rival, rules=follow(fit.rules, rival.rules, otherwise=why))
        return SELMFit(boxes, len(X), widths)

    def _limits(self, basis: Basis) -> Limits:
        room = None if self.max_rules is None else self.max_rules // len(basis.corners)
        given = [most for most in (self.max_regions, room) if most is not None]
        return Limits(min(given, default=_MOST_BOXES), self.accuracy, self.overshoot)

    def _basis(self, X: Array, Y: Array, widths: Array) -> Basis:
        """Corners double with each blended input, so only the few that matter most get triangular terms."""
        degree, blended = look_up(DEGREES, self.form, "form"), np.flatnonzero(widths)
        most = _MOST_BLENDED[degree]
        if self.max_rules is not None:
            most = min(most, max(int(math.log2(self.max_rules / _FEWEST_BOXES)), int(self.max_rules > 1)))
        if len(blended) > most:
            blended = np.sort(blended[np.argsort(-_effects(X, Y)[blended], kind="stable")[:most]])
        return get_basis(X.shape[1], degree, tuple(blended.tolist()))

    def to_record(self, fit: SELMFit) -> dict[str, Any]:
        """The boxes as plain data. With the rules go what each box inherited, and its errors."""
        boxes, rules = fit.boxes, fit.rules
        return {
            **rules.to_record(),
            "inherited_coefficients": boxes.priors,
            "error_unit": boxes.unit,
            "squared_errors": boxes.squared_errors,
            "expected_squared_errors": boxes.expected_errors,
            "samples_at_last_trial": boxes.tried_at,
            "samples_at_last_review": fit.reviewed_rows,
        }

    def from_record(self, record: Record, X: Array, Y: Array) -> SELMFit:
        """The fit that `to_record` described, given the rows that it was taught."""
        rules = BoxRules.from_record(record, X.shape[1], Y.shape[1])
        k, reviewed = len(rules.low), as_count(record["samples_at_last_review"], "samples_at_last_review", most=len(X))
        boxes = TilingFit(
            rules=rules,
            n_rows=len(X),
            priors=numbers_in(record, "inherited_coefficients", *rules.coefficients.shape),
            squared_errors=numbers_in(record, "squared_errors", k),
            expected_errors=numbers_in(record, "expected_squared_errors", k),
            sizes=np.bincount(rules.locate(X), minlength=k),
            tried_at=counts_in(record, "samples_at_last_trial", k),
            unit=numbers_in(record, "error_unit", Y.shape[1]),
        )
        return SELMFit(boxes, reviewed, np.ptp(X[:reviewed], axis=0))


def _effects(X: Array, Y: Array) -> Array:
    """How much the mean of the outputs changes along each input, (d,)."""
    step = 1 + len(X) // _ROWS_FOR_RANKING
    scaled = (Y[::step] - Y.mean(axis=0)) / column_ranges(Y)[1]
    starts = np.unique(np.arange(SLICES) * len(scaled) // SLICES)
    return (np.add.reduceat(scaled[np.argsort(X[::step], axis=0)], starts) ** 2).sum(axis=(0, 2))
