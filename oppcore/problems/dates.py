"""Dates as an input: days since 1970 for the learner."""

import re

import numpy as np
lazy import pandas as pd

from oppcore.checks import Array, quote
from oppcore.problems.lines import place_of

SECONDS_PER_DAY = 86_400
_CELLS_SEARCHED = 1000  # for a date, before a column counts as labels
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}|(?:\d\d?[- ])?{_MONTH}[- ](?:\d\d?,? )?\d{{2,4}}"
)
_DATE = re.compile(rf"\d{{4}}-(?:0\d|1[012])|(?:{_DAY})(?P<time>[T ]\d\d?:\d\d.*)?", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d{1,5}) days?,? )?(\d{1,6}):([0-5]\d):([0-5]\d(?:\.\d+)?)")  # 1:10 may be a ratio
_BY_YEAR = ["%Y/%m/%d", "%Y.%m.%d", "%b %Y", "%B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"]
_BY_DAY = ["%d.%m.", "%d/%m/", "%m/%d/", "%d-%m-", "%m-%d-", "%d %b ", "%d %B ", "%d-%b-"]
_DAY_FORMATS = [*_BY_YEAR, *(start + year for start in _BY_DAY for year in ("%Y", "%y"))]
_SHORT_YEAR_FIRST = ["%y/%m/%d", "%y-%m-%d", "%y.%m.%d"]  # never read so, but 26/03/05 may mean it
_FAR_WIDER = 2  # times: read in the wrong order, successive days become years
_TIME_FORMATS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]


def looks_like_date(cell: object) -> bool:
    """A time without a date counts too."""
    return bool(_DATE.fullmatch(text := str(cell).strip()) or _CLOCK.fullmatch(text))


def first_cell(column: pd.Series) -> str:
    """The first with a digit, since a gap may be spelled NA."""
    return next((cell.strip() for cell in map(str, column.iloc[:_CELLS_SEARCHED]) if re.search(r"\d", cell)), "")


def holds_dates(column: pd.Series) -> bool:
    return looks_like_date(first_cell(column)) if column.dtype.kind in "Om" else column.dtype.kind == "M"


def holds_clock_times(column: pd.Series) -> bool:
    return bool(_CLOCK.fullmatch(first_cell(column)))


def as_days(table: pd.DataFrame, name: str) -> Array:
    """Cells without a digit are NaN. Times with a zone are taken to UTC, and those without a date count from 0."""
    column = table[name]
    if column.dtype.kind == "M":
        dates = pd.to_datetime(column, utc=True)
    else:
        cells = column.astype(str).where(column.astype(str).str.contains(r"\d", na=False))
        if holds_clock_times(column):
            return _clock_days(table, name, cells)
        dates = _parse(table, name, cells)
    return (dates.dt.tz_localize(None).to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def _refuse(table: pd.DataFrame, name: str, faulty: np.ndarray, fault: str) -> None:
    if faulty.any():
        row = int(faulty.argmax())
        raise ValueError(
            f"In column {quote(name)}, {place_of(table, row)} holds {quote(str(table[name].iloc[row]))}, which {fault}."
        )


def _clock_days(table: pd.DataFrame, name: str, cells: pd.Series) -> Array:
    days, filled = np.array([days_on_clock(str(cell)) for cell in cells]), cells.notna().to_numpy()
    _refuse(table, name, np.isnan(days) & filled, "is no time such as 00:05:00")
    falls = np.diff(days[filled], prepend=0)
    if (falls < 0).sum() == 1 and days[filled][-1] < days[filled][0] < 1:  # a log that runs into the next day
        filled = filled.copy()
        filled[filled] = falls < -0.5
        _refuse(table, name, filled, "seems to be past midnight. Write the date too, as in 2026-03-01 00:05:00")
    return days


def days_on_clock(text: str) -> float:
    if not (parts := _CLOCK.fullmatch(text.strip())):
        return np.nan
    days, hours, minutes, seconds = map(float, parts.groups("0"))
    return days + (3600 * hours + 60 * minutes + seconds) / SECONDS_PER_DAY


def _parse(table: pd.DataFrame, name: str, cells: pd.Series) -> pd.Series:
    def read(cells: pd.Series, day: str) -> pd.Series:
        """Each cell may give its time in another way, or none: spreadsheets leave out midnight."""
        forms = [day] if day == "ISO8601" else [day + time for time in _TIME_FORMATS]
        forms.sort(key=lambda form: pd.to_datetime(first, format=form, errors="coerce", utc=True).isna().all())
        dates = pd.Series(pd.NaT, cells.index, "datetime64[us, UTC]")
        for form in forms:
            if (left := dates.isna() & cells.notna()).any():
                dates[left] = pd.to_datetime(cells[left], format=form, errors="coerce", utc=True).dt.as_unit("us")
        return dates

    def readings(days: list[str]) -> list[pd.Series]:
        return [read(cells, day) for day in days if read(first, day).notna().all()]

    cells = cells.reset_index(drop=True)
    filled, first = cells.notna().to_numpy(), cells.dropna().iloc[:1]
    days = ["ISO8601"] if re.match(r"\d{4}-", first.iloc[0]) else _DAY_FORMATS
    usual = readings(days) or [read(cells, days[0])]
    best = max(usual, key=lambda dates: dates.count())
    year_first = [dates for dates in readings(_SHORT_YEAR_FIRST) if not _less_likely(dates.dropna(), best.dropna())]

    def disputed(rivals: list[pd.Series]) -> np.ndarray:
        return filled & np.any([dates != best for dates in rivals if dates.count() == filled.sum()], axis=0)

    for faulty, fault in (
        (disputed(year_first), "is ambiguous: the year may come first or last"),
        (best.isna().to_numpy() & filled, "is no date of the same form as the others"),
        (disputed(usual), "is ambiguous: the day or the month may come first"),
    ):
        _refuse(table, name, faulty, f"{fault}. Write dates as 2026-03-01")
    return best


def _less_likely(dates: pd.Series, others: pd.Series) -> bool:
    """Whether a reading leaves the rows out of order where another does not, or else spreads them far wider."""
    if len(others) < len(dates):
        return False
    ordered, others_ordered = (each.is_monotonic_increasing or each.is_monotonic_decreasing for each in (dates, others))
    wider = dates.max() - dates.min() > _FAR_WIDER * (others.max() - others.min())
    return bool(wider if ordered == others_ordered else others_ordered)
