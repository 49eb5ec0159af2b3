"""What `panel serve app` runs at startup. The login page is served before main.py has run."""

from typing import Any

import panel as pn

from oppapp.widgets.theme import SERVER_PAGE_CONFIG


def on_server_loaded(server_context: Any) -> None:
    pn.config.page_config = pn.config.page_config or SERVER_PAGE_CONFIG
