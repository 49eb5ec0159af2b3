"""The learner's days as dates or times again, written as the table wrote them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
lazy import pandas as pd

from oppcore.checks import Array
from oppcore.problems.dates import SECONDS_PER_DAY, days_on_clock, first_cell, holds_clock_times

_ZONE = re.compile(r":\d\d(?:\.\d+)? ?(?:Z|([-+]\d\d):?(\d\d)?)$")


@dataclass(frozen=True)
class DateForm:
    """How the days of a column are written in answers."""

    unit: str  # "D", "s" or "ms"
    zone: str = ""  # such as "+01:00"
    clock: bool = False  # whether there is no date, as in 00:05:00

    @classmethod
    def of(cls, column: pd.Series, days: Array) -> DateForm:
        """To the day if all are whole days, and otherwise to the second or finer; in the zone of the first."""
        seconds, clock = days * SECONDS_PER_DAY, holds_clock_times(column)
        zone = _ZONE.search(first_cell(column))
        if (days % 1 == 0).all() and not (zone or clock):
            return cls("D")
        unit = "s" if np.allclose(seconds, seconds.round(), rtol=0, atol=1e-4) else "ms"
        return cls(unit, f"{zone[1] or '+00'}:{zone[2] or '00'}" if zone else "", clock)

    def texts(self, days: Array) -> list[str | None]:
        per_day = {"D": 1, "s": SECONDS_PER_DAY, "ms": 1000 * SECONDS_PER_DAY}[self.unit]
        ticks = ((days + _days_ahead(self.zone)) * per_day).round()
        texts = np.datetime_as_string(ticks.astype(f"datetime64[{self.unit}]")).tolist()
        if self.clock:  # the hours go on past 24
            hours = np.nan_to_num(ticks // (per_day / 24))
            return [None if text == "NaT" else f"{h:02.0f}{text[13:]}" for h, text in zip(hours, texts, strict=True)]
        return [None if text == "NaT" else text.replace("T", " ") + self.zone for text in texts]

    def days(self, text: str) -> float:
        """Of a text written as `texts` writes it, with or without the zone; NaN for any other."""
        if self.clock:
            return days_on_clock(text)
        try:
            moment = datetime.fromisoformat(text + "-01" * bool(re.fullmatch(r"\d{4}-\d\d", text)))
        except ValueError:
            return np.nan
        ahead = _days_ahead(self.zone) if moment.tzinfo is None else 0
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / SECONDS_PER_DAY - ahead


def _days_ahead(zone: str) -> float:
    return (datetime.strptime(zone or "Z", "%z").utcoffset() or timedelta()) / timedelta(days=1)
