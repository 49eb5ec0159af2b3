"""The look of the Material page, in light and dark."""

import base64
from typing import Any

from oppapp.charts.colours import ACCENT
from oppapp.runtime.assets import STATIC

LOGO = "data:image/svg+xml;base64," + base64.b64encode((STATIC / "logo.svg").read_bytes()).decode()


def _theme(primary: str) -> dict[str, Any]:
    return {
        "chart_style": "standard",
        "palette": {"primary": {"main": primary}},
        "typography": {"fontFamily": "system-ui, sans-serif", "fontSize": 12.5},
        "mixins": {"toolbar": {"minHeight": 48}},
    }


THEME = {"light": _theme(ACCENT), "dark": _theme("#5aa9e6")}
# For the login, logout, index and error pages. Without a favicon and a font, Panel fetches its own from other hosts.
SERVER_PAGE_CONFIG = {"title": "Opposites Lab", "logo": LOGO, "favicon": LOGO, "theme_config": THEME}
PAGE_STYLE = {
    "containerType": "inline-size",  # in a notebook, the page is narrower than the window
    "& .header": {"backgroundColor": "#17324d", "boxShadow": "none", "backgroundImage": "none"},
    "& .MuiToolbar-root": {"minHeight": "48px !important", "height": 48},
    "& .header .MuiIconButton-root": {"color": "#fff"},
    "& .main": {"minWidth": 0, "margin": 0, "width": "100%"},
    "& .title": {"fontSize": "19px", "fontWeight": 600, "whiteSpace": "nowrap"},
    "& .logo": {"height": "28px !important"},
    "& .main-scroll": {"containerType": "size", "scrollPaddingTop": "64px"},  # layout.css measures the window by it
    # The tabs get a row of their own.
    "@container (max-width: 899px)": {
        "& .MuiToolbar-root": {"height": 82, "flexWrap": "wrap", "justifyContent": "space-between", "padding": "0 8px"},
        "& .header .MuiToolbar-root > :has(.tabs)": {"order": 1, "flexBasis": "100%", "minWidth": 0},
    },
}
