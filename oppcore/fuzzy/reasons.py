"""Why an update did what it did to a rule."""

from dataclasses import dataclass

EVERY_RULE = -1  # the key of a reason that holds for every rule without one of its own


@dataclass(frozen=True)
class Reason:
    """A sentence with numbers, in the method's own terms.

    Attributes
    ----------
    text : str
        ``{0}`` stands for the name of the rules' first input, ``{1}`` for the second, and so on. Samples are
        counted from 1, as on screen.
    row : int or None
        The row (from 0) that was the cause, only if one row was.
    into : int or None
        For a rule that has gone: the id of the rule that it was merged into.
    """

    text: str
    row: int | None = None
    into: int | None = None
