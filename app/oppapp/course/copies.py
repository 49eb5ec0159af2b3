"""Copies of the notebooks: whole, or without their worked answers."""

import json
import re
from pathlib import Path

_WORKED, _NEXT = "## Worked answers", re.compile(r"^(?:\*\*Next:\*\*|That is the end).*", re.MULTILINE | re.DOTALL)
_SEED = re.compile(r"^SEED = 0\b", re.MULTILINE)


def _folder() -> Path:
    """A wheel brings the notebooks along; a clone has them at its top."""
    packed = Path(__file__).with_name("notebooks")
    return packed if packed.is_dir() else Path(__file__).parents[3] / "notebooks"


def course_files(*, worked: bool, seed: int | str = 0) -> dict[str, str]:
    """The text of each notebook by its file's name, with no outputs."""
    paths = sorted(_folder().glob("[0-9]_*.ipynb"))
    if not paths:
        raise ValueError("The course's notebooks are missing; install opposites-lab again.")
    return {path.name: _copy(json.loads(path.read_text("utf-8")), worked, seed) for path in paths}


def _copy(notebook: dict, worked: bool, seed: int | str) -> str:
    cells = notebook["cells"]
    texts = ["".join(cell["source"]) for cell in cells]
    if not worked:
        start = next(index for index, text in enumerate(texts) if text.startswith(_WORKED))
        cells, texts = [*cells[:start], cells[-1]], [*texts[:start], "".join(_NEXT.findall(texts[-1]))]
    for cell, text in zip(cells, texts, strict=True):
        if cell["cell_type"] == "code":
            text = _SEED.sub(lambda _: f"SEED = {seed!r}", text)
            cell.update(outputs=[], execution_count=None)
        cell["source"] = text.splitlines(keepends=True)
    return json.dumps({**notebook, "cells": cells}, indent=1, ensure_ascii=False) + "\n"
