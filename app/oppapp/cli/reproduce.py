"""`opposites-lab reproduce`: the paper's three series as tables."""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd

from oppapp.export.figures import save_figure
from oppcore import experiments
from oppcore.analysis.naming import TYPE1
from oppcore.files import abandon_output, write_atomically
from oppcore.io.csv import for_excel, to_csv


def run(options: argparse.Namespace) -> None:
    folder = Path(options.to) if options.to else None
    if options.figures and not folder:
        raise ValueError("--figures needs --to, the folder to write them in.")
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    shared: dict[str, Any] = {"seed": options.seed, "n_jobs": options.jobs}
    if options.runs is not None:
        shared["runs"] = options.runs

    def report(name: str, title: str, full: pd.DataFrame, shown: pd.DataFrame) -> None:
        try:
            print(f"\n{title}\n{shown.to_string(index=False, float_format='{:.4g}'.format, na_rep='')}", flush=True)
        except BrokenPipeError:
            if not folder:
                raise
            abandon_output()  # a reader such as `head` has had enough, but the files are still wanted
        if folder:
            write_atomically(folder / f"{name}.csv", for_excel(to_csv(full)))
        if folder and options.figures and full is not shown:  # the published table has no chart
            save_figure(name.partition("_")[0], full, folder / f"{name}.{options.figures}")

    if options.series in ("all", "table1"):
        for n in options.samples:
            table = experiments.table1(
                options.methods,
                n_samples=n,
                n_clusters=options.clusters,
                clip=not options.unclipped,
                **shared,
            )
            report(
                f"table1_{n}",
                f"Table I, {n:,} samples: mean distance to the true opposite",
                table,
                experiments.beside_published(table),
            )
    if options.series in ("all", "evolving"):
        errors = pd.concat(
            [experiments.evolving_errors(method, **shared) for method in options.methods]
        ).drop_duplicates()
        every_20 = errors[(errors["samples"] % 20 == 0) & (errors["method"] != TYPE1)].dropna()
        means = every_20.pivot_table("running_mean", "samples", "method", sort=False).reset_index()
        report(
            "evolving",
            "Figures 3 and 4, measured: running mean error on f1, averaged over the runs",
            errors,
            means,
        )
    if options.series in ("all", "guesses"):
        guesses = experiments.guess_errors(options.methods, **shared)
        medians = experiments.median_guess_errors(guesses)
        report("guesses", "Tables II to IV, measured: medians over the runs", guesses, medians)
        published = experiments.published_guess_errors()
        report("guesses_published", "Tables II to IV, published", published, published)
