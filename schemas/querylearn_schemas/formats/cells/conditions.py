"""The grammar of an input cell: DMN's simple unary tests, and what people add to them in spreadsheets.

A cell is a list of items, perhaps negated. An item is a word, `null`, or a span of numbers, dates or times.
Text that looks like a condition is never taken for a word: it is understood or refused.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...protocol.errors import InvalidInput, LimitExceeded, excerpt
from ...protocol.limits import MAX_TEXT
from .periods import PERIOD
from .scalars import (
    NAMED_DATE,
    POINT,
    Numeric,
    Style,
    may_be_list,
)
from .spans import ABOVE, AND_DOWN, AND_UP, AT_LEAST, AT_MOST, BELOW, RANGES, Span, read_spans
from .spelling import STRING, fold, quoted


class Word(NamedTuple):
    text: str
    exact: bool = False  # it was quoted, so its letter case counts and it means nothing but itself


Item = Word | Span | None


class Condition(NamedTuple):
    items: tuple[Item, ...]
    negated: bool = False


ANYTHING = Condition((), negated=True)


class RangeOfNames(InvalidInput):
    """Such as A-C, whose values are not known."""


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
    rf"|^(?:{BELOW}|{ABOVE}|until|from) (?:noon|midnight|freezing)$"
    r"|^[(\[][^)\]]*$|^[^(\[]*\]$|^[~±]\d|\d max\.?$|^neither "
    r"|^(?:ab|bis|unter|über|moins de|plus de|menos de|más de) \d"
    r"|^[a-z_ .]*[a-z]\(.*\)$|\w\*$|^\*\w"  # a call or a pattern
    r"|^(?:starts?|begins?|ends?) with |^(?:contains|matches|like) \W|^is (?:not )?(?:null|empty|blank)"
    rf"|^(?:{AT_MOST}|{AT_LEAST}|{BELOW}|{ABOVE}|between|until|about|around) \W?\d"
    rf"|^\W?\d[\d.,]*\W{{0,2}} ?(?:{AND_UP}|{AND_DOWN}|to \W?\d)|^\d{{4}}-\d\d-\d\d[ t]\d"
)
_SET_PHRASES = {"applicable", "available", "known", "specified", "required", "set", "sure", "stated"}


def read_condition(cell: str, style: Style, alone: Collection[str] = ()) -> Condition:
    """`alone` holds the folded cells of the column: they show whether `not gold` and `a/b` are words."""
    style = POINT if isinstance(cell, Numeric) else style
    if (text := quoted(cell)) is not None and len(list(split_list(cell))) == 1:
        return Condition((Word(text, exact=True),))
    cell = _WORDED_SIGN.sub(_as_sign, cell.removeprefix("? "))
    if negation := _NEGATION.fullmatch(cell):
        if negation[3] and (spans := read_spans(fold(cell), style)):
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
    if spans := read_spans(key, style):
        return [span._replace(text=part) if span.text else span for span in spans]
    in_digits = _COUNT.sub(lambda word: str(_COUNTS.index(word[0])), key)
    if in_digits != key and (spans := read_spans(in_digits, style)) and not spans[0].text:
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
    if RANGES[1].fullmatch(key) or re.search(NAMED_DATE, key):
        return []
    joined = re.findall(r"[\d.]*\d(?:,\d+(?:\.\d+)?)+", key.replace("..", " "))
    if read_spans(key, style._replace(mark=".")):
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
