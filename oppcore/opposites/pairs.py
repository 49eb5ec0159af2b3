"""Arrays side by side as a table, and the table of mined pairs."""

import numpy as np
lazy import pandas as pd

from oppcore.opposites.fitted import Fitted


def side_by_side(*blocks: tuple[list[str], np.ndarray]) -> pd.DataFrame:
    """A table from (names of the columns, their values)."""
    return pd.concat([pd.DataFrame(values.reshape(len(values), -1), columns=names) for names, values in blocks], axis=1)


def pairs_table(fitted: Fitted) -> pd.DataFrame:
    X, Y, names = fitted.memory.samples.X, fitted.memory.samples.Y, fitted.names
    partners, wanted = fitted.partners(), fitted.state.wanted(Y)
    return side_by_side(
        (list(names.inputs), X),
        (list(names.outputs), Y),
        ([f"wanted {name}" for name in names.outputs], wanted),
        (["partner"], partners),
        ([f"partner {name}" for name in names.inputs], X[partners]),
        ([f"partner {name}" for name in names.outputs], Y[partners]),
        (["gap"] if Y.shape[1] == 1 else [f"gap in {name}" for name in names.outputs], np.abs(Y[partners] - wanted)),
    )
