"""One colour means one thing everywhere. The hues follow Okabe and Ito, at a lightness that suits both themes.

Each is #rrggbb: opacity belongs to a layer's style.
"""

import colorsys
from collections.abc import Iterable
from functools import lru_cache
from itertools import cycle
from zlib import crc32

import numpy as np

from oppcore.analysis.naming import NEVER_FORGETTING, TYPE1
from oppcore.opposites.methods import METHODS
from oppcore.optimize import OPPOSITIONS

TRUTH = "#8a9099"
STEP = "#737c8c"  # the numbered construction
NEW = "#e5484d"  # the newest sample and what it changed
CONTOUR = "#4f837d"
_MAP = ("#fffdf0", "#e3f2c4", "#a9dbb8", "#6cbcb1")  # from low to high; light enough for every mark, in either theme
INK, CASING = "#39424e", "#ffffff"  # a dark line in a light one shows on any shade
PUBLISHED = "#8a9099"
ACCENT = "#1f6fb2"

METRIC_LABELS = {"miss": "output miss / range", "distance": "distance to the truth"}
METHOD_COLOURS = {
    TYPE1: "#e69f00",
    "inverse": "#2b87d1",
    "fcm": "#cc79a7",
    "genfis3": "#d55e00",
    "selm": "#009e73",
    "ets": "#8d6fd9",
}
_UNFORGETTING = "#a9714b"  # far from every built-in method that it can stand beside
_OWN_METHOD_COLOURS = ("#17b0bd", "#7fa81e", "#a9714b", "#d6409f", "#5c6bf0", "#5f9ea0")
# Each is dark enough to carry white text. The first dozen are the furthest apart.
_RULE_COLOURS = (
    "#2b87d1", "#e07b00", "#1a9e6c", "#b55fc9", "#a9714b", "#e0609a", "#12a3b4", "#8f9a12", "#6468e8", "#c9503c",
    "#5ba632", "#5f7f96", "#c79500", "#c2379b", "#2a7f7a", "#8a5fb0", "#d9826b", "#4d6fb3", "#6f8f5a", "#b0506b",
)  # fmt: skip
_LAPS = ((0, 0), (0.04, -0.09), (-0.04, 0.07))  # changes of hue and lightness, once the colours are used up
OPPOSITION_COLOURS = {
    **dict(zip(OPPOSITIONS, cycle(("#009e73", "#8d6fd9", "#cc79a7", "#d55e00")))),
    "none": TRUTH,
    "type1": METHOD_COLOURS[TYPE1],
    "type2": METHOD_COLOURS["inverse"],
}


def _blend(colours: tuple[str, ...], count: int) -> list[str]:
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).T
    places = np.linspace(0, len(colours) - 1, count)
    blended = np.column_stack([np.interp(places, range(len(colours)), channel) for channel in channels])
    return [f"#{row.tobytes().hex()}" for row in blended.round().astype(np.uint8)]


SHADES = _blend(_MAP, 32)


def method_colours(names: Iterable[str]) -> dict[str, str]:
    """A user's own method takes its colour from its name, so as to keep it between charts, unless that is taken."""
    colours: dict[str, str] = {}
    for name in dict.fromkeys(names):
        start = crc32(name.encode()) % len(_OWN_METHOD_COLOURS)
        offered = _OWN_METHOD_COLOURS[start:] + _OWN_METHOD_COLOURS[:start]
        free = next((colour for colour in offered if colour not in colours.values()), offered[0])
        colours[name] = _UNFORGETTING if name.endswith(NEVER_FORGETTING) else METHOD_COLOURS.get(name, free)
    return colours


@lru_cache(maxsize=1024)
def rule_colour(rule: int) -> str:
    """By the rule's id alone, so that it is the same in every chart and at every step."""
    lap, place = divmod(rule, len(_RULE_COLOURS))
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(_RULE_COLOURS[place][1:])))
    turn, lighten = _LAPS[lap % len(_LAPS)]
    parts = colorsys.hls_to_rgb((hue + turn) % 1, lightness + lighten, saturation)
    return f"#{bytes(round(255 * part) for part in parts).hex()}"


def label_of(name: str) -> str:
    """What a method in a table of results is called on the screen."""
    return METHODS[name].label if name in METHODS else name
