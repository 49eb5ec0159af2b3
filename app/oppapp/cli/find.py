"""`opposites-lab find`: each row's opposite, or the least change to it that reaches a target."""

import argparse
import os
import stat
import sys
from pathlib import PurePath
from typing import Any

import pandas as pd
from tqdm import tqdm

from oppapp.cli.question import bounds_named, inputs_named, targets_named
from oppapp.state.notes import notes_with_rows
from oppcore.analysis.accuracy import accuracy_in_words
from oppcore.files import write_all, write_atomically
from oppcore.io.answers import answered_table, check_answerable
from oppcore.io.csv import for_excel, to_csv
from oppcore.io.reading.reader import read_table
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.methods import get_method
from oppcore.problems.columns import find_column
from oppcore.problems.dataset import Dataset


def _learn(table: pd.DataFrame, dataset: Dataset, options: argparse.Namespace) -> OppositeLearner:
    discrete = "auto" if options.discrete is None else inputs_named(table, dataset, options.discrete, "--discrete")
    model = OppositeLearner(
        options.method,
        options.scheme,
        options.clusters,
        bounds_named(table, dataset, options.bounds),
        options.seed,
        output_range=options.output_range,
        discrete=discrete,
        degree=int(options.degree) if options.degree.isdecimal() else options.degree,
        reject_outliers=not options.keep_outliers,
    )
    outputs = pd.DataFrame(dataset.y, columns=list(dataset.outputs))
    return model.fit(pd.DataFrame(dataset.X, columns=list(dataset.inputs)), outputs)


def run(options: argparse.Namespace) -> None:
    _check_destination(options.file, options.to)
    check_answerable(get_method(options.method), targeted=bool(options.target or options.fixed))
    with tqdm(desc="Reading", unit=" rows", unit_scale=True, leave=False, disable=None) as bar:
        table = read_table(
            sys.stdin.buffer if options.file == "-" else options.file,
            sheet=options.sheet,
            delimiter="\t" if options.delimiter == r"\t" else options.delimiter,
            decimal=options.decimal,
            header=options.header,
        )
        outputs = [find_column(table, name, dates=False) for name in options.output]
        target = targets_named(table, outputs, options.target)
        # A column of targets is an input only on request.
        apart = [] if options.inputs else [each for each in target or [] if isinstance(each, str)]
        dataset = Dataset(table.drop(columns=list({*apart} - {*outputs})), outputs, options.inputs, name=options.file)
        fixed = inputs_named(table, dataset, options.fixed, "--fixed")
        bar.write("\n".join([*table.attrs["notes"], *dataset.notes, repr(dataset)]), sys.stderr)
        bar.set_description_str("Learning")
        bar.reset(len(table))
        model = _learn(table, dataset, options)
        bar.write("\n".join([*notes_with_rows(model, dataset, dataset.rows), *accuracy_in_words(model)]), sys.stderr)
        bar.set_description_str("Finding opposites")
        bar.reset()
        parts: list[str] = []
        reached = []
        for rows in answered_table(table, dataset, model, target=target, fixed=fixed):
            parts.append(to_csv(rows, header=not parts))
            reached.append(rows.iloc[:, table.shape[1] :].select_dtypes("boolean").iloc[:, 0].dropna())
            bar.update(len(rows))
        if missed := sum(int((~part).sum()) for part in reached):
            answers = sum(map(len, reached))
            bar.write(f"{missed:,} of {answers:,} answers fall short of their target: see reached.", sys.stderr)
    if options.to:
        write_atomically(options.to, for_excel("".join(parts)))
    else:
        write_all(sys.stdout.buffer, "".join(parts))


def _check_destination(source: str, destination: str | None) -> None:
    read, written = _file_behind(sys.stdin if source == "-" else source), _file_behind(destination or sys.stdout)
    if read and written and os.path.samestat(read, written):
        where = f"--to {destination!r}" if destination else "Standard output"
        raise ValueError(f"{where} is the input file; name another, so that it is not overwritten.")
    if destination and PurePath(destination).suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise ValueError(f"--to {destination!r} names a workbook, but the result is CSV; end the name in .csv.")


def _file_behind(path_or_stream: Any) -> os.stat_result | None:
    """None for a terminal, a pipe, or a file that is not there."""
    try:
        status = os.stat(
            os.path.expanduser(path_or_stream) if isinstance(path_or_stream, str) else path_or_stream.fileno()
        )
    except OSError, ValueError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None
