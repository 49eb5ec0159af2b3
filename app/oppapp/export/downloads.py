"""The files that a visitor can take away, each made from what is on the screen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from oppapp.export.replay import replay_of_screen
from oppapp.export.rows import ExportedRows, Progress
from oppapp.state.lab import Snapshot
from oppcore.io.csv import BYTE_ORDER_MARK, to_csv

type Writer = Callable[[Snapshot, Progress], str]


@dataclass(frozen=True)
class Download:
    label: str
    summary: str
    write: Writer

    def make(self, snapshot: Snapshot, progress: Progress = lambda done, total: None) -> str:
        """``progress`` may raise to cancel."""
        return self.write(snapshot, progress)


def _csv(table: Callable[[Snapshot], pd.DataFrame]) -> Writer:
    return lambda snapshot, _: BYTE_ORDER_MARK + to_csv(table(snapshot))


def _rows_csv(table: Callable[[ExportedRows], Iterator[pd.DataFrame]]) -> Writer:
    def write(snapshot: Snapshot, progress: Progress) -> str:
        parts = enumerate(table(ExportedRows(snapshot.scene, progress)))
        return BYTE_ORDER_MARK + "".join(to_csv(part, header=not number) for number, part in parts)

    return write


def _events(snapshot: Snapshot) -> pd.DataFrame:
    return snapshot.run.history.events(snapshot.scene.step)


def _errors(snapshot: Snapshot) -> pd.DataFrame:
    errors = snapshot.run.errors()
    return errors[errors["samples"] <= snapshot.run.stops[snapshot.scene.step]]


DOWNLOADS = {
    "opposites.csv": Download(
        "Opposites",
        "Every row as you gave it, with its opposites or why it has none.",
        _rows_csv(ExportedRows.opposites),
    ),
    "all_opposites.csv": Download(
        "All opposites", "The same, with a line for each opposite of a row.", _rows_csv(ExportedRows.all_opposites)
    ),
    "pairs.csv": Download("Pairs", "Every row with its mined partner.", _rows_csv(ExportedRows.pairs)),
    "rules.csv": Download(
        "Rules", "Every rule as IF-THEN text.", _csv(lambda snapshot: snapshot.scene.rules.to_frame())
    ),
    "errors.csv": Download("Error history", "Mean and std at every step so far.", _csv(_errors)),
    "events.csv": Download("Events", "What happened to each rule, and why.", _csv(_events)),
    "replay.html": Download(
        "Replay", "The whole run, and any lesson's question, in a page that plays offline.", replay_of_screen
    ),
    "model.json": Download(
        "Model",
        "To open again on the Your data page, or in Python. It holds the samples.",
        lambda snapshot, _: snapshot.scene.model.to_json(),
    ),
    "rules.fis": Download(
        "MATLAB rules", "For readfis: fcm, genfis3 and ets only.", lambda snapshot, _: snapshot.scene.rules.fis_text()
    ),
}
