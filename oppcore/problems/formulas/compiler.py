"""Functions from typed text. The text is parsed against an allow-list and is never run as code."""

from dataclasses import dataclass

import numpy as np

from oppcore.checks import Array, quote
from oppcore.problems.formulas.arithmetic import Instruction, run, run_carefully
from oppcore.problems.formulas.domains import check_defined
from oppcore.problems.formulas.grammar import parse
from oppcore.problems.formulas.parts import split
from oppcore.problems.limits import MAX_INPUTS
from oppcore.problems.names import output_names

type Program = tuple[Instruction, ...]


@dataclass(frozen=True)
class Formula:
    """A parsed formula, callable as (n, d) -> (n,), or (n, m) for several outputs."""

    programs: tuple[Program, ...]
    outputs: tuple[str, ...]

    def __call__(self, X: Array) -> Array:
        columns = [_values(program, np.asarray(X, dtype=float)) for program in self.programs]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)


def _values(program: Program, X: Array) -> Array:
    with np.errstate(all="ignore"):
        y = run(program, X)[0].copy()
        doubtful = np.isnan(y)  # perhaps only rounded over the edge of a root's domain
        if doubtful.any():
            y[doubtful] = run_carefully(program, X[doubtful])[0]
    return y


def compile_formula(text: str, bounds: Array) -> Formula:
    """The function that `text` describes, checked to be defined within `bounds` (d, 2).

    >>> compile_formula("y = 2x² + 1", np.array([[0.0, 5.0]]))(np.array([[3.0]])).tolist()
    [19.0]
    """
    formula = _parsed(text)
    if len(bounds) > MAX_INPUTS:
        raise ValueError(f"bounds has {len(bounds)} pairs; a formula takes at most {MAX_INPUTS} inputs.")
    last = _last_input(formula)
    if last.value >= len(bounds):
        raise ValueError(
            f"The formula uses {quote(text[last.start : last.end])} at position {last.start + 1}, but bounds "
            f"stops at input {len(bounds)}; give one (low, high) pair for each of x1 to x{last.value + 1:g}."
        )
    for program in formula.programs:
        check_defined(text, program, bounds)
    return formula


def count_inputs(text: str) -> int:
    """How many pairs of bounds a formula needs: the highest N of its xN, or 1 for x."""
    return int(_last_input(_parsed(text)).value) + 1


def _parsed(text: str) -> Formula:
    parts = split(text)
    programs = tuple(parse(text, part.start, part.end) for part in parts)
    return Formula(programs, output_names([part.name for part in parts]))


def _last_input(formula: Formula) -> Instruction:
    inputs = (instruction for program in formula.programs for instruction in program if instruction.name == "input")
    return max(inputs, key=lambda instruction: instruction.value)
