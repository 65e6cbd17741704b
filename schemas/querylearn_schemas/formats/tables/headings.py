"""The rows above a table's rules: titles, the header, and rows of roles, types or allowed values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json
from ..cells.conditions import is_numeric, split_list
from ..cells.declarations import DECLARATION, TYPES, read_declaration, read_values
from ..cells.scalars import UNITS
from ..cells.sheet import Row, Sheet, folded, has_header
from ..cells.spelling import ANY, TRUTH_WORDS, fold, quoted
from ..report import Notes, note_titles
from ..text import at_cell, at_line
from .outputs import KINDS
from .policies import policy_named

_ROLE = re.compile(r"(in|out)(?:put)?\s*:\s*(.*)", re.IGNORECASE | re.DOTALL)
_BRACKETED = re.compile(r"('.*' ?|[^\[]*)\[(.*)\]", re.DOTALL)
_KIND = re.compile(rf"({KINDS})\s*(\(.*\))?", re.IGNORECASE | re.DOTALL)
_ROLES = dict.fromkeys(("input", "condition", "if", "when"), "in")
_ROLES |= dict.fromkeys(("output", "action", "conclusion", "result", "then"), "out") | {"annotation": "note"}
_OUTPUT_KINDS = {"boolean": "boolean", "integer": "numbers", "number": "numbers"}
_POLICY_TITLE = re.compile(r"hit[ _-]?policy\b\W*(.*)", re.IGNORECASE)
_RULE_NAME = re.compile(r"(?:r|rule|case|test ?case|tc|)[ #]*(\d{1,4})")


@dataclass
class Heading:
    name: str
    number: int  # of the column in the file
    role: str | None = None  # "in", "out" or "note"
    blank: bool = False
    declared: Mapping[str, Json] = field(default_factory=dict)  # of an input
    kind: str | None = None  # of an output
    ranking: Sequence[str] = ()  # an output's values, from the highest priority down


@dataclass
class Head:
    headings: list[Heading]
    rows: list[Row]
    policy: str | None = None


def read_head(sheet: Sheet, notes: Notes, header: bool | None) -> Head:
    rows, titles = sheet.rows, sheet.titles
    _check_not_drools([*titles, *rows[:20]])
    roles = ({match[1].lower() for match in map(_ROLE.fullmatch, row.cells) if match} for row in rows[:20])
    marked = (i for i, found in enumerate(roles) if len(found) > (i > 0))  # further down, it takes both
    start = None if header is False else next(marked, None)
    above = None if header is False or start is not None else _role_row(rows)
    if above or start or (_POLICY_TITLE.match(rows[0].cells[0]) and not any(rows[0].cells[2:]) and rows[1:]):
        titles, rows = titles + rows[: start or 1], rows[start or 1 :]
    note_titles(notes, (row.line for row in titles))
    if start is None and header is not False:
        _check_not_transposed(rows)
    if header is None and (above or _heads_numbers(rows)):
        header = True
    if start is None and header is None and (header := has_header(rows)) is None:
        raise at_line(rows[0].line, "cannot tell whether this is a header; say --header or --no-header")
    if start is None and not header:
        notes.understood.append(f"No header: line {rows[0].line} is a row, and the columns are c1, c2, …")
        headings = [Heading(f"c{i + 1}", number) for i, number in enumerate(sheet.columns)]
        return Head(headings, rows, _titled_policy(titles))
    first, *rows = rows
    notes.understood.append(f"The header is line {first.line}.")
    rows = [row for row in rows if row.cells != first.cells]  # a header repeated on each page
    if len(rows) > 1 and _underlines(rows[0], marked=start is not None):
        notes.understood.append(f"Skipped as the header's underline: line {rows.pop(0).line}.")
    if len(rows) > 1 and _gives_units(rows[0], rows[1:]):
        notes.understood.append(f"Skipped as a row of units: line {rows.pop(0).line}.")
    headings = [_heading(first, i, number) for i, number in enumerate(sheet.columns)]
    for heading, role in zip(headings, above or (), strict=False):
        heading.role = role
    head = Head(headings, rows, _titled_policy(titles))
    _take_types(head, notes)
    if not head.rows:
        raise at_line(first.line, "the table has a header but no rows")
    _take_policy_column(head, first, notes)
    return head


def _check_not_drools(rows: Sequence[Row]) -> None:
    for line, cells in rows:
        if re.match(r"RuleSet$|RuleTable\b", next(filter(None, cells))):
            advice = "copy its conditions into a plain table, or export it as DMN"
            raise at_line(line, f"this is a Drools decision table, whose columns hold code; {advice}")


def _check_not_transposed(rows: Sequence[Row]) -> None:
    """Rules that run down are numbered in the first or last row. A crosstab has a corner."""
    for line, (first, *others) in (rows[0], rows[-1]):
        found = [_RULE_NAME.fullmatch(fold(cell)) for cell in others if cell]
        counted = all(name and int(name[1]) == k for k, name in enumerate(found, 1))
        titled = fold(first) in ("conditions", "condition", "rules", "rule") or policy_named(first)
        named = not any(map(is_numeric, (fold(row.cells[0]) for row in rows[1:])))
        if counted and named and len(found) > 2 - bool(titled) and (titled or line == rows[0].line):
            advice = "transpose the table, so that each rule is a row"
            raise at_line(line, f"the rules seem to run down the columns; {advice}")
    corner = [cell for row in rows[:2] for cell in row.cells[:2]]
    merged = len(corner) == 4 and len(set(corner)) == 1 and fold(corner[0]) not in ANY | TRUTH_WORDS.keys()
    if re.search(r"\w ?\\ ?\w", corner[0]) or (
        merged and len(corner[0]) > 5 and corner[0] not in (row.cells[0] for row in rows[4:])
    ):
        raise at_line(rows[0].line, "this seems to be a crosstab; write a row for each of its cells")


def _role_row(rows: Sequence[Row]) -> list[str | None] | None:
    """Roles such as Input, Input, Output above the header. A blank repeats the role to its left."""
    words = [fold(cell).removesuffix("s") for cell in rows[0].cells]
    given = [_ROLES.get(word) for word in words if word]
    if len(rows) < 3 or None in given or not {"in", "out"} <= set(given):
        return None
    if len(words) == len(set(words) - {""}):
        return None  # with nothing repeated or blank, they are as likely to be the columns' names
    roles: list[str | None] = []
    for word in words:
        roles.append(_ROLES[word] if word else roles[-1] if roles else None)
    return roles


def _titled_policy(titles: Sequence[Row]) -> str | None:
    for line, cells in titles:
        text = " ".join(filter(None, cells))
        if found := _POLICY_TITLE.search(text):
            if not (policy := policy_named(found[1])):
                raise at_line(line, f"{excerpt(found[1])} is no hit policy; expected one such as first or C+")
            return policy
        if policy := next(filter(None, (policy_named(cell) for cell in cells if cell.isupper())), None):
            return policy
    return None


def _underlines(row: Row, marked: bool) -> bool:
    """Dashes as in Markdown, or for no units. Below in: and out:, single dashes are a row like any other."""
    return not any(cell.strip("-:=~") for cell in row.cells) and not (
        marked and max(map(len, row.cells)) == 1
    )


def _gives_units(row: Row, below: Sequence[Row]) -> bool:
    """Whether all its words are units or in brackets, and stand above numbers."""
    words = {i: fold(cell) for i, cell in enumerate(row.cells) if fold(cell) not in ANY}
    units = all(
        word in UNITS or re.fullmatch(r"[(\[][^\d,]+[)\]]|eur|usd|gbp", word) for word in words.values()
    )
    return (
        units
        and any(all(is_numeric(key) or key in ANY for key in folded(below, i)) for i in words)
        and any(is_numeric(key) for i in words for key in folded(below[:20], i))
    )


def _heading(header: Row, position: int, number: int) -> Heading:
    cell, heading = header.cells[position], Heading("", number)
    if marked := _ROLE.fullmatch(cell):
        heading.role, cell = marked[1].lower(), marked[2]
    try:
        if (typed := _BRACKETED.fullmatch(cell)) and _declare(heading, typed[2].strip()):
            cell = typed[1].strip()
    except InvalidInput as error:
        raise at_cell(header.line, number, cell, error) from None
    name = quoted(cell) or " ".join(cell.split())
    heading.name, heading.blank = name or f"c{position + 1}" * (not heading.kind), not (name or heading.role)
    return heading


def _declare(heading: Heading, text: str) -> bool:
    """Whether the text in a heading's brackets is a type. Other text, such as a unit, is part of the name."""
    if heading.role != "in" and (kind := _KIND.fullmatch(text)):
        heading.kind, heading.ranking = kind[1].lower(), read_values(kind[2]) if kind[2] else ()
    if DECLARATION.fullmatch(text) and not (heading.kind and heading.role == "out"):
        heading.declared = read_declaration(text)
        heading.kind = _OUTPUT_KINDS.get(heading.declared["type"], "labels")
    return bool(heading.kind)


def _take_types(head: Head, notes: Notes) -> None:
    """A row such as string, boolean, number under the header declares the columns."""
    for place, (line, cells) in enumerate(head.rows[:6]):
        first, *words = (fold(cell) for cell in cells)
        words += [first] * (not policy_named(first))
        if len(typed := [word for word in words if word]) < 2 or not all(word in TYPES for word in typed):
            continue
        if any(fold(cell) in TYPES for row in head.rows[place + 1 :] for cell in row.cells):
            return  # the table is about types
        if place:
            raise at_line(
                line, "this row of types is not right under the header; keep one header row above it"
            )
        for heading, cell in zip(head.headings, cells, strict=True):
            _declare(heading, cell)
        head.policy = head.policy or policy_named(first)
        notes.understood.append(f"Line {head.rows.pop(0).line} gives the columns' types.")
        return


def _heads_numbers(rows: Sequence[Row]) -> bool:
    """Whether the first column has a hit policy, and below it the rules' numbers or nothing."""
    top, *cells = (row.cells[0] for row in rows)
    if not policy_named(top) or len(rows[0].cells) < 3 or top.islower() or top == "Priority":
        return False
    numbers = cells[1:] if cells[1:] and cells[0] in ("", top) else cells
    counted = len(numbers) > 1 and numbers == [str(k) for k in range(1, len(numbers) + 1)]
    return counted or not any(cells) or top[1:] in ("+", "<", ">", "#")


def _take_policy_column(head: Head, header: Row, notes: Notes) -> None:
    """DMN's layout: the policy heads the rules' numbers, and a row with no number lists allowed values."""
    first, rows = head.headings[0], head.rows
    if (
        first.role
        or not _heads_numbers([header, *rows])
        or fold(first.name) in ("min", "max", "sum", "count")
    ):
        return
    head.policy, first.role = policy_named(first.name), "note"
    if first.name in ("A", "P", "C", "R", "O"):
        advice = f"if it is an input, write in:{first.name}"
        notes.warnings.append(
            f"The heading {first.name} is taken for the hit policy {head.policy}; {advice}."
        )
    if rows[1:] and rows[0].cells[0] in ("", first.name) and rows[1].cells[0]:
        notes.understood.append(f"Line {rows[0].line} lists the allowed values.")
        for heading, cell in zip(head.headings, rows.pop(0).cells, strict=True):
            heading.ranking = values = list(filter(None, split_list(cell)))
            keys = set(map(fold, values))
            if not (
                heading.declared
                or keys <= ANY | TRUTH_WORDS.keys()
                or any(map(is_numeric, keys))
                or "null" in keys
            ):
                heading.declared = {
                    "type": "category",
                    "values": [quoted(value) or value for value in values],
                }
