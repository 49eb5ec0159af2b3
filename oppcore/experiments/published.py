"""Figures as published by Tizhoosh and Rahnamayan, "Learning Opposites with Evolving Rules" (2015)."""

from importlib.resources import files

import pandas as pd


def _read(name: str) -> pd.DataFrame:
    with (files("oppcore.experiments") / name).open() as file:
        table = pd.read_csv(file)
    return table.rename(columns=lambda column: f"published_{column}" if column.endswith(("_mean", "_std")) else column)


def published_table1() -> pd.DataFrame:
    """Table I as printed.

    Returns
    -------
    DataFrame
        Per function and scheme, the mean and std of the errors of type-I and type-II.
    """
    return _read("published_table1.csv")


def published_guess_errors() -> pd.DataFrame:
    """Tables II to IV as printed. The paper calls Table IV's function Bukin4, and prints the formula of Bukin N.6.

    Returns
    -------
    DataFrame
        Per function and run, the mean and std of f at the guesses and at their opposites.
    """
    return _read("published_tables2to4.csv")
