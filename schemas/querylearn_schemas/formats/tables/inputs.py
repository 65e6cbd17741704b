"""Input columns as variables, such that every bit pattern is a real case.

A column with k cases has k - 1 variables. The first of them that is 1 picks the case, and if none is 1
the case is the last. Thresholds run from high to low, so on any real input every name is true of its bit.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from ...model.concepts import Term
from ...model.points import bits_of, mask_of
from ...protocol.errors import InvalidInput, LimitExceeded, excerpt
from ...protocol.limits import MAX_INTEGER, MAX_VARIABLES
from ..cells.spelling import Cut, Span, fold, number, quoted, span, truths, wildcards
from ..report import listed
from ..text import at_line

Cells = Mapping[str, int]  # the distinct cells of a column, each with the first line that has it

OTHER = "anything else"
_NOT = re.compile(r"(?:!=|<>|≠) ?(.+)")


@dataclass(frozen=True)
class Column:
    name: str
    meaning: str
    variables: Sequence[str]
    cases: Sequence[str]
    matches: Mapping[str, int]  # for each cell, the mask of the cases that it matches

    def size(self, cell: str) -> int:
        """About the size of `clauses`, without making them."""
        matched = self.matches[cell]
        ones, unmatched = matched.bit_count(), matched.bit_length() - matched.bit_count()
        return 0 if ones == len(self.cases) else 1 + ones + unmatched * (2 + ones // 2)

    def clauses(self, cell: str, first: int) -> Iterator[Term]:
        """The CNF that holds where the cell matches. The column's variables start at number `first`."""
        matched, last = self.matches[cell], len(self.variables)
        if not matched >> last:
            yield matched << first, 0, 0
        for case in bits_of(~matched & (1 << min(matched.bit_length(), last)) - 1):
            yield (matched & (1 << case) - 1) << first, 1 << case + first, 0


def read_column(name: str, cells: Cells) -> Column:
    keys = {cell: fold(cell) for cell in cells}
    distinct = set(keys.values())
    if (truth := truths(distinct)) is not None:
        matches = {cell: (2, 1)[truth[key]] if key in truth else 3 for cell, key in keys.items()}
        return Column(name, "yes or no", [name], ["yes", "no"], matches)
    if distinct == {"x", ""}:
        raise InvalidInput(f"{excerpt(name)} has only X and blanks: write yes and no, or - for any")
    free = wildcards(distinct)
    values = {cell: key for cell, key in keys.items() if key not in free}
    if len(distinct) > MAX_VARIABLES + len(free):
        raise _too_many(name)
    spans = _spans(values, cells)
    if _is_scale(name, spans, cells):
        return _scale(name, {cell: spans.get(cell) or Span(None, None) for cell in cells})
    _check_numbers(values, cells)
    return _categories(name, values, cells)


def _too_many(name: str) -> LimitExceeded:
    return LimitExceeded(f"{excerpt(name)} has more than {MAX_VARIABLES:,} values; group them, or ignore it")


def _spans(values: Mapping[str, str], cells: Cells) -> dict[str, Span | None]:
    spans = {}
    for cell, key in values.items():
        try:
            spans[cell] = span(key)
        except InvalidInput as error:
            raise at_line(cells[cell], error.reason) from None
    return spans


def _is_scale(name: str, spans: Mapping[str, Span | None], cells: Cells) -> bool:
    """Ranges make a scale. Bins such as 0-10 and 10-30, and ranges among words, are plain categories."""
    numeric = {found for found in spans.values() if found}
    if all(low and high and low[0] == high[0] for low, high, _ in numeric):
        return False
    ordered = sorted(numeric, key=lambda found: (found.low is not None, found.low))
    overlaps = [(a, b) for a, b in pairwise(ordered) if not (a.high and b.low and a.high <= b.low)]
    bins = all(a.high and b.low and a.high[0] == b.low[0] and (a.dashed or b.dashed) for a, b in overlaps)
    word = next((cell for cell, found in spans.items() if not found), None)
    if word is not None and not bins:
        raise at_line(
            cells[word], f"{excerpt(name)} holds ranges, so expected a number or a range, got {excerpt(word)}"
        )
    return word is None and not (overlaps and bins)


def _scale(name: str, spans: Mapping[str, Span]) -> Column:
    ends = {cut for low, high, _ in spans.values() for cut in (low, high) if cut}
    whole = all(abs(value) <= MAX_INTEGER and value == value.to_integral_value() for value, _ in ends)
    merged = {(v, True): (v + 1, False) for v, after in ends if whole and after and (v + 1, False) in ends}
    cuts = sorted(ends - merged.keys())
    if len(cuts) > MAX_VARIABLES:
        raise _too_many(name)

    def above(cut: Cut) -> int:
        """The mask of the cases above a cut."""
        return (1 << len(cuts) - bisect_left(cuts, merged.get(cut, cut))) - 1

    every = (2 << len(cuts)) - 1
    matches = {
        cell: (above(low) if low else every) & ~(above(high) if high else 0)
        for cell, (low, high, _) in spans.items()
    }
    bounds: list[Cut | None] = [None, *reversed(cuts), None]
    cases = [_interval(low, high) for high, low in pairwise(bounds)]
    meaning = f"{'whole numbers' if merged else 'numbers'} in {len(cases)} ranges: {listed(cases[::-1])}"
    return Column(name, meaning, [name + _interval(cut, None) for cut in reversed(cuts)], cases, matches)


def _interval(low: Cut | None, high: Cut | None) -> str:
    if low and high and low[0] == high[0]:
        return _digits(low[0])
    above = [f"{'>' if low[1] else '>='}{_digits(low[0])}"] if low else []
    below = [f"{'<=' if high[1] else '<'}{_digits(high[0])}"] if high else []
    return " and ".join(above + below)


def _digits(value: Decimal) -> str:
    return f"{value:f}" if abs(value.adjusted()) < 20 else str(value)


def _check_numbers(values: Mapping[str, str], cells: Cells) -> None:
    """3.1 and 3.10 may be one number or two versions."""
    spelled: dict[Decimal, str] = {}
    for cell, key in values.items():
        if (value := number(key)) is not None and values[other := spelled.setdefault(value, cell)] != key:
            advice = "spell them alike, or put them in 'single quotes' to keep them apart"
            raise at_line(cells[cell], f"{excerpt(cell)} is the same number as {excerpt(other)}; {advice}")


def _categories(name: str, values: Mapping[str, str], cells: Cells) -> Column:
    """Where a cell can match a value that no row names, "anything else" is a case too."""
    alone = set(values.values())
    options = {cell: _options(cell, alone) for cell in values}
    spelled: dict[str, str] = {}
    for _, parts in options.values():
        for part in parts:
            spelled.setdefault(_identity(part), quoted(part) or " ".join(part.split()))
    if len(spelled) > MAX_VARIABLES + 1:
        raise _too_many(name)
    closed = len(values) == len(cells) and not any(negated for negated, _ in options.values())
    first, *others = spelled
    order = [*others, first] if closed and others else [first, *others]
    cases = [spelled[key] for key in order] + ([] if closed and others else [OTHER])
    position, every = {key: i for i, key in enumerate(order)}, (1 << len(cases)) - 1
    matches = dict.fromkeys(cells, every)
    for cell, (negated, parts) in options.items():
        matches[cell] = mask_of(position[_identity(part)] for part in parts) ^ (every if negated else 0)
    meaning = f"{listed(cases[:-1])}, or else {listed(cases[-1:])}"
    return Column(name, meaning, [f"{name}={case}" for case in cases[:-1]], cases, matches)


def _identity(part: str) -> str:
    """'flu' in quotes is the same category as flu."""
    return fold(part) if (text := quoted(part)) is None else text


def _options(cell: str, alone: set[str]) -> tuple[bool, list[str]]:
    """Whether a cell is negated, and its alternatives. A comma parts only values that also stand alone."""
    if negation := _NOT.fullmatch(cell):
        cell = negation[1]
    parts = [part.strip() for part in cell.split("|" if "|" in cell else ",")]
    apart = quoted(cell) is None and all(part and ("|" in cell or fold(part) in alone) for part in parts)
    return bool(negation), parts if apart else [cell]
