"""Look for a point inside the bounds where a formula is undefined.

Probing alone misses poles, so every denominator, logarithm and root is also followed downhill to where it is
closest to failing. Only a point that does fail is reported: the search can miss, but it does not guess.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from oppcore.checks import LARGEST_VALUE, Array, quote
from oppcore.problems.formulas.arithmetic import OPERATIONS, Instruction, run, run_carefully
from oppcore.problems.names import point_text

N_PROBES = 2048  # a power of two, so that halves and quarters of the bounds are among them
N_CORNERS = 64  # drawn at random, since there are 2^d
N_STARTS = 4  # descents per suspect instruction: the lowest probe is not always in the lowest dip
WORK_LIMIT = 2e8  # in instructions × points, so that the longest formula is still checked in a second or two
_MOVES = np.concatenate([[0.0], 3.0 ** -np.arange(50), -(3.0 ** -np.arange(50))])  # shares of the width
_STRETCHES = 2.0 ** np.arange(-4, 12, 0.25)  # multiples of a move that went well
_CALL_INSTRUCTIONS, _CALL_POINTS = 20, 300  # the overhead of a call, in the units of WORK_LIMIT
_ZOOMS, _ZOOM_POINTS = 16, 65  # 64^16 narrows any interval down to neighbouring floats
_MOST_DESCENT_STEPS = 120  # a slanted valley needs dozens
_LEAST_GAIN = 1e-9  # of the height: a descent that gains less has levelled out above zero


def check_defined(text: str, program: Sequence[Instruction], bounds: Array) -> None:
    """Raise a ValueError that names a point where the formula is undefined or too large."""
    with np.errstate(all="ignore"):
        search = _Search(bounds)
        _check_at(search.probes, text, program)
        suspects = list(search.suspects(program))
        if suspects:
            _check_at(np.array(suspects), text, program)


def _check_at(X: Array, text: str, program: Sequence[Instruction]) -> None:
    y, culprit = run_carefully(program, X)
    failed = ~(np.abs(y) <= LARGEST_VALUE)
    if not failed.any():
        return
    row = failed.argmax()
    where = point_text(X[row])
    if culprit[row] < 0:
        raise ValueError(
            f"The formula {quote(text)} is too large at {where}; rescale it or narrow the bounds, so that it "
            f"stays finite and within ±{LARGEST_VALUE:g}."
        )
    instruction = program[int(culprit[row])]
    raise ValueError(
        f"The formula is undefined at {where}, where {quote(text[instruction.start : instruction.end])} (position "
        f"{instruction.start + 1}) has no finite real value; choose bounds on which it is defined everywhere."
    )


def _last_expression(program: Sequence[Instruction]) -> Sequence[Instruction]:
    first, missing = len(program), 1
    while missing:
        first -= 1
        name = program[first].name
        missing += OPERATIONS[name].arity - 1 if name in OPERATIONS else -1
    return program[first:]


def _factors(program: Sequence[Instruction]) -> list[Sequence[Instruction]]:
    """The factors of the last expression in `program`."""
    factors, pending = [], [program]
    while pending:
        part = pending.pop()
        if part[-1].name == "*":
            right = _last_expression(part[:-1])
            pending += [right, part[: -1 - len(right)]]
        else:
            factors.append(_last_expression(part))
    return factors


def _local_minima(values: Array) -> Array:
    padded = np.pad(values, 1, constant_values=np.inf)
    return np.where((values <= padded[:-2]) & (values < padded[2:]), values, np.inf)


class _Search:
    def __init__(self, bounds: Array) -> None:
        self.low, self.high = bounds.T
        self.work = 0.0
        n_inputs = len(bounds)
        rng = np.random.default_rng(0)
        if n_inputs == 1:
            shares = np.linspace(0, 1, N_PROBES + 1)[:, None]
        else:
            inside, corners = rng.random((N_PROBES, n_inputs)), rng.integers(2, size=(N_CORNERS, n_inputs))
            shares = np.vstack([np.full(n_inputs, 0.5), corners, inside])
        spread = self.low * (1 - shares) + self.high * shares
        self.probes = self.clip(np.vstack([self.low, np.zeros(n_inputs), self.high, spread]))

    def clip(self, X: Array) -> Array:
        return np.clip(X, self.low, self.high)

    def suspects(self, program: Sequence[Instruction]) -> Iterator[Array]:
        """For each instruction that can fail, the points where it comes closest."""
        for index, instruction in enumerate(program):
            operation = OPERATIONS.get(instruction.name)
            if operation is None or not (operation.pole or operation.margin):
                continue
            arguments = _last_expression(program[: index + 1])[:-1]
            if operation.pole:
                yield from self.crossing(self.gauge(operation.pole, arguments))
                yield from self.lowest(self.gauge(operation.pole, arguments, unsigned=True))
                factors = _factors(arguments)
                for factor in factors if len(factors) > 1 else ():  # one factor's slope can hide another's zero
                    yield from self.lowest(self.gauge(np.positive, factor, unsigned=True))
            if operation.margin:
                yield from self.lowest(self.gauge(operation.margin, arguments))

    def gauge(
        self, func: Callable[..., Array], arguments: Sequence[Instruction], unsigned: bool = False
    ) -> Callable[[Array], Array]:
        def measure(X: Array) -> Array:
            self.work += (len(arguments) + _CALL_INSTRUCTIONS) * (len(X) + _CALL_POINTS)
            values = func(*run(arguments, X))
            return np.where(np.isnan(values), np.inf, np.abs(values) if unsigned else values)

        return measure

    def crossing(self, measure: Callable[[Array], Array]) -> Iterator[Array]:
        """Close in on a change of sign."""
        values = measure(self.probes)
        if self.work > WORK_LIMIT or not values.min() < 0 < values.max():
            return
        below, above = self.probes[values.argmin()], self.probes[values.argmax()]
        for _ in range(_ZOOMS):
            line = self.clip(np.linspace(below, above, _ZOOM_POINTS))
            after = max(int((measure(line) >= 0).argmax()), 1)
            below, above = line[after - 1], line[after]
        yield from (below, above)

    def lowest(self, measure: Callable[[Array], Array]) -> Iterator[Array]:
        """Descend from the most promising probes."""
        if self.work > WORK_LIMIT:
            return
        values = measure(self.probes)
        if values.min() == values.max():
            return
        if len(self.low) == 1:  # the probes are in order, so each dip can have its own start
            values = _local_minima(values)
        for start in np.argsort(values)[:N_STARTS]:
            if values[start] < np.inf:
                yield self.descend(measure, self.probes[start], values[start])

    def descend(self, measure: Callable[[Array], Array], point: Array, height: float) -> Array:
        """Try moves of every size along each axis: this reaches the last digit, even at a kink."""
        n_inputs, before = len(point), point
        axes = np.arange(n_inputs)
        for _ in range(_MOST_DESCENT_STEPS):
            if self.work > WORK_LIMIT:
                break
            options = self.clip(np.vstack([point + _MOVES[:, None] * (self.high - self.low), 0 * point]))
            trials = np.where(np.eye(n_inputs, dtype=bool)[:, None], options, point)  # (d, moves, d)
            best = measure(trials.reshape(-1, n_inputs)).reshape(n_inputs, -1).argmin(axis=1)
            joint = point + _STRETCHES[:, None] * (options[best, axes] - point)
            trials = self.clip(np.vstack([trials[axes, best], options[best, axes], joint]))
            moved = trials[measure(trials).argmin()]
            # Carrying on from two points back follows a slanted valley instead of zigzagging across it.
            trials = self.clip(np.vstack([moved, moved + _STRETCHES[:, None] * (moved - before)]))
            heights = measure(trials)
            if not heights.min() < height - _LEAST_GAIN * abs(height):
                break
            before, point, height = point, trials[heights.argmin()], heights.min()
        return point
