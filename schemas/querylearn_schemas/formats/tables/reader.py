"""From the cells of a table to a target."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from ...model.concepts import Cnf, Concept, Const, DecisionList, PerBit
from ...model.lattices import BOOLEAN, Value
from ...model.target import Target
from ...protocol.errors import LimitExceeded, excerpt
from ...protocol.limits import MAX_CONCEPT_PARTS, MAX_VARIABLES, MAX_WIDTH
from ..bounds import check_size
from ..cells.sheet import read_sheet
from ..cells.spelling import SHEET_ERRORS, TRUTHS, fold
from ..report import Notes, listed, printable
from ..text import at_line
from .audit import audit, has_default
from .inputs import OTHER, Cells, Column, read_column
from .layout import Layout, read_layout
from .outputs import Output, RowOutput, combine, read_output, result
from .sweep import sweep

MAX_TABLE_CELLS = 2**22


def read_table(
    text: str,
    notes: Notes,
    *,
    output: Sequence[str] = (),
    ignore: Sequence[str] = (),
    header: bool | None = None,
    separator: str | None = None,
    output_type: str | None = None,
) -> Target:
    sheet = read_sheet(text, "\t" if separator == "tab" else separator, MAX_TABLE_CELLS)
    if len(sheet.rows[0].cells) > MAX_VARIABLES + MAX_WIDTH:
        raise LimitExceeded(f"a table has at most {MAX_VARIABLES:,} inputs and {MAX_WIDTH:,} outputs")
    layout = read_layout(sheet, notes, header, output, ignore)
    outputs = [
        read_output(layout.headings[i].name, _cells(layout, i), output_type or layout.headings[i].kind)
        for i in layout.outputs
    ]
    table = _Table(layout, _columns(layout), outputs)
    _describe(table.columns, outputs, notes)
    lines = [row.line for row in layout.rows]
    audit(table.swept, table.columns, table.matches, table.results, lines, notes)
    variables = tuple(variable for column in table.columns for variable in column.variables)
    concept = table.concept(lambda found: found.value, table.lattice.bottom)
    return Target(variables, table.lattice, concept, care=table.care())


def _cells(layout: Layout, column: int) -> Cells:
    first_lines: dict[str, int] = {}
    for line, cells in layout.rows:
        first_lines.setdefault(cells[column], line)
    if cell := min(SHEET_ERRORS & first_lines.keys(), default=None):
        raise at_line(first_lines[cell], f"{cell} is a spreadsheet's error; if it is a value, write '{cell}'")
    return first_lines


def _columns(layout: Layout) -> list[Column]:
    columns, count = [], 0
    for i in layout.inputs:
        columns.append(read_column(layout.headings[i].name, _cells(layout, i)))
        if (count := count + len(columns[-1].variables)) > MAX_VARIABLES:
            raise LimitExceeded(f"the columns' values make more than {MAX_VARIABLES:,} variables")
    return columns


def _describe(columns: Sequence[Column], outputs: Sequence[Output], notes: Notes) -> None:
    notes.facts["columns"] = [
        {"name": column.name, "cases": list(column.cases), "variables": list(column.variables)}
        for column in columns
    ]
    notes.understood += [f"  in  {printable(column.name)}: {column.meaning}" for column in columns]
    for name, _, values in outputs:
        spelled = {value: cell for cell, value in reversed(values.items())}
        notes.understood.append(f"  out {printable(name)}: {listed(sorted(spelled.values()))}")
    if any(len(column.variables) > 1 for column in columns):
        notes.understood.append("Of one column's variables, the first that is 1 picks the case.")
    _note_slips(columns, outputs, notes)


def _note_slips(columns: Sequence[Column], outputs: Sequence[Output], notes: Notes) -> None:
    labelled = [(output.name, list(output.values)) for output in outputs if output.lattice != BOOLEAN]
    for name, values in [*((column.name, list(column.cases)) for column in columns), *labelled]:
        words = [value for value in values if fold(value) not in TRUTHS and value != OTHER]
        both = {0, 1} <= {TRUTHS.get(fold(value)) for value in values}
        if both and len(words) == 1 and not words[0].isdigit():
            notes.warnings.append(f"{excerpt(name)} would be yes or no, but for {excerpt(words[0])}.")


class _Table:
    def __init__(self, layout: Layout, columns: list[Column], outputs: list[Output]) -> None:
        self.columns, self.width, self.lattice = columns, len(outputs), combine(outputs)
        self.cells = [[row.cells[i] for row in layout.rows] for i in layout.inputs]
        self.matches = [
            [c.matches[cell] for cell in cells] for c, cells in zip(columns, self.cells, strict=True)
        ]
        known: dict[tuple[str, ...], RowOutput] = {}
        self.results = []
        for line, cells in layout.rows:
            if (key := tuple([cells[i] for i in layout.outputs])) not in known:
                known[key] = result(outputs, self.lattice, key, line)
            self.results.append(known[key])
        self.swept = sweep(self.matches, [len(column.cases) for column in columns])

    def concept(self, value: Callable[[RowOutput], Value], default: Value) -> Concept:
        """A decision diagram; or the rows as a decision list, where that is smaller."""
        values = [value(found) for found in self.results]
        tree = self.swept and self.swept.tree(lambda row: default if row is None else values[row])
        if tree and (tree.size <= self._list_size or len(values) >= MAX_CONCEPT_PARTS):
            return tree
        check_size(self._list_size)
        return DecisionList(tuple(zip(self._conditions, map(Const, values), strict=True)), Const(default))

    def care(self) -> Concept | None:
        every, cared = (1 << self.width) - 1, {found.cared for found in self.results}
        if cared == {every} and (
            all(self.swept.ends) if self.swept else has_default(self.columns, self.matches)
        ):
            return None
        if cared <= {0, every}:
            return self._care_of(0)
        check_size(
            self.width * (len(self.results) + (self.swept.size if self.swept else self._list_size)) // 2
        )
        return PerBit(tuple(map(self._care_of, range(self.width))))

    def _care_of(self, bit: int) -> Concept:
        return self.concept(lambda found: found.cared >> bit & 1, 0)

    @cached_property
    def _list_size(self) -> int:
        size = 2 + 2 * len(self.results)
        for column, cells in zip(self.columns, self.cells, strict=True):
            size += sum(column.size(cell) * count for cell, count in Counter(cells).items())
        return size

    @cached_property
    def _conditions(self) -> list[Concept]:
        firsts = accumulate((len(column.variables) for column in self.columns), initial=0)
        clauses = [
            {cell: tuple(column.clauses(cell, first)) for cell in column.matches}
            for column, first in zip(self.columns, firsts, strict=False)
        ]
        return [
            Cnf(tuple([clause for known, cell in zip(clauses, cells, strict=True) for clause in known[cell]]))
            for cells in zip(*self.cells, strict=True)
        ]
