"""Building HTML so that text stays text: every plain string is escaped."""

from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup, escape

from oppcore.fuzzy.numerals import number_text


def tag(name: str, /, *children: Any, **attributes: Any) -> Markup:
    """``class_="a", data_pick=3`` become ``class="a" data-pick="3"``. None leaves an attribute out."""
    pairs = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{pairs}>{''.join(map(escape, children))}</{name}>")


def join(parts: Iterable[Any]) -> Markup:
    return Markup("").join(parts)


def row(cells: Iterable[Any], *, rule: int | None = None, step: int | None = None, style: str | None = None) -> Markup:
    """A table row. A click or a key on one that names a ``rule`` selects that, and goes to its ``step`` if any."""
    content = (tag("td", number_text(cell) if isinstance(cell, float) else cell) for cell in cells)
    pick = {"data_pick": rule, "tabindex": None if rule is None else 0}
    return tag("tr", *content, **pick, class_=style, data_step=step)


def table(header: Sequence[Any], rows: Iterable[Markup]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in header))) if header else ""
    return tag("table", head, tag("tbody", *rows))


def frame_table(frame: Any, digits: int = 5) -> Markup:
    """A DataFrame, with missing cells left blank."""
    cells = frame.astype(object).where(frame.notna(), "")
    texts = (
        [f"{cell:.{digits}g}" if isinstance(cell, float) else cell for cell in line]
        for line in cells.itertuples(index=False)
    )
    return table([str(name) for name in frame.columns], map(row, texts))
