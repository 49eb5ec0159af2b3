"""A chart's axes on a sheet: ticks, their numbers, and the labels."""

import math
from dataclasses import replace

import numpy as np

from oppapp.charts.chart import Axis, Chart
from oppapp.charts.printed.sheet import FAINT, QUIET, Box, Font, Sheet, width_of
from oppcore.fuzzy.numerals import superscript

NUMBERS, LABELS, TITLES = Font(9.5, QUIET), Font(10.5), Font(10.5, bold=True)
_TICK, _LINE = 3.5, 16  # a tick's length; the room for a line of text
_SPACING_ACROSS, _SPACING_UP = 52, 30  # the least room for a number
_FEWEST_DECADES = 2  # a shorter log axis also numbers 2 and 5
_SLANT = 45  # degrees, for names that do not fit side by side


def ticks_of(axis: Axis, most: float) -> list[tuple[float, str]]:
    """How far along the axis each tick lies, and what it says."""
    if axis.names:
        return [(float(axis.share(value)), name) for value, name in axis.names]
    (start, end), log = sorted(axis.ends), axis.scale.log
    by_decades = log and end - start >= _FEWEST_DECADES
    if log and not by_decades:
        rungs = np.outer(10.0 ** np.arange(math.floor(start), math.ceil(end) + 1), (1, 2, 5)).ravel()
        ticks = [(float(share), f"{rung:g}") for share, rung in zip(axis.share(rungs), rungs, strict=True)]
        if len(ticks := [tick for tick in ticks if 0 <= tick[0] <= 1]) > 2:
            return ticks
        start, end = sorted(axis.range)
    least = max((end - start) / max(most, 2), int(by_decades or axis.whole)) or 1
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(times * decade for times in (1, 2, 5, 10) if times * decade >= least)
    places = step * np.arange(math.ceil(start / step - 1e-9), math.floor(end / step + 1e-9) + 1)
    values = 10**places if by_decades else places
    texts = _decades(places) if by_decades else _evenly(places, step)
    return [
        (float(axis.share(value)), "0" if axis.scale.zero and value < 2 * axis.scale.zero else text.replace("-", "−"))
        for value, text in zip(values, texts, strict=True)
    ]


def _decades(powers: np.ndarray) -> list[str]:
    if powers.min(initial=0) >= -3 and powers.max(initial=0) <= 4:
        return [f"{10**power:g}" for power in powers]
    return [f"10{superscript(round(power))}" for power in powers]


def _evenly(values: np.ndarray, step: float) -> list[str]:
    """With just the digits that tell neighbours apart."""
    last, first = (math.floor(math.log10(size) + 1e-9) for size in (step, np.abs(values).max(initial=step)))
    if -4 <= first < 7 or last < 3 <= first - last:
        return [f"{value:.{max(-last, 0)}f}" if value else "0" for value in values]
    parts = (f"{value:.{first - last}e}".split("e") for value in values)
    return [f"{digits}×10{superscript(int(power))}" if float(digits) else "0" for digits, power in parts]


def _ticks_up(chart: Chart, height: float) -> list[tuple[float, str]]:
    return ticks_of(chart.y, height / _SPACING_UP)


def _ticks_across(chart: Chart, width: float) -> tuple[list[tuple[float, str]], float]:
    """The ticks, and the extra depth that they take if they are slanted."""
    ticks = ticks_of(chart.x, width / _SPACING_ACROSS)
    widest = max((width_of(text, NUMBERS) for _, text in ticks), default=0)
    room = width * np.diff([share for share, _ in ticks]).min(initial=1)
    return ticks, 0 if widest + _TICK < room else widest * math.sin(math.radians(_SLANT))


def room_to_the_left(chart: Chart, height: float) -> float:
    return max((width_of(text, NUMBERS) for _, text in _ticks_up(chart, height)), default=0) + _LINE + 4 * _TICK


def room_above(chart: Chart) -> float:
    return _LINE + _TICK if chart.title else _TICK


def room_below(chart: Chart, width: float) -> float:
    numbers = _LINE + _ticks_across(chart, width)[1] if chart.x.numbered else 0
    return 2 * _TICK + numbers + _LINE * bool(chart.x.label)


def _shrunk(font: Font, text: str, room: float) -> Font:
    return replace(font, size=font.size * min(1, room / (width_of(text, font) or 1)))


def draw_axes(sheet: Sheet, chart: Chart, frame: Box, left: float) -> None:
    """``left`` is where the room for the upright axis starts."""
    across, slanted = _ticks_across(chart, frame.width)
    for share, text in across:
        x = frame.left + share * frame.width
        sheet.line([x, x], [frame.bottom, frame.bottom + _TICK], QUIET)
        if chart.x.numbered:
            look = ("right", _SLANT) if slanted else ("center", 0)
            sheet.text(x, frame.bottom + _TICK + _LINE / (3 if slanted else 2), text, NUMBERS, *look)
    for share, text in _ticks_up(chart, frame.height):
        y = frame.bottom - share * frame.height
        sheet.line([frame.left, frame.right], [y, y], FAINT, 0.4, alpha=0.6)
        sheet.line([frame.left - _TICK, frame.left], [y, y], QUIET)
        sheet.text(frame.left - 2 * _TICK, y, text, NUMBERS, "right")
    sheet.line([frame.left, frame.left, frame.right], [frame.top, frame.bottom, frame.bottom], QUIET)
    middle, below = frame.left + frame.width / 2, frame.bottom + room_below(chart, frame.width) - _LINE / 2 - _TICK
    sheet.text(middle, below, chart.x.label, _shrunk(LABELS, chart.x.label, frame.width), "center")
    upright = _shrunk(LABELS, chart.y.label, frame.height + _LINE)
    sheet.text(left + _LINE / 2, frame.top + frame.height / 2, chart.y.label, upright, "center", turn=90)
    sheet.text(frame.left, frame.top - _TICK - _LINE / 2, chart.title, _shrunk(TITLES, chart.title, frame.width))
