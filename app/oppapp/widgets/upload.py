"""A file button. The file arrives in parts, and an oversized one is refused at its first."""

import base64
from collections.abc import Callable
from typing import Any

from oppapp.runtime.components import Component
from oppcore.checks import quote
from oppcore.problems.limits import MAX_BYTES


class Upload(Component):
    script, style = "upload.js", "controls.css"

    def __init__(self, on_file: Callable[[bytes, str], Any], on_refusal: Callable[[str], Any]) -> None:
        super().__init__(margin=0)
        self._on_file, self._on_refusal = on_file, on_refusal
        self._content = bytearray()

    def receive(self, message: dict[str, Any]) -> None:
        if message["start"] == 0:
            self._content = bytearray()
        if message["start"] != len(self._content):
            return
        self._content += base64.b64decode(message["base64"])
        if max(message["size"], len(self._content)) > MAX_BYTES:
            self._content = bytearray()
            name = quote(str(message["name"]))
            self._on_refusal(f"{name} is larger than {MAX_BYTES >> 20} MB, the limit; keep a sample of its rows.")
        elif len(self._content) < message["size"]:
            self.send(start=len(self._content))
        else:
            content, self._content = bytes(self._content), bytearray()
            self._on_file(content, str(message["name"]))
