"""Who won a race between oppositions, and by how much."""

from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

_ROUNDING = 1e-12  # of the largest value on the way down: finals closer than this are the same minimum


@dataclass(frozen=True)
class Standing:
    """One opposition's median run. Evaluations are counted to the nearest point of its curve."""

    name: str
    median: float
    lower: float
    upper: float
    needed: int  # evaluations until its median was this low
    winner_needed: int  # and until the winner's was
    level: bool  # whether it ends as low as the winner
    overlaps: bool  # whether its quartiles overlap the winner's, where the winner comes to its own end


def standings(curves: pd.DataFrame) -> list[Standing]:
    """Rank the oppositions in `convergence`'s table by their last median, and equals by who got there first."""
    runs = {name: part.reset_index(drop=True) for name, part in curves.groupby("opposition", sort=False)}
    slack = _ROUNDING * np.abs(curves["median"]).max()
    floor = curves["median"].min() + slack
    ends = {name: max(run["median"].iloc[-1], floor) for name, run in runs.items()}

    def arrival(name: str, value: float) -> pd.Series:
        return runs[name].iloc[np.argmax(runs[name]["median"] <= value)]

    order = sorted(runs, key=lambda name: (ends[name], arrival(name, ends[name])["evaluations"]))
    finish = arrival(order[0], floor)
    return [
        Standing(
            name,
            **runs[name][["median", "lower", "upper"]].iloc[-1].to_dict(),
            needed=int(arrival(name, ends[name])["evaluations"]),
            winner_needed=int(arrival(order[0], ends[name])["evaluations"]),
            level=bool(ends[name] == floor),
            overlaps=bool(runs[name]["lower"][finish.name] <= finish["upper"]),
        )
        for name in order
    ]
