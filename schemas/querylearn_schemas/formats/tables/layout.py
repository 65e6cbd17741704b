"""Which row is the header, and which columns are inputs and outputs."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...protocol.errors import InvalidInput, excerpt
from ..cells.sheet import Row, Sheet, folded, has_header
from ..cells.spelling import fold, is_numeric, quoted
from ..report import Notes, listed, note_titles
from ..text import at_line

_ROLE = re.compile(r"(in|out)(?:put)?\s*:\s*(.*)", re.IGNORECASE | re.DOTALL)
_TYPED = re.compile(r"(.*)\[(boolean|labels|numbers)\]", re.IGNORECASE | re.DOTALL)
_REMARKS = {"comment", "comments", "note", "notes", "remark", "remarks", "description", "annotation"}
_TOTALS = {"total", "totals", "grand total", "sum"}
_SURE = 16  # rows from which a table is not complete by accident


class Heading(NamedTuple):
    name: str
    role: str | None = None  # "in" or "out"
    kind: str | None = None  # of an output
    blank: bool = False


@dataclass
class Layout:
    headings: list[Heading]
    rows: list[Row]
    inputs: list[int]
    outputs: list[int]

    def names(self, columns: Sequence[int]) -> list[str]:
        return [self.headings[column].name for column in columns]

    def keys(self, columns: Sequence[int]) -> list[tuple[str, ...]]:
        """Each row's cells in some columns, folded."""
        return list(zip(*(folded(self.rows, column) for column in columns), strict=True))


def read_layout(
    sheet: Sheet, notes: Notes, header: bool | None, output: Sequence[str], ignore: Sequence[str]
) -> Layout:
    headings, rows = _split(sheet, notes, header)
    ignored, chosen = _find(headings, ignore, "ignore"), _find(headings, output, "output")
    marked = {role: [i for i, h in enumerate(headings) if h.role == role] for role in ("in", "out")}
    left = [i for i in range(len(headings)) if i not in ignored]
    outputs = chosen or [i for i in marked["out"] if i in left]
    assumed = not outputs
    outputs = outputs or left[-1:]
    inputs = [i for i in left if i not in outputs and headings[i].role != "out"]
    if marked["in"] and marked["out"]:
        inputs = [i for i in inputs if i in marked["in"]]
    layout = Layout(headings, rows, inputs, outputs)
    if not inputs:
        raise InvalidInput("a table needs an input column and an output column, with , ; | or a tab between")
    if len(inputs) > 1 and not headings[inputs[0]].role and _numbers_the_rows(layout):
        notes.warnings.append(
            f"{excerpt(headings[inputs.pop(0)].name)} only numbers the rows, so it is left out."
        )
    _check_named(layout)
    _check_no_totals(layout)
    if assumed:
        _check_last_is_output(layout, notes)
    if unused := sorted(set(range(len(headings))) - {*layout.inputs, *layout.outputs}):
        notes.understood.append(f"Left out: {listed(layout.names(unused))}.")
    return layout


def _split(sheet: Sheet, notes: Notes, header: bool | None) -> tuple[list[Heading], list[Row]]:
    rows = sheet.rows
    roles = ({match[1].lower() for match in map(_ROLE.fullmatch, row.cells) if match} for row in rows[:20])
    marked = (i for i, found in enumerate(roles) if len(found) > (i > 0))  # further down, it takes both
    start = None if header is False else next(marked, None)
    note_titles(notes, (row.line for row in sheet.titles + rows[: start or 0]))
    if start is None and header is None and (header := has_header(rows)) is None:
        raise at_line(rows[0].line, "cannot tell whether this is a header; say --header or --no-header")
    if start is None and not header:
        notes.understood.append(f"No header: line {rows[0].line} is a row, and the columns are c1, c2, …")
        return [Heading(f"c{i + 1}") for i in range(len(rows[0].cells))], rows
    first, *rows = rows[start or 0 :]
    notes.understood.append(f"The header is line {first.line}.")
    rows = [row for row in rows if row.cells != first.cells]  # a header repeated on each page
    if len(rows) > 1 and _underlines(rows[0], marked=start is not None):
        notes.understood.append(f"Skipped as the header's underline: line {rows.pop(0).line}.")
    if not rows:
        raise at_line(first.line, "the table has a header but no rows")
    return [_heading(cell, i) for i, cell in enumerate(first.cells)], rows


def _underlines(row: Row, marked: bool) -> bool:
    """Dashes as in Markdown, or for no units. Below in: and out:, single dashes are a row like any other."""
    return not any(cell.strip("-:=") for cell in row.cells) and not (marked and max(map(len, row.cells)) == 1)


def _heading(cell: str, position: int) -> Heading:
    role = kind = None
    if marked := _ROLE.fullmatch(cell):
        role, cell = marked[1].lower(), marked[2]
    if role == "out" and (typed := _TYPED.fullmatch(cell)):
        cell, kind = typed[1].strip(), typed[2].lower()
    name = quoted(cell) or " ".join(cell.split())
    return Heading(name or f"c{position + 1}", role, kind, blank=not (name or role))


def _find(headings: Sequence[Heading], wanted: Sequence[str], option: str) -> list[int]:
    """Columns by name or by number from 1. A list may be given as one text with commas."""
    names = [heading.name for heading in headings]
    positions = {str(i + 1): i for i in range(len(names))}
    positions |= {fold(name): i for i, name in enumerate(names)} | {name: i for i, name in enumerate(names)}
    found = []
    for text in wanted:
        for part in [text] if text in positions or fold(text) in positions else text.split(","):
            if (position := positions.get(part, positions.get(fold(part)))) is None:
                raise InvalidInput(f"no column is {excerpt(part)}; the columns are {listed(names)}", option)
            found.append(position)
    return list(dict.fromkeys(found))


def _numbers_the_rows(layout: Layout) -> bool:
    """Whether the first input counts 1, 2, 3 or R1, R2, R3, and the other inputs tell the rows apart."""
    first, *others = layout.inputs
    keys, count = folded(layout.rows, first), len(layout.rows)
    prefix = keys[0].rstrip("0123456789")
    counted = {key.removeprefix(prefix).lstrip("0") for key in keys}
    runs = ({str(i).lstrip("0") for i in range(start, start + count)} for start in (0, 1))
    if count < 3 or counted not in runs:
        return False
    titled = fold(layout.headings[first].name).rstrip(".") in ("#", "id", "no", "nr", "row", "rule", "index")
    return titled or layout.headings[first].blank or (count > 4 and len(set(layout.keys(others))) == count)


def _check_named(layout: Layout) -> None:
    seen: set[str] = set()
    for column in layout.inputs + layout.outputs:
        if layout.headings[column].blank:
            line, cells = next((row for row in layout.rows if row.cells[column]), layout.rows[0])
            advice = f"name it, quote a cell that holds the separator, or say --ignore {column + 1}"
            raise at_line(
                line, f"{excerpt(cells[column])} is in column {column + 1}, which has no name; {advice}"
            )
    for name in layout.names(layout.inputs):
        if name in seen:
            raise InvalidInput(f"two input columns are named {excerpt(name)}")
        seen.add(name)


def _check_no_totals(layout: Layout) -> None:
    line, (first, *others) = layout.rows[-1]
    sums = all(not cell or is_numeric(fold(cell)) for cell in others)
    if fold(first).rstrip(":") in _TOTALS and sums and not layout.headings[0].role:
        raise at_line(
            line, f"this looks like a row of totals; remove it, or write '{first}' in single quotes"
        )


def _check_last_is_output(layout: Layout, notes: Notes) -> None:
    """The output is the last column, unless the rows show that it is the first."""
    first, last = layout.inputs[0], layout.outputs[0]
    first_name, last_name = map(excerpt, layout.names([first, last]))
    if fold(layout.headings[last].name) in _REMARKS:
        raise InvalidInput(
            f"the last column, {last_name}, looks like remarks; say --ignore or --output for it"
        )
    others = [*layout.inputs[1:], last]
    clash = None if layout.headings[first].role else _contradiction(layout, layout.inputs, last)
    if clash is None or len(others) < 2 or _contradiction(layout, others, first):
        notes.understood.append(f"The output is the last column, {last_name}; --output chooses another.")
        return
    finding = f"lines {clash[0]} and {clash[1]} differ only in the last column, {last_name}"
    keys = layout.keys(others)
    complete = math.prod(len(set(cells)) for cells in zip(*keys, strict=True)) == len(set(keys)) >= _SURE
    if not complete:
        raise InvalidInput(f"{finding}, so the output may be {first_name}; say which with --output")
    notes.warnings.append(f"The output is the first column, {first_name}: {finding}.")
    layout.inputs, layout.outputs = others, [first]


def _contradiction(layout: Layout, inputs: Sequence[int], output: int) -> tuple[int, int] | None:
    """The lines of two rows with the same inputs and different outputs."""
    seen: dict[tuple[str, ...], tuple[str, int]] = {}
    for key, value, row in zip(layout.keys(inputs), folded(layout.rows, output), layout.rows, strict=True):
        earlier, line = seen.setdefault(key, (value, row.line))
        if earlier != value:
            return line, row.line
    return None
