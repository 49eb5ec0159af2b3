"""Rows such as totals and means, which repeat the samples above them and are none themselves."""

import re
from itertools import groupby, pairwise

import numpy as np
import pandas as pd

_WORDS = {  # by the name of the statistic in pandas
    "sum": "totals?|totaal|totale|sum|summe|somme|suma|gesamt|σ",
    "mean": "mean|average|avg|mittelwert|moyenne|media|gemiddelde",
    "median": "median",
    "min": "min|minimum",
    "max": "max|maximum",
    "std": "st?d|stdev|stddev|deviation",
}
_MENTIONED = re.compile(r"(?i)\b(?:sub)?(?:{})\b".format("|".join(f"(?P<{k}>{v})" for k, v in _WORDS.items())))
SUMMARY = re.compile(rf"(?i)(grand |sub)?({'|'.join(_WORDS.values())}|n|count|sem?|%?cv|%?rsd|variance)[.:]?")
_ROUNDING, _EXACT = 0.02, 1e-9  # a mean is often shown with two digits
_FEWEST_SUMMED = 4  # 1, 2, 3, 6 may be a series of doses


def find_summaries(table: pd.DataFrame) -> list[int]:
    """Their positions. In a column of labels, "mean" may be one more, so the figures must agree."""
    figures, texts = table.select_dtypes("number"), table.select_dtypes(exclude="number")
    if figures.empty or not any(map(_statistic, texts.iloc[-1])):
        return [len(table) - 1] * _ends_in_exact_sums(figures)
    named = [max(map(_statistic, cells)) for cells in texts.to_numpy().tolist()]
    runs = [list(rows) for _, rows in groupby(range(len(named)), lambda row: row > 0 and bool(named[row]))]

    def agree(samples: list[int], summaries: list[int]) -> bool:
        verdicts = [(named[row], _agrees(named[row], figures.iloc[row], figures.iloc[samples])) for row in summaries]
        sure = (agrees for name, agrees in verdicts if name not in ("std", "other"))  # spreads are of several kinds
        return any(agrees for _, agrees in verdicts) and all(sure)

    if len(runs) < 2:
        return []
    # Each group may have summaries of its own, and the last ones may be followed by those of the whole.
    if (
        all(agree(samples, summaries[:1]) for samples, summaries in zip(runs[::2], runs[1::2], strict=True))
        and runs[2:]
    ):
        return [row for summaries in runs[1::2] for row in summaries]
    closing = runs[-1]
    is_total = any(SUMMARY.fullmatch(str(cell)) and "total" in cell.lower() for cell in texts.to_numpy()[closing].flat)
    return closing if is_total or agree(list(range(closing[0])), closing) else []


def _statistic(cell: object) -> str:
    """The one that a cell names, as "A Total" and "Mean (n=5)" do."""
    found = _MENTIONED.search(str(cell))
    return str(found.lastgroup) if found else "other" * bool(SUMMARY.fullmatch(str(cell)))


def _agrees(statistic: str, row: pd.Series, samples: pd.DataFrame) -> bool:
    """In most columns; but one sum is enough, since few columns are worth adding up."""
    if statistic == "other" or len(samples) < 2:
        return False
    with np.errstate(all="ignore"):
        shown, true = row.to_numpy(float), samples.agg(statistic).to_numpy(float)
        close = np.isclose(shown, true, 0 if statistic in ("min", "max") else _ROUNDING, 0)
    return bool(close.any() if statistic == "sum" else 2 * close.sum() > np.isfinite(shown).sum())


def _ends_in_exact_sums(figures: pd.DataFrame) -> bool:
    """Under any label or none, that is beyond chance in columns that are not in proportion."""
    columns = [column.to_numpy() for _, column in figures.items()]
    with np.errstate(all="ignore"):
        summed = all(each[-1] and np.isclose(each[-1], np.nansum(each[:-1]), _EXACT, 0) for each in columns)
        shares = (each / each[-1] for each in columns)
        return summed and len(figures) > _FEWEST_SUMMED and not all(np.allclose(*pair) for pair in pairwise(shares))
