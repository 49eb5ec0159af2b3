"""A sheet to draw on, in points from its top left corner. Only this file knows Matplotlib."""

import io
import math
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager, style
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, ScaledTranslation, TransformedBbox
from numpy.typing import ArrayLike

from oppcore.checks import Array

INK, QUIET, FAINT = "#1b1f24", "#565d66", "#d9dce0"
_FONT = "DejaVu Sans"  # Matplotlib brings it, so a figure is the same on every machine
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",  # text, not outlines
    "pdf.fonttype": 42,  # TrueType, which publishers ask for
    "text.parse_math": False,  # a $ in a column's name is a $
    "text.hinting": "none",  # so that pixels are as wide as what was measured
    "svg.hashsalt": "opposites",  # with the lack of a date, the same figure gives the same file
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_POINTS_PER_INCH = 72
_MOST_PIXELS = 40e6  # a table of hundreds of rules gets a coarser picture, not gigabytes
_DASHES = {"dashed": (0, (4, 3)), "dotted": (0, (1, 1.8))}
# Matplotlib's sign for each of Bokeh's markers, and the size that makes it look as large.
_MARKERS = {
    "circle": ("o", 1),
    "square": ("s", 1),
    "diamond": ("d", 0.85),
    "triangle": ("^", 1),
    "inverted_triangle": ("v", 1),
    "hex": ("H", 1),
    "star": ("*", 1.15),
    "x": ("x", 0.75),
    "cross": ("+", 1),
    "plus": ("P", 1),
    "dash": ("_", 1),
}
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # most would make an SVG unreadable
_one_at_a_time = threading.Lock()  # Matplotlib's settings and fonts belong to the whole process


@dataclass(frozen=True)
class Font:
    size: float = 10
    colour: str = INK
    bold: bool = False


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


@lru_cache(maxsize=4096)
def _family_with(letter: str) -> str:
    """Any font of this machine's, for a letter that ours lacks."""
    ours = font_manager.findfont(_FONT)
    others = sorted((font.name, font.fname) for font in font_manager.fontManager.ttflist if "Last" not in font.name)
    for name, path in [(_FONT, ours), *others]:
        if (face := font_manager.get_font(path)).scalable and face.get_char_index(ord(letter)):
            return name
    return _FONT


def _set(text: str, font: Font) -> tuple[str, Any]:
    text = _UNPRINTABLE.sub(" ", text)
    families = [_FONT, *sorted({_family_with(letter) for letter in text} - {_FONT}), "sans-serif"]
    return text, font_manager.FontProperties(family=families, weight="bold" if font.bold else "normal", size=font.size)


@lru_cache(maxsize=4096)
def width_of(text: str, font: Font) -> float:
    """With any spaces at its ends, which the bars keep from being trimmed."""

    def ink(letters: str) -> float:
        return text_to_path.get_text_width_height_descent(*_set(letters, font), ismath=False)[0]

    return ink(f"|{text}|") - ink("||")


class Sheet:
    """What is drawn later lies on top. The size is given last, when it is known."""

    def __init__(self) -> None:
        self._figure = figure = Figure(facecolor="white")
        to_inches = Affine2D().scale(1 / _POINTS_PER_INCH, -1 / _POINTS_PER_INCH)
        to_corner = ScaledTranslation(0, 1, figure.transFigure)  # type: ignore[arg-type]
        self._points = to_inches + figure.dpi_scale_trans + to_corner
        self._clip: Any = None

    def _bounds(self, box: Box) -> TransformedBbox:
        return TransformedBbox(Bbox([[box.left, box.top], [box.right, box.bottom]]), self._points)

    def _add(self, artist: Any) -> None:
        artist.set(transform=self._points, zorder=1, clip_box=self._clip)
        self._figure.add_artist(artist)

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        self._clip = self._bounds(box)
        yield
        self._clip = None

    def text(self, x: float, y: float, words: str, font: Font, align: str = "left", turn: float = 0) -> None:
        """``y`` is the middle of a capital letter, and ``turn`` is in degrees."""
        words, properties = _set(words, font)
        drop, angle = 0.36 * font.size, math.radians(turn)
        x, y = x + drop * math.sin(angle), y + drop * math.cos(angle)
        look: dict[str, Any] = {"ha": align, "va": "baseline", "rotation": turn, "rotation_mode": "anchor"}
        self._add(Text(x, y, words, color=font.colour, fontproperties=properties, clip_on=False, **look))

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 0.6, dash: str = "solid", alpha: float = 1
    ) -> None:
        dashes: Any = _DASHES.get(dash, "-")
        self._add(Line2D(x, y, color=colour, linewidth=width, linestyle=dashes, alpha=alpha, solid_capstyle="butt"))

    def shapes(self, outlines: Sequence[Array], colour: str, fill: float, edge: float = 0, width: float = 0) -> None:
        """``fill`` and ``edge`` are opacities; each outline has the shape (points, 2)."""
        look = {"facecolors": [to_rgba(colour, fill)], "edgecolors": [to_rgba(colour, edge)], "linewidths": width}
        self._add(PolyCollection(outlines, **look))  # type: ignore[arg-type]

    def block(self, box: Box, colour: str, radius: float = 0) -> None:
        corners = f"round,pad=0,rounding_size={radius}"
        self._add(FancyBboxPatch(box[:2], box.width, box.height, boxstyle=corners, facecolor=colour, linewidth=0))

    def markers(
        self, x: ArrayLike, y: ArrayLike, colour: str, marker: str, size: float, fill: float, edge: float = 0
    ) -> None:
        """``fill`` is an opacity, and ``edge`` a width."""
        sign, scale = _MARKERS.get(marker, _MARKERS["circle"])
        look: dict[str, Any] = {"mfc": to_rgba(colour, fill), "mec": colour, "mew": edge, "ms": size * scale}
        self._add(Line2D(x, y, linestyle="", marker=sign, **look))

    def image(self, box: Box, values: Array, shades: Sequence[str]) -> None:
        picture = BboxImage(self._bounds(box), cmap=ListedColormap(shades), origin="lower", interpolation="bilinear")
        picture.set_data(np.ma.masked_invalid(values))
        picture.set(zorder=1, clip_box=self._clip)
        self._figure.add_artist(picture)

    def to_bytes(self, width: float, height: float, file_format: str, dots_per_inch: float) -> bytes:
        inches = width / _POINTS_PER_INCH, height / _POINTS_PER_INCH
        self._figure.set_size_inches(inches)
        dots = min(dots_per_inch, math.sqrt(_MOST_PIXELS / math.prod(inches)))
        self._figure.savefig(file := io.BytesIO(), format=file_format, dpi=dots, metadata=_UNDATED[file_format])
        return file.getvalue()


@contextmanager
def new_sheet() -> Iterator[Sheet]:
    """Measure and draw only within this. It neither follows the user's Matplotlib style nor leaves it changed."""
    with _one_at_a_time, style.context(["default", _SETTINGS]):
        yield Sheet()
