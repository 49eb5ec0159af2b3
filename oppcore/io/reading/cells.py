"""What a cell holds: a number, however it is spelled; a missing value; or text."""

import re
from collections.abc import Iterable

_MARKERS = [
    *["", "-", "--", "---", "–", "—", "?", ".", "..", "NA", "N/A", "N.A.", "<NA>", "NaN", "-NaN", "Null", "None"],
    *["Missing", "n.d.", "ND", "BDL", "#N/A", "#NV", "#N/D", "#N/B", "\\N"],
    *["n.n.", "k.A.", "Undetermined", "No Ct", "OVRFLW", "-nan(ind)", "-1.#IND", "1.#QNAN"],
]
MISSING = frozenset(spelling for mark in _MARKERS for spelling in (mark, mark.lower(), mark.upper()))
# In any language: #WERT!, #¿NOMBRE?. A number too wide for its cell is shown as ####, **** or OVER.
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/]*[!?]|Err:\d{3}|\*{3,}|#{5,}|OVER")
BEYOND_LIMIT = re.compile(r"[<>≤≥]=? ?(?:-?[.,]?\d[-+.,\de]*|LO[DQ]|DL)", re.IGNORECASE)  # of an instrument
_SIMPLE_UNIT = (
    r"(?:[kMGmµμunpc]?(?:[msgAVWNJKLlh\u03a9\u2126]|Hz|Pa|Wh|Ah|eV|bar|mol|[Oo]hms?|[Vv]olts?|AU)|[mµμunp][MSTF]"
    r"|[Dd]eg ?[CF]?|rad|psi|pp[mb]|rpm|dBm?|R[FL]U|OD|a\.u\.|cps|counts|lbf?|ft"
    r"|min(?:ute)?s?|sec(?:ond)?s?|hrs?|hours?|days?)(?:[²³]|[-^]-?\d)?"
)
_UNIT = re.compile(rf"|[(\[].*[)\]]|[-%€$£]|°.?|\w+/[\w^/]+|{_SIMPLE_UNIT}(?:[ ·*]{_SIMPLE_UNIT})?")
_UNITS, _GROUPING = "%$€£¥", " '’\u00a0\u202f\u2009"


def _number(decimal: str, thousands: str) -> re.Pattern[str]:
    ungrouped = rf"\d+(?:[{decimal}]\d*)?|[{decimal}]\d+"
    digits = rf"[1-9]\d{{0,2}}(?:[{thousands}{_GROUPING}]\d{{3}})+(?:[{decimal}]\d*)?|{ungrouped}"
    unit = rf"(?:[ \u00a0\u202f]?[{_UNITS}][ \u00a0]?)?"
    plain = rf"[-+−–－]?{unit}(?:(?:{ungrouped})(?:[eEdD][-+−]?\d+)?|{digits}|(?ai:inf|infinity)){unit}"
    return re.compile(rf"{plain}|\({unit}(?:{digits})\)|(?:{digits})-")  # accountants write -2 as (2) or 2-


NUMBER = {".": _number(".．", ","), ",": _number(",", ".")}
_AS_FLOAT = {
    decimal: str.maketrans(f"(−–－dD．{decimal}", "----ee..", ")" + thousands + _GROUPING + _UNITS)
    for decimal, thousands in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    marker = cell.lower() in MISSING and cell != "Na"  # sodium
    return marker or bool(_SPREADSHEET_ERROR.fullmatch(cell) or BEYOND_LIMIT.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


def is_text(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell))


def is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell))


def decimal_marks(numbers: Iterable[str]) -> dict[str, str]:
    """Each decimal mark that some cell proves, with that cell: '1,5' proves the comma, '1,500' nothing."""
    proofs: dict[str, str] = {}
    for cell in numbers:
        for mark, other in (".,", ",."):
            unproven = mark not in proofs and (mark in cell or cell.count(other) > 1)
            if unproven and NUMBER[mark].fullmatch(cell) and not NUMBER[other].fullmatch(cell):
                proofs[mark] = cell
    return proofs


def respell(number: str, decimal: str) -> str:
    """As ``float`` reads it."""
    plain = number.translate(_AS_FLOAT[decimal])
    return f"-{plain[:-1]}" if plain.endswith("-") else plain


def as_text(cell: object) -> str:
    return cell.strip() if isinstance(cell, str) else "" if cell != cell else str(cell).removesuffix(".0")
