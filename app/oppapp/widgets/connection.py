"""Tells the visitor when the connection to the server is lost, and reloads the page when the server answers.

Panel's ``reconnect`` option does not detect a silent connection, and fails once the session token has expired, which by
default is five minutes after the page opened.
"""

from typing import Any

import param
from bokeh.models import CustomJS

from oppapp.runtime.components import Component


class ConnectionWatch(Component):
    """The browser asks now and then whether the server is there. The address holds all that a reload needs."""

    script, style = "connection.js", "connection.css"

    has_upload = param.Boolean(False, doc="No address holds a file, so then the visitor decides when to reload.")

    def __init__(self) -> None:
        super().__init__(width=0, height=0, margin=0)

    def receive(self, message: dict[str, Any]) -> None:
        self.send(there=True)


def report_closed_socket(document: Any) -> None:
    """So that a connection that is closed, and does not just fall silent, is noticed at once."""
    document.js_on_event("connection_lost", CustomJS(code="dispatchEvent(new Event('lab-socket-closed'))"))
