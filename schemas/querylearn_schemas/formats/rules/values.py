"""The values after `then` and `else`, and the outputs that they belong to."""

from collections.abc import Sequence

from lark import Token, Tree

from ...model.lattices import BOOLEAN, LABELS, NUMBERS, Lattice, Product, load_lattice
from ...protocol.errors import InvalidInput, LimitExceeded, excerpt
from ...protocol.fields import Json, parse_json
from ...protocol.limits import MAX_DEPTH
from ..cells.spelling import TRUTHS
from .syntax import Syntax, at

Written = Token | Syntax

_BOUNDS: dict[str, Json] = {"null": None, "top": {"top": True}}


def first_token(value: Written) -> Token:
    return first_token(value.children[0]) if isinstance(value, Tree) else value


def _items(value: Written) -> list[Written] | None:
    return value.children[1::2] if isinstance(value, Tree) and value.data == "list" else None


def text_of(token: Token) -> str:
    """A string without its quotes. Double quotes take JSON's escapes."""
    if token.type != "STRING":
        return str(token)
    try:
        return str(parse_json(str(token).replace("\t", "\\t"))) if token[0] == '"' else token[1:-1]
    except InvalidInput:
        raise at(token, f"{excerpt(str(token))} has a bad escape; write a backslash as \\\\") from None


def declared_outputs(token: Token) -> Lattice:
    """`outputs: labels`, or the JSON of any lattice."""
    text = token.partition(":")[2].strip()
    try:
        return load_lattice(
            parse_json(text) if text[:1] == "{" else {"type": text.split("#")[0].strip().lower()}
        )
    except InvalidInput as error:
        raise at(token, f"outputs: {error}") from None


def inferred_outputs(values: Sequence[Written], depth: int = 0) -> Lattice:
    """Yes and no are Boolean, numbers with a fraction are numbers, and all else is labels."""
    if depth >= MAX_DEPTH:
        raise LimitExceeded(f"line {first_token(values[0]).line}: lists nest less than {MAX_DEPTH} deep")
    if (first := _items(values[0])) is not None:
        lists = [items for items in map(_items, values) if items and len(items) == len(first)]
        return Product(tuple(inferred_outputs(column, depth + 1) for column in zip(*lists, strict=True)))
    tokens = [first_token(value) for value in values]
    if all(token.lower() in TRUTHS for token in tokens):
        return BOOLEAN
    numbers = [_number(token) for token in tokens if token.lower() not in _BOUNDS]
    return NUMBERS if None not in numbers and float in map(type, numbers) else LABELS


def _number(token: Token) -> int | float | None:
    """Digits with a leading zero are a code, and stay text."""
    digits = token.removeprefix("-")
    if token.type != "NUMBER" and token not in ("0", "1"):
        return None
    if digits.isdigit():
        return int(token) if len(digits) < 30 and str(int(digits)) == digits else None
    return float(token)


def value_json(value: Written, lattice: Lattice) -> Json:
    token, items = first_token(value), _items(value)
    if items is not None:
        if not isinstance(lattice, Product) or len(items) != len(lattice.factors):
            raise at(token, "this list does not have the shape of the other values")
        return list(map(value_json, items, lattice.factors))
    if lattice == BOOLEAN and token.lower() in TRUTHS:
        return TRUTHS[token.lower()]
    if token.lower() in _BOUNDS:
        return _BOUNDS[token.lower()]
    number = _number(token)
    return text_of(token) if number is None or (lattice == LABELS and type(number) is float) else number
