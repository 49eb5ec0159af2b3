"""`read_table` beside pandas, which needs a clean file, on the same files in one run."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import oppcore as oc
from benchmarks.tables import print_table, seconds

_ROWS, _SHEET_ROWS, _REPEATS = 1_000_000, 100_000, 15


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    random = np.random.default_rng(0)
    exact = pd.DataFrame(100 * random.random((_ROWS, 2)), columns=["x", "y"])
    rounded, path = exact.round(4), folder / "rows.csv"
    for label, table in {
        "CSV, 1,000 rows": rounded[:1000],
        "CSV, 1,000,000 rows, 4 decimals": rounded,
        "CSV, 1,000,000 rows, 17 digits": exact,
        "CSV, 1,000,000 rows, with labels": rounded.assign(site=random.choice(["north", "south"], _ROWS)),
    }.items():
        table.to_csv(path, index=False)
        yield label, path
    rounded.to_csv(path, index=False, lineterminator="\n\n")
    yield "CSV, 1,000,000 rows, an empty line after each", path
    rounded[:_SHEET_ROWS].to_excel(path := folder / "rows.xlsx", index=False)
    yield "xlsx, 100,000 rows (pandas with openpyxl)", path


def _timings(folder: Path) -> Iterator[list]:
    for label, path in _files(folder):
        peer = pd.read_csv if path.suffix == ".csv" else pd.read_excel
        turns = range(_REPEATS if path.suffix == ".csv" else 2)  # in turn, so that other work slows both alike
        ours, theirs = np.min([[seconds(partial(read, path), 1) for read in (oc.read_table, peer)] for _ in turns], 0)
        yield [label, ours, theirs, ours / theirs]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table("Seconds", ["File", "`read_table`", "pandas", "Ratio"], _timings(Path(folder)))
