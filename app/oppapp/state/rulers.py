"""How the values of one variable are written down, and read when they are typed."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from oppcore.checks import LARGEST_VALUE, quote
from oppcore.fuzzy.numerals import number_text
from oppcore.problems.date_forms import DateForm

_MARKS = 2500  # that are told apart across a variable's range, at least
_DRAG_MARKS = 250  # about the pixels across a chart
_FEWEST_DIGITS, _ALL_DIGITS = 4, 15
_SHORT = 9  # digits: a value that has no more was typed, read from a file or is exact, and so is written whole
_WHOLE_UP_TO = 1e12  # below this, no digit before the point is dropped
_DUST = 1e-9  # what arithmetic leaves of a zero
_EXTRA_DIGITS = range(12)  # tried in turn, where the usual ones do not check out by hand


@dataclass(frozen=True, eq=False)
class Ruler:
    name: str
    low: float
    high: float
    log: bool = False
    dates: DateForm | None = None  # if its values are days

    def rounded(self, value: float, extra: int = 0) -> float:
        """As it is written: to a fine share of the range, and with ``extra`` digits more."""
        if not math.isfinite(value):
            return value
        if abs(value) <= _DUST * min(self.high - self.low, 1) * (not self.log):
            return 0.0
        if math.isclose(short := float(f"{value:.{_SHORT}g}"), value, rel_tol=1e-14):
            return short
        return round(float(value), self._written_decimals(value, extra))

    def reads_as(self, by_hand: float, value: float, extra: int = 0) -> bool:
        """Whether a calculator's result rounds to what is written for ``value``."""
        written = self.rounded(value, extra)
        of_a_short_one = len(np.format_float_positional(written, trim="-").partition(".")[2]) or -math.inf
        return abs(by_hand - written) <= 0.5 * 10.0 ** -max(self._written_decimals(written, extra), of_a_short_one)

    def near(self, by_hand: float, value: float) -> bool:
        """Whether the two differ by under half a mark, where no more digits are written to be checked."""
        return abs(by_hand - value) <= 0.5 * 10.0 ** -self._decimals(_MARKS)

    def _written_decimals(self, value: float, extra: int) -> int:
        """Extra ones bring all values to as many, so that the terms of a sum catch up with a small result."""
        of_its_own = _FEWEST_DIGITS - 1 - math.floor(math.log10(abs(value))) if 0 < abs(value) < math.inf else -math.inf
        of_the_range = max(self._decimals(_MARKS), 0 if abs(value) < _WHOLE_UP_TO else -math.inf)
        return int(max(of_the_range + extra, of_its_own + extra * self.log))

    def _decimals(self, marks: int) -> int:
        return -math.floor(math.log10(((self.high - self.low) or 1) / marks))

    def text(self, value: float, extra: int = 0) -> str:
        if self.dates is not None:
            return str(self.dates.texts(np.array([value]))[0])
        return number_text(self.rounded(value, extra), digits=_ALL_DIGITS)

    def difference(self, before: float, after: float, extra: int = 0) -> float:
        """Of the two as they are written, without the dust of binary fractions."""
        return float(Decimal(repr(self.rounded(after, extra))) - Decimal(repr(self.rounded(before, extra))))

    def snapped(self, value: float) -> float:
        """A round value near one that was dragged to, so that it can be copied into a calculator."""
        near = float(f"{value:.3g}") if self.log else round(float(value), self._decimals(_DRAG_MARKS))
        return min(max(near, self.low), self.high)

    def read(self, text: str) -> float:
        if self.dates is None:
            return read_number(text, f"{self.name} is")
        if math.isnan(days := self.dates.days(text := text.strip())):
            kind = "time" if self.dates.clock else "date"
            raise ValueError(f"{self.name} is {quote(text)}; type a {kind} such as {self.text(self.low)}.")
        return days

    def read_within(self, text: str) -> float:
        """An end may be typed as it is written, though that is rounded."""
        value = self.read(text)
        if not min(self.low, self.rounded(self.low)) <= value <= max(self.high, self.rounded(self.high)):
            ends = f"{self.text(self.low)} to {self.text(self.high)}"
            raise ValueError(f"{self.name} is {text.strip()}, where nothing is known; type a value from {ends}.")
        return min(max(value, self.low), self.high)


def read_number(text: str, subject: str) -> float:
    """A number or a multiple of π. ``subject`` begins the message if it is neither."""
    word = text.strip().lower().replace("−", "-")
    turns = re.fullmatch(r"([-+]?)([\d.]*)\*?(?:pi|π)(?:/([\d.]+))?", word)
    try:
        number = float(turns[1] + (turns[2] or "1")) * math.pi / float(turns[3] or 1) if turns else float(word)
    except ValueError, ZeroDivisionError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{subject} {quote(text)}, which is not a number; type one such as -2.5, 1e3 or 2*pi.")
    if abs(number) > LARGEST_VALUE:
        raise ValueError(f"{subject} {quote(text)}, which is too large; keep it within ±{LARGEST_VALUE:g}.")
    return number


def read_point(rulers: Sequence[Ruler], text: str) -> tuple[float, ...]:
    """'3.5, 7.6', '(3.5; 7.6)' or '3.5 7.6'."""
    bare = text.strip().strip("()[]")
    words = re.split(r"[,;]", bare) if re.search(r"[,;]", bare) or len(rulers) == 1 else bare.split()
    if len(words) != len(rulers):
        wanted = f"{len(rulers)} values with commas between, for " if len(rulers) > 1 else "one value, for "
        names = ", ".join(ruler.name for ruler in rulers)
        raise ValueError(f"The point is {quote(text)}; type {wanted}{names}. Write decimals with a point.")
    return tuple(ruler.read_within(word) for ruler, word in zip(rulers, words, strict=True))


def digits_until(agrees: Callable[[int], bool]) -> int:
    """The fewest extra digits with which a check by hand comes out right; none if it never does."""
    return next((extra for extra in _EXTRA_DIGITS if agrees(extra)), 0)


def rounded(rulers: Iterable[Ruler], values: Iterable[float], extra: int = 0) -> list[float]:
    return [ruler.rounded(value, extra) for ruler, value in zip(rulers, values, strict=True)]


def named_values(rulers: Iterable[Ruler], values: Iterable[float], extra: int = 0) -> str:
    """'x1 = 3.5, x2 = 7.6'."""
    return ", ".join(f"{ruler.name} = {ruler.text(value, extra)}" for ruler, value in zip(rulers, values, strict=True))
