"""DMN's hit policies: what a table gives when several of its rows match."""

import re
from collections.abc import Sequence
from decimal import Decimal

import orjson

from ...model.lattices import BOOLEAN, LABELS, NUMBERS, Value
from ...protocol.errors import InvalidInput, excerpt
from ..cells.scalars import as_json
from .outputs import OPEN, Outcome, Output, Outputs, rank

MEANINGS = {
    "first": "the first match wins",
    "unique": "no two should match one case",
    "any": "those that match one case should agree",
    "priority": "the match whose output is listed first wins",
    "min": "the smallest match wins",
    "max": "the largest match wins",
    "sum": "the matches are added up",
    "count": "the matches are counted",
    "collect": "the value is a JSON list of the matches",
    "rule order": "the value is a JSON list of the matches, in the rows' order",
    "output order": "the value is a JSON list of the matches, in the order that the outputs are listed",
}
ARITHMETIC = ("min", "max", "sum")
LISTING = ("collect", "rule order", "output order")
COMBINING = ("sum", "count", *LISTING)  # no one row gives the value

_SIGNS = dict(zip(["f", "u", "a", "p", "c<", "c>", "c+", "c#", "c", "r", "o"], MEANINGS, strict=True))


def policy_named(text: str) -> str | None:
    """By its name or its sign: `unique`, `U`, `collect (sum)`, `C+`."""
    words = " ".join(re.sub(r"[-_():=]|^hit[ _-]?policy", " ", text[:50].casefold()).split())
    aggregate = words.removeprefix("collect ")
    return _SIGNS.get(words.replace(" ", "")) or (aggregate if aggregate in MEANINGS else None)


def result_columns(policy: str, outputs: Outputs, outcomes: Sequence[tuple[Value, ...]]) -> Outputs:
    """The columns of the table's value, which for some policies are not those of its rows."""
    first, *others = outputs.columns
    if policy in ("priority", "output order") and not any(column.ranking for column in outputs.columns):
        example = "as in the heading out:risk [labels (high, low)]"
        raise InvalidInput(f"the hit policy {policy} needs the output's values in their order, {example}")
    if policy in ARITHMETIC:
        if others:
            raise InvalidInput(f"the hit policy {policy} takes one output column")
        if odd := [value for (value,) in outcomes if type(value) not in (int, float)]:
            raise InvalidInput(f"the hit policy {policy} takes numbers, got {excerpt(odd[0])}")
    if policy in (*ARITHMETIC, "count"):
        return Outputs((Output("count" if others else first.name, "numbers", unit=first.unit),))
    if policy in LISTING:
        return Outputs((Output("" if others else first.name, "labels"),))
    return outputs


def precedence(policy: str, outputs: Outputs, outcomes: Sequence[tuple[Value, ...]]) -> list[int]:
    """The rows in the order in which they win, or are listed."""
    rows = range(len(outcomes))
    if policy in ("priority", "output order"):
        return sorted(rows, key=lambda row: rank(outputs.columns, outcomes[row]))
    if policy in ("min", "max"):
        return sorted(rows, key=outcomes.__getitem__, reverse=policy == "max")
    return list(rows)


def combined(policy: str, outputs: Outputs, matches: Sequence[tuple[Value, ...]]) -> Outcome:
    """The value of a combining policy. As in DMN, a count is of distinct outputs."""
    if policy == "count":
        return (len(set(matches)),)
    if policy == "sum":
        return (NUMBERS.load(as_json(total(matches))),) if matches else None
    items = [{c.name: _json(c, value) for c, value in zip(outputs.columns, m, strict=True)} for m in matches]
    plain = items if len(outputs.columns) > 1 else [value for item in items for value in item.values()]
    return (LABELS.load(orjson.dumps(plain).decode()),)


def total(matches: Sequence[tuple[Value, ...]]) -> Decimal:
    return sum((Decimal(repr(value)) for (value,) in matches), Decimal(0))


def _json(column: Output, value: Value) -> object:
    if value is OPEN or value is None:
        return None
    if not isinstance(value, str | int | float):
        raise InvalidInput("a list of matches holds only words, numbers, yes and no")
    return bool(value) if column.lattice == BOOLEAN else value
