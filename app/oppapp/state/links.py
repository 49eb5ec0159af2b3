"""The screen as a URL query, and back."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

import param

from oppapp.state.choices import CHOICES
from oppapp.state.lab import RunRequest
from oppapp.state.lessons import LESSONS
from oppapp.state.pace import NORMAL_SPEED, SPEEDS
from oppapp.state.rulers import read_number
from oppapp.state.scene import ERROR_MODES, WORDINGS, Focus
from oppapp.state.settings import SETTINGS, parse
from oppcore.checks import look_up, quote
from oppcore.problems.limits import MAX_INPUTS

PAGES = {
    "lab": "Lab",
    "ask": "Ask",
    "rules": "Rules",
    "data": "Your data",
    "paper": "Paper",
    "optimise": "Optimise",
    "export": "Export",
}
_WHOLE = param.Integer(bounds=(0, 10**9))
_INPUT_NUMBER = param.Integer(1, bounds=(1, MAX_INPUTS))


@dataclass(frozen=True)
class Link:
    request: RunRequest
    page: str = "lab"
    choices: Mapping[str, Any] = field(default_factory=dict)
    lesson: str = ""
    speed: int = NORMAL_SPEED
    dark: bool = False

    def query(self) -> str:
        focus, plain = self.request.focus or Focus(), Focus()
        fields = {
            "function": self.request.settings.function if self.lesson else None,  # see `read_link`
            **self.request.settings.differences(),
            # By name, so that opening the link says what it lacks.
            **{name: own.name for name, own in self.request.settings.own().items()},
            "step": self.request.step,
            "x": ",".join(map(repr, focus.point)) if focus.point else None,
            "row": focus.row,
            "target": ",".join("" if value is None else repr(value) for value in focus.target) or None,
            "locked": ",".join(str(axis + 1) for axis in focus.locked) or None,
            "rule": focus.rule,
            "axes": None if focus.axes == plain.axes else ",".join(str(axis + 1) for axis in focus.axes),
            "errors": None if focus.errors == plain.errors else focus.errors,
            "wording": None if focus.wording == plain.wording else focus.wording,
            "page": None if self.page == "lab" else self.page,
            **{name: CHOICES[name].text(value) for name, value in self.choices.items()},
            "lesson": self.lesson or None,
            "speed": None if self.speed == NORMAL_SPEED else SPEEDS[self.speed],
            "theme": "dark" if self.dark else None,
        }
        query = urlencode({name: value for name, value in fields.items() if value is not None}, safe=",")
        return f"?{query}" if query else ""


def read_link(fields: Mapping[str, str]) -> tuple[Link, str]:
    """The link made of the good fields, and what is wrong with the others.

    They change a lesson's own screen, unless they name a function: then they describe the whole screen.
    """
    link, complaints = Link(RunRequest()), []
    if "function" not in fields:
        with suppress(ValueError):  # there is none, or it is reported below
            lesson = look_up(LESSONS, fields.get("lesson"), "lesson")
            link = Link(lesson.request, lesson.page)
    for name, text in fields.items():
        try:
            link = _with_field(link, name, text)
        except ValueError as error:
            complaints.append(str(error))
    return link, f"Part of the link was left out. {' '.join(complaints[:5])}" if complaints else ""


def _with_field(link: Link, name: str, text: str) -> Link:
    if name == "step":
        return replace(link, request=replace(link.request, step=parse(_WHOLE, name, text)))
    if name == "page":
        return replace(link, page=parse(param.Selector(objects=list(PAGES)), name, text))
    if name in _FOCUS_READERS:
        part, read = _FOCUS_READERS[name]
        return replace(
            link, request=replace(link.request, focus=replace(link.request.focus or Focus(), **{part: read(text)}))
        )
    if name in CHOICES:
        return replace(link, choices={**link.choices, name: CHOICES[name].read(name, text)})
    if name in SETTINGS:
        return replace(link, request=replace(link.request, settings=link.request.settings.changed(**{name: text})))
    if name == "lesson":
        return replace(link, lesson=parse(param.Selector(objects=list(LESSONS)), name, text))
    if name == "speed":
        return replace(link, speed=look_up({word: speed for speed, word in SPEEDS.items()}, text, name))
    if name == "theme":
        return replace(link, dark=text == "dark")
    if name.startswith("bokeh-"):  # Panel's own
        return link
    raise ValueError(f"There is no setting called {quote(name)}.")


def _point(text: str) -> tuple[float, ...]:
    try:
        point = tuple(float(word) for word in text.split(",")[:MAX_INPUTS])
    except ValueError:
        point = (math.nan,)
    if not all(map(math.isfinite, point)):
        raise ValueError(f"x is {quote(text)}; give one number per input, with commas between.")
    return point


def _target(text: str) -> tuple[float | None, ...]:
    target = tuple(read_number(word, "target is") if word.strip() else None for word in text.split(",")[:MAX_INPUTS])
    return target if any(value is not None for value in target) else ()


def _locked(text: str) -> tuple[int, ...]:
    return tuple(sorted({parse(_INPUT_NUMBER, "locked", word) - 1 for word in text.split(",")[:MAX_INPUTS]}))


def _axes(text: str) -> tuple[int, int]:
    first, _, second = text.partition(",")
    across, up = (parse(_INPUT_NUMBER, "axes", word) - 1 for word in (first, second))
    if across == up:
        raise ValueError(f"axes is {quote(text)}; give two different inputs.")
    return across, up


_FOCUS_READERS = {
    "x": ("point", _point),
    "row": ("row", lambda text: parse(_WHOLE, "row", text)),
    "target": ("target", _target),
    "locked": ("locked", _locked),
    "rule": ("rule", lambda text: parse(_WHOLE, "rule", text)),
    "axes": ("axes", _axes),
    "errors": ("errors", lambda text: parse(param.Selector(objects=list(ERROR_MODES)), "errors", text)),
    "wording": ("wording", lambda text: parse(param.Selector(objects=list(WORDINGS)), "wording", text)),
}
