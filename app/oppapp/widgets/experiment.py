"""Controls for a page's choices, and a long experiment whose results always say which choices made them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from oppapp.charts.markup import join, tag
from oppapp.state.choices import CHOICES
from oppapp.state.lab import LabState
from oppapp.widgets.inputs import Buttons, Menu, switch
from oppapp.widgets.task import Task
from oppapp.widgets.text import Text
from oppapp.widgets.workspace import Workspace

_STALE = "The results below are not of the choices above. Press Run to get those."


class ChoiceControl:
    """One of `CHOICES` as ``widgets``: a menu, a switch, or a switch for each option."""

    def __init__(self, lab: LabState, name: str, **params: Any) -> None:
        self._lab, self._name = lab, name
        self._choice = choice = CHOICES[name]
        if choice.several:
            self.widgets = [switch(label, "", self._choose_ticked, **params) for label in choice.options.values()]
        elif set(choice.options.values()) == {"off", "on"}:
            self.widgets = [switch(choice.label, choice.help, self._choose, **params)]
        else:
            self.widgets = [Menu(choice.label, choice.options, choice.help, self._choose, **params)]

    def show(self, value: Any, among: Iterable[Any] = ()) -> None:
        """``among`` limits a menu to some of its options."""
        if among:
            self.widgets[0].offer({option: self._choice.options[option] for option in among})
        values = [option in value for option in self._choice.options] if self._choice.several else [value]
        for widget, each in zip(self.widgets, values, strict=True):
            widget.value = each

    def _choose(self, value: Any) -> None:
        self._lab.choose(**{self._name: value})

    def _choose_ticked(self, _: bool) -> None:
        ticks = zip(self._choice.options, self.widgets, strict=True)
        self._choose(tuple(option for option, widget in ticks if widget.value))


class Experiment:
    """It runs when first asked and on Run; if ``eager``, also whenever it is asked something else.

    ``work`` gets the job and what was asked, in a thread. ``show`` gets its result, and returns the settings in words.
    """

    def __init__(
        self,
        workspace: Workspace,
        run_name: str,
        work: Callable[..., Any],
        show: Callable[[Any], str],
        *,
        eager: bool = False,
    ) -> None:
        self._work, self._show, self._eager = work, show, eager
        self._asked: Mapping[str, Any] | None = None
        self._answered: Mapping[str, Any] | None = None
        self._settings = ""
        self.task = Task(workspace.updates)
        self.button = Buttons({run_name: self.run}, labels={run_name: "Run"}, width=70, margin=(21, 0, 0, 0))
        self.made_with = Text()

    def ask(self, asked: Mapping[str, Any]) -> None:
        before, self._asked = self._asked, asked
        if before is None or (self._eager and asked != before):
            self.run()
        self._say_settings()

    def run(self) -> None:
        asked = self._asked or {}
        self.task.start(lambda job: self._work(job, **asked), partial(self._finish, asked), "Running")

    def _finish(self, asked: Mapping[str, Any], result: Any) -> None:
        self._answered, self._settings = asked, self._show(result)
        self._say_settings()

    def _say_settings(self) -> None:
        if self._answered is not None:
            stale = tag("p", _STALE, class_="note remark") if self._answered != self._asked else ""
            self.made_with.show(join([stale, tag("p", tag("b", "Measured with: "), self._settings, class_="made")]))
