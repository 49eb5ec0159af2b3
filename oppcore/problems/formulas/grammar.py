"""Turn typed text into a postfix program. Only numbers, inputs and the listed operations get through."""

import math
import re
from difflib import get_close_matches
from typing import NamedTuple, NoReturn

from oppcore.checks import quote
from oppcore.problems.formulas.arithmetic import FUNCTIONS, Instruction
from oppcore.problems.limits import MAX_INPUTS

MAX_DEPTH = 50  # of brackets: keeps the parser well within Python's recursion limit
CONSTANTS = {"pi": math.pi, "e": math.e}
BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|"}

# One character for one, so that positions in messages match what was typed.
_PLAIN = str.maketrans("×·⋅∙∗÷⁄−–—ˆ（），₀₁₂₃₄₅₆₇₈₉", "*****//---^(),0123456789")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_LEFT_SIDE = re.compile(r"\s*(?:(?:[yz]|[fgy]\d?\s*\([x\d_,.…\s]*\)|f)\s*=\s*){0,2}=?", re.IGNORECASE)
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?:np\.|numpy\.|[mM]ath\.)?(?P<word>[A-Za-z_][A-Za-z_0-9]*|π)"
    r"|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)"
    r"|(?P<symbol>\*\*|\S)"
)
_NAME = re.compile("|".join([*sorted([*FUNCTIONS, *CONSTANTS], key=len, reverse=True), "x(?:_?[0-9]+)?"]))


class Token(NamedTuple):
    kind: str  # "number", "constant", "input", "function", "end", or the symbol itself
    text: str
    start: int
    end: int


def parse(text: str, start: int = 0, end: int | None = None) -> tuple[Instruction, ...]:
    """The program of the formula in a stretch of text. It must use at least one input."""
    return _Parser(text, start, len(text) if end is None else end).formula()


class _Parser:
    """Recursive descent: sum → product → signed → power → operand. Each appends its instructions."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.part = text, text[start:end]
        self.tokens = self.scan(start, end)
        self.at = self.depth = 0
        self.closers = [""]
        self.program: list[Instruction] = []

    def fail(self, token: Token, problem: str) -> NoReturn:
        found = "the end" if token.kind == "end" else quote(self.text[token.start : token.end])
        raise ValueError(f"In {quote(self.text)}, at position {token.start + 1} ({found}): {problem}")

    def scan(self, start: int, end: int) -> list[Token]:
        plain = self.text[:end].translate(_PLAIN)
        left_side = _LEFT_SIDE.match(plain, start)
        tokens = []
        for match in _TOKEN.finditer(plain, left_side.end() if left_side else start):
            span = match.span()
            if match["number"]:
                tokens.append(Token("number", match[0], *span))
            elif match["word"]:
                word = Token("word", match["word"].lower().replace("π", "pi"), *match.span("word"))
                tokens += self.split_word(word, called=plain[word.end :].startswith("("))
            elif match["raised"]:
                tokens += [Token("^", "^", *span), Token("number", match[0].translate(_RAISED), *span)]
            else:
                tokens.append(Token(match[0].replace("**", "^"), match[0], *span))
        return [*tokens, Token("end", "", len(plain), len(plain))]

    def split_word(self, word: Token, called: bool) -> list[Token]:
        """Names may be run together, as in x1x2 or xsin(x)."""
        names = _NAME.findall(word.text)
        misspelt_call = called and word.text == "ex"  # exp(...), far likelier than e*x*(...)
        if "".join(names) != word.text or misspelt_call or any(name in FUNCTIONS for name in names[:-1]):
            close = get_close_matches(word.text, [*FUNCTIONS, "pi"], n=1)
            if len(word.text) == 1 or not (close or called):
                self.fail(word, "unknown name. Call the input x, or the inputs x1, x2, …, and use numbers.")
            advice = f"Did you mean {close[0]}?" if close else f"The functions are {', '.join(FUNCTIONS)}."
            self.fail(word, f"unknown name. {advice}")
        tokens, start = [], word.start
        for name in names:
            kind = "function" if name in FUNCTIONS else "constant" if name in CONSTANTS else "input"
            tokens.append(Token(kind, name, start, min(start + len(name), word.end)))
            start += len(name)
        return tokens

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def emit(self, name: str, first: Token, value: float = 0.0) -> None:
        self.program.append(Instruction(name, value, first.start, self.tokens[self.at - 1].end))

    def formula(self) -> tuple[Instruction, ...]:
        self.sum()
        if self.next.kind != "end":
            self.unexpected()
        inputs = [token for token in self.tokens if token.kind == "input"]
        if not inputs:
            raise ValueError(f"The formula {quote(self.part.strip())} has no variable; use x, or x1, x2, ….")
        if any(instruction.name == "input" and instruction.value > 0 for instruction in self.program):
            for token in inputs:
                if token.text == "x":
                    self.fail(token, "with several inputs, number each one: x1, x2, ….")
        return tuple(self.program)

    def unexpected(self) -> NoReturn:
        kind = self.next.kind
        if kind == "number":
            self.fail(self.next, "an operator such as * is missing before this number.")
        if kind == ",":
            self.fail(self.next, "a comma only separates arguments; write decimals with a point, as in 1.5.")
        if kind == "=":
            self.fail(self.next, "only a name or f(x) may stand before =; type the right-hand side alone.")
        if kind in BRACKETS.values():
            self.fail(self.next, "this bracket has no partner; remove it or add the opening one.")
        self.fail(self.next, "this symbol is not allowed; the operators are + - * / ^ and %.")

    def sum(self) -> None:
        first = self.next
        self.product()
        while self.next.kind in ("+", "-"):
            operator = self.take().kind
            self.product()
            self.emit(operator, first)

    def product(self) -> None:
        first, operator = self.next, "*"
        self.signed()
        while True:
            if self.next.kind in ("*", "/", "%"):
                operator = self.take().kind
            elif not self.factor_follows():
                return
            elif operator != "*":
                self.fail(self.next, "a/bc can be read in two ways; write a/(b*c) or (a/b)*c.")
            self.signed()
            self.emit(operator, first)

    def factor_follows(self) -> bool:
        """Whether a multiplication sign was left out, as in 2x or 3(x + 1)."""
        kind = self.next.kind
        return kind in ("constant", "input", "function", "√", *BRACKETS) and kind != self.closers[-1]

    def signed(self) -> None:
        first = self.next
        self.depth += 1  # every recursion passes through here
        if self.depth > MAX_DEPTH:
            self.fail(first, f"the formula is nested more than {MAX_DEPTH} deep; simplify it.")
        if first.kind in ("+", "-", "√"):
            self.take()
            self.signed()
            if first.kind != "+":
                self.emit("negate" if first.kind == "-" else "sqrt", first)
        else:
            self.power()
        self.depth -= 1

    def power(self) -> None:
        first = self.next
        self.operand()
        if self.next.kind != "^":
            return
        caret = self.take()
        self.signed()
        last = self.tokens[self.at - 1]
        glued = caret.end <= last.start and last.kind == "number" and last.end == self.next.start
        if glued and first.kind in ("number", "constant") and self.next.kind in ("input", "constant"):
            self.fail(self.next, "e^2x can be read in two ways; write e^(2*x) or e^2*x.")
        self.emit("^", first)

    def operand(self) -> None:
        token = self.take()
        if token.kind in ("number", "constant"):
            value = CONSTANTS.get(token.text) or float(token.text)
            if math.isinf(value):
                self.fail(token, "this number is too large; keep it below 1e308.")
            self.emit("number", token, value)
        elif token.kind == "input":
            number = int(token.text.lstrip("x_") or 1)
            if not 1 <= number <= MAX_INPUTS:
                self.fail(token, f"the inputs are x1 to x{MAX_INPUTS}.")
            self.emit("input", token, number - 1)
        elif token.kind == "function":
            self.call(token)
        elif token.kind in BRACKETS:
            self.enclosed(token, commas=False)
            if token.kind == "|":
                self.emit("abs", token)
        else:
            self.fail(token, "a number, a variable or an opening bracket is expected here.")

    def call(self, function: Token) -> None:
        name, arity = function.text, FUNCTIONS[function.text].arity
        if self.next.kind not in ("(", "[", "{"):
            self.fail(function, f"put its argument in brackets, as in {name}(x) or {name}(x)^2.")
        count = self.enclosed(self.take(), commas=True)
        any_number = name in ("min", "max")
        if count < arity or (count > arity and not any_number):
            wanted = "one argument" if arity == 1 else f"two {'or more ' * any_number}arguments"
            hint = " For another base, write ln(x)/ln(base)." if name == "log" else ""
            self.fail(function, f"{name} takes {wanted}, not {count}.{hint}")
        for _ in range(count - arity + 1):
            self.emit(name, function)

    def enclosed(self, opener: Token, commas: bool) -> int:
        """Parse up to the closing bracket and return the number of expressions inside."""
        closer, count = BRACKETS[opener.kind], 1
        self.closers.append(closer)
        self.sum()
        while commas and self.next.kind == ",":
            self.take()
            self.sum()
            count += 1
        if self.next.kind == "end":
            self.fail(opener, f"this bracket is never closed; add {closer}.")
        if self.next.kind != closer:
            self.unexpected()
        self.take()
        self.closers.pop()
        return count
