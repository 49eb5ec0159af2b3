"""The base class of custom components.

``_esm`` and ``_send_msg`` are the interface that Panel documents for subclasses of `JSComponent`.
"""

from typing import Any

import param
from panel.custom import JSComponent

from oppapp.runtime.assets import read_static_text
from oppapp.runtime.updates import bind_to_queue


class Component(JSComponent):
    """A subclass names its ``script`` and ``style`` files in static/, and overrides `receive`."""

    script = style = ""
    helpers: tuple[str, ...] = ()  # files of functions that several scripts call

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.script:
            cls._esm = "\n".join(map(read_static_text, (cls.script, *cls.helpers)))

    def __init__(self, **params: Any) -> None:
        super().__init__(stylesheets=[read_static_text(self.style)] if self.style else [], **params)
        self.on_msg(bind_to_queue(self._validate_and_receive))

    def change(self, **values: Any) -> None:
        """Set the parameters whose value differs. Skipping the others saves time on every frame."""
        if changed := {name: value for name, value in values.items() if getattr(self, name) != value}:
            self.param.update(**changed)

    def receive(self, message: dict[str, Any]) -> None:
        """Handle what the script passed to ``model.send_msg``. Runs in the update queue."""

    def send(self, **message: Any) -> None:
        """Pass ``message`` to the script's ``msg:custom`` listener."""
        self._send_msg(message)

    def _validate_and_receive(self, event: Any) -> None:
        if isinstance(event.data, dict):
            self.receive(event.data)


class OverridableComponent(Component):
    """A component whose script can show a value from the browser in place of one parameter; see static/override.js."""

    helpers = ("override.js",)

    override_event = param.String("", doc="The type of the DOM event that carries such a value.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.override_event = f"opposites-override-{self.name}"
