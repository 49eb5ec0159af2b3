"""A whole rule base as lines of text, as HTML and as a table."""

from collections.abc import Iterator
from html import escape

lazy import pandas as pd

from oppcore.checks import Indices
from oppcore.fuzzy.numerals import count_text
from oppcore.fuzzy.sentences import Sentences

_MOST_RULES_IN_A_CELL = 12


def as_text(words: Sentences, ids: Indices) -> str:
    return "\n".join("{}: {} {}".format(*line) for line in _lines(words, ids))


def as_html(words: Sentences, ids: Indices) -> str:
    cell = '<td style="text-align:left">{}</td>'
    rows = ["".join(cell.format(escape(part)) for part in line) for line in _lines(words, ids[:_MOST_RULES_IN_A_CELL])]
    more = f" (the first {len(rows)}; <code>to_frame()</code> has all)" if len(rows) < len(ids) else ""
    return (
        f"<p><b>{count_text(len(ids), 'rule')}</b>{more}</p><table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
    )


def as_frame(words: Sentences, ids: Indices) -> pd.DataFrame:
    rules = range(len(ids))
    text = pd.DataFrame([(words.premise(rule), words.conclusion(rule)) for rule in rules], columns=["if", "then"])
    centers = pd.DataFrame(words.centers, columns=[f"centre of {name}" for name in words.inputs])
    table = pd.concat([pd.DataFrame({"rule": ids}), text, centers], axis=1)
    table["equation"] = [words.equation(rule) for rule in rules]
    if words.mixes():
        table["where"] = [_definitions(words.mixes(rule, equation=True)) for rule in rules]
    return table


def _lines(words: Sentences, ids: Indices) -> Iterator[tuple[str, str, str]]:
    """Label, IF and THEN of each rule. A mix is defined by the first rule that uses it."""
    defined: dict[str, str] = {}
    for rule, label in enumerate(ids):
        new = {name: formula for name, formula in words.mixes(rule).items() if name not in defined}
        defined |= new
        where = f", where {_definitions(new)}" if new else ""
        yield f"R{label}", f"IF {words.premise(rule)}", f"THEN {words.conclusion(rule)}{where}"


def _definitions(mixes: dict[str, str]) -> str:
    return " and ".join(f"{name} = {formula}" for name, formula in mixes.items())
