"""Hands the browser a file to save, text to copy, or the address to show."""

import param

from oppapp.runtime.components import Component


class Browser(Component):
    """`send` takes ``filename`` and ``base64`` to save, or ``text`` or a link's ``query`` to copy."""

    script, helpers = "browser.js", ("download.js",)

    query = param.String(None, doc="What the address bar shows after the path; None leaves it alone.")

    def __init__(self) -> None:
        super().__init__(width=0, height=0, margin=0)
