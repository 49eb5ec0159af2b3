"""The app uses only the documented interfaces of Panel and Bokeh."""

import ast
import re
from pathlib import Path

import panel as pn
import panel_material_ui as mui
import pytest

import oppapp

PACKAGE = Path(oppapp.__file__).parent
THEIRS = {*dir(pn.Column()), *dir(pn.custom.JSComponent), *dir(mui.Page)}
UNDOCUMENTED_MODULES = ("panel.io", "panel.util", "panel.models")


def is_private(name):
    return (
        name.startswith("_") and not name.endswith("__") and name not in ("_replace", "_asdict", "_fields")
    )  # namedtuple's


def private_names(source):
    found = []
    for node in ast.walk(ast.parse(source)):
        if (
            isinstance(node, ast.Attribute)
            and is_private(node.attr)
            and ast.unparse(node.value) not in ("self", "super()")
        ):
            found.append(node.attr)
        elif isinstance(node, ast.ImportFrom) and not node.module.startswith("opp"):
            names = [alias.name for alias in node.names]
            found += names if node.module.startswith(UNDOCUMENTED_MODULES) else filter(is_private, names)
        elif isinstance(node, ast.ClassDef) and node.bases:
            words = re.findall(r"\b_\w+", ast.unparse(node))
            found += [word for word in words if is_private(word) and word in THEIRS]
    return found


@pytest.mark.parametrize(
    "source",
    [
        "pn.state._views",
        "from panel.io.state import set_curdoc",
        "class A(Component):\n    _esm = ''",
        "class A(Component):\n    def f(self): self._send_msg(1)",
    ],
)
def test_the_search_finds_them(source):
    assert private_names(source)


def test_only_documented_names_have_a_leading_underscore():
    found = {
        path.relative_to(PACKAGE).as_posix(): set(private_names(path.read_text("utf-8")))
        for path in PACKAGE.rglob("*.py")
    }
    assert {path: names for path, names in found.items() if names} == {
        "runtime/components.py": {"_esm", "_send_msg"},  # Panel's interface for subclasses of JSComponent
        "runtime/notebooks.py": {"_repr_mimebundle_"},  # IPython's rich display protocol
        "charts/holoviews.py": {"_repr_mimebundle_"},
    }


def test_no_script_reaches_outside_its_widget():
    scripts = {path.name: path.read_text("utf-8") for path in PACKAGE.rglob("*.js")}
    internal = r"Bokeh\.|prototype|\._\w|importShim|\bview\.(?!model\.document)"
    assert scripts and [name for name, code in scripts.items() if re.search(internal, code)] == []
