"""An exercise with one student's numbers, which can check that student's answer."""

import math
import numbers
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from oppapp.course.answers import QUESTIONS, Given
from oppcore.checks import look_up, quote

_RIGHT, _CLOSE = 0.005, 0.05  # relative errors; the first allows for rounding to three digits


class Feedback(str):
    """A sentence that is true only if the answer was right, and shows without quotes."""

    def __bool__(self) -> bool:
        return self.startswith("Right")

    def __repr__(self) -> str:
        return str(self)


class Exercise:
    """One of the course's exercises, with numbers that depend on a seed. Each number is an attribute.

    Parameters
    ----------
    name : str
        The notebook and the exercise, such as "2.3".
    seed : int or str, default 0
        A student's number or name. Letter case does not matter.

    Examples
    --------
    >>> task = Exercise("1.1", seed=7)
    >>> bool(task.check(((task.low**2 + task.high**2) / 2) ** 0.5))
    True
    """

    def __init__(self, name: str, seed: int | str = 0) -> None:
        self._question = look_up(QUESTIONS, str(name), "exercise")
        if not isinstance(seed, numbers.Integral | str) or not str(seed).strip():
            raise ValueError(f"The seed is {quote(seed)}; give a whole number, or a name in quotes.")
        self.name = str(name).strip()
        chance = Random(f"{self.name} {str(seed).strip().casefold()}")  # its random() is the same in every Python
        self.givens = {key: _drawn(given, chance.random()) for key, given in self._question.givens.items()}

    def __getattr__(self, name: str) -> Any:
        givens = vars(self).get("givens", {})
        if name not in givens:
            raise AttributeError(f"This exercise gives {', '.join(givens)}, and no {name}.")
        return givens[name]

    def __repr__(self) -> str:
        return f"Exercise {self.name}. Your numbers: {self.numbers}.\nTo check: {self._question.asks}."

    @property
    def numbers(self) -> str:
        """The givens as text."""
        return ", ".join(f"{key} = {value}" for key, value in self.givens.items())

    @cached_property
    def _answer(self) -> float:
        return self._question.answer(**self.givens)

    def reveal(self) -> float:
        """The answer, for the key."""
        return self._answer

    def check(self, answer: Any) -> Feedback:
        """Say whether an answer is right, without giving it away.

        Parameters
        ----------
        answer : number, or an array of one
            A count must be exact; anything else, right to three digits.

        Returns
        -------
        str
            A sentence, which counts as true only if the answer is right.
        """
        if answer is None or answer is ...:
            return Feedback("No answer yet: put yours in place of the dots.")
        try:
            value = np.asarray(answer, dtype=float).item()
        except TypeError, ValueError:
            raise ValueError(f"The answer is {quote(answer)}; give one number: {self._question.asks}.") from None
        is_count = isinstance(self._answer, int)
        if math.isclose(value, self._answer, rel_tol=0 if is_count else _RIGHT):
            return Feedback("Right.")
        if math.isclose(value, self._answer, rel_tol=_CLOSE):
            advice = "Give the exact count" if is_count else "Keep three digits or more"
            return Feedback(f"Close, but not yet. {advice}, and use your own numbers.")
        return Feedback(f"Not yet. The question asks for {self._question.asks}.")


def _drawn(given: Given, share: float) -> float:
    return round(given.low + share * (given.high - given.low), given.decimals or None)
