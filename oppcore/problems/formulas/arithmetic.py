"""The operations a formula may use, and how a parsed formula is evaluated."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from oppcore.checks import Array

ROUNDING = 4 * np.finfo(float).eps  # NumPy's functions are right to a few units in the last place


class Operation(NamedTuple):
    """A function of arrays, and where it stops being defined."""

    apply: Callable[..., Array]
    arity: int = 1
    pole: Callable[..., Array] | None = None  # undefined where this is zero
    margin: Callable[..., Array] | None = None  # undefined where this is negative
    jumps: bool = False


OPERATORS = {
    "+": Operation(np.add, 2),
    "-": Operation(np.subtract, 2),
    "*": Operation(np.multiply, 2),
    "/": Operation(np.divide, 2, pole=lambda a, b: b),
    "%": Operation(np.mod, 2, pole=lambda a, b: b, jumps=True),
    "^": Operation(
        np.power,
        2,
        pole=lambda a, b: np.where(b < 0, a, np.inf),
        margin=lambda a, b: np.where(b != np.round(b), a, np.inf),
    ),
    "negate": Operation(np.negative),
}
FUNCTIONS = {
    "abs": Operation(np.abs),
    "sqrt": Operation(np.sqrt, margin=np.positive),
    "cbrt": Operation(np.cbrt),
    "exp": Operation(np.exp),
    "ln": Operation(np.log, pole=np.positive),
    "log10": Operation(np.log10, pole=np.positive),
    "log2": Operation(np.log2, pole=np.positive),
    "sin": Operation(np.sin),
    "cos": Operation(np.cos),
    "tan": Operation(np.tan, pole=np.cos),
    "sec": Operation(lambda a: 1 / np.cos(a), pole=np.cos),
    "csc": Operation(lambda a: 1 / np.sin(a), pole=np.sin),
    "cot": Operation(lambda a: 1 / np.tan(a), pole=np.sin),
    "asin": Operation(np.arcsin, margin=lambda a: 1 - np.abs(a)),
    "acos": Operation(np.arccos, margin=lambda a: 1 - np.abs(a)),
    "atan": Operation(np.arctan),
    "sinh": Operation(np.sinh),
    "cosh": Operation(np.cosh),
    "tanh": Operation(np.tanh),
    "asinh": Operation(np.arcsinh),
    "acosh": Operation(np.arccosh, margin=lambda a: a - 1),
    "atanh": Operation(np.arctanh, pole=lambda a: 1 - np.abs(a)),
    "floor": Operation(np.floor, jumps=True),
    "ceil": Operation(np.ceil, jumps=True),
    "round": Operation(np.round, jumps=True),
    "sign": Operation(np.sign, jumps=True),
    "min": Operation(np.minimum, 2),
    "max": Operation(np.maximum, 2),
    "pow": OPERATORS["^"],
    "mod": OPERATORS["%"],
}
FUNCTIONS |= {"log": FUNCTIONS["ln"], "sgn": FUNCTIONS["sign"]}
FUNCTIONS |= {f"arc{name}": FUNCTIONS[f"a{name}"] for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
OPERATIONS = OPERATORS | FUNCTIONS


class Instruction(NamedTuple):
    """One instruction of a formula in postfix order. It holds plain data, so formulas can be pickled."""

    name: str  # "number", "input", or a key of OPERATIONS
    value: float  # the number, or the input's column
    start: int  # text[start:end] is the part of the formula that this instruction completes
    end: int


def run(program: Sequence[Instruction], X: Array) -> list[Array]:
    """Evaluate at X (n, d) and return the stack: one (n,) array for each complete expression in `program`."""
    stack: list[Array] = []
    for instruction in program:
        if instruction.name in OPERATIONS:
            operation = OPERATIONS[instruction.name]
            stack[-operation.arity :] = [operation.apply(*stack[-operation.arity :])]
        else:
            stack.append(_leaf(instruction, X))
    return [np.broadcast_to(value, len(X)) for value in stack]


def run_carefully(program: Sequence[Instruction], X: Array) -> tuple[Array, Array]:
    """Return the values, and for each row the first instruction that is undefined there (-1 for none).

    Rounding error is carried along. An argument within it of a pole is on the pole: tan(pi/2) is undefined.
    One within it of the domain's edge is on the edge: sqrt(0.01 - 0.1^2) is 0.
    """
    values: list[Array] = []
    errors: list[Array] = []
    culprit = np.full(len(X), -1)
    for index, instruction in enumerate(program):
        if instruction.name in OPERATIONS:
            operation = OPERATIONS[instruction.name]
            args, slack = values[-operation.arity :], errors[-operation.arity :]
            del values[-operation.arity :], errors[-operation.arity :]
            if operation.margin:
                margin = operation.margin(*args)
                grazes = (margin < 0) & (-margin <= _spread(operation.margin, args, slack))
                args[0] = np.where(grazes, np.round(args[0]), args[0])  # every edge is at 0, 1 or -1
            value = operation.apply(*args)
            if operation.pole:
                on_pole = np.abs(operation.pole(*args)) <= _spread(operation.pole, args, slack)
                value = np.where(on_pole, np.nan, value)
            error = np.zeros(1) if operation.jumps else _spread(operation.apply, args, slack)
            culprit[(culprit < 0) & np.isnan(value)] = index
        else:
            value, error = _leaf(instruction, X), np.zeros(1)
        values.append(value)
        errors.append(error + ROUNDING * np.abs(value))
    return np.where(culprit < 0, values[0], np.nan), culprit


def _leaf(instruction: Instruction, X: Array) -> Array:
    return X[:, int(instruction.value)] if instruction.name == "input" else np.array(instruction.value)


def _spread(func: Callable[..., Array], args: list[Array], slack: list[Array]) -> Array:
    """How far func moves when each argument moves by its slack."""
    centre, total = func(*args), np.zeros(1)
    for i, arg in enumerate(args):
        down, up = (func(*args[:i], moved, *args[i + 1 :]) for moved in (arg - slack[i], arg + slack[i]))
        change = np.fmax(np.abs(down - centre), np.abs(up - centre))
        total = total + np.where(np.isfinite(change), change, 0.0)
    return total
