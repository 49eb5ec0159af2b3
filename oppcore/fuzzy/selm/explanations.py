"""SELM's reasons, in words."""

import math

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.numerals import count_text, number_text, percent_text, place_text
from oppcore.fuzzy.reasons import Reason
from oppcore.fuzzy.selm.regions import Cut, RegionFitter


def cut_reason(cut: Cut, fitter: RegionFitter, first_new: int, revised: Indices) -> Reason:
    """The error that a cut removed. A new row is the cause if it alone had half of that error."""
    whole = cut.whole
    cells = len(whole.rows) * fitter.Y.shape[1]
    before, after = (percent_text(math.sqrt(error / cells)) for error in (whole.squared_error, cut.squared_error))
    text = (
        f"A cut at {{{cut.axis}}} = {number_text(cut.at, digits=6)} lowered the RMS error of the box's "
        f"{count_text(len(whole.rows), 'sample')} from {before} to {after} of the range."
    )
    if not first_new:
        return Reason(text)
    if repartnered := np.isin(revised, whole.rows).sum():
        text += f" The partner of {repartnered:,} of them had just changed."
    new = whole.rows[whole.rows >= first_new]
    errors = (fitter.misses(whole, new, whole.coefficients)[1] ** 2).sum(axis=1)
    if errors.max(initial=0) <= (whole.squared_error - cut.squared_error) / 2:
        return Reason(text)
    row = int(new[errors.argmax()])
    share = percent_text(min(errors.max() / whole.squared_error, 1))
    return Reason(f"{text} Sample {row + 1:,} alone had {share} of the squared error.", row)


def stretch_reason(was: Array, now: Array, X: Array, first_new: int) -> Reason | None:
    """Why the outer boxes grew from the domain ``was`` to ``now``, if they did."""
    if np.array_equal(was, now):
        return None
    axis = int((np.abs(now - was).sum(axis=0) / np.maximum(now[1] - now[0], np.finfo(float).tiny)).argmax())
    outside = first_new + np.flatnonzero(((X[first_new:] < was[0]) | (X[first_new:] > was[1])).any(axis=1))
    row = int(outside[0]) if len(outside) == 1 else None
    old, new = (" to ".join(place_text(end, *now[:, axis]) for end in ends[:, axis]) for ends in (was, now))
    who = count_text(len(outside), "new sample") if row is None else f"Sample {row + 1:,}"
    return Reason(
        f"{who} widened the range of {{{axis}}}, which was {old} and is {new}; the outer boxes stretched.", row
    )


def review_reason(n_rows: int, boxes: tuple[int, int], errors: tuple[float, float]) -> Reason:
    """``boxes`` and the ``errors`` expected on new rows are each (before, after)."""
    return Reason(
        f"A review placed the cuts afresh on all {count_text(n_rows, 'sample')}, in {boxes[1]} boxes for {boxes[0]}: "
        f"the expected error went from {percent_text(errors[0])} to {percent_text(errors[1])} of the range."
    )


def first_box_reason(n_rows: int, error: float) -> Reason:
    return Reason(
        f"One box holds all {count_text(n_rows, 'sample')}, with an RMS error of {percent_text(error)} of the range."
    )
