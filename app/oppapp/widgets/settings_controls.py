"""The controls for the settings, made from their parameters."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import param

from oppapp.state.lab import LabState
from oppapp.state.settings import (
    FILE,
    FORMULA,
    MAX_BUDGET,
    NOTHING,
    SETTINGS,
    UNFORGETTING,
    USUAL_MEMORY,
    method_choices,
)
from oppapp.widgets.inputs import Menu, Slider, TextField, switch
from oppcore.analysis.rule_limits import RULE_LIMITS
from oppcore.opposites.methods import Method, get_method
from oppcore.opposites.schemes import SCHEMES, Scheme, get_scheme
from oppcore.problems.catalogue import get_problem
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem
from oppcore.problems.timeline import CHANGES

SLIDER_STOPS: dict[str, tuple[float, ...]] = {
    "clusters": (0, *RULE_LIMITS),
    "budget": (10, 20, 50, 100, 150, 200, 300, 500, 1000, 2000, MAX_BUDGET),
    "first_batch": (2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000),
    "noise": (0.0, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2),
}
_DEGREES = {
    "auto": "auto: the simplest that fits",
    "0": "0: constant",
    "1": "1: linear",
    "2": "2: quadratic",
    "3": "3: cubic",
}
_MEMORIES = {
    USUAL_MEMORY: "the usual",
    "auto": "notice changes",
    "all": "never forget",
    "30": "the last 30",
    "100": "the last 100",
}


class SettingsControls:
    """One widget per named setting, each with a line that explains it."""

    def __init__(self, lab: LabState, names: Iterable[str]) -> None:
        self._lab = lab
        self._stops: dict[str, list[float]] = {}
        self._drawn: tuple | None = None
        self.widgets = {name: self._make(name) for name in names}
        self.draw()

    def _make(self, name: str) -> Any:
        setting, configure = SETTINGS[name], partial(self._configure, name)
        if name in SLIDER_STOPS:
            return Slider(setting.label, lambda stop: configure(self._stops[name][stop]))
        if isinstance(setting, param.Boolean):
            return switch(setting.label, "", configure)
        if isinstance(setting, param.Integer):
            return TextField(setting.label, setting.doc, configure)
        return Menu(setting.label, self._choices(name), "", configure)

    def _choices(self, name: str) -> dict[Any, str]:
        """A notebook's own problem, methods and scheme stay on offer beside the built-in ones."""
        own = self._lab.settings.own().values()
        settings = self._lab.settings
        if name == "change":
            return {choice: choice for choice in (NOTHING, *CHANGES, settings.change)}
        if name == "memory":
            return _MEMORIES | {settings.memory: _MEMORIES.get(settings.memory, f"the last {settings.memory}")}
        if name == "degree":
            return {choice: _DEGREES.get(choice, choice) for choice in SETTINGS[name].objects}
        if name == "scheme":
            return {**{key: key for key in SCHEMES}, **{each: each.name for each in own if isinstance(each, Scheme)}}
        if name in ("method", "compare"):
            methods = method_choices(*(each for each in own if isinstance(each, Method)))
            return (
                {NOTHING: "nothing", **methods, UNFORGETTING: "the same, never forgetting"}
                if name == "compare"
                else methods
            )
        labels = {
            FORMULA: "your formula",
            FILE: "your problem" if isinstance(self._lab.request.own, Problem) else "your file",
        }
        return {choice: labels.get(choice, choice) for choice in SETTINGS[name].objects}

    def _configure(self, name: str, value: Any) -> None:
        try:
            self._lab.configure(**{name: value})
        except ValueError as error:
            self._lab.message = str(error)

    @property
    def _file(self) -> Dataset | None:
        own = self._lab.request.own
        return own if self._lab.settings.function == FILE and isinstance(own, Dataset) else None

    def _slider_state(self, name: str, value: float) -> dict[str, Any]:
        """The stops include the present value, even if a link gave an unusual one."""
        stops = set(SLIDER_STOPS[name])
        if name == "budget" and self._file:
            rows = len(self._file.y)
            stops = {stop for stop in (*stops, 20_000, 100_000) if stop < rows} | {rows}
        self._stops[name] = ordered = sorted({*stops, value})
        text = f"{100 * value:g}%" if name == "noise" else f"{value:,}" if value else "auto"
        return {"last": len(ordered) - 1, "position": ordered.index(value), "text": text}

    def draw(self) -> None:
        drawn = self._lab.request, self._lab.snapshot and self._lab.snapshot.run
        if drawn == self._drawn:
            return
        self._drawn = drawn
        for name, widget in self.widgets.items():
            value = getattr(self._lab.settings, name)
            if name in ("change", "memory"):  # a link or a button can give a value that was not on offer
                widget.offer(self._choices(name))
            if name in SLIDER_STOPS:
                widget.param.update(**self._slider_state(name, value))
            else:
                widget.value = str(value) if isinstance(widget, TextField) else value
            idle = self._why_idle(name)
            widget.param.update(help=idle or self._explanation(name), disabled=bool(idle))

    def _why_idle(self, name: str) -> str:
        """Why the setting can change nothing just now."""
        if name in ("noise", "design", "ends", "known_range", "change") and self._file:
            return "No effect: this is a file, not a function."
        if name == "shuffle" and not self._file:
            return "No effect: this is a function, not a file."
        if name == "degree" and "inverse" not in (self._lab.settings.method, self._lab.settings.compare):
            return "No effect: only the solved rules have a choice of degree."
        if name == "ends" and self._lab.snapshot and not self._lab.snapshot.scene.one_input:
            return "No effect: only one input has two ends."
        return ""

    def _explanation(self, name: str) -> str:
        request = self._lab.request
        settings = request.settings
        if name == "function" and settings.function not in (FORMULA, FILE):
            problem = get_problem(settings.function)
            return f"{'y = ' * (problem.n_outputs == 1)}{problem.formula}. {problem.summary}".replace("*", "·")
        if name == "function":
            own_problem = settings.function == FILE and isinstance(request.own, Problem)
            return repr(request.own) if own_problem else "Change it on the Your data page."
        if name == "change":
            return f"{CHANGES.get(settings.change, '')} Or press Change f at any moment.".strip()
        if name == "memory" and settings.memory == USUAL_MEMORY:
            return "A file's rows are all trusted." if self._file else "Old samples are dropped once f has changed."
        if name == "memory" and self._file:
            return "With shuffling off, the rows are a stream in time."
        alone = self._lab.snapshot and len(self._lab.snapshot.scene.models) == 1
        if name == "compare" and settings.compare == UNFORGETTING and alone:
            return "No effect: the method forgets nothing as it is."
        if name == "compare" and settings.compare == settings.method:
            return "No effect: it is the same as the method."
        if name in ("budget", "first_batch") and settings.learns_all_at_once:
            return "The first batch takes the whole budget, so Play shows only the last few."
        if name == "scheme":
            scheme = get_scheme(settings.scheme)
            return f"{scheme.formula}. {scheme.summary}"
        return get_method(settings.method).summary if name == "method" else SETTINGS[name].doc
