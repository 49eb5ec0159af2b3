"""What a user should know before trusting a model's answers, in plain sentences."""

from collections.abc import Callable, Sequence

import numpy as np

from oppcore.checks import Array, Indices, spans
from oppcore.fuzzy.numerals import count_text, list_text, number_text, rough_text
from oppcore.inversion.forward import HARMLESS, Forward
from oppcore.inversion.possible import Possible
from oppcore.inversion.rows import NO_ROW
from oppcore.opposites.columns import Names
from oppcore.opposites.memory import Change, Memory

type Numbering = Callable[[Indices], Indices]  # from places among the trusted rows to places among all
_MOST_CHANGES_NAMED = 3
_NARROWER = 0.75  # of an input's range: a changed part that spans less is worth naming
_MOST_ROWS_NAMED, _MOST_INPUTS_NAMED = 10, 4
_FEW_ROWS = 30  # so few may hide even a plain relation
_WEAK = 0.5  # of the output's variance
_OFTEN, _ROWS_TRIED = 0.5, 40  # a share of answers, and how many are tried to find it


def notes_on_changes(memory: Memory, names: Names) -> list[str]:
    notes = [change_text(change, memory, names) for change in memory.changes[-_MOST_CHANGES_NAMED:]]
    if (earlier := len(memory.changes) - len(notes)) > 0:
        notes.insert(0, f"A change of f was noticed {count_text(earlier, 'more time')} before these.")
    if memory.since and not memory.changes:
        notes.append(f"Only the last {memory.samples.n - memory.since:,} of {memory.samples.n:,} rows are trusted.")
    return notes


def change_text(change: Change, memory: Memory, names: Names) -> str:
    if not change.forgotten:
        return f"What seemed a change after {change.began:,} rows was not borne out, so the earlier rows are trusted."
    where = ""
    if change.box is not None:
        shares = np.ptp(change.box, axis=0) / spans(*memory.samples.input_limits)
        limits = [
            f"{name} is from {rough_text(low, high - low)} to {rough_text(high, high - low)}"
            for name, low, high, share in zip(names.inputs, *change.box, shares, strict=True)
            if 0 < share < _NARROWER
        ]
        where = f" where {list_text(limits)}" if limits else " in part"
    what = f"changed{where} after about {change.began:,} rows" if change.abrupt else f"is drifting{where}"
    return (
        f"f {what}. This was noticed after {change.noticed:,} rows, when new ones differed from older ones nearby by "
        f"about {change.size:.0%} of the range, and agreed with each other. {change.forgotten:,} older rows are no "
        "longer trusted."
    )


def notes_on_fit(forward: Forward, wanted: Callable[[Array], Array], names: Names, numbers: Numbering) -> list[str]:
    notes = [_wild_rows(forward, names, numbers)] if len(forward.wild) else []
    if forward.log_inputs:
        several = len(forward.log_inputs) > 1
        inputs = list_text(names.inputs[axis] for axis in forward.log_inputs)
        notes.append(f"{inputs} {'are' if several else 'is'} learned on a log scale, where the rows fit better.")
    return notes + _strength(forward, wanted, names)


def listed_rows(
    noun: str, numbers: Indices, X: Array, Y: Array, inputs: Sequence[str], outputs: Sequence[str]
) -> list[str]:
    """'row 3 (x = 1, y = 2)' for the first few by number, and how many more there are."""

    def named(row: int) -> str:
        values = [*zip(inputs[:_MOST_INPUTS_NAMED], X[row], strict=False), *zip(outputs, Y[row], strict=True)]
        return f"{noun} {numbers[row]} ({', '.join(f'{name} = {number_text(x, digits=8)}' for name, x in values)})"

    rows = [named(row) for row in np.argsort(numbers)[:_MOST_ROWS_NAMED].tolist()]
    return rows + [f"{len(numbers) - len(rows):,} more"] * (len(numbers) > len(rows))


def _wild_rows(forward: Forward, names: Names, numbers: Numbering) -> str:
    wild = forward.wild
    rows = listed_rows("row", numbers(wild), forward.X[wild], forward.Y[wild], names.inputs, names.outputs)
    subject = "1 wild row is" if len(wild) == 1 else f"{len(wild):,} wild rows are"
    return f"{subject} set aside, being far from what the others predict; counting from 0: {list_text(rows)}."


def _strength(forward: Forward, wanted: Callable[[Array], Array], names: Names) -> list[str]:
    if not forward.judges_itself:
        return []
    if not forward.predicts:
        advice = " More rows may change that." if len(forward.Y) < _FEW_ROWS else ""
        return [
            f"Nothing in the inputs predicts {list_text(names.outputs)} better than the mean does, so the answers are "
            f"unsupported: each is only the sample whose output is nearest to the wanted one.{advice}"
        ]
    unexplained = forward.error**2 / (forward.Y[forward.kept].var(axis=0) + 1e-300)
    notes = [
        f"The fit is weak: on rows it has not seen it misses {name} by about {rough_text(error)}, "
        f"and explains only {max(1 - share, 0):.0%} of its variance."
        for name, error, share in zip(names.outputs, forward.error, unexplained, strict=True)
        if share > _WEAK
    ]
    worst, rows = (forward.error / forward.unit).argmax(), forward.kept[:: 1 + len(forward.kept) // _ROWS_TRIED]
    if forward.error[worst] > HARMLESS * forward.unit[worst]:
        copied = forward.best(wanted(forward.Y[rows]), forward.X[rows]).rows != NO_ROW
        if copied.mean() > _OFTEN:
            notes.append(
                f"Between samples the rules miss {names.outputs[worst]} by about {rough_text(forward.error[worst])}, "
                "so the nearest sample answers wherever it is surer."
            )
    return notes


def notes_on_inputs(possible: Possible, names: Names) -> list[str]:
    notes = []
    if possible.levels:
        discrete = list_text(names.inputs[axis] for axis in possible.levels)
        notes.append(f"Answers keep to the observed values of {discrete}.")
    if len(possible.tied):
        tied = list_text(names.inputs[axis] for axis in possible.tied)
        notes.append(f"{tied} are tied together in every row, as by a fixed sum, and stay so in the answers.")
    return notes
