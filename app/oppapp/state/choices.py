"""What a visitor can choose on the Paper and Optimise pages. Each name is also a field of the address."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from oppapp.state.settings import FILE, FORMULA, NOTHING, method_choices
from oppcore.checks import look_up
from oppcore.optimize import OPPOSITIONS
from oppcore.problems.catalogue import PROBLEMS

EVERY_METHOD, PAPERS_METHOD = "all", "genfis3"
RACE_SEEDS = 9  # odd, so that the median is one of the runs


@dataclass(frozen=True)
class Choice:
    """``options`` maps each value to its label. If the default is a tuple, any number of them can be chosen."""

    label: str
    options: Mapping[Any, str]
    default: Any
    help: str = ""

    @property
    def several(self) -> bool:
        return isinstance(self.default, tuple)

    def text(self, value: Any) -> str:
        """The value as the address holds it."""
        return ",".join(value) if self.several else _word(value)

    def read(self, name: str, text: str) -> Any:
        words = {_word(value): value for value in self.options}
        if not self.several:
            return look_up(words, text, f"value for {name}")
        chosen = {look_up(words, word, f"value for {name}") for word in text.split(",") if word}
        return tuple(value for value in self.options if value in chosen)


def _word(value: Any) -> str:
    return str(value).lower()


_STRATEGIES = {name: entry.label for name, entry in OPPOSITIONS.items()}
_ON_OFF = {False: "off", True: "on"}

CHOICES = {
    "table1_method": Choice(
        "Method", {**method_choices(), EVERY_METHOD: "All of them"}, PAPERS_METHOD, "How type-II is learned."
    ),
    "table1_samples": Choice("Samples", {1000: "1,000", 100: "100, as the paper states"}, 1000, "In each run."),
    "table1_clusters": Choice(
        "Clusters", {0: "The method's default", 30: "30", 60: "60"}, 0, "The paper tried 30 and 60."
    ),
    "table1_clip": Choice(
        "Opposites", {False: "May leave the bounds", True: "Kept within bounds"}, False, "The paper's seem to leave."
    ),
    "stream_method": Choice("Method", method_choices(), PAPERS_METHOD, "How type-II is learned."),
    "stream_offline": Choice(
        "Samples learned first", {100: "100, as in Figure 3", 3: "3, for Figure 4's peak"}, 100, "Then 100 arrive."
    ),
    "guess_method": Choice(
        "A second method",
        {NOTHING: "None", **{name: label for name, label in method_choices().items() if name != PAPERS_METHOD}},
        NOTHING,
        "Beside the paper's own.",
    ),
    # None until the visitor picks one: the page then takes the Lab's function, if that suits a race.
    "minimise": Choice(
        "Minimise", {**{name: name for name in PROBLEMS}, FORMULA: "your formula", FILE: "your problem"}, None
    ),
    "race": Choice("Strategies", _STRATEGIES, tuple(_STRATEGIES)),
    "evaluations": Choice("Evaluations", {n: f"{n:,}" for n in (500, 2000, 5000, 10_000)}, 2000),
    "first_seed": Choice("Seeds", {n: f"{n} to {n + RACE_SEEDS - 1}" for n in range(0, 50, 10)}, 0),
    "off_centre": Choice("Move the optimum off centre", _ON_OFF, True, "A centred one flatters mirroring."),
    "watch": Choice("Watch", _STRATEGIES, "type2"),
    "zoom": Choice("Zoom in", _ON_OFF, False),
}
