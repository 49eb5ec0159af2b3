"""The views. An entry added here can be shown in a notebook, and is drawn by the shared tests."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from oppapp.charts.chart import Picture
from oppapp.state.scene import Scene
from oppapp.views import answer, errors, events, figure1, grounds, inference, lineage, pairs, rules, story
from oppcore.problems.problem import Problem


@dataclass(frozen=True)
class View:
    """``areas`` is a CSS grid of the view's charts and table; ``depends`` names the parts of `Focus` it uses."""

    title: str
    draw: Callable[[Scene], Picture]
    areas: str
    depends: tuple[str, ...]
    needs_rules: bool = False
    height: int = 250  # the least, in pixels, for its charts and table; with 0, a table is as tall as its text

    def picture(self, scene: Scene) -> Picture:
        if self.needs_rules and not scene.has_rules:
            return Picture({}, "", apology=f"{scene.model.method_.label} has no rules, and this view needs some.")
        picture = self.draw(scene)  # it may be shared between visitors, and then so is its table
        return replace(picture, table=picture.table and cache(picture.table), made_by=_made_by(scene))


def _made_by(scene: Scene) -> str:
    source = scene.run.source if scene.run else scene.problem
    name = [source.title if isinstance(source, Problem) else source.name] if source else []
    return " · ".join([*name, scene.model.scheme_.name, scene.model.method_.label])


_QUESTION = ("point", "row", "target", "locked")
VIEWS = {
    "figure1": View("Two kinds of opposite", figure1.draw, '"type1 type2" 1fr / 1fr 1fr', ("point", "row", "axes")),
    "pairs": View("Mined pairs", pairs.draw, '"links opposites" 1fr / 1fr 1fr', ("rule", "axes")),
    "errors": View("Errors", errors.draw, '"errors" 1fr / 1fr', ("errors", "axes")),
    "rules": View(
        "Learned rules",
        rules.draw,
        '"models table" 13fr "terms table" minmax(92px,8fr) / 4fr 7fr',
        ("rule", "axes", "wording"),
        needs_rules=True,
        height=305,
    ),
    "events": View("What happened, and why", events.draw, '"table" 1fr / 1fr', ("rule", "axes"), needs_rules=True),
    "lineage": View(
        "Lineage of the rules",
        lineage.draw,
        '"lineage" 5fr "count" minmax(96px,2fr) / 1fr',
        ("rule", "axes"),
        needs_rules=True,
    ),
    "story": View(
        "One rule's story",
        story.draw,
        '"change table" 1fr / minmax(200px,3fr) 7fr',
        ("rule", "axes"),
        needs_rules=True,
    ),
    "inference": View(
        "How the rules answer",
        inference.draw,
        '"point table" 1fr / minmax(240px,1fr) 3fr',
        ("point", "row", "rule", "axes"),
        needs_rules=True,
        height=320,
    ),
    "answer": View("Before and after", answer.draw, '"table" 1fr / 1fr', _QUESTION, height=0),
    "trust": View("How far to trust it", grounds.draw_trust, '"table" 1fr / 1fr', (), height=0),
    "grounds": View(
        "The rules that say so", grounds.draw, '"move table" 1fr / minmax(240px,1fr) 2fr', (*_QUESTION, "rule", "axes")
    ),
}


def views_named(*names: str) -> dict[str, View]:
    return {name: VIEWS[name] for name in names}
