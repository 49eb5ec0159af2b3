"""A search without slopes, for a piecewise constant model such as a forest."""

import numpy as np

from oppcore.blocks import blocks_of
from oppcore.checks import Array
from oppcore.inversion.descent import Surface, lengths
from oppcore.inversion.possible import Possible
from oppcore.inversion.rows import NO_ROW, Answers, Rows

_SAMPLE_COUNT, _STEP_COUNT = 32, 32  # samples with about the target output, and points on the way to each
_TOLERANCE = 0.004  # of the output's range
_BLOCK_SIZE = 64


def search_segments(
    surface: Surface, possible: Possible, samples: Rows, near: Array | None, targets: Array, answers: Answers
) -> Answers:
    """Improve the ``answers`` that miss their ``targets``, on segments towards samples with about that output."""
    assert answers.predicted is not None
    targets, points, heights = targets / surface.unit, answers.points.copy(), answers.predicted / surface.unit
    missed = np.flatnonzero(lengths(heights - targets) > _TOLERANCE)
    fractions = np.linspace(0, 1, _STEP_COUNT)[:, None]
    copied = answers.rows.copy()
    for rows in (missed[block] for block in blocks_of(len(missed), _BLOCK_SIZE)):
        starts = (points if near is None else near)[rows, None, None]
        ends = np.where(possible.held, starts[:, 0], samples.X[samples.around(targets[rows], _SAMPLE_COUNT)])
        trials = possible.nearest((starts + fractions * (ends[:, :, None] - starts)).reshape(-1, points.shape[1]))
        values = surface.height(trials).reshape(len(rows), -1, targets.shape[1])
        trials = trials.reshape(len(rows), -1, points.shape[1])
        errors, changes = lengths(values - targets[rows, None]), lengths((trials - starts[:, 0]) / possible.span)
        best = np.arange(len(rows)), np.lexsort((changes, np.maximum(errors, _TOLERANCE)))[:, 0]
        is_better = errors[best] < lengths(heights[rows] - targets[rows])
        rows = rows[is_better]
        points[rows], heights[rows], copied[rows] = trials[best][is_better], values[best][is_better], NO_ROW
    return Answers(answers.targets, points, heights * surface.unit, copied)
