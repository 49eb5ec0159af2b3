"""The scripts, style sheets and data files in static/."""

from functools import cache
from importlib.resources import files

STATIC = files("oppapp") / "static"


@cache
def read_static_text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
