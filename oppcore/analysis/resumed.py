"""A saved model as the source of a run: it opens as it was saved, and goes on learning."""

import copy
from typing import Any

import numpy as np
lazy import pandas as pd

from oppcore.analysis.runs import Run
from oppcore.checks import Array, quote
from oppcore.fuzzy.numerals import count_text
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.pairs import side_by_side
from oppcore.problems.columns import find_column, values_of
from oppcore.problems.dataset import Dataset
from oppcore.problems.lines import lines_of

_ORIGIN = "came from"


class SavedSamples(Dataset):
    """The samples of a saved ``model``, and after them the rows of any tables that were ``added`` for it to learn."""

    def __init__(self, model: OppositeLearner, name: str, added: tuple[Dataset, ...] = ()) -> None:
        self.model, self.file_name, self.added = model, name, added
        table = side_by_side((list(model.inputs_), model.X_), (list(model.outputs_), model.y_))
        if added:
            table = pd.concat([table.assign(**{_ORIGIN: name}), *map(self._as_samples, added)], ignore_index=True)
        names = " + ".join([name, *(dataset.name for dataset in added)])
        super().__init__(table, list(model.outputs_), model.inputs_, name=names)
        low, high = model.bounds_.T
        if model.bounds is not None and (outside := int(((low > self.X) | (high < self.X)).any(axis=1).sum())):
            self.notes.append(f"Answers keep to the model's saved bounds; outside them: {count_text(outside, 'row')}.")

    def _as_samples(self, dataset: Dataset) -> pd.DataFrame:
        """Every row and column of an added table, under the model's names, with the line that each row came from."""
        names = dict(zip(dataset.inputs + dataset.outputs, self.model.inputs_ + self.model.outputs_, strict=True))
        table, lines = dataset.table.copy(), lines_of(dataset.table)
        for column in names:
            table[column] = values_of(table, column)
        table[_ORIGIN] = dataset.name if lines is None else [f"{dataset.name}, line {line}" for line in lines]
        table.attrs = {}
        return table.rename(columns=names)

    def with_table(self, table: pd.DataFrame, name: str, read_options: dict[str, Any] | None = None) -> SavedSamples:
        """With one more table to learn. Its columns are matched by name."""
        model = self.model
        try:
            inputs, outputs = (
                [find_column(table, each) for each in names] for names in (model.inputs_, model.outputs_)
            )
        except ValueError as error:
            needed = ", ".join(map(quote, model.inputs_ + model.outputs_))
            raise ValueError(f"To teach {self.file_name}, a table needs the columns {needed}. {error}") from None
        dataset = Dataset(table, outputs, inputs, name=name, read_options=read_options, fewest_rows=1)
        for earlier in self.added:
            if np.array_equal(earlier.X, dataset.X) and np.array_equal(earlier.y, dataset.y):
                raise ValueError(f"The model has already been taught these rows, from {earlier.name}.")
        return SavedSamples(model, self.file_name, (*self.added, dataset))


class ResumedRun(Run):
    """Its first step is the saved model itself, and its last is that model after one `partial_fit` of all new rows."""

    def __init__(self, source: SavedSamples, **options: Any) -> None:
        self._saved = source.model
        super().__init__(source, **{**options, "first_batch": len(source.model.y_), "shuffle": False})

    def _fit(self, name: str, X: Array, y: Array) -> OppositeLearner:
        if name != self.method:
            return super()._fit(name, X, y)
        new = np.s_[len(self._saved.y_) :]
        return copy.copy(self._saved).partial_fit(X[new], y[new]) if len(y[new]) else self._saved
