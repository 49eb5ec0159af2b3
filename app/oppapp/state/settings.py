"""The settings of a run, with their limits and explanations."""

import re
from contextlib import suppress
from typing import Any, TypeGuard

import param

from oppapp.runtime.workers import Stoppable
from oppapp.state.rulers import read_number
from oppcore.analysis.resumed import ResumedRun, SavedSamples
from oppcore.analysis.runs import Run
from oppcore.checks import as_count, as_real, look_up, quote
from oppcore.learners.default.targets import MAX_DEGREE
from oppcore.opposites.memory import as_memory
from oppcore.opposites.methods import METHODS, Method, get_method
from oppcore.opposites.schemes import SCHEMES, Scheme, get_scheme
from oppcore.problems.catalogue import MULTI_OUTPUT_PROBLEMS, PROBLEMS, get_problem
from oppcore.problems.dataset import Dataset
from oppcore.problems.formulas.compiler import count_inputs
from oppcore.problems.limits import MAX_ROWS
from oppcore.problems.problem import Problem
from oppcore.problems.sampling import DESIGNS
from oppcore.problems.timeline import ProblemChange, as_changes

FORMULA, FILE, NOTHING = "formula", "file", "none"
UNFORGETTING = "unforgetting"  # to compare with: the same method with memory="all"
USUAL_MEMORY = "usual"  # "auto" for a function, and "all" for a file
MAX_BUDGET = 5000  # for a function; a file may use all its rows
_LEFT_TO_PLAY = 10  # samples


class Settings(param.Parameterized):
    """Never changed in place, since a worker thread may be reading them: see `changed`.

    A built-in method or scheme is held by name, and a notebook's own as an object.
    """

    function = param.Selector(
        default="figure1", objects=[*PROBLEMS, *MULTI_OUTPUT_PROBLEMS, FORMULA, FILE], doc="What is sampled."
    )
    formula = param.String("x*sin(x)", doc="For example x^2*sin(x), or x1^2 + 3*x2.")
    bounds = param.String("0, 10", doc="Low, high for all inputs, or a pair each: 0, 10; -5, 5")
    scheme = param.ClassSelector(default="T1", class_=(str, Scheme), doc="What makes an output opposite.")
    method = param.ClassSelector(default="inverse", class_=(str, Method), doc="How opposites are learned.")
    compare = param.ClassSelector(
        default="fcm", class_=(str, Method), label="Compare with", doc="A second method, on the same samples."
    )
    clusters = param.Integer(12, bounds=(0, 100), doc="The most rules.")  # 0 lets the learner choose
    degree = param.Selector(
        default="1",
        objects=["auto", *map(str, range(MAX_DEGREE + 1))],
        doc="Of a rule's THEN part; 1 is the paper's form.",
    )
    budget = param.Integer(200, bounds=(2, MAX_ROWS), label="Sample budget", doc="How many samples arrive in all.")
    first_batch = param.Integer(5, bounds=(2, MAX_ROWS), doc="Learned at once; the rest stream in.")
    noise = param.Number(0.0, bounds=(0, 0.5), doc="Added to outputs, as a share of the range.")
    design = param.Selector(
        default="random", objects=list(DESIGNS), label="Sampling", doc="Adaptive looks where f is least known."
    )
    ends = param.Boolean(True, label="Sample both ends first", doc="Off: the range is found as samples arrive.")
    known_range = param.Boolean(
        True,
        label="Give f's own range",
        doc="Off: the learners must discover min and max, and the error shows the cost.",
    )
    shuffle = param.Boolean(True, label="Shuffle a file's rows", doc="Off: rows arrive in file order.")
    change = param.String(NOTHING, label="Change of f", doc="Whether f changes during the run.")
    memory = param.String(USUAL_MEMORY, doc="Which samples the learners still trust.")
    seed = param.Integer(0, bounds=(0, 2**32 - 1), doc="The same seed gives the same samples.")

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self.values() == other.values()

    __hash__ = param.Parameterized.__hash__

    def changed(self, **values: Any) -> Settings:
        """A checked copy. Each value may also be its text from a URL."""
        checked = {name: parse(look_up(SETTINGS, name, "setting"), name, value) for name, value in values.items()}
        if self.function == FILE != checked.get("function", FILE):  # a file's sizes do not suit a function
            checked.setdefault("budget", SETTINGS["budget"].default)
            for name in ("first_batch", "clusters", "degree"):
                checked.setdefault(name, SETTINGS[name].default)
        if self.change != NOTHING and "change" not in checked:  # its moments may no longer be within the stream
            first, last = checked.get("first_batch", 0), checked.get("budget", MAX_ROWS)
            changes = as_changes(self.change)
            if not all(each.at is None or first <= each.at < last for each in changes):
                checked["change"] = changes[0].kind
        return Settings(**{**self.values(), **checked})

    def for_table(self, dataset: Dataset) -> Settings:
        """All its rows, learned as the command and the library would, or as its saved model did."""
        values = {
            "first_batch": SETTINGS["first_batch"].default,
            "clusters": 0,
            "degree": "auto",
            "memory": USUAL_MEMORY,
        }
        if isinstance(dataset, SavedSamples):
            model = dataset.model
            values |= {"method": model.method, "scheme": model.scheme, "first_batch": len(model.y_), "shuffle": False}
            values["degree"] = model.degree
            for name, saved in (("clusters", model.n_clusters), ("seed", model.random_state)):
                values[name] = min(saved or 0, SETTINGS[name].bounds[1])
        return self.changed(function=FILE, budget=len(dataset.y), **values)

    def differences(self) -> dict[str, Any]:
        """The settings that are not at their default."""
        return {name: value for name, value in self.values().items() if value != SETTINGS[name].default}

    def own(self) -> dict[str, Method | Scheme]:
        """The settings that only a notebook can give, and no link can hold."""
        return {name: value for name, value in self.values().items() if isinstance(value, Method | Scheme)}

    def source(self, own: Problem | Dataset | None) -> Problem | Dataset:
        """``own`` is the visitor's file, or a notebook's problem."""
        if self.function == FILE:
            if own is None:
                raise ValueError("No file is loaded (a link never carries one). Upload it on the Your data page.")
            return own
        if self.function != FORMULA:
            return get_problem(self.function)
        bounds, n_inputs = parse_bounds(self.bounds), count_inputs(self.formula)
        if len(bounds) not in (1, n_inputs):
            raise ValueError(
                f"The bounds {quote(self.bounds)} read as {len(bounds)} pairs, but the formula has {n_inputs} "
                "input(s). Give one pair, or one per input, and write decimals with a point."
            )
        typed = Problem.from_formula(self.formula, bounds * (n_inputs // len(bounds)))
        named: dict[str, Any] = {"name": typed.name, "formula": typed.formula, "outputs": typed.outputs}
        return Problem(Stoppable(typed.func), typed.bounds, batched=True, **named)

    @property
    def learns_all_at_once(self) -> bool:
        """Then the run opens at its end, and a few samples still stream, so that Play has something to show."""
        return self.first_batch >= self.budget

    def run_options(self, source: Problem | Dataset) -> dict[str, Any]:
        memory = int(self.memory) if self.memory.isdecimal() else self.memory
        return {
            "method": self.method,
            "compare": None if self.compare in (NOTHING, UNFORGETTING) else self.compare,
            "change": None if self.change == NOTHING or isinstance(source, Dataset) else self.change,
            "memory": None if memory == USUAL_MEMORY else memory,
            "compare_memory": "all" if self.compare == UNFORGETTING else None,
            "scheme": self.scheme,
            "first_batch": max(self.budget - _LEFT_TO_PLAY, 2) if self.learns_all_at_once else self.first_batch,
            "n_clusters": self.clusters or None,
            "degree": int(self.degree) if self.degree.isdecimal() else self.degree,
            **{name: getattr(self, name) for name in ("budget", "design", "noise", "ends", "shuffle", "seed")},
        }

    def start(self, own: Problem | Dataset | None) -> Run:
        source = self.source(own)
        if isinstance(source, Problem):
            as_count(self.budget, "The sample budget of a function", 2, MAX_BUDGET)
        if isinstance(source, SavedSamples) and self == self.for_table(source):
            return ResumedRun(source, **self.run_options(source))
        return Run(
            source, **self.run_options(source), output_range=source.output_range if self.gives_range(source) else None
        )

    def gives_range(self, source: Problem | Dataset) -> TypeGuard[Problem]:
        return self.known_range and isinstance(source, Problem)


SETTINGS = {name: Settings.param[name] for name in Settings.param if name != "name"}


def parse(parameter: param.Parameter, name: str, value: Any) -> Any:
    """A value for the parameter, from itself or its text. The messages, unlike param's, are for a visitor."""
    if name == "compare" and (value is None or (isinstance(value, str) and value.strip().lower() == NOTHING)):
        return NOTHING
    word = str(value).strip().lower()
    if name == "compare" and word == UNFORGETTING:
        return word
    if name == "change":
        return NOTHING if word == NOTHING else ", ".join(map(_change_text, as_changes(value))) or NOTHING
    if name == "memory":
        return word if word == USUAL_MEMORY else str(as_memory(int(word[:18]) if word.isdecimal() else value))
    if isinstance(parameter, param.ClassSelector):
        entry = get_scheme(value) if name == "scheme" else get_method(value)
        return entry.name if entry in (*METHODS.values(), *SCHEMES.values()) else entry
    if isinstance(parameter, param.Selector):
        return look_up({choice: choice for choice in parameter.objects}, word if name == "degree" else value, name)
    if isinstance(parameter, param.Boolean):
        return look_up({"true": True, "false": False}, str(value), f"value for {name}")
    if isinstance(parameter, param.String):
        return str(value)
    whole = isinstance(parameter, param.Integer)
    if isinstance(value, str):
        with suppress(ValueError):  # the check below says what is wanted
            value = int(value) if whole else float(value)
    return (as_count if whole else as_real)(value, name, *parameter.bounds)


def _change_text(change: ProblemChange) -> str:
    if change.to is not None:
        raise ValueError("A live view cannot change into a problem of your own; make a Run, and give that to plot.")
    return str(change)


def method_choices(*own: Method) -> dict[Any, str]:
    """For a menu: the label of each value."""
    built_in = {name: f"{method.label} ({name})" for name, method in METHODS.items()}
    return {**built_in, **{method: method.label for method in own}}


def parse_bounds(text: str) -> list[tuple[float, float]]:
    """Read '0, 10', '[0, 10] [-5, 5]', '0 to 2*pi; -1..1' and the like."""
    words = [word for word in re.split(r"\bto\b|\.\.+|[][(),;:\s]", text[:2000].lower().replace("−", "-")) if word]
    if not words or len(words) % 2:
        raise ValueError(f"The bounds {quote(text)} are not low, high pairs; type 0, 10 or 0, 2.5; -5, 5.")
    numbers = [read_number(word, "A bound is") for word in words]
    return list(zip(numbers[::2], numbers[1::2], strict=True))
