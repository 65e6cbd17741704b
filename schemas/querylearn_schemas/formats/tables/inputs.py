"""The cells of an input column, as an input and the keys that each cell matches."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...model.inputs import KeySet
from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json
from ..cells.columns import Column, Misfit, infer_column
from ..cells.conditions import ANYTHING, Condition, Span, Word, read_condition
from ..cells.scalars import Style
from ..cells.spelling import OTHERWISE, fold, truths, wildcards
from ..text import at_cell

_BITS = re.compile(r"[01x?*-]{2,}")


class Cells(NamedTuple):
    """A column's distinct cells, each with the first line that has it."""

    name: str
    number: int
    lines: Mapping[str, int]
    style: Style

    def error(self, cell: str, reason: InvalidInput | str) -> InvalidInput:
        return at_cell(self.lines[cell], self.number, self.name, reason)


def read_column(cells: Cells, declared: Mapping[str, Json]) -> tuple[Column, dict[str, KeySet]]:
    """A cell such as `otherwise` is given every key here."""
    conditions = _conditions(cells, declared)
    try:
        column = infer_column(cells.name, conditions.values(), declared)
    except Misfit as error:
        raise cells.error(next(c for c in conditions if error.item in conditions[c].items), error) from None
    except InvalidInput as error:
        raise type(error)(f"column {cells.number} ({excerpt(cells.name)}): {error}") from None
    matches = {}
    for cell, condition in conditions.items():
        try:
            matches[cell] = column.keys(condition)
        except InvalidInput as error:
            raise cells.error(cell, error) from None
    return column, matches


def _conditions(cells: Cells, declared: Mapping[str, Json]) -> dict[str, Condition]:
    keys = {cell: fold(cell) for cell in cells.lines}
    distinct, kind = set(keys.values()), declared.get("type")
    free = wildcards(distinct) | OTHERWISE
    if kind == "boolean" or (not kind and truths(distinct - OTHERWISE - {"null"})):
        free |= {"x"}
    if not kind:
        _check_no_wildcards(cells, keys)
    listed = {fold(value) for value in declared.get("values", ())}
    own_name = re.compile(
        rf"(?<![\w\"']){re.escape(cells.name)}(?= ?(?:[<>=≤≥≠]|!=|in ?[(\[]))", re.IGNORECASE
    )
    conditions = {}
    for cell, key in keys.items():
        try:
            if key in free and not (key in listed and key.isalpha()):
                conditions[cell] = ANYTHING
            elif key in listed and key != "null":
                conditions[cell] = Condition((Word(cell),))
            else:
                text = own_name.sub("?", cell) if own_name.search(cell) else cell
                conditions[cell] = read_condition(text, cells.style, distinct)
        except InvalidInput as error:
            raise cells.error(cell, error) from None
        if kind == "category" and any(isinstance(i, Span) and not i.text for i in conditions[cell].items):
            conditions[cell] = Condition((Word(cell),))
        if _is_two_sided(conditions[cell]):
            raise cells.error(
                cell, f"a list means or, so {excerpt(cell)} always holds; join its sides with and"
            )
    return conditions


def _is_two_sided(condition: Condition) -> bool:
    match condition.items:
        case Span(low, None) as above, Span(None, high) as below if low and high:
            return above.scale is below.scale and low < high
    return False


def _check_no_wildcards(cells: Cells, keys: Mapping[str, str]) -> None:
    """Cells that some people write for "any" and others for a value."""
    distinct = set(keys.values())
    if distinct == {"x", ""}:
        cross = next(filter(None, keys))
        raise cells.error(cross, "the column has only X and blanks: write yes and no, or - for any")
    unclear = {"all", "(all)", "(any)", "(blank)", "(empty)", "---"}
    patterns = distinct - wildcards(distinct) - {"x"}
    are_bits = len(set(map(len, patterns))) == 1 and all(map(_BITS.fullmatch, patterns))
    if are_bits and len(patterns) > 1 and set("".join(patterns)) & set("01"):
        unclear |= {key for key in patterns if not key.removeprefix("-").isdigit()}
    if cell := next((cell for cell, key in keys.items() if key in unclear), None):
        advice = "write - for any value, list the values, or put it in 'single quotes' if it is a value"
        raise cells.error(cell, f"{excerpt(cell)} may be a wildcard; {advice}")
