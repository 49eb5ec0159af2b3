"""Rules in words: names for terms and mixes, and how a consequent behaves."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from oppcore.checks import Array
from oppcore.fuzzy.numerals import list_text, rough_text
from oppcore.fuzzy.terms import Condition

# From the middle outwards, each with the number of terms a side at which it comes into use.
_HEDGES = (("slightly {}", 5), ("fairly {}", 3), ("{}", 1), ("very {}", 2), ("extremely {}", 4), ("{}est", 6))
_BANDS = ("very low", "low", "medium", "high", "very high")

# Slopes are in ranges of the output per range of the variable, so that a straight line has 1.
_LEVEL, _GENTLE, _STEEP = 0.05, 0.5, 2.0
_TURN = 0.2  # a rise and fall count as a turn if the smaller is this share of the larger
_MOST_TRENDS = 3  # more make a sentence too long to say
_MINOR = 0.1  # of the strongest trend: weaker ones are left to the equation
_TURNS = ("peaks", "dips")


def term_names(places: Sequence[float]) -> list[str]:
    """Distinct, ordered names for terms at these ascending places, which run from 0 to 1.

    Up to thirteen have words of their own. More are numbered within five bands.

    >>> term_names([0, 0.2, 0.5, 0.8, 1])
    ['very low', 'low', 'medium', 'high', 'very high']
    """
    side, middle = divmod(len(places), 2)
    if side <= len(_HEDGES):
        hedges = [hedge for hedge, needed in _HEDGES if needed <= side]
        return [*(h.format("low") for h in hedges[::-1]), *["medium"] * middle, *(h.format("high") for h in hedges)]
    return _number_duplicates([_find_band(place) for place in places])


def _number_duplicates(names: Sequence[str]) -> list[str]:
    totals, counts, numbered = Counter(names), Counter[str](), []
    for name in names:
        counts[name] += 1
        numbered.append(name if totals[name] == 1 else f"{name} {counts[name]}")
    return numbered


def name_range(start: float, end: float) -> str:
    """Name a term by where it holds, in fractions of its variable's range. Either end may be infinite.

    >>> [name_range(*ends) for ends in [(0.1, np.inf), (0.5, np.inf), (0.4, 0.6), (-np.inf, 0.15)]]
    ['not very low', 'high', 'medium', 'very low']
    """
    if np.isinf(start) == np.isinf(end):
        return _find_band((max(start, 0) + min(end, 1)) / 2 - 1e-9)
    side, opposite, width = ("low", "high", end) if np.isinf(start) else ("high", "low", 1 - start)
    names = f"very {side}", side, side, f"not {opposite}", f"not very {opposite}"
    return names[_BANDS.index(_find_band(width - 1e-9))]


def _find_band(fraction: float) -> str:
    return _BANDS[min(max(int(fraction * len(_BANDS)), 0), len(_BANDS) - 1)]


def name_conditions(conditions: Iterable[Condition], low: float, high: float) -> dict[Condition, str]:
    """Name the distinct conditions on one variable, whose positions run from ``low`` to ``high``."""

    def order(condition: Condition) -> tuple[float, ...]:
        start, end = (min(max(edge, low), high) for edge in condition.core)
        middle = (start + end) / 2
        return middle if condition.center is None else condition.center, middle, start

    keys = {condition: order(condition) for condition in conditions}
    ordered = sorted(keys, key=keys.__getitem__)
    if any(condition.center is None for condition in ordered):
        fractions = (np.array([condition.core for condition in ordered]) - low) / ((high - low) or 1)
        return dict(zip(ordered, _number_duplicates([name_range(*each) for each in fractions]), strict=True))
    places = [(keys[condition][0] - low) / ((high - low) or 1) for condition in ordered]
    return dict(zip(ordered, term_names(places), strict=True))


def stretch_of(condition: Condition, low: float, high: float) -> list[float]:
    """Where a condition is at least half true, between two positions, in the reader's units."""
    return condition.variable.value(np.clip(condition.core, low, high)).tolist()


def condition_numbers(condition: Condition, low: float, high: float, narrowest: float) -> str:
    """'about 4.2', 'below 3' or '3 to 5', in the reader's units.

    Borders are as precise as the ``narrowest`` term on the variable needs, so that neighbours agree on them.
    """
    edges = condition.core
    start, end = stretch_of(condition, low, high)

    def text(value: float, width: float) -> str:
        return rough_text(value, min(width, abs(value)) if _on_a_scale(condition) else width)

    if condition.center is not None:
        return f"about {text(float(condition.variable.value(condition.center)), end - start)}"
    first, last = text(start, narrowest), text(end, narrowest)
    if np.isinf(edges[0]) != np.isinf(edges[1]):
        return f"below {last}" if np.isinf(edges[0]) else f"above {first}"
    return f"{first} to {last}"


def _on_a_scale(condition: Condition) -> bool:
    return not condition.variable.is_mix and condition.variable.scales[0].kind != "linear"


def mix_name(index: int) -> str:
    """'mix A' to 'mix Z', and then 'mix A2' and so on."""
    lap, letter = divmod(index, 26)
    return f"mix {chr(ord('A') + letter)}{lap + 1 if lap else ''}"


def trend(profile: Array, share: float) -> tuple[float, str]:
    """The steepness and the verb for values (in ranges of the output) along this share of a variable's range."""
    steepness = float(np.ptp(profile)) / share if share > 0 else 0.0
    if steepness < _LEVEL:
        return 0.0, "stays level"
    for verb, heights in zip(_TURNS, (profile, -profile), strict=True):
        if heights.max() - max(heights[0], heights[-1]) > _TURN * np.ptp(profile):
            return steepness, verb
    adverb = " gently" if steepness < _GENTLE else " steeply" if steepness > _STEEP else ""
    return steepness, ("rises" if profile[-1] > profile[0] else "falls") + adverb


def trends_text(trends: Sequence[tuple[float, str]], names: Sequence[str] | None) -> str:
    """'and rises steeply', or with several named variables 'and rises with a, and falls gently with b'."""
    order = sorted(range(len(trends)), key=lambda index: -trends[index][0])[:_MOST_TRENDS]
    told = [index for index in order if trends[index][0] > _MINOR * trends[order[0]][0]]
    if not told or names is None:
        return f" and {trends[told[0]][1] if told else 'stays level'}"
    subjects: dict[str, list[str]] = {}
    for index in told:
        subjects.setdefault(trends[index][1], []).append(names[index])
    *first, last = (f"{verb} {'along' if verb in _TURNS else 'with'} {list_text(of)}" for verb, of in subjects.items())
    return "".join(f", {clause}" for clause in first) + f"{',' * bool(first)} and {last}"
