"""A table with each row's answer beside it, as the command writes it and the dashboard exports it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from oppcore.checks import Array, Indices
from oppcore.io.rounding import interval_resolution, output_resolution, rounded, rounded_inputs
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.methods import Method
from oppcore.opposites.mined import Mined
from oppcore.opposites.pairs import side_by_side
from oppcore.problems.columns import values_of
from oppcore.problems.dataset import Dataset
from oppcore.problems.lines import lines_of

NO_ANSWER = "why no answer"
_MOST_PARTS, _FEWEST_ROWS_PER_PART = 50, 2000  # each part has a cost of its own
_LARGEST_WHOLE = 2**53


def check_answerable(method: Method, *, targeted: bool) -> None:
    """Refuse a target or fixed inputs for a `Method` whose rules know only opposites."""
    if targeted and issubclass(method.strategy, Mined):
        raise ValueError(
            f"The method {method.name} learns only each row's opposite, so it can neither reach another target nor "
            "keep an input fixed. Use the default method for that."
        )


def answer_columns(
    model: OppositeLearner,
    X: Array,
    y: Array,
    target: Array | None = None,
    fixed: Sequence[str] = (),
    *,
    every: bool = False,
) -> pd.DataFrame:
    """The answer near each row, rounded by its uncertainty.

    The columns are "opposite" and each output's name, which hold the ``target`` if there is one; the same for
    each input; and from `OppositeLearner.solve` the prediction, the intervals, ``reached`` and last ``row``.
    With ``every``, a row has several answers; the index is its position in ``X``.
    """
    check_answerable(model.method_, targeted=target is not None or bool(fixed))
    if target is None and not fixed:
        found = model.opposite_table(X, y, every=every)
    else:
        found = model.solve(model.opposite_output(y) if target is None else target, X, fixed, every=every)
    asked, X = found.index, X[found.index]
    forward, d, m = model.forward_, len(model.inputs_), len(model.outputs_)
    points, found = found.iloc[:, :d].to_numpy(float), found.iloc[:, d:].reset_index(drop=True)
    predicted, low, high = np.split(found.iloc[:, : 3 * m].to_numpy(float), 3, axis=1)
    wanted, half = found.iloc[:, 3 * m + 1 : 4 * m + 1].to_numpy(float), (high - low) / 2
    fine, ends = output_resolution(forward, half), interval_resolution(half, forward.unit)
    # An end is never rounded past the prediction.
    predicted = rounded(predicted, fine)
    outputs = predicted, np.minimum(rounded(low, ends), predicted), np.maximum(rounded(high, ends), predicted)
    points = rounded_inputs(forward, points, X, half, found["row"].notna().to_numpy())
    if target is None:  # of exact samples, the opposite is a plain sum
        wanted = rounded(wanted, output_resolution(forward, half * forward.noisy))
    blocks = [
        ([f"opposite {name}" for name in model.outputs_], wanted),
        ([f"opposite {name}" for name in model.inputs_], points),
        (list(found.columns[: 3 * m]), np.hstack(outputs)),
        (["reached"], found["reached"].to_numpy()),
    ]
    for axis, name in enumerate(model.inputs_):
        if f"{name} from" in found.columns[4 * m + 1 :]:
            stretch, x = found.iloc[:, -3:-1].to_numpy(float), points[:, [axis]]
            # An end is given more finely near a bound, where a log scale has its small values.
            to_bound = np.minimum(stretch - forward.possible.low[axis], forward.possible.high[axis] - stretch)
            room = np.minimum(np.diff(stretch) / 2, to_bound)
            stretch = rounded(stretch, interval_resolution(room, forward.range[axis]))
            stretch = np.hstack([np.minimum(stretch[:, :1], x), np.maximum(stretch[:, 1:], x)])
            blocks.append(([f"{name} from", f"{name} to"], stretch))
    return pd.concat([side_by_side(*blocks), found["row"]], axis=1).set_axis(asked)


def answered_table(
    table: pd.DataFrame,
    dataset: Dataset,
    model: OppositeLearner,
    *,
    target: Sequence[float | str] | None = None,
    fixed: Sequence[str] = (),
    learned_rows: Indices | None = None,
    every: bool = False,
) -> Iterator[pd.DataFrame]:
    """Every row and column of a table, in order, with its `answer_columns`, in parts that `pandas.concat` joins.

    Parameters
    ----------
    table : DataFrame
    dataset : Dataset
        Of that table.
    model : OppositeLearner
    target : list of float or str, optional
        For each output a number, or the name of a column. By default, each row's opposite.
    fixed : list of str, optional
        The inputs that stay as they are.
    learned_rows : ndarray of int, optional
        The position in the table of each of the model's samples, if they are not all of the dataset's, in order.
    every : bool, default False
        Whether a row is repeated for each of its answers. The index is always its position in the table.

    Yields
    ------
    DataFrame
        Last come the line (without a file, the row from 1) that an answer is copied from, and why a row has none.
    """
    needed = [*dataset.inputs, *(dataset.outputs if target is None else target)]
    columns = [values_of(table, name) for name in dataset.inputs + dataset.outputs * (target is None)]
    columns += [values_of(table, each) if isinstance(each, str) else np.full(len(table), each) for each in target or ()]
    values = np.column_stack(columns)
    lines = lines_of(table)
    copied_from = "copied from row" if lines is None else "copied from line"
    numbers = (np.arange(len(table)) + 1 if lines is None else lines)[
        dataset.rows if learned_rows is None else learned_rows
    ]
    usable = np.flatnonzero(np.isfinite(values).all(axis=1))
    if not len(usable):
        raise ValueError("No row has both its inputs and a target; fill in a target.")
    start = 0
    for rows in np.array_split(usable, np.clip(len(usable) // _FEWEST_ROWS_PER_PART, 1, _MOST_PARTS)):
        X, Y = np.split(values[rows], [dataset.n_inputs], axis=1)
        added = answer_columns(model, X, Y, None if target is None else Y, fixed, every=every)
        copied = added.pop("row")
        added[copied_from] = pd.arrays.IntegerArray(numbers[copied.fillna(0).to_numpy(int)], copied.isna().to_numpy())
        added = _like_the_table(added.astype({"reached": "boolean"}), table, dataset)
        end = len(table) if rows[-1] == usable[-1] else int(rows[-1]) + 1
        owners = np.concatenate([rows[added.index], np.setdiff1d(np.arange(start, end), rows)])
        order = np.argsort(owners, kind="stable")
        added = added.reset_index(drop=True).reindex(order).set_axis(owners[order])
        added[NO_ANSWER] = _why_none(values[added.index], needed)
        added.columns = [distinct_name(name, table.columns) for name in added.columns]
        yield pd.concat([table.iloc[added.index].set_axis(added.index), added], axis=1)
        start = end


def _like_the_table(added: pd.DataFrame, table: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Dates as dates, and whole numbers without a point where the table has none."""
    for position, name in enumerate(dataset.inputs, start=dataset.n_outputs):
        if table[name].dtype.kind in "iu":
            values = added.iloc[:, position].to_numpy()
            whole = (values % 1 == 0) & (np.abs(values) < _LARGEST_WHOLE)
            mixed = np.where(whole, np.where(whole, values, 0).astype(np.int64).astype(object), values)
            added.isetitem(position, pd.array(values, "Int64") if whole.all() else mixed)
    return dataset.with_dates(added)


def _why_none(values: Array, names: Sequence[Any]) -> np.ndarray:
    reasons = np.full(len(values), None)
    for row in np.flatnonzero(~np.isfinite(values).all(axis=1)):
        lacking = dict.fromkeys(str(name) for name, x in zip(names, values[row], strict=True) if not np.isfinite(x))
        reasons[row] = f"no number for {', '.join(lacking)}"
    return reasons


def distinct_name(name: str, taken: pd.Index) -> str:
    """A table may have its own "low" and "high", or be an earlier result."""
    while name in taken:
        name += " (new)"
    return name
