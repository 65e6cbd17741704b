"""Which columns are inputs and outputs, and layouts that would be misread."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import cast

from ...protocol.errors import InvalidInput, excerpt
from ..cells.sheet import Row, Sheet, folded
from ..cells.spans import is_numeric, plain_number
from ..cells.spelling import ANY, fold, truths
from ..report import Notes, listed
from ..text import at_cell, at_line
from .headings import Heading, read_head

_REMARKS = {"comment", "note", "remark", "description", "annotation", "reference"}
_TOTALS = {"total", "totals", "grand total", "sum"}
_LOWER_END = re.compile(r"(?<![a-z])(?:min|minimum|from|lower|low)(?![a-z])")
_UPPER_END = re.compile(r"(?<![a-z])(?:max|maximum|to|upper|high)(?![a-z])")
_LIMIT = re.compile(
    r"(?<![a-z])(?:min|minimum|max|maximum|from|up to|over|under|above|below|at least|threshold)(?![a-z])"
    r"|[<>≤≥]"
)
_SURE = 16  # rows from which a table is not complete by accident


@dataclass
class Layout:
    headings: list[Heading]
    rows: list[Row]
    inputs: list[int]
    outputs: list[int]
    policy: str

    def names(self, columns: Sequence[int]) -> list[str]:
        return [self.headings[column].name for column in columns]

    def keys(self, columns: Sequence[int]) -> list[tuple[str, ...]]:
        """Each row's cells in some columns, folded."""
        return list(zip(*(folded(self.rows, column) for column in columns), strict=True))


def read_layout(
    sheet: Sheet,
    notes: Notes,
    header: bool | None,
    output: Sequence[str],
    ignore: Sequence[str],
    policy: str | None,
    blanks: str | None,
) -> Layout:
    head = read_head(sheet, notes, header)
    headings, rows = head.headings, head.rows
    ignored, chosen = _find(headings, ignore, "ignore"), _find(headings, output, "output")
    marked = {role: [i for i, h in enumerate(headings) if h.role == role] for role in ("in", "out")}
    left = [i for i, heading in enumerate(headings) if i not in ignored and heading.role != "note"]
    while head.policy and left and _is_remark(headings[left[-1]]):
        left.pop()
    outputs = chosen or [i for i in marked["out"] if i in left]
    assumed = not outputs
    outputs = outputs or left[-1:]
    inputs = [i for i in left if i not in outputs and headings[i].role != "out"]
    if marked["in"] and marked["out"]:
        inputs = [i for i in inputs if i in marked["in"]]
    layout = Layout(headings, rows, inputs, outputs, policy or head.policy or "first")
    if not inputs:
        raise InvalidInput("a table needs an input column and an output column, with , ; | or a tab between")
    if len(inputs) > 1 and not headings[inputs[0]].role and _numbers_the_rows(layout):
        notes.warnings.append(
            f"{excerpt(headings[inputs.pop(0)].name)} only numbers the rows, so it is left out."
        )
    _check_named(layout)
    _check_no_totals(layout)
    _check_no_pair_of_ends(layout)
    if blanks == "above":
        _fill_down(layout)
    elif blanks is None:
        _check_blanks(layout)
    _check_no_column_of_limits(layout)
    if assumed and not _split_at_gap(layout, notes):
        _check_no_grid_of_amounts(layout)
        _check_last_is_output(layout, notes)
    if unused := sorted(set(range(len(headings))) - {*layout.inputs, *layout.outputs}):
        notes.understood.append(f"Left out: {listed(layout.names(unused))}.")
    return layout


def _is_remark(heading: Heading) -> bool:
    return not heading.role and fold(heading.name).removesuffix("s") in _REMARKS


def _find(headings: Sequence[Heading], wanted: Sequence[str], option: str) -> list[int]:
    """Columns by name or by number from 1. A list may be given as one text with commas."""
    names = [heading.name for heading in headings]
    positions = {str(heading.number): i for i, heading in enumerate(headings)}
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
            number = layout.headings[column].number
            advice = f"name it, quote a cell that holds the separator, or say --ignore {number}"
            raise at_line(
                line, f"{excerpt(cells[column])} is in column {number}, which has no name; {advice}"
            )
    for name in layout.names(layout.inputs):
        if name in seen:
            advice = "give each input one column; a crosstab needs a row for each of its cells"
            raise InvalidInput(f"two input columns are named {excerpt(name)}; {advice}")
        seen.add(name)


def _check_no_totals(layout: Layout) -> None:
    line, (first, *others) = layout.rows[-1]
    sums = all(not cell or is_numeric(fold(cell)) for cell in others)
    if fold(first).rstrip(":") in _TOTALS and sums and not layout.headings[0].role:
        raise at_line(
            line, f"this looks like a row of totals; remove it, or write '{first}' in single quotes"
        )


def _check_no_pair_of_ends(layout: Layout) -> None:
    """Under min and max, a plain number would be read as "equal to"."""
    for a, b in pairwise(layout.inputs):
        low, high = (fold(name) for name in layout.names([a, b]))
        if (
            layout.headings[a].role
            or not _LOWER_END.search(low)
            or _LOWER_END.sub("", low) != _UPPER_END.sub("", high)
        ):
            continue
        if all(cell in ANY or (cell[0] not in "<>" and is_numeric(cell)) for cell in folded(layout.rows, a)):
            advice = "join them in one column, like [18..65), or write in: before each name"
            raise InvalidInput(f"{excerpt(low)} and {excerpt(high)} seem to be the ends of a range; {advice}")


def _check_no_column_of_limits(layout: Layout) -> None:
    """A lookup table lists where each band starts or ends, and not the only values that match."""
    for column in layout.inputs:
        heading = layout.headings[column]
        if heading.role or not _LIMIT.search(fold(heading.name)):
            continue
        cells = [row.cells[column] for row in layout.rows]
        limits = [plain_number(cell) for cell in cells if fold(cell) not in ANY]
        if len(limits) < 2 or None in limits:
            continue
        others = [other for other in layout.inputs if other != column]
        groups = len(set(layout.keys(others))) if others else 1
        falls = sum(a >= b for a, b in pairwise(cast(list[Decimal], limits)))
        if falls in (0, len(limits) - 1) or falls < groups <= len(limits) // 2:
            advice = (
                "write its cells like >=10 or [10..50), or write in: before its name to match them exactly"
            )
            raise InvalidInput(f"{excerpt(heading.name)} seems to list the limits of bands; {advice}")


def _check_no_grid_of_amounts(layout: Layout) -> None:
    """A price list with a column for each zone has several outputs, though nothing marks them."""
    first, *others = layout.inputs
    rows, cells = layout.rows[:_SURE], folded(layout.rows, first)
    if not others or len(set(cells)) < max(len(cells), 3) or any(layout.headings[i].role for i in others):
        return
    if all(plain_number(cell) is not None for cell in cells) or any(truths(folded(rows, i)) for i in others):
        return
    if all(plain_number(row.cells[i]) is not None for row in rows for i in others + layout.outputs):
        names = listed(layout.names(others))
        raise InvalidInput(
            f"{excerpt(layout.headings[first].name)} alone tells the rows apart, so the numbers under"
            f" {names} may be outputs too; say which with --output"
        )


def _fill_down(layout: Layout) -> None:
    for above, row in pairwise(layout.rows):
        for column in layout.inputs + layout.outputs:
            row.cells[column] = row.cells[column] or above.cells[column]


def _check_blanks(layout: Layout) -> None:
    """Merged cells are saved as blanks. They show in a first column of groups, or in rows that repeat."""
    first, rows = layout.inputs[0], layout.rows
    cells = folded(rows, first)
    named = [cell for cell in cells if cell]
    groups = bool(cells[0]) and len(set(named)) == len(named) and not all(cells[: len(named)])
    if groups and len(layout.inputs) > 1 and not layout.headings[first].role:
        raise _ambiguous_blank(layout, rows[cells.index("")], first)
    seen: dict[tuple[str, ...], list[str]] = {}
    filled = [""] * len(layout.inputs)
    for row, key in zip(rows, layout.keys(layout.inputs), strict=True) if layout.policy == "first" else ():
        filled = [cell or above for cell, above in zip(key, filled, strict=True)]
        if (earlier := seen.setdefault(key, filled)) != filled and any(key) and _outline(key, earlier):
            raise _ambiguous_blank(layout, row, first)


def _outline(key: Sequence[str], filled: Sequence[str]) -> bool:
    """Whether a row's blanks are all on its left, under cells that are filled."""
    return all(filled) and not key[0] and all(key[key.count("") :])


def _ambiguous_blank(layout: Layout, row: Row, column: int) -> InvalidInput:
    heading = layout.headings[column]
    reason = "a blank may mean any value, or repeat the cell above as merged cells do"
    return at_cell(row.line, heading.number, heading.name, f"{reason}; say --blanks any or --blanks above")


def _split_at_gap(layout: Layout, notes: Notes) -> bool:
    """An empty column or a bar parts a truth table's inputs from its outputs."""
    used, headings = layout.inputs + layout.outputs, layout.headings
    gaps = [
        k for k, (a, b) in enumerate(pairwise(used), 1) if headings[b].number - headings[a].number > b - a
    ]
    if len(gaps) != 1 or gaps[0] == len(used) - 1:
        return False
    inputs, outputs = used[: gaps[0]], used[gaps[0] :]
    conditions = any(c in ANY or c[0] in "<>[" for i in outputs[:-1] for c in folded(layout.rows, i))
    if any(_contradiction(layout, inputs, column) for column in outputs):
        return False
    if len(inputs) < 2 or not _is_complete(layout, inputs, 4):
        if conditions:
            return False
        names = listed(layout.names(outputs))
        raise InvalidInput(f"an empty column stands before {names}; say which are outputs with --output")
    layout.inputs, layout.outputs = inputs, outputs
    notes.understood.append(f"The outputs are the columns after the gap: {listed(layout.names(outputs))}.")
    return True


def _is_complete(layout: Layout, columns: Sequence[int], least: int) -> bool:
    """Whether the rows hold every combination of these columns' cells."""
    keys = layout.keys(columns)
    return math.prod(len(set(cells)) for cells in zip(*keys, strict=True)) == len(set(keys)) >= least


def _check_last_is_output(layout: Layout, notes: Notes) -> None:
    """The output is the last column, unless the rows show that it is the first."""
    first, last = layout.inputs[0], layout.outputs[0]
    first_name, last_name = map(excerpt, layout.names([first, last]))
    if _is_remark(layout.headings[last]):
        raise InvalidInput(
            f"the last column, {last_name}, looks like remarks; say --ignore or --output for it"
        )
    if any(re.match(r"[<>≤≥]=? ?\W?\d|\[\d.*\.\.", row.cells[last]) for row in layout.rows):
        notes.warnings.append(f"The last column, {last_name}, holds conditions, but is taken for the output.")
    if len(layout.inputs) > 2 and _is_complete(layout, layout.inputs[:-1], len(layout.rows)):
        other = excerpt(layout.headings[layout.inputs[-1]].name)
        notes.warnings.append(f"The columns before {other} already list every case, so it may be an output.")
    others = [*layout.inputs[1:], last]
    settled = layout.headings[first].role or layout.policy != "first"
    clash = None if settled else _contradiction(layout, layout.inputs, last)
    if clash is None or len(others) < 2 or _contradiction(layout, others, first):
        notes.understood.append(f"The output is the last column, {last_name}; --output chooses another.")
        return
    finding = f"lines {clash[0]} and {clash[1]} differ only in the last column, {last_name}"
    if not _is_complete(layout, others, _SURE):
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
