"""Output columns as a lattice, and each row's value in it."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from ...model.lattices import BOOLEAN, LABELS, NUMBERS, TOP, Lattice, Product, Value
from ...model.points import mask_of
from ...protocol.errors import InvalidInput, excerpt
from ...protocol.limits import MAX_INTEGER
from ..bounds import boolean_outputs
from ..cells.spelling import GROUPED, TRUTHS, fold, number, quoted, truths, wildcards
from ..text import at_line
from .inputs import Cells

LATTICES: dict[str, Lattice] = {"boolean": BOOLEAN, "labels": LABELS, "numbers": NUMBERS}
BOUNDS = {"(null)": None, "(top)": TOP}


class Output(NamedTuple):
    name: str
    lattice: Lattice
    values: dict[str, Value]  # by cell; a don't-care cell is left out


class RowOutput(NamedTuple):
    value: Value
    cared: int  # the mask of the output columns that the row sets


def read_output(name: str, cells: Cells, kind: str | None) -> Output:
    if "" in cells:
        advice = "fill it in, or write - if any value will do"
        raise at_line(cells[""], f"the row is unfinished: its output {excerpt(name)} is blank; {advice}")
    keys = {cell: fold(cell) for cell in cells}
    distinct = set(keys.values())
    free = wildcards(distinct) - {"any"}
    truth = None if "any" in distinct else truths(distinct)
    if not kind:
        _check_grouping(name, {cell: key for cell, key in keys.items() if key not in free}, cells)
        kind = "boolean" if truth else _kind(distinct - free - BOUNDS.keys())
    if kind != "labels" or _all_numbers(distinct - free - {"x"}):
        free |= {"x"}
    spelled: dict[str, str] = {}
    values = {}
    for cell, key in keys.items():
        try:
            if key not in free:
                values[cell] = _value(spelled.setdefault(key, cell), key, kind, truth or TRUTHS)
        except InvalidInput as error:
            raise type(error)(f"line {cells[cell]}: {excerpt(name)}: {error.reason}") from None
    return Output(name, LATTICES[kind], values)


def _check_grouping(name: str, keys: Mapping[str, str], cells: Cells) -> None:
    """Among numbers, 1,250 is more likely a number than a label, but which number is not known."""
    others = [cell for cell, key in keys.items() if number(key) is None]
    if others and all(GROUPED.fullmatch(keys[cell]) for cell in others):
        advice = "write it with no thousands separator, or say --output-type labels"
        raise at_line(cells[others[0]], f"{excerpt(others[0])} in {excerpt(name)} is ambiguous; {advice}")


def _all_numbers(keys: set[str]) -> bool:
    """Among numbers or bit fields, X is a don't-care; among words it is a label."""
    return bool(keys) and all(key.isdigit() or number(key) is not None for key in keys)


def _kind(keys: set[str]) -> str:
    """Whole numbers are most often the codes of classes."""
    keys = keys - {"x"}
    numeric = all(number(key) is not None for key in keys)
    return "numbers" if numeric and not all(key.lstrip("+-").isdigit() for key in keys) else "labels"


def _value(cell: str, key: str, kind: str, truth: dict[str, int]) -> Value:
    if kind == "boolean":
        if key not in truth:
            raise InvalidInput(f"expected yes or no, got {excerpt(cell)}")
        return truth[key]
    if key in BOUNDS:
        return BOUNDS[key]
    value = number(key)
    whole = value is not None and abs(value) <= MAX_INTEGER and value == value.to_integral_value()
    if kind == "numbers":
        if value is None:
            raise InvalidInput(f"expected a number, got {excerpt(cell)}")
        return NUMBERS.load(int(value) if whole else float(value))
    if isinstance(value, Decimal) and whole and str(int(value)) == key:
        return int(value)
    return LABELS.load(cell if (text := quoted(cell)) is None else text)


def combine(outputs: Sequence[Output]) -> Lattice:
    if all(output.lattice == BOOLEAN for output in outputs):
        return boolean_outputs(len(outputs), [output.name for output in outputs])
    return outputs[0].lattice if len(outputs) == 1 else Product(tuple(output.lattice for output in outputs))


def result(outputs: Sequence[Output], lattice: Lattice, cells: Sequence[str], line: int) -> RowOutput:
    pairs = list(zip(outputs, cells, strict=True))
    values = tuple(output.values.get(cell, output.lattice.bottom) for output, cell in pairs)
    cared = mask_of(i for i, (output, cell) in enumerate(pairs) if cell in output.values)
    if not isinstance(lattice, Product):
        return RowOutput(
            values[0] if len(values) == 1 else mask_of(i for i, v in enumerate(values) if v), cared
        )
    if cared not in (0, (1 << len(values)) - 1):
        raise at_line(line, "only where all outputs are yes/no can a row leave some of them open")
    return RowOutput(values, cared)
