"""Opening a screen without a browser, and reading it as a visitor would."""

import re

from bs4 import BeautifulSoup

from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from oppapp.views import views_named


def screen_of(view, focus=None, own=None, **settings):
    """A table opens as it does for a visitor; a function with its first batch learned."""
    chosen = (Settings().for_table(own) if own else Settings(first_batch=25)).changed(**{"compare": "none", **settings})
    active = ActiveRun(RunRequest(chosen, own))
    return active.show(lambda: active.first_step if own else 0, focus or Focus(), views_named(view))


def text_of(markup):
    return " ".join(BeautifulSoup(markup, "html.parser").get_text().split())


def cells_of(picture):
    rows = BeautifulSoup(picture.table(), "html.parser").select("tbody tr")
    return [[" ".join(cell.get_text().split()) for cell in row.select("td")] for row in rows]


def numbers_in(text):
    return [float(word) for word in re.findall(r"(?<![\w.])-?\d[\d.]*?(?:e[-+]\d+)?(?!\.?\d)", text.replace("−", "-"))]
