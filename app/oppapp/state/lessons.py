"""One-click lessons: a setting, a question, and what to notice. A test checks each claim."""

from dataclasses import dataclass
from typing import Any

from oppapp.state.lab import RunRequest
from oppapp.state.scene import Focus
from oppapp.state.settings import FORMULA, NOTHING, UNFORGETTING, Settings

_END = 10**6
_BOWL: dict[str, Any] = {"function": FORMULA, "formula": "x1^2 + x2^2", "compare": NOTHING, "degree": "auto"}
_WRONG_AIM = "No sample lies where f is 0 or 200, so by its own samples the learner aims at 104.03, not at 129.99."


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    notice: str
    request: RunRequest
    page: str = "lab"
    invites: tuple[str, ...] = ()  # the settings that its question asks to change
    replayed: tuple[str, str] | None = None  # the question and what to notice, where no setting can be changed

    def holds_for(self, settings: Settings) -> bool:
        """Under any other settings its numbers may be false, so it steps aside."""
        own = self.request.settings
        return settings.changed(**{name: getattr(own, name) for name in self.invites}) == own


def _request(step: int | None = None, focus: Focus | None = None, **settings: object) -> RunRequest:
    return RunRequest(Settings().changed(**settings), step=step, focus=focus or Focus())


LESSONS = {
    "line": Lesson(
        "On a line, type-I is exact",
        "Drag ① along the line. Do the two kinds of opposite ever disagree?",
        "Never: mirroring the input of a straight line mirrors its output too, so type-I has no error.",
        _request(function="f3", compare=NOTHING),
    ),
    "curve": Lesson(
        "On a curve, it is not",
        "Here x = 500 is the middle of the range. Is its output the middle output?",
        "No: type-I stays at 501, while the opposite output is reached at 866. On average type-I is 285 away.",
        _request(focus=Focus(point=(500.0,)), function="f4", compare=NOTHING, degree="auto"),
    ),
    "three": Lesson(
        "Three opposites",
        "How many inputs give the opposite output? Drag ① to find a point with fewer.",
        "Three here, one on each branch that crosses the dashed line, and the solved rules find them all.",
        _request(45, compare=NOTHING, degree="auto"),
    ),
    "average": Lesson(
        "The average of two opposites is neither",
        "The true opposites lie on both walls of the valley. Where does Algorithm 1 put its answer?",
        "Between the walls, where the output is wrong: its mean miss is over half the range. The solved "
        "rules stay on a wall.",
        _request(focus=Focus(point=(-9.0, 0.8)), function="bukin4", budget=1000, first_batch=900),
    ),
    "noise": Lesson(
        "Too many rules on noisy data",
        "Sixty clusters share sixty noisy samples. What happens to the error if you slide Clusters down to 3?",
        "It falls by more than a quarter: with a rule per sample, the rules were learning the noise.",
        _request(
            0,
            function="f3",
            method="fcm",
            compare=NOTHING,
            noise=0.1,
            clusters=60,
            budget=80,
            first_batch=60,
        ),
        invites=("clusters",),
        replayed=(
            "Sixty clusters share sixty noisy samples of a straight line. In Learned rules, do they make one line?",
            "No: with a rule per sample, the rules learn the noise. Three rules would err over a quarter less.",
        ),
    ),
    "peak": Lesson(
        "The early error peak",
        "Learning starts from only three samples. In Errors, below, does the running error fall from the start?",
        "No: it first climbs to a peak, as in the paper's Figure 4, and then falls to under half of it.",
        _request(
            _END,
            Focus(errors="running"),
            function="f1",
            method="genfis3",
            compare=NOTHING,
            first_batch=3,
            seed=3,
            budget=100,
        ),
    ),
    "read": Lesson(
        "Rules that can be read",
        "Read the rules aloud from the top, without looking at the curve. Can you sketch it?",
        "Yes: it rises, falls, and rises again. Each rule is true on its own piece, to within 1% of the range.",
        _request(_END, compare=NOTHING, budget=100, degree="auto"),
    ),
    "story": Lesson(
        "Why a rule is born",
        "Press Event › a dozen times, and then click a rule. What makes new rules, and what stops them?",
        "A rule splits where two pieces miss the curve by less than one did. Clusters stops them at 12.",
        _request(0, compare=NOTHING),
        page="rules",
    ),
    "change": Lesson(
        "When the world changes",
        "Press Play. After 80 samples f changes, and nobody tells the learners. Which of the two recovers?",
        "The one that forgets: within 30 samples it notices, and drops the old samples, which fade. The other blends "
        "two curves, and ends over ten times further from the truth.",
        _request(70, function="f4", change="abrupt at 80", compare=UNFORGETTING, noise=0.01),
    ),
    "range": Lesson(
        "Not knowing the range",
        "The rules fit x1² + x2² exactly, yet they miss. Why? Then turn on Give f's own range, under More settings.",
        f"{_WRONG_AIM} Given the range, its error falls to under a tenth.",
        _request(30, Focus(point=(3.5, 7.6)), **_BOWL, known_range=False),
        invites=("known_range",),
        replayed=("The rules fit x1² + x2² exactly, yet they miss. Why? Read the lines below the maps.", _WRONG_AIM),
    ),
    "ask": Lesson(
        "The least change",
        "x1² + x2² is 25 at (3, 4). Which way is the shortest to 100? Guess what happens if you lock x1, and try it.",
        "Straight outwards, to about (6, 8). With x1 locked at 3, x2 must go further: to 9.54.",
        _request(0, Focus(point=(3.0, 4.0), target=(100.0,)), **_BOWL, first_batch=150),
        page="ask",
    ),
}
