"""How far a model's predictions can be trusted, in words for someone who is no statistician."""

from oppcore.fuzzy.numerals import number_text, percent_text
from oppcore.opposites.learner import OppositeLearner

_EXACT = 1e-7  # of the range
_RELIABLE, _GUIDE, _TENDENCY = 0.05, 0.25, 0.9  # the most of the variance that may be left unexplained
_FEWEST_TO_TRUST = 20  # rows: fewer errors cannot show what happens one time in twenty
_NO_BETTER = "Nothing shows that the model predicts {} better than guessing the average. Do not act on the answers."


def accuracy_in_words(model: OppositeLearner) -> list[str]:
    """For each output, what `unseen_error_` is and what follows from it.

    >>> accuracy_in_words(OppositeLearner().fit(range(30), range(0, 60, 2)))
    ['On rows that the model has not seen, it predicts y all but exactly.']
    """
    forward, sentences = model.forward_, []
    if not forward.predicts:
        return [_NO_BETTER.format(name) for name in model.outputs_]
    spreads, n_rows = forward.Y[forward.kept].std(axis=0), len(forward.kept)
    for name, error, unit, spread in zip(model.outputs_, model.unseen_error_, forward.unit, spreads, strict=True):
        if error <= _EXACT * unit:
            doubt = f" {_advice(0, n_rows)}" if n_rows < _FEWEST_TO_TRUST else ""
            sentences.append(f"On rows that the model has not seen, it predicts {name} all but exactly.{doubt}")
            continue
        sentences.append(
            f"On rows that the model has not seen, its prediction of {name} is typically off by "
            f"{number_text(error, digits=2)} ({percent_text(error / unit)} of the range); always guessing the "
            f"average is off by {number_text(spread, digits=2)}. {_advice(error**2 / (spread**2 or 1), n_rows)}"
        )
    return sentences


def _advice(unexplained: float, n_rows: int) -> str:
    if unexplained > _TENDENCY:
        return "That is little or no better than guessing the average, so do not act on the answers."
    if n_rows < _FEWEST_TO_TRUST:
        return f"With only {n_rows} rows that is a rough guess; check an answer before anything depends on it."
    if unexplained > _GUIDE:
        return "Such predictions show a tendency only; a single case can be far off."
    if unexplained > _RELIABLE:
        return "Such predictions are a good guide; check an answer before much depends on it."
    return "Such predictions can be relied on, within their intervals."
