"""The notebooks run, and their prose agrees with what they print.

A number in bold is a result: the code cell above must print it, to the digits shown. Any other number must be in
the source or the output of a neighbouring code cell.
"""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
NOT_A_CLAIM = re.compile(
    r"\$\$.*?\$\$|\$.*?\$|`.*?`|\]\(.*?\)"  # mathematics, code and links
    r"|^(?:# )?\d\. |FUZZ-IEEE 2015"
    r"|\b(?:algorithm|answer|equation|exercise|figure|line|notebook)s?\s\d+(?:\s(?:to|and)\s\d+)?",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


def printed(cell):
    """Text only: the scripts behind a plot contain almost any number."""
    return " ".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in cell.outputs)


def gives(text, claim):
    decimals = len(claim.partition(".")[2])
    return any(abs(float(number) - float(claim)) <= 0.5001 * 10**-decimals for number in re.findall(NUMBER, text))


def unsupported_numbers(cells):
    unsupported = []
    for index, cell in enumerate(cells):
        if cell.cell_type != "markdown":
            continue
        above = [other for other in cells[:index] if other.cell_type == "code"][-1:]
        below = [other for other in cells[index:] if other.cell_type == "code"][:1]
        nearby = " ".join(f"{other.source} {printed(other)}" for other in above + below)
        prose = NOT_A_CLAIM.sub(" ", cell.source.replace("−", "-"))
        for match in re.finditer(NUMBER, prose):
            bold = prose[: match.start()].count("**") % 2
            if not gives(" ".join(map(printed, above)) if bold else nearby, match[0]):
                unsupported.append(match[0])
    return unsupported


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Equation 4 gives **7.07** from 30 samples.", []),
        ("It gives **7.08**, or **-7.07**.", ["7.08", "-7.07"]),
        ("It gives **30**.", ["30"]),
        ("It takes 31 samples.", ["31"]),
    ],
)
def test_the_number_check_finds_wrong_numbers(prose, expected):
    code = new_code_cell("f(30)", outputs=[new_output("stream", text="x = 7.0711")])
    assert unsupported_numbers([code, new_markdown_cell(prose)]) == expected


def test_each_notebook_leads_to_the_next():
    links = [re.findall(r"\]\((\S+\.ipynb)\)", path.read_text(encoding="utf-8")) for path in NOTEBOOKS]
    assert len(NOTEBOOKS) == 5
    assert links == [*([path.name] for path in NOTEBOOKS[1:]), []]


@each_notebook
def test_is_stored_without_outputs(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert not [cell.source for cell in notebook.cells if cell.get("outputs") or cell.get("execution_count")]


@each_notebook
def test_runs_from_any_folder_and_gives_its_numbers(path, tmp_path, jupyter_environment, monkeypatch):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, jupyter_environment[name])
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=90, shutdown_kernel="immediate").execute(cwd=tmp_path, env=jupyter_environment)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    warned = [output.text for output in outputs if output.get("name") == "stderr"]
    assert not [text for text in warned if not text.startswith("\r")]  # but for a progress bar, on a slow machine
    assert not [output.evalue for output in outputs if output.output_type == "error"]  # raised while displaying
    assert unsupported_numbers(notebook.cells) == []
    verdicts = [printed(cell).rpartition("\n")[2].strip() for cell in notebook.cells if ".check(" in cell.source]
    assert [verdict.partition(":")[0] for verdict in verdicts] == ["No answer yet"] * 3 + ["Right."] * 3
    assert list(tmp_path.iterdir()) == []
