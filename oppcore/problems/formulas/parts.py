"""Split typed text into one formula per output, each with its name if it has one."""

import re
from typing import NamedTuple

from oppcore.checks import quote
from oppcore.problems.limits import MAX_OUTPUTS

MAX_LENGTH = 2000  # characters: still fits in a link
# A line break ends a formula, unless an operator on either side of it shows that the formula goes on.
_OPERATOR = r"[-+*/^%,=×·÷−]"
_BREAK = re.compile(rf"{_OPERATOR}\s+|\s+(?={_OPERATOR})|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<end>[;\n])")
_NAME = re.compile(r"\s*(?P<name>[^\W\d][\w ]*?)\s*=")
_NO_NAME = re.compile(r"x_?\d*", re.IGNORECASE)
_USUAL_LEFT_SIDES = ("y", "z", "f")  # alone, these only say "the output"


class Part(NamedTuple):
    name: str | None
    start: int
    end: int


def split(text: str) -> list[Part]:
    """Semicolons and new lines part the outputs.

    >>> [(name, "a = x; 2x"[start:end]) for name, start, end in split("a = x; 2x")]
    [('a', ' x'), (None, ' 2x')]
    """
    if not isinstance(text, str) or not text.replace(";", "").strip():
        raise ValueError(f"The formula is {quote(text)}; type one such as x^2*sin(x).")
    if len(text) > MAX_LENGTH:
        raise ValueError(f"The formula has {len(text):,} characters; shorten it to {MAX_LENGTH:,}.")
    depth, breaks = 0, []
    for match in _BREAK.finditer(text):
        depth += bool(match["open"]) - bool(match["close"])
        breaks += [match.start()] * (bool(match["end"]) and depth <= 0)
    stretches = zip([0, *(place + 1 for place in breaks)], [*breaks, len(text)], strict=True)
    parts = [_named(text, start, end) for start, end in stretches if text[start:end].strip()]
    if len(parts) > MAX_OUTPUTS:
        raise ValueError(f"The formula has {len(parts)} outputs; keep at most {MAX_OUTPUTS}.")
    if len(parts) == 1 and (parts[0].name or "").lower() in _USUAL_LEFT_SIDES:
        return [parts[0]._replace(name=None)]
    return parts


def _named(text: str, start: int, end: int) -> Part:
    left = _NAME.match(text, start, end)
    if left is None or _NO_NAME.fullmatch(left["name"]):
        return Part(None, start, end)
    return Part(left["name"], left.end(), end)
