"""Tables with a line for each of the visitor's rows, in the file's order and with all its columns."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from oppapp.state.scene import Scene
from oppcore.analysis.truth import type1_for
from oppcore.checks import Indices
from oppcore.io.answers import NO_ANSWER, answered_table, distinct_name
from oppcore.io.rounding import without_dust
from oppcore.opposites.pairs import side_by_side
from oppcore.problems.dataset import Dataset
from oppcore.problems.limits import MAX_ROWS
from oppcore.problems.lines import lines_of

type Progress = Callable[[int, int], Any]

_MOST_LISTED = 50  # opposites in one cell; all_opposites.csv has no such limit
_WILD = "set aside: its output is far from what the other rows predict"
_UNREACHED = "no input is known to give the opposite output; this is the nearest"


class ExportedRows:
    """A file's rows, or the samples so far of a function. Each method gives a table in parts."""

    def __init__(self, scene: Scene, progress: Progress) -> None:
        self._model = model = scene.model
        self._progress = progress
        source = scene.run and scene.run.source
        if isinstance(source, Dataset) and scene.table_rows is not None:
            self._dataset, self._learned, self._noun = source, scene.table_rows, "row"
        else:
            samples = side_by_side((list(model.inputs_), model.X_), (list(model.outputs_), model.y_))
            self._dataset = Dataset(samples, list(model.outputs_), model.inputs_)
            self._learned, self._noun = self._dataset.rows, "sample"
        self._table = self._dataset.table
        self._numbers = np.arange(len(self._table)) + 1
        if (lines := lines_of(self._table)) is not None:
            self._numbers, self._noun = lines, "line"

    def opposites(self) -> Iterator[pd.DataFrame]:
        """What `opposites-lab find` writes, and then the type-I opposite and, on a curve, every opposite."""
        dataset, model = self._dataset, self._model
        type1 = without_dust(type1_for(model, dataset.X), dataset.bounds[:, 1] - dataset.bounds[:, 0])
        mirrored = dataset.with_dates(side_by_side(([f"type-I {name}" for name in dataset.inputs], type1)))
        mirrored = mirrored.set_axis(dataset.rows)
        branches = self._answers(every=True) if dataset.n_inputs == 1 else None
        for part in self._answers():
            listed = [self._listed(next(branches))] if branches else []
            yield self._numbered(part, mirrored, *listed, self._remarks(part))

    def all_opposites(self) -> Iterator[pd.DataFrame]:
        count = 0
        for part in self._answers(every=True):
            if (count := count + len(part)) > MAX_ROWS:
                raise ValueError(f"These rows have over {MAX_ROWS:,} opposites; upload fewer rows to list them all.")
            yield self._numbered(part, self._remarks(part))

    def pairs(self) -> Iterator[pd.DataFrame]:
        dataset = self._dataset
        pairs = dataset.with_dates(self._model.pairs().iloc[:, dataset.n_inputs + dataset.n_outputs :])
        partners = self._numbers[self._learned[self._model.partners_]]
        pairs.isetitem(dataset.n_outputs, pd.array(partners, "Int64"))
        pairs = pairs.rename(columns={"partner": f"partner's {self._noun}"}).set_axis(self._learned)
        reasons = pd.Series("a number is missing", range(len(self._table)), object, name=NO_ANSWER)
        reasons[dataset.rows], reasons[self._learned] = "not learned yet", None
        yield self._numbered(self._table.set_axis(reasons.index), pairs, reasons.to_frame())

    def _answers(self, *, every: bool = False) -> Iterator[pd.DataFrame]:
        self._progress(0, len(self._table))
        for part in answered_table(self._table, self._dataset, self._model, learned_rows=self._learned, every=every):
            self._progress(int(part.index[-1]) + 1, len(self._table))
            yield part

    def _listed(self, branches: pd.DataFrame) -> pd.DataFrame:
        """Each row's opposites in one cell. The brackets keep a spreadsheet from taking a minus for a formula."""
        found = branches.iloc[:, self._table.shape[1] + self._dataset.n_outputs]
        found = found[self._reached(branches).fillna(False).to_numpy(bool)].astype(str)
        rows, starts, counts = np.unique(found.index, return_index=True, return_counts=True)
        words = found.tolist()
        cells = [
            f"[{', '.join(words[start : start + min(count, _MOST_LISTED)])}{', …' * (count > _MOST_LISTED)}]"
            for start, count in zip(starts.tolist(), counts.tolist(), strict=True)
        ]
        return pd.DataFrame(
            {"opposites": pd.array(counts, "Int64"), f"every opposite {self._dataset.inputs[0]}": cells}, rows
        )

    def _reached(self, part: pd.DataFrame) -> pd.Series:
        return part.iloc[:, self._table.shape[1] :].select_dtypes("boolean").iloc[:, 0]

    def _remarks(self, part: pd.DataFrame) -> pd.DataFrame:
        best = self._reached(part).fillna(True).groupby(level=0).any()
        wild = best.index.isin(self._learned[self._model.wild_rows_])
        return pd.DataFrame({"remark": np.select([wild, ~best.to_numpy(bool)], [_WILD, _UNREACHED], "")}, best.index)

    def _numbered(self, part: pd.DataFrame, *more: pd.DataFrame) -> pd.DataFrame:
        """``part`` and ``more`` are indexed by position in the table. The line comes last, so that the file's columns
        keep their places."""
        rows: Indices = part.index.to_numpy()
        added = pd.concat([each.reindex(rows).reset_index(drop=True) for each in more], axis=1)
        added[self._noun] = self._numbers[rows]
        added.columns = [distinct_name(name, part.columns) for name in added.columns]
        return pd.concat([part.reset_index(drop=True), added], axis=1)
