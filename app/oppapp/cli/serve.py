"""`opposites-lab serve`: `panel serve`, with the dashboard at / and on this machine only by default."""

import argparse
import sys
from importlib.resources import files

import panel as pn
from panel.command import main as panel_main

from oppapp.widgets.theme import SERVER_PAGE_CONFIG


def run(options: argparse.Namespace) -> None:
    hosts = {"localhost", "127.0.0.1", options.address} - {"0.0.0.0", "::", ""}
    origins = [f"--allow-websocket-origin={host}:{options.port}" for host in sorted(hosts) if ":" not in host]
    where = ["--address", options.address, "--port", str(options.port)]
    sys.argv = [
        "panel",
        "serve",
        str(files("oppapp") / "cli" / "site" / "lab.py"),
        "--index",
        "lab",
        *where,
        *origins,
        *options.for_panel,
    ]
    pn.config.page_config = SERVER_PAGE_CONFIG
    panel_main()
