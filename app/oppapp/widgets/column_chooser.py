"""Which columns of a table are inputs, and which outputs."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from oppapp.charts.markup import join, tag
from oppapp.widgets.text import Text
from oppcore.problems.columns import default_inputs, likely_output, usable_columns
from oppcore.problems.limits import MAX_INPUTS

_ROLES = INPUT, OUTPUT, UNUSED = "input", "output", "not used"


def suggested_roles(table: pd.DataFrame) -> tuple[dict[str, str], list[str]]:
    """A role for each usable column, and notes on those that are passed over."""
    output = likely_output(table)
    inputs, notes = default_inputs(table, output)
    roles = dict.fromkeys(usable_columns(table), UNUSED) | dict.fromkeys(inputs[:MAX_INPUTS], INPUT)
    return roles | {output: OUTPUT}, notes


class ColumnChooser:
    def __init__(self, on_change: Callable[[], Any]) -> None:
        self._on_change = on_change
        self._roles: dict[str, str] = {}
        self.layout = Text(on_pick=lambda code, _: self._pick(code), margin=(8, 0, 0, 0))

    def columns(self, role: str) -> list[str]:
        return [name for name, its_role in self._roles.items() if its_role == role]

    def offer(self, roles: dict[str, str]) -> None:
        self._roles = roles
        rows = [
            tag("div", tag("p", column), *(self._button(position, column, role) for role in _ROLES))
            for position, column in enumerate(roles)
        ]
        self.layout.show(
            join([tag("h3", "Pick the inputs, and one output or several"), tag("div", *rows, class_="roles")])
        )
        self._on_change()

    def _button(self, position: int, column: str, role: str) -> Any:
        code, pressed = position * len(_ROLES) + _ROLES.index(role), str(self._roles[column] == role).lower()
        return tag("button", role, data_pick=code, aria_pressed=pressed, aria_label=f"{column}: {role}")

    def _pick(self, code: int) -> None:
        position, role = divmod(code, len(_ROLES))
        if position in range(len(self._roles)):
            self.offer(self._roles | {list(self._roles)[position]: _ROLES[role]})
