"""Live outputs that leave only a picture in the notebook's file.

Bokeh's scripts and a view's models come to megabytes, and are dead once the page is reloaded. So they are sent in an
output that is emptied as soon as it has run. What stays is a picture, which gives way to the live view if the page
still has it.
"""

import base64
import os
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import panel as pn

type Bundle = tuple[dict[str, Any], dict[str, Any]]  # an output's data and metadata, by media type

_JAVASCRIPT = "application/javascript"
_SCRIPT_START, _SCRIPT_END = f'<script type="{_JAVASCRIPT}">', "</script>"  # as Panel writes them
_HINT = "Run this cell again to make it live."
_scripts: list[Any] = []  # the outputs that load Bokeh into a page
_sent: dict[str, Any] = {}  # to which page, in which cell, and in which execution of it


def notebook_shell() -> Any:
    """The IPython shell behind a notebook, or None elsewhere."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def _outputs_share_a_page() -> bool:
    """Colab and VS Code show outputs in frames of their own, where a script has to stay to be run."""
    return pn.config.comms == "default" and not {"VSCODE_CWD", "VSCODE_PID"} & os.environ.keys()


def _run_once(script: str) -> None:
    publisher, same_output = notebook_shell().display_pub, {"display_id": secrets.token_hex()}
    publisher.publish({_JAVASCRIPT: script}, transient=same_output)
    publisher.publish({"text/html": ""}, transient=same_output, update=True)


def send_scripts(load: Callable[[], Any]) -> None:
    """Give the page what ``load`` displays, unless it has it. A reloaded page is a new session."""
    from IPython.utils.capture import capture_output  # only a notebook has IPython

    shell = notebook_shell()
    request = shell.get_parent()
    page, cell = request.get("header", {}).get("session"), request.get("metadata", {}).get("cellId")
    cleared = cell and cell == _sent.get("cell") and request.get("msg_id") != _sent.get("execution")
    if _sent and page in (_sent["page"], None) and not cleared:
        return
    _sent.update(page=page, cell=cell, execution=request.get("msg_id"))
    if not _scripts:
        with capture_output(stdout=False, stderr=False) as captured:
            load()
        _scripts.extend(captured.outputs)
    for output in _scripts:
        if _JAVASCRIPT in output.data and _outputs_share_a_page():
            _run_once(output.data[_JAVASCRIPT])
        else:
            shell.display_pub.publish(output.data, output.metadata)


def with_picture(bundle: Bundle, draw: Callable[[], bytes]) -> Bundle:
    """``draw`` gives a PNG. If it cannot, only the hint stays."""
    html = bundle[0].get("text/html", "") if isinstance(bundle, tuple) else ""
    place, found, script = html.partition(_SCRIPT_START)
    if not (found and script.endswith(_SCRIPT_END) and notebook_shell() and _outputs_share_a_page()):
        return bundle
    name, picture = f"opposites_{secrets.token_hex(8)}", ""
    with suppress(Exception):  # a user may have added anything to a plot, and it must still be shown
        encoded = base64.b64encode(draw()).decode()
        picture = f'<img alt="This output" style="max-width:100%" src="data:image/png;base64,{encoded}">'
    _run_once(f"window.{name} = () => {{ {script.removesuffix(_SCRIPT_END)}\n}}")
    still = f'<div id="{name}_still">{picture}<p><em>{_HINT}</em></p></div>'
    revive = f'if (window.{name}) {{ document.getElementById("{name}_still")?.remove(); window.{name}() }}'
    return {**bundle[0], "text/html": f"{place}{still}{_SCRIPT_START}{revive}{_SCRIPT_END}"}, bundle[1]


def leave_picture(view: Any, draw: Callable[[], bytes]) -> Any:
    """Make one Panel object display itself `with_picture`, through IPython's rich display protocol."""
    create_bundle = view._repr_mimebundle_
    view._repr_mimebundle_ = lambda **options: with_picture(create_bundle(**options), draw)
    return view
