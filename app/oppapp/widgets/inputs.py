"""Sliders, menus, switches, text fields and buttons that report only what the visitor does.

Material's send back values that the server gave them, so a late one looks like a drag. Each also adds about
50 ms to opening the page, and 1.4 MB to a notebook.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import param

from oppapp.runtime.components import Component, OverridableComponent


def _ignore(value: Any) -> None:
    pass


class _Labelled(Component):
    script, style = "slider.js", "controls.css"

    label = param.String("")
    help = param.String("")
    disabled = param.Boolean(False)

    def __init__(self, label: str, **params: Any) -> None:
        sizing = None if "width" in params else "stretch_width"
        super().__init__(label=label, **{"margin": (4, 0), "sizing_mode": sizing, **params})


class Slider(_Labelled, OverridableComponent):
    """Positions run from 0 to ``last``; ``text`` says what the present one means."""

    kind = param.String("slider")
    text = param.String("")
    position = param.Integer(0)
    last = param.Integer(1)
    choices = param.List([])

    def __init__(self, label: str, on_move: Callable[[int], Any], **params: Any) -> None:
        super().__init__(label, **params)
        self._on_move = on_move

    def receive(self, message: dict[str, Any]) -> None:
        if isinstance(message.get("position"), int):
            self.position = min(max(message["position"], 0), self.last)
            self._on_move(self.position)


class Menu(Slider):
    """``options`` maps each value to its label, or lists the values."""

    def __init__(
        self,
        label: str,
        options: Mapping[Any, str] | Iterable[Any],
        help: str = "",
        on_choice: Callable[[Any], Any] = _ignore,
        value: Any = None,
        **params: Any,
    ) -> None:
        super().__init__(label, lambda position: on_choice(self.value), **{"help": help, "kind": "menu", **params})
        self.offer(options)
        if value is not None:
            self.value = value

    def offer(self, options: Mapping[Any, str] | Iterable[Any]) -> None:
        labelled = options if isinstance(options, Mapping) else {value: str(value) for value in options}
        self._values = list(labelled)
        self.param.update(choices=list(labelled.values()), last=len(labelled) - 1)

    @property
    def value(self) -> Any:
        return self._values[self.position]

    @value.setter
    def value(self, value: Any) -> None:
        self.change(position=self._values.index(value))


def switch(label: str, help: str, on_choice: Callable[[bool], Any], **params: Any) -> Menu:
    return Menu(label, (False, True), help, on_choice, kind="switch", **params)


class TextField(_Labelled):
    """``on_change`` hears of finished edits, ``on_enter`` of the Enter key. ``typed`` follows every key."""

    script = "text_field.js"

    value = param.String("")

    def __init__(
        self,
        label: str,
        help: str,
        on_change: Callable[[str], Any] = _ignore,
        on_enter: Callable[[str], Any] = _ignore,
        **params: Any,
    ) -> None:
        super().__init__(label, help=help, **params)
        self._listeners = {"change": on_change, "enter": on_enter}
        self.typed = self.value

    def receive(self, message: dict[str, Any]) -> None:
        self.typed = str(message.get("text", ""))
        if listener := self._listeners.get(str(message.get("event"))):
            self.value = self.typed
            listener(self.value)


class Buttons(Component):
    """A row of buttons, one per action. ``look`` is filled, outlined, plain, choice or tabs.

    An action's name is also its label, unless ``labels`` gives a shorter one. ``chosen`` names the one shown pressed.
    """

    script, style = "buttons.js", "controls.css"

    names = param.List([])
    labels = param.Dict({})
    look = param.String("filled")
    chosen = param.String("")
    disabled = param.List([])

    def __init__(self, actions: Mapping[str, Callable[[], Any]], look: str = "filled", **params: Any) -> None:
        super().__init__(names=list(actions), look=look, **{"margin": 0, **params})
        self._actions = actions

    def receive(self, message: dict[str, Any]) -> None:
        if action := self._actions.get(str(message.get("pressed"))):
            action()


class PlayButton(Buttons):
    def __init__(self, toggle: Callable[[], Any], **params: Any) -> None:
        super().__init__({"Play": toggle, "Pause": toggle}, width=62, **params)
        self.show(playing=False)

    def show(self, *, playing: bool) -> None:
        self.change(names=["Pause" if playing else "Play"])
