"""What a comparison's runs add up to: intervals, and tests paired by seed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from oppcore.checks import Array, as_list, as_real, look_up, quote

_PAIRED = ["baseline", "difference", "difference_low", "difference_high", "wins", "p_ttest", "p_wilcoxon"]


def summarize(
    table: pd.DataFrame,
    metric: str = "miss",
    *,
    baseline: str | None = None,
    confidence: float = 0.95,
    by: Sequence[str] = ("problem", "scheme", "budget"),
) -> pd.DataFrame:
    """Give each method's mean over the seeds, and test it against a baseline on the same samples.

    Parameters
    ----------
    table : DataFrame
        From `compare`.
    metric : str, default "miss"
        The column to summarize. Runs that have no value in it are left out.
    baseline : str, optional
        The method that the others are paired with. By default, the first in each group.
    confidence : float, default 0.95
    by : list of str, default ("problem", "scheme", "budget")
        The columns that make a group.

    Returns
    -------
    DataFrame
        One row per group and ``method``: the number of ``runs``, their ``mean``, and Student's interval from
        ``low`` to ``high``, cut off at 0 if no value is negative. Then the ``baseline``; the mean ``difference``
        from it, with its interval; the ``wins``, or seeds with a lower value; and the two-sided p-values of the
        paired t-test and Wilcoxon's signed-rank test, not corrected for the number of tests.
    """
    by = as_list(by, "by")
    if not isinstance(table, pd.DataFrame) or not {"method", "seed", *by} <= set(table.columns):
        raise ValueError(f"table must be what compare returns, with the columns {quote(['method', 'seed', *by])}.")
    metric = look_up({str(name): name for name in table.select_dtypes("number")}, metric, "metric")
    if not 0 < as_real(confidence, "confidence", 0, 1) < 1:
        raise ValueError(f"confidence is {confidence:g}; give a number between 0 and 1, such as 0.95.")
    if baseline is not None:
        baseline = look_up({str(name): name for name in table["method"].unique()}, baseline, "baseline")
    if table.duplicated(["method", "seed", *by]).any():
        raise ValueError("A method has two runs with one seed in a group; add the column that parts them to by=.")
    rows = []
    for key, group in table.dropna(subset=metric).groupby(by, sort=False, observed=True, dropna=False):
        values = {
            name: runs.set_index("seed")[metric].astype(float)
            for name, runs in group.groupby("method", sort=False, observed=True)
        }
        base = next(iter(values)) if baseline is None else baseline
        for name, own in values.items():
            mean, low, high = _interval(own.to_numpy(), confidence)
            row = dict(zip(by, key, strict=True)) | {"method": name, "runs": len(own), "mean": mean}
            row |= {"low": np.maximum(low, 0) if own.min() >= 0 else low, "high": high}
            if name != base and base in values and len(differences := (own - values[base]).dropna()):
                row |= dict(zip(_PAIRED, (base, *_paired(differences.to_numpy(), confidence)), strict=True))
            rows.append(row)
    return pd.DataFrame(rows, columns=[*by, "method", "runs", "mean", "low", "high", *_PAIRED]).astype(
        {"wins": "Int64"}
    )


def _interval(values: Array, confidence: float) -> tuple[float, float, float]:
    """The mean, and the ends of its interval. One value has none."""
    mean = float(values.mean())
    half = _standard_error(values) * stats.t.isf((1 - confidence) / 2, len(values) - 1)
    return mean, mean - half, mean + half


def _standard_error(values: Array) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan


def _paired(differences: Array, confidence: float) -> tuple[Any, ...]:
    """The mean difference and its interval, the wins, and the two p-values."""
    error = _standard_error(differences)
    if len(differences) < 2:
        p_values = np.nan, np.nan
    elif not differences.any():  # where SciPy would divide 0 by 0
        p_values = 1.0, 1.0
    else:
        t = abs(differences.mean()) / error if error else np.inf
        p_values = 2 * stats.t.sf(t, len(differences) - 1), stats.wilcoxon(differences).pvalue
    return *_interval(differences, confidence), int((differences < 0).sum()), *p_values
