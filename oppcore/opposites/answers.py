"""Answers as a table: the inputs, what they are predicted to give, and how sure that is."""

from typing import Any

import numpy as np
lazy import pandas as pd

from oppcore.checks import Array
from oppcore.inversion.rows import NO_ROW, Answers
from oppcore.opposites.fitted import Fitted

_ALWAYS_REACHED, _NEVER_REACHED = 1e-5, 0.005  # of the range; between them, a miss must lie within the interval


def answer_table(
    fitted: Fitted, answers: Answers, wanted: Array, near: Array | None, index: Any = None
) -> pd.DataFrame:
    """``index`` labels the targets; by default they are numbered."""
    forward, names = fitted.state.forward, fitted.names
    predicted, wanted = forward.predicted(answers), wanted[answers.targets]
    bounds = [each.compute_bounds(answers.points, y) for each, y in zip(forward.intervals, predicted.T, strict=True)]
    low, high, is_supported = (np.column_stack(part) for part in zip(*bounds, strict=True))
    errors, slack = np.abs(predicted - wanted), _ALWAYS_REACHED * forward.unit
    is_covered = (low - slack <= wanted) & (wanted <= high + slack)
    is_reached = is_covered & (errors <= _NEVER_REACHED * forward.unit) & is_supported & forward.predicts

    def per_output(word: str, values: Array) -> dict[str, Array]:
        labels = [word] if len(names.outputs) == 1 else [f"{word} {name}" for name in names.outputs]
        return dict(zip(labels, values.T, strict=True))

    columns: dict[str, Any] = {
        **per_output("predicted", predicted),
        **per_output("low", low),
        **per_output("high", high),
        "reached": is_reached.all(axis=1),
        **per_output("target", wanted),
    }
    if near is not None:
        columns["change"] = np.linalg.norm((answers.points - near[answers.targets]) / forward.range, axis=1)
    for axis, ends in forward.input_intervals(answers, low, high).items():
        # No input is compatible with a target that lies outside the interval.
        columns[f"{names.inputs[axis]} from"], columns[f"{names.inputs[axis]} to"] = np.where(
            is_covered[:, 0], ends, np.nan
        )
    columns["row"] = pd.arrays.IntegerArray(fitted.rows(answers.rows).astype(np.int64), answers.rows == NO_ROW)
    inputs = pd.DataFrame(
        answers.points, columns=[f"{name} (input)" if name in columns else name for name in names.inputs]
    )
    table = pd.concat([inputs, pd.DataFrame(columns)], axis=1)
    return table.set_axis(answers.targets if index is None else index[answers.targets])
