"""What inputs and outputs are called when nobody has named them."""

from collections.abc import Sequence

from oppcore.checks import Array, as_list, quote
from oppcore.names import numbered


def output_names(given: Sequence[str | None] | str) -> tuple[str, ...]:
    """The names given, with y for one output that has none, and y1, y2, ... among several."""
    listed = as_list(given, "outputs")
    if not all(name is None or isinstance(name, str) for name in listed):
        raise ValueError(f"outputs is {quote(given)}; give one name per output.")
    names = tuple(name or usual for name, usual in zip(listed, numbered("y", len(listed)), strict=True))
    if len(set(names)) < len(names):
        raise ValueError(f"Two outputs have the same name among {quote(names)}; rename one.")
    return names


def point_text(point: Array) -> str:
    """A point for a message: "x1 = 2, x2 = 0.5"."""
    return ", ".join(f"{name} = {x:g}" for name, x in zip(numbered("x", len(point)), point, strict=True))
