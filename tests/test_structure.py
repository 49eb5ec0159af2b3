"""Imports run one way, down the layout in docs/architecture.md, and every public name is documented."""

import ast
import inspect
import re
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# From the top down. A part may import its own row and those below; "" is the package's own __init__.
LAYOUT = [
    *(
        [f"oppapp.{part}" for part in row]
        for row in (
            [""],
            ["cli", "notebook"],
            ["pages", "widgets", "export", "course"],
            ["views"],
            ["charts"],
            ["state"],
            ["runtime"],
        )
    ),
    *(
        [f"oppcore.{part}" for part in row]
        for row in (
            [""],
            ["experiments", "optimize"],
            ["io"],
            ["analysis"],
            ["opposites"],
            ["inversion"],
            ["learners"],
            ["fuzzy"],
            ["stats"],
            ["problems"],
            ["blocks", "checks", "files", "names"],
        )
    ),
]
DEPTH = {part.rstrip("."): depth for depth, row in enumerate(LAYOUT) for part in row}
PUBLIC_PACKAGES = ["oppcore", "oppcore.experiments", "oppcore.optimize", "oppapp"]


def modules_under(folder):
    paths = {".".join(path.relative_to(folder.parent).with_suffix("").parts): path for path in folder.rglob("*.py")}
    return {name.removesuffix(".__init__"): path for name, path in paths.items()}


SOURCE = modules_under(ROOT / "oppcore") | modules_under(ROOT / "app" / "oppapp")


def imports_of(module, path, known=SOURCE):
    """Every module that a file imports, lazily or in a function too."""
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    found = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            found |= {name if (name := f"{base}.{alias.name}") in known else base for alias in node.names}
    return found


IMPORTS = {module: imports_of(module, path) for module, path in SOURCE.items()}
OWN_IMPORTS = [(module, target) for module, targets in IMPORTS.items() for target in sorted(targets & set(SOURCE))]


def part_of(module):
    return ".".join(module.split(".")[:2])


def circle_in(edges):
    sorter = TopologicalSorter()
    for importer, target in edges:
        if importer != target:
            sorter.add(importer, target)
    try:
        sorter.prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def test_hidden_and_relative_imports_are_seen(tmp_path):
    (tmp_path / "a.py").write_text("lazy from p.b import B\ndef f():\n    from . import c, d\n")
    assert imports_of("p.a", tmp_path / "a.py", {"p.b", "p.c"}) == {"p.b", "p.c", "p"}
    assert set(circle_in([("a", "b"), ("b", "c"), ("c", "b")])) == {"b", "c"}
    assert ("oppcore.analysis.runs", "oppcore.opposites.learner") in OWN_IMPORTS


@pytest.mark.parametrize("package", ["oppcore", "oppapp"])
def test_there_is_no_import_circle(package):
    edges = [edge for edge in OWN_IMPORTS if edge[0].startswith(package)]
    assert circle_in(edges) == []
    assert circle_in((part_of(module), part_of(target)) for module, target in edges) == []


@pytest.mark.parametrize("package", ["oppcore", "oppapp"])
def test_imports_run_down_the_layout(package):
    assert {part_of(module) for module in SOURCE if module.startswith(package)} - set(DEPTH) == set()
    upward = [
        f"{module} imports {target}"
        for module, target in OWN_IMPORTS
        if module.startswith(package) and DEPTH[part_of(target)] < DEPTH[part_of(module)]
    ]
    assert upward == []


def test_the_core_draws_nothing():
    core = {target.split(".")[0] for module in IMPORTS if module.startswith("oppcore") for target in IMPORTS[module]}
    assert core & {"panel", "panel_material_ui", "bokeh", "holoviews", "param"} == set()


def test_nothing_but_a_benchmark_imports_from_benchmarks():
    files = SOURCE | modules_under(ROOT / "tests")
    guilty = [
        name for name, path in files.items() if any(t.split(".")[0] == "benchmarks" for t in imports_of(name, path))
    ]
    assert guilty == []


def documented_names(thing, section):
    """The names that a section of a numpydoc docstring lists."""
    body = re.search(rf"^{section}\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", inspect.getdoc(thing) or "", re.M | re.S)
    entries = re.findall(r"^(\S.*?)(?: :.*)?$", body[1], re.M) if body else []
    return {name.strip(" *") for entry in entries for name in entry.split(",")}


def faults_of(name, thing):
    if not thing.__doc__:
        yield f"{name} has no docstring"
    signature = inspect.signature(thing)
    listed = documented_names(thing, "Attributes" if hasattr(thing, "_fields") else "Parameters")
    if wrong := listed ^ set(signature.parameters):
        yield f"{name}: its Parameters and its signature differ in {sorted(wrong)}"
    if inspect.isclass(thing):
        for key, member in inspect.getmembers(thing):
            member = getattr(member, "fget", None) or getattr(member, "func", member)
            ours = inspect.isroutine(member) and str(getattr(member, "__module__", "")).startswith("opp")
            if ours and not key.startswith("_") and not inspect.getdoc(member):
                yield f"{name}.{key} has no docstring"
    elif signature.return_annotation not in (None, "None") and not documented_names(thing, "Returns"):
        yield f"{name} has no Returns"


@pytest.mark.parametrize("package", PUBLIC_PACKAGES)
def test_public_names_have_numpydoc_docstrings(package):
    module = import_module(package)
    public = {name: thing for name in module.__all__ if callable(thing := getattr(module, name))}
    assert len(public) > 3 and [fault for name, thing in public.items() for fault in faults_of(name, thing)] == []
