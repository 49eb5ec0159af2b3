"""Numbers and lists as text, with no more digits than a reader needs."""

import math
from collections.abc import Iterable

_MOST_DIGITS = 15  # all that a double holds
_LONGEST_PLAIN = 1e7  # 12300 reads better than 1.23e+04, but longer runs of zeros do not
_DUST = 1e-12  # of a range: what arithmetic leaves of a zero
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number_text(value: float, resolution: float = 0.0, digits: int = 4) -> str:
    """``digits`` digits, or more if they are needed to tell apart values that are ``resolution`` apart.

    >>> number_text(-12345.6), number_text(2001.26, resolution=0.5)
    ('−12350', '2001.26')
    """
    if value and resolution > 0 and math.isfinite(ratio := abs(value) / resolution) and ratio > 0:
        digits = min(max(math.ceil(math.log10(ratio)) + digits - 2, digits), _MOST_DIGITS)
    text = f"{value + 0.0:.{digits}g}"
    if "e+" in text and abs(value) < _LONGEST_PLAIN:
        text = f"{float(text):.0f}"
    return text.replace("-", "−", int(value < 0))


def rough_text(value: float, resolution: float = 0.0) -> str:
    """A number to be read aloud: three digits or what ``resolution`` needs, but none far below that.

    >>> rough_text(-0.00708, 0.3), rough_text(1e-17, 1), rough_text(2001.26, 5)
    ('−0.007', '0', '2001')
    """
    if 0 < resolution < math.inf:
        value = round(float(value), 2 - math.floor(math.log10(resolution)))
    return number_text(value, resolution, digits=3)


def place_text(value: float, low: float, high: float) -> str:
    """A value of an input that runs from ``low`` to ``high``. Near a low end of 0 it may be one of several decades.

    >>> place_text(3.16e-8, 0, 1e-3), place_text(20525.5, 20513, 20543), place_text(0.003, -5, 5)
    ('3.16e-08', '20526', '0')
    """
    span = high - low
    is_small_dose = low == 0 and _DUST * span < value < span / 100
    return rough_text(value, span) if low <= 0 <= high and not is_small_dose else number_text(value, span / 10, 3)


def percent_text(share: float) -> str:
    return f"{number_text(100 * share, digits=2)}%"


def count_text(count: int, noun: str) -> str:
    """'1 sample', '1,200 samples'."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def list_text(words: Iterable[str]) -> str:
    """'a', 'a and b', 'a, b and c'."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def superscript(power: int) -> str:
    return str(power).translate(_RAISED)


def sum_text(parts: Iterable[tuple[float, str]], start: str = "") -> str:
    """Write start + Σ coefficient·factor.

    >>> sum_text([(-2.5, "a"), (1, "b")])
    '−2.5·a + b'
    """
    text = start
    for coefficient, factor in parts:
        size = number_text(abs(coefficient))
        sign = (" − " if coefficient < 0 else " + ") if text else "−" * int(coefficient < 0)
        text += sign + (factor if size == "1" else f"{size}·{factor}")
    return text


def offset_text(name: str, origin: float, resolution: float) -> str:
    """'(x − 3)': consequents are written around the rule's centre, where rounding does least harm."""
    return f"({name} {'−' if origin > 0 else '+'} {number_text(abs(origin), resolution)})" if origin else name
