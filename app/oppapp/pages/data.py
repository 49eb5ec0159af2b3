"""Bringing your own problem: a typed formula, a table, or a saved model."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from oppapp.charts.markup import frame_table, tag
from oppapp.pages.page import Page, beside, section
from oppapp.runtime.assets import STATIC
from oppapp.state.lab import RunRequest
from oppapp.state.settings import FORMULA, SETTINGS
from oppapp.widgets.column_chooser import INPUT, OUTPUT, ColumnChooser, suggested_roles
from oppapp.widgets.inputs import Buttons, Menu, TextField
from oppapp.widgets.layout import stack
from oppapp.widgets.task import Task
from oppapp.widgets.text import Text
from oppapp.widgets.upload import Upload
from oppcore.analysis.resumed import SavedSamples
from oppcore.checks import quote
from oppcore.io.reading.reader import read_table
from oppcore.opposites.learner import OppositeLearner
from oppcore.problems.dataset import Dataset
from oppcore.problems.limits import MAX_BYTES, MAX_INPUTS, MAX_ROWS

EXAMPLE = "synthetic_turbine.csv"
_DELIMITERS = {"": "work it out", ",": "comma", ";": "semicolon", "\t": "tab", " ": "spaces"}
_DECIMALS = {"": "work it out", ".": "point", ",": "comma"}
_NARROW: dict[str, Any] = {"width": 150}
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 6, 24
_JSON_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')


class DataPage(Page):
    controls = ()

    def build(self) -> Any:
        self._formula_task, self._file_task = Task(self.workspace.updates), Task(self.workspace.updates)
        self._file: tuple[bytes, str] | None = None
        self._table: pd.DataFrame | None = None
        return stack(self._formula_section(), self._file_section())

    def _formula_section(self) -> Any:
        self._typed = {
            name: TextField(
                SETTINGS[name].label,
                SETTINGS[name].doc,
                on_enter=lambda _: self._use_formula(),
                value=getattr(self.lab.settings, name),
                width=400,
            )
            for name in ("formula", "bounds")
        }
        explanation = "Use x for one input, or x1, x2, … for more. ^, ln, pi, e, sin, sqrt, abs and the like all work."
        use = Buttons({"Use this formula": self._use_formula}, margin=(21, 0, 0, 0))
        return section("Type a formula", explanation, beside(*self._typed.values(), use), self._formula_task.layout)

    def _file_section(self) -> Any:
        self._upload = Upload(self._read, self._refuse)
        again = self._read_again
        self._options = {
            "delimiter": Menu("Separator", _DELIMITERS, "Between columns.", again, **_NARROW),
            "decimal": Menu("Decimal mark", _DECIMALS, "As in 1.5 or 1,5.", again, **_NARROW),
            "header": TextField("Header line", "0 if there is none.", again, **_NARROW),
            "sheet": TextField("Sheet", "A name or number.", again, **_NARROW),
        }
        self._preview, self._choice, self._open_model = Text(), Text(), Text()
        self._columns = ColumnChooser(self._show_choice)
        self._teach = Buttons({"Teach these rows to the open model": self._teach_model}, "outlined")
        self._chooser = stack(
            self._preview,
            self._columns.layout,
            self._choice,
            beside(Buttons({"Use these columns": self._use_file}), self._teach),
        )
        self._choice.margin = (0, 0, 8, 0)
        self._reading = beside(*self._options.values())
        self._chooser.visible = self._reading.visible = False
        explanation = (
            f"CSV, TSV, whitespace columns, xlsx, xls or ods: up to {MAX_BYTES >> 20} MB, {MAX_ROWS:,} rows and "
            f"{MAX_INPUTS} inputs. "
            "Every row is learned, and errors are cross-validated. A model.json from Export opens here too. "
            "A file is kept in memory for your visit only."
        )
        read_example = partial(self._read, (STATIC / EXAMPLE).read_bytes(), EXAMPLE)
        example = Buttons({"Try a synthetic example": read_example}, "outlined")
        return section(
            "Upload a file",
            explanation,
            beside(self._upload, example),
            self._open_model,
            self._reading,
            self._file_task.layout,
            self._chooser,
        )

    def draw(self) -> None:
        own = self.lab.request.own
        self._teach.visible = isinstance(own, SavedSamples)
        self._open_model.show(_how_to_teach(own) if isinstance(own, SavedSamples) else "")

    def _use_formula(self) -> None:
        typed = {name: widget.typed for name, widget in self._typed.items()}
        self._try(
            self._formula_task,
            lambda: RunRequest(self.lab.settings.changed(function=FORMULA, **typed), self.lab.request.own),
        )

    def _try(self, task: Task, make: Callable[[], RunRequest]) -> None:
        """Go to the Lab page only if the problem can be made; otherwise its message belongs here."""

        def check(job: Any) -> RunRequest:
            request = make()
            request.settings.source(request.own)
            return request

        def use(request: RunRequest) -> None:
            self.go_to("lab")
            self.lab.request = request

        task.start(check, use, "Checking")

    def _forget_file(self) -> None:
        self._file = self._table = None
        self._chooser.visible = self._reading.visible = False

    def _refuse(self, reason: str) -> None:
        self._forget_file()
        self._file_task.refuse(reason)

    def _read(self, content: bytes, name: str) -> None:
        self._forget_file()
        if _JSON_OBJECT.match(content):
            self._use(lambda: SavedSamples(OppositeLearner.from_json(content, name), name))
            return
        self._file = content, name
        for widget in self._options.values():
            widget.value = ""
        self._reading.visible = True
        self._read_again()

    def _read_again(self, changed_option: Any = None) -> None:
        if self._file is None:
            return
        content, name = self._file
        given = {key: widget.value for key, widget in self._options.items() if widget.value}
        options: dict[str, Any] = {key: int(text) if text.strip().isdecimal() else text for key, text in given.items()}
        self._chooser.visible = False

        def read(job: Any) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
            table = read_table(content, name=name, **options)
            return table, *suggested_roles(table)

        self._file_task.start(read, lambda result: self._show_table(*result, name, options), "Reading")

    def _show_table(
        self, table: pd.DataFrame, roles: dict[str, str], passed_over: list[str], name: str, options: dict[str, Any]
    ) -> None:
        self._table, self._name, self._read_options = table, name, options
        notes = tag("ul", *(tag("li", note) for note in [*table.attrs["notes"], *passed_over]))
        size = tag("p", tag("b", name), f": {len(table):,} rows, {table.shape[1]} columns. The first rows:")
        first_rows = frame_table(table.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS], digits=10)
        self._preview.show(tag("div", size, first_rows, notes, class_="preview"))
        self._chooser.visible = True
        self._columns.offer(roles)

    def _show_choice(self) -> None:
        try:
            dataset = self._dataset()
        except ValueError as error:
            self._choice.tell(str(error))
        else:
            rows = f"{len(dataset.y):,} rows are used; {dataset.n_left_out:,} are left out for missing values."
            columns = f" Learning {' and '.join(dataset.outputs)} from {', '.join(dataset.inputs)}."
            self._choice.show(tag("p", rows, columns, class_="note"))

    def _dataset(self) -> Dataset:
        inputs, outputs = map(self._columns.columns, (INPUT, OUTPUT))
        if not (inputs and outputs) or self._table is None:
            raise ValueError(f"Pick at least one column as an {OUTPUT if inputs else INPUT}.")
        dataset = Dataset(self._table, outputs, inputs, name=self._name, read_options=self._read_options)
        if not (spreads := np.atleast_1d(np.ptp(dataset.y, axis=0))).all():
            name = quote(outputs[spreads.argmin()])
            raise ValueError(f"The column {name} is the same in every row, so it has no opposite; pick another output.")
        return dataset

    def _use(self, make: Callable[[], Dataset]) -> None:
        def request() -> RunRequest:
            dataset = make()
            return RunRequest(self.lab.settings.for_table(dataset), dataset)

        self._try(self._file_task, request)

    def _use_file(self) -> None:
        self._use(self._dataset)

    def _teach_model(self) -> None:
        own, table = self.lab.request.own, self._table
        if isinstance(own, SavedSamples) and table is not None:
            self._use(partial(own.with_table, table, self._name, self._read_options))


def _how_to_teach(saved: SavedSamples) -> Any:
    columns = ", ".join(map(quote, saved.inputs + saved.outputs))
    advice = f"It has {len(saved.y):,} samples. To teach it more, upload a table with the columns {columns}."
    return tag("p", tag("b", f"{saved.name} is open. "), advice, class_="note")
