"""The result of a race between optimisers, in words and figures."""

from markupsafe import Markup

from oppapp.charts.colours import OPPOSITION_COLOURS
from oppapp.charts.markup import join, row, table, tag
from oppapp.state.choices import RACE_SEEDS
from oppapp.state.race import Race
from oppcore.fuzzy.numerals import number_text
from oppcore.optimize import OPPOSITIONS
from oppcore.optimize.standings import Standing

CURVES_TITLE = "Best value against evaluations"


def curves_caption(race: Race) -> list[str]:
    reading = f"Median of {RACE_SEEDS} seeds, with a band between the quartiles. Lower and earlier is better."
    return [reading, f"Measured with: {race.settings}"]


def verdict(ranked: list[Standing]) -> Markup:
    first = ranked[0]
    winner = OPPOSITIONS[first.name].label
    if len(ranked) == 1:
        return _note(f"{winner} ran alone", f"Its median best value is {_value(first.median)}.")
    second = ranked[1]
    rival = OPPOSITIONS[second.name].label
    if second.level and second.needed == first.needed:
        return _note(
            f"{winner} and {rival} tie", f"Both reach {_value(first.median)} within {first.needed:,} evaluations."
        )
    ours, theirs = (_value(each.median, _gap(first, second)) for each in (first, second))
    values = (
        f"{rival}, the next, ends as low, at {ours}."
        if second.level
        else f"Its median best value is {ours}, against {theirs} for {rival}, the next."
    )
    effort = (
        f"{rival} needed {second.needed:,} evaluations to get there, and {winner} {second.winner_needed:,}: "
        f"a speed-up of {_speed_up(second)}."
    )
    doubt = " Their quartiles overlap, so other seeds may change the order." * second.overlaps
    return _note(f"{winner} wins{' narrowly' * second.overlaps}", f"{values} {effort}{doubt}")


def standings_table(ranked: list[Standing]) -> Markup:
    gap = _gap(ranked[0], ranked[-1])
    header = ["Strategy", "Best value: median", "Quartiles", "Evaluations to get there", "The winner's", "Speed-up"]
    rows = [
        row(
            [
                join(
                    [
                        tag("span", place, class_="chip", style=f"background:{OPPOSITION_COLOURS[each.name]}"),
                        f" {OPPOSITIONS[each.name].label}",
                    ]
                ),
                _value(each.median, gap),
                f"{_value(each.lower, gap)} to {_value(each.upper, gap)}",
                f"{each.needed:,}",
                *(("", "") if place == 1 else (f"{each.winner_needed:,}", _speed_up(each))),
            ]
        )
        for place, each in enumerate(ranked, 1)
    ]
    return table(header, rows)


def _note(headline: str, detail: str) -> Markup:
    return tag("p", tag("b", f"{headline}. "), detail, class_="note verdict")


def _gap(winner: Standing, loser: Standing) -> float:
    return 0 if loser.level else loser.median - winner.median


def _value(value: float, gap: float = 0.0) -> str:
    """With the digits to tell apart values that are ``gap`` apart."""
    return number_text(value, gap, digits=3)


def _speed_up(loser: Standing) -> str:
    return f"{loser.needed / loser.winner_needed:.2f}×"
