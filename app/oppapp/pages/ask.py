"""Ask what must change for an output, and see how sure the answer is."""

from typing import Any

from oppapp.pages.page import Page, section
from oppapp.widgets.layout import grid
from oppapp.widgets.question import QuestionForm

_EXPLANATION = "Pick a row or type its inputs. The answer is a nearby point that gives the target, as far as one does."


class AskPage(Page):
    views = ("answer", "trust", "grounds")

    def build(self) -> Any:
        self.form = QuestionForm(self.lab)
        question = section("What must change?", _EXPLANATION, *self.form.parts)
        question.margin = 0
        return grid([question, *(card.layout for card in self.cards.values())], (24, 16, 8, 24))

    def draw(self) -> None:
        self.form.draw()
