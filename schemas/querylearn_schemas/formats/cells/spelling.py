"""What the text of one cell can mean. Writers use it too, to know what must be quoted."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from ...protocol.errors import InvalidInput, excerpt

ANY = frozenset({"", "-", "*", "–", "—", "any"})
TRUTHS = {"1": 1, "yes": 1, "true": 1, "0": 0, "no": 0, "false": 0}
_PAIRS = ({"y": 1, "n": 0}, {"t": 1, "f": 0}, {"on": 1, "off": 0})  # truth values only where both occur

_NUMBER = r"[-+]?(?:(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30}|,(?![0-9]{3}\b)[0-9]{1,30})?|\.[0-9]{1,30})"
_NUMBER += r"(?:e[-+]?[0-9]{1,3})?"
_PLAIN = re.compile(_NUMBER)
_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.0{1,2}|-?[0-9](?:\.[0-9]{1,12})?e\+0[0-9]")
_BETWEEN = re.compile(rf"([\[(\]]?) ?({_NUMBER}) ?(\.\.\.?|…|-|–|to) ?({_NUMBER}) ?([\])\[]?)")
_INTERVAL = re.compile(rf"([\[(\]]) ?({_NUMBER}) ?(;|, |,(?=-|[0-9.]+[\])\[])) ?({_NUMBER}) ?([\])\[])")
_COMPARISON = re.compile(rf"(<=|>=|≤|≥|<|>|\.\.) ?({_NUMBER})|({_NUMBER}) ?(\+|\.\.)")
GROUPED = re.compile(r"[-+]?[0-9]{1,3}(?:[,. ][0-9]{3})+(?:[.,][0-9]+)?")
SHEET_ERRORS = frozenset({"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"})
_RANGE_LIKE = re.compile(r"^[<>≤≥]=? ?\W{0,2}\d|\d\W{0,2}\.\.\W{0,2}\d")

Cut = tuple[Decimal, bool]  # a place on the number line: just before a number, or (True) just after it


class Span(NamedTuple):
    """The numbers between two cuts. None is no bound."""

    low: Cut | None
    high: Cut | None
    dashed: bool = False  # written like 10-30, which does not say whose its ends are


def quoted(cell: str) -> str | None:
    """The text inside 'single quotes', which means nothing but itself."""
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else None


def fold(cell: str) -> str:
    """What two spellings of one value have in common: letter case, spacing and a closing .0 do not count."""
    if quoted(cell) is not None:
        return cell
    key = " ".join(unicodedata.normalize("NFC", cell).casefold().replace("−", "-").split())
    if _FLOAT.fullmatch(key) and float(key).is_integer():
        return str(int(float(key)))
    return key


def wildcards(keys: Collection[str]) -> frozenset[str]:
    """The folded cells that mean "any" in a column. Beside "+", a "-" is a value."""
    return ANY - {"-"} if "+" in keys else ANY


def truths(keys: Collection[str]) -> dict[str, int] | None:
    """The truth value of each folded cell, if the column is yes/no. There, X means any."""
    known = dict(TRUTHS)
    for pair in _PAIRS:
        known |= pair if all(word in keys for word in pair) else {}
    values = set(keys) - ANY
    if values == {"x"} or not values - {"x"} <= known.keys():
        return None
    return known


def number(key: str) -> Decimal | None:
    """Digits with a leading zero are a code, not a number. 1,000 could be either of two numbers."""
    return Decimal(key.replace(",", ".")) if _PLAIN.fullmatch(key) else None


def is_numeric(key: str) -> bool:
    try:
        return key.isdigit() or span(key) is not None
    except InvalidInput:
        return True


def span(key: str) -> Span | None:
    """The numbers that a folded cell stands for, or None if it is not numeric."""
    if (value := number(key)) is not None:
        return Span((value, False), (value, True))
    if match := _INTERVAL.fullmatch(key) or _BETWEEN.fullmatch(key):
        opening, first, link, last, closing = match.groups()
        low, high = Decimal(first.replace(",", ".")), Decimal(last.replace(",", "."))
        dashed = link in ("-", "–", "to") and not opening
        if low <= high:
            return Span((low, opening in ("(", "]")), (high, closing not in (")", "[")), dashed)
    elif match := _COMPARISON.fullmatch(key):
        value = Decimal((match[2] or match[3]).replace(",", "."))
        if match[1] in ("<", "<=", "≤", ".."):
            return Span(None, (value, match[1] != "<"))
        return Span((value, match[1] == ">"), None)
    if _RANGE_LIKE.search(key) and quoted(key) is None:
        raise InvalidInput(
            f"cannot read {excerpt(key)} as a range: write plain numbers, low to high, like >=1000 or 1.5..3;"
            " or put it in 'single quotes' to make it a category"
        )
    return None
