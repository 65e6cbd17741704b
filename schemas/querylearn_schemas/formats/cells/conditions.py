"""The grammar of an input cell: DMN's simple unary tests, and what people add to them in spreadsheets.

A cell is a list of items, perhaps negated. An item is a word, `null`, or a span of numbers, dates or times.
Text that looks like a condition is never taken for a word: it is understood or refused.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import time
from decimal import Decimal
from typing import Any, NamedTuple

from ...protocol.errors import InvalidInput, LimitExceeded, excerpt
from ...protocol.limits import MAX_TEXT
from .periods import PERIOD
from .scalars import (
    NAMED_DATE,
    POINT,
    SCALAR,
    UNITS,
    Numeric,
    Quantity,
    Style,
    may_be_list,
    read_scalar,
)
from .spelling import STRING, fold, quoted

Cut = tuple[Any, bool]  # a place on a scale: just before a number, date or time, or (True) just after it


class Word(NamedTuple):
    text: str
    exact: bool = False  # it was quoted, so its letter case counts and it means nothing but itself


class Span(NamedTuple):
    """The values between two cuts. None is no bound."""

    low: Cut | None
    high: Cut | None
    unit: str = ""
    text: str | None = None  # as written, if it is one value and could be a category

    @property
    def scale(self) -> type:
        return type((self.low or self.high or (None,))[0])


Item = Word | Span | None


class Condition(NamedTuple):
    items: tuple[Item, ...]
    negated: bool = False


ANYTHING = Condition((), negated=True)


class RangeOfNames(InvalidInput):
    """Such as A-C, whose values are not known."""


_AT_MOST = (
    "<=|=<|≤|\\.\\.|up to(?: and including)?|at most|max(?:imum|\\.)?|no more than|not over|on or before"
)
_AT_LEAST = ">=|=>|≥|from|since|at least|min(?:imum|\\.)?|no less than|not under|on or after"
_BELOW = "<|under|below|before|(?:less|fewer|lower|younger|smaller|earlier) than"
_ABOVE = ">|over|above|after|(?:more|greater|higher|older|larger|later) than"
_BEFORE = re.compile(rf"(?:[?x] ?)?(?:({_AT_MOST})|({_AT_LEAST})|({_BELOW})|({_ABOVE})) ?({SCALAR})")
_AND_UP = r"\+|\.\.|plus|onwards?|(?:and|or|&) (?:more|over|above|up|older|higher|greater|later|after)"
_AND_DOWN = r"(?:and|or|&) (?:less|fewer|under|below|younger|lower|earlier|before)"
_AFTER = re.compile(rf"({SCALAR}) ?(?:({_AND_UP})|{_AND_DOWN})(?: ([a-z]+))?")
_LINK = r"\.\.\.?|…|[-–—~]|to|through|thru|until"
_RANGES = [
    re.compile(rf"(?:from )?([\[(\]]?) ?({SCALAR}) ?(?:{_LINK}) ?(<?) ?({SCALAR}) ?([\])\[]?)"),
    re.compile(rf"([\[(\]]) ?({SCALAR}) ?[;,] ?()({SCALAR}) ?([\])\[])"),
    re.compile(rf"between ()({SCALAR}) and ()({SCALAR})()"),
]
_FROM_ABOVE = re.compile(rf"(?:>|over|above|more than) ?({SCALAR}) ?(?:{_LINK}|up to) ?(<=|≤|<|) ?({SCALAR})")
_AROUND = re.compile(rf"({SCALAR}) ?(<=|≤|<) ?[?x] ?(<=|≤|<) ?({SCALAR})")
_BOTH = re.compile(r"(.+?) ?(?: and |&&?| but |(?<=\d) (?=[<>≤≥])) ?([<>≤≥?a-z].*)")
_POINT = re.compile(SCALAR)
_CODE = re.compile(r"[-+]?0\d+(?:[.,]\d+)?|\d{20,}|\+\d{7,}")
_SCALE = re.compile(r"(?<=[\d ])(?:k|thousand|m|mn|million|bn|billion)$")
_LONGEST_SPAN = 120

_EXCEPT = r"!=|<>|≠|!|not (?=in )|(?:(?:all|any|\w+thing) )?except |(?:all|\w+thing) but |other than "
_NEGATION = re.compile(
    rf"(?:not ?(?:in ?)?|!)\((.*)\)|(?:{_EXCEPT}) ?(.+)|not (.+)", re.IGNORECASE | re.DOTALL
)
_ENCLOSED = re.compile(r"""in ?[(\[{](.*)[)\]}]|\{(.*)\}|[(\[] ?(["'].*["']) ?[)\]]|\[([^\W\d].*)\]""", re.I)
_WORDED_SIGN = re.compile(  # before a list is split at its "or"
    rf"(?<!\w)(?P<string>{STRING})|(?P<less>≦|less than or equal to)"
    r"|(?P<more>≧|(?:more|greater) than or equal to)|^equal to(?= \W?\d)",
    re.IGNORECASE,
)
_PIECES = re.compile(
    rf"""(?<![^\s,;|=(])(?:{STRING})|[\[(\]] ?-?[\d.,]{{1,40}}[;,] ?-?[\d.]{{1,40}} ?[\])\[]|{NAMED_DATE}"""
    r"|(?P<separator>(?<!\d),|,(?!\d)|;|\|\|?"
    r"| or (?!(?:more|over|above|up|older|higher|greater|later|less|fewer|under|below|younger|lower|earlier"
    r"|after|before)\b(?! than| ?\W?\d)))",
    re.IGNORECASE,
)
_SIZE = r"x{0,3}[sl]|m"
_RANGE_OF_NAMES = re.compile(
    rf"(?:{PERIOD}) ?(?:[-–]|to) ?(?:{PERIOD})|(?:[a-z]|{_SIZE})(?: ?[-–] ?| to )(?:[a-z]|{_SIZE})"
    r"|([a-z]+) ?\d+(?: ?[-–] ?| to )\1 ?\d+"
)
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = re.compile(rf"(?<![^ ])(?:{'|'.join(_COUNTS)})(?![^ ])")
_LIKE_A_CONDITION = re.compile(
    r"""[<>≤≥≠=]|&&|\$\{|^[!"“]|^'.*'|^\?[ .]"""
    r"|\d\W{0,2}\.\.|\.\.\W{0,2}\d|^[\[(\]] ?\W?\d.*[\])\[]$"  # a range
    r"|\w\.\.\w|^\W?\d[\d.,/]* ?[a-z%]+ ?(?:[-–]|to) ?\W?\d|^\d+ [a-zà]{1,4} \d+$|^\d+/\d+ ?[-–]"
    r"|\d ?(?:[-–]|to) ?(?:\d[\d:.]* ?[ap]m|noon|midnight)$|^(?:noon|midnight) ?(?:[-–]|to) ?\w"
    rf"|^(?:{_BELOW}|{_ABOVE}|until|from) (?:noon|midnight|freezing)$"
    r"|^[(\[][^)\]]*$|^[^(\[]*\]$|^[~±]\d|\d max\.?$|^neither "
    r"|^(?:ab|bis|unter|über|moins de|plus de|menos de|más de) \d"
    r"|^[a-z_ .]*[a-z]\(.*\)$|\w\*$|^\*\w"  # a call or a pattern
    r"|^(?:starts?|begins?|ends?) with |^(?:contains|matches|like) \W|^is (?:not )?(?:null|empty|blank)"
    rf"|^(?:{_AT_MOST}|{_AT_LEAST}|{_BELOW}|{_ABOVE}|between|until|about|around) \W?\d"
    rf"|^\W?\d[\d.,]*\W{{0,2}} ?(?:{_AND_UP}|{_AND_DOWN}|to \W?\d)|^\d{{4}}-\d\d-\d\d[ t]\d"
)
_SET_PHRASES = {"applicable", "available", "known", "specified", "required", "set", "sure", "stated"}


def read_condition(cell: str, style: Style, alone: Collection[str] = ()) -> Condition:
    """`alone` holds the folded cells of the column: they show whether `not gold` and `a/b` are words."""
    style = POINT if isinstance(cell, Numeric) else style
    if (text := quoted(cell)) is not None and len(list(split_list(cell))) == 1:
        return Condition((Word(text, exact=True),))
    cell = _WORDED_SIGN.sub(_as_sign, cell.removeprefix("? "))
    if negation := _NEGATION.fullmatch(cell):
        if negation[3] and (spans := _spans(fold(cell), style)):
            return Condition(tuple(spans))
        items = _items(negation[negation.lastindex or 0].strip(), style, alone)
        unseen = (i for i in items if isinstance(i, Word) and not i.exact and fold(i.text) not in alone)
        if not negation[3] or next(unseen, None) is None:
            return Condition(items, negated=True)
        if fold(negation[3]) not in _SET_PHRASES:
            raise InvalidInput(f"{excerpt(cell)} may be a negation or a name; write not(…), or quote it")
    return Condition(_items(cell, style, alone))


def _as_sign(found: re.Match[str]) -> str:
    return found["string"] or ("<=" if found["less"] else ">=" if found["more"] else "=")


def read_unary_tests(text: str) -> Condition:
    """A cell of a DMN file, where every comma parts a list and a bare word would be a variable."""
    if ".." not in text and text.startswith("[") and text.endswith("]"):
        text = text[1:-1]  # a list, and not the interval that it would be in a sheet
    condition = ANYTHING if text in ("", "-") else read_condition(spaced(text), POINT)
    for item in condition.items:
        named = isinstance(item, Word) and not item.exact and item.text not in ("true", "false")
        if named or (isinstance(item, Span) and item.unit):
            raise InvalidInput(f"{excerpt(text)} is an expression; only comparisons with constants are read")
    return condition


def spaced(text: str) -> str:
    """With a space after each comma, so that none is taken to be part of a number."""
    return re.sub(rf"({STRING})|,", lambda found: found[1] or ", ", text)


def split_list(text: str) -> Iterator[str]:
    """The items of a list. A comma between two digits is left for `_numbers` to judge."""
    start = 0
    for piece in _PIECES.finditer(text):
        if piece["separator"]:
            yield text[start : piece.start()].strip()
            start = piece.end()
    yield text[start:].strip()


def _items(text: str, style: Style, alone: Collection[str]) -> tuple[Item, ...]:
    if enclosed := _ENCLOSED.fullmatch(text):
        inner = enclosed[enclosed.lastindex or 0]
        text = text[2:].strip() if ".." in inner and quoted(inner) is None and enclosed[1] else inner
    parts = [part for part in split_list(text) if part]
    if not parts:
        raise InvalidInput(f"{excerpt(text)} lists nothing; if it is a value, put it in 'single quotes'")
    if (
        len(parts) == 1
        and len(pieces := re.split("[/\n]", text)) > 1
        and all(fold(p) in alone for p in pieces)
    ):
        parts = [piece.strip() for piece in pieces]
    return tuple(item for part in parts for item in _item(part, style))


def _item(part: str, style: Style) -> list[Item]:
    part = re.sub(r"^(?:\? ?)?==? ?(?=[^<>=])", "", part)
    if (text := quoted(part)) is not None:
        return [Word(text, exact=True)]
    if len(part) > MAX_TEXT and not re.fullmatch(r"[\d,]+", part):
        raise LimitExceeded(f"a value has at most {MAX_TEXT:,} characters")
    key = fold(part)
    if key == "null":
        return [None]
    if "," in key and (listed := _numbers(part, key, style)):
        return listed
    if spans := _spans(key, style):
        return [span._replace(text=part) if span.text else span for span in spans]
    in_digits = _COUNT.sub(lambda word: str(_COUNTS.index(word[0])), key)
    if in_digits != key and (spans := _spans(in_digits, style)) and not spans[0].text:
        return list(spans)
    if _RANGE_OF_NAMES.fullmatch(key):
        raise RangeOfNames(
            f"cannot read {excerpt(part)} as a range; list its values, or put it in 'single quotes' to make"
            " it a category"
        )
    if _LIKE_A_CONDITION.search(key):
        raise InvalidInput(
            f"cannot read {excerpt(part)} as a condition; write it like >=18, [1..5) from low to high, or"
            " not(a, b), or put it in 'single quotes' to make it a category"
        )
    return [Word(" ".join(part.split()))]


def _numbers(part: str, key: str, style: Style) -> list[Item]:
    """The items of text with commas between digits; none if the commas belong to its numbers."""
    if _RANGES[1].fullmatch(key) or re.search(NAMED_DATE, key):
        return []
    joined = re.findall(r"[\d.]*\d(?:,\d+(?:\.\d+)?)+", key.replace("..", " "))
    if _spans(key, style._replace(mark=".")):
        thousands = all(re.fullmatch(r"\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?", digits) for digits in joined)
        bare = joined == [key] and "." not in key
        if style.mark == "," or not any(map(may_be_list, joined)) or (thousands and not bare):
            return []
        if style.mark is None and not (bare or thousands):
            return []
        if thousands or not style.certain:
            raise InvalidInput(
                f"{excerpt(part)} may be one number or a list; put a space after each comma of a list, write"
                " a number with no thousands separator, or say --decimal comma"
            )
    return [item for piece in part.split(",") for item in _item(piece.strip(), style)]


def _spans(key: str, style: Style) -> list[Span]:
    """No span if the text is no number or range, and two for times that pass midnight."""
    if len(key) > _LONGEST_SPAN or not any(map(str.isdigit, key)) or _CODE.fullmatch(key):
        return []
    if _POINT.fullmatch(key) and (one := read_scalar(key, style)):
        return [Span((one.value, False), (one.value, True), one.unit, key)]
    if span := _one_sided(key, style):
        return [span]
    if found := next(filter(None, (pattern.fullmatch(key) for pattern in _RANGES)), None):
        opening, low, below, high, closing = found.groups()
        if bool(opening) == bool(closing):
            return _range(low, opening in ("(", "]"), high, not below and closing not in (")", "["), style)
    if found := _FROM_ABOVE.fullmatch(key):
        return _range(found[1], True, found[3], found[2] != "<", style)
    if found := _AROUND.fullmatch(key):
        return _range(found[1], found[2] == "<", found[4], found[3] != "<", style)
    if found := _BOTH.fullmatch(key):
        first, second = _one_sided(found[1], style), _one_sided(found[2], style)
        if first and second and (first.low is None) != (second.low is None):
            above, under = (first, second) if first.low else (second, first)
            return _between(above, under)
    return []


def _one_sided(key: str, style: Style) -> Span | None:
    one: Quantity | None
    if (found := _BEFORE.fullmatch(key)) and (one := read_scalar(found[5], style)):
        at_most, at_least, _, above = found.groups()[:4]
        cut = (one.value, bool(at_most or above))
        return Span(cut, None, one.unit) if at_least or above else Span(None, cut, one.unit)
    if (found := _AFTER.fullmatch(key)) and (
        one := read_scalar(f"{found[1]} {found[3] or ''}".strip(), style)
    ):
        return (
            Span((one.value, False), None, one.unit) if found[2] else Span(None, (one.value, True), one.unit)
        )
    return None


def _range(low: str, after_low: bool, high: str, after_high: bool, style: Style) -> list[Span]:
    first, last = read_scalar(low, style), read_scalar(high, style)
    if not first or not last:
        return []
    scale = _SCALE.search(high)
    if scale and low[-1].isdigit() and not last.unit.endswith(scale[0]) and first.value:
        words = "thousands" if scale[0] in ("k", "thousand") else "the same scale"
        raise InvalidInput(f"{excerpt(low)} may be in {words}, as {excerpt(high)} is; write both in full")
    if isinstance(first.value, time) and isinstance(last.value, time):
        _check_half_of_day(low, first.value, high, last.value)
    above = Span((first.value, after_low), None, first.unit)
    return _between(above, Span(None, (last.value, after_high), last.unit))


def _check_half_of_day(low: str, start: time, high: str, end: time) -> None:
    """9:00-5:00 and 1:00-5pm are on a twelve-hour clock, which leaves am or pm unsaid."""
    early, late = (re.fullmatch(r"(?:[1-9]|1[0-2]):[\d:]+", text) for text in (low, high))
    afternoon = "p" in high and start.hour + 12 <= end.hour
    if (early and afternoon) or (late and start > end and start.hour <= 12):
        raise InvalidInput(
            f"{low} to {high} may be am or pm; say which for both, or write it like 09:00-17:00"
        )


def _between(above: Span, below: Span) -> list[Span]:
    assert above.low and below.high
    if above.scale is not below.scale or len({above.unit, below.unit} - {""}) > 1:
        return []
    if above.low[0] <= below.high[0]:
        return [Span(above.low, below.high, above.unit or below.unit)]
    return [above, below] if above.scale is time else []


def read_quantity(cell: str, style: Style) -> Quantity | None:
    """The cell's value, if it is one number, date or time."""
    key = fold(cell)
    plain = _POINT.fullmatch(key) and not _CODE.fullmatch(key)
    return read_scalar(key, POINT if isinstance(cell, Numeric) else style) if plain else None


def plain_number(cell: str) -> Decimal | None:
    """The cell's value, if it is one number, with or without a unit."""
    with suppress(InvalidInput):
        if (amount := read_quantity(cell, POINT)) and isinstance(amount.value, Decimal):
            return amount.value
    return None


def is_numeric(key: str) -> bool:
    """Whether a folded cell is a number, date or time, or a condition on one. A name like 2nd is not."""
    try:
        return key.isdigit() or any(not s.text or not s.unit or s.unit in UNITS for s in _spans(key, POINT))
    except InvalidInput:
        return True
