"""A model's notes, for someone who sees a file or the screen, and not the model's arrays."""

import numpy as np

from oppapp.state.scene import Scene
from oppcore.analysis.accuracy import accuracy_in_words
from oppcore.analysis.resumed import ResumedRun, SavedSamples
from oppcore.checks import Indices
from oppcore.fuzzy.numerals import count_text
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.notes import listed_rows
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem

_FEWEST_TO_JUDGE_BY = 10  # rows: each answer is judged by those near it
_ON_WILD_ROWS = "set aside"  # the model's own note on them counts from 0 among its samples


def numbered_in_file(dataset: Dataset, table_rows: Indices) -> tuple[str, Indices]:
    """What these rows of a table are called, and their numbers: lines if it came from a file, else rows from 1."""
    if dataset.lines is None:
        return "row", table_rows + 1
    return "line", dataset.lines[dataset.rows.searchsorted(table_rows)]


def notes_with_rows(
    model: OppositeLearner, source: Dataset | Problem, table_rows: Indices | None, *, counted: bool = False
) -> list[str]:
    """The notes, with wild rows numbered as in their file, or as samples from 1 if there is no file.

    ``table_rows`` is the position in the table of each sample: some rows are left out, and a run shuffles them.
    Wild rows that are ``counted`` are not listed.
    """
    if not len(wild := model.wild_rows_):
        return model.notes_
    noun, numbers = "sample", wild + 1
    if isinstance(source, Dataset) and table_rows is not None:
        noun, numbers = numbered_in_file(source, table_rows[wild])
    Y = model.y_[wild].reshape(len(wild), -1)
    named = listed_rows(noun, numbers, model.X_[wild], Y, model.inputs_, model.outputs_)
    which = count_text(len(wild), noun) if counted else "; ".join(named)
    note = f"Set aside as wild, being far from what the others predict: {which}."
    return [note, *(other for other in model.notes_ if _ON_WILD_ROWS not in other)]


def scene_notes(scene: Scene) -> list[str]:
    """The chosen model's, and what the compared one has to add."""
    assert scene.run
    if scene.problem and len(scene.model.y_) < _FEWEST_TO_JUDGE_BY <= len(scene.run.y):
        return []  # they would come and go with each sample, and the true errors are on the screen
    source, rows = scene.run.source, scene.table_rows
    notes = notes_with_rows(scene.model, source, rows) + (source.notes if isinstance(source, Dataset) else [])
    for other in list(scene.models.values())[1:]:
        counted = not np.array_equal(other.wild_rows_, scene.wild_rows)  # the same rows need no second note
        added = [note for note in notes_with_rows(other, source, rows, counted=counted) if note not in notes]
        notes = [*notes, *(f"{other.method_.label}: {note}" for note in added)]
    if isinstance(source, Dataset) and len(scene.model.y_) == len(scene.run.y) and not scene.mines:
        notes = [*accuracy_in_words(scene.model), *notes]
    if isinstance(source, SavedSamples) and not isinstance(scene.run, ResumedRun):
        notes = [*notes, "These settings are not the saved model's, so its samples were learned afresh."]
    if (judged := len(scene.run.judge.y)) < _FEWEST_TO_JUDGE_BY:
        few = "1 row is" if judged == 1 else f"{judged} rows are"
        notes = [*notes, f"Only {few} there to judge by, so the errors shown mean little."]
    return notes
