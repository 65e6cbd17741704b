"""A decision table, in which the first row that matches wins."""

import csv
import io
import re

from ...model.concepts import Concept, PerBit
from ...model.lattices import Bits, Lattice, Product, Value
from ...model.points import Cube, to_string
from ...model.target import Target
from ...protocol.errors import InvalidInput
from ..cells.spelling import ANY, fold
from ..rewriting.budget import Budget, TooLarge
from ..rewriting.covers import bit_names, cube_text, cubes, first_match_rows, output_bit
from .outputs import BOUNDS, LATTICES
from .reader import MAX_TABLE_CELLS

_PLAIN_LABEL = re.compile(r"[^\W\d_][\w/.]*(?:[ -][\w/.]+)*")  # no spreadsheet takes these for a formula
_RESERVED = ANY | {"x", "true", "false"}
_BOUND_CELLS = {value: cell for cell, value in BOUNDS.items()}


def as_table(target: Target, budget: Budget, separator: str = ",") -> str:
    headings = _headings(target.outputs)
    if isinstance(target.care, PerBit):
        rows = _rows_with_open_bits(target, target.care, budget)
    else:
        rows = [
            (cube, ["-"] * len(headings)) for cube in (cubes(target.care, budget, 0) if target.care else ())
        ]
        rows += _rows(target.concept, target.outputs, budget)
    if (len(rows) + 1) * (target.n + len(headings)) > MAX_TABLE_CELLS:
        raise TooLarge
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\r\n")
    writer.writerow([f"in:{_name(name)}" for name in target.variables] + headings)
    writer.writerows([*cube_text(cube, target.n), *cells] for cube, cells in rows)
    return text.getvalue()


def _name(name: str) -> str:
    return name if name == " ".join(name.split()) and name[0] != "'" and name[-1] != "]" else f"'{name}'"


def _headings(lattice: Lattice) -> list[str]:
    if isinstance(lattice, Bits):
        return [f"out:{_name(name)}" for name in bit_names(lattice)]
    factors = lattice.factors if isinstance(lattice, Product) else (lattice,)
    kinds = [factor.to_json()["type"] for factor in factors]
    if unfit := [kind for kind in kinds if kind not in LATTICES]:
        raise InvalidInput(f"a table's column cannot hold outputs of type {unfit[0]}; try rules or json")
    names = ["value"] if len(kinds) == 1 else [f"value{i + 1}" for i in range(len(kinds))]
    return [
        f"out:{name}" + f" [{kind}]" * (kind != "boolean") for name, kind in zip(names, kinds, strict=True)
    ]


def _rows(concept: Concept, lattice: Lattice, budget: Budget) -> list[tuple[Cube, list[str]]]:
    rows = first_match_rows(concept, lattice, budget)
    if isinstance(lattice, Bits):
        return [(cube, list(to_string(value, lattice.width))) for cube, value in rows]
    rows = [(cube, value if isinstance(lattice, Product) else (value,)) for cube, value in rows]
    spelled: dict[str, set[str]] = {}
    for label in {one for _, values in rows for one in values if isinstance(one, str)}:
        spelled.setdefault(fold(label), set()).add(label)
    return [(cube, [_cell(one, spelled) for one in values]) for cube, values in rows]


def _cell(value: Value, spelled: dict[str, set[str]]) -> str:
    """A label that could be read as anything else is put in single quotes."""
    if not isinstance(value, str):
        return _BOUND_CELLS.get(value) or repr(value)
    if "\0" in value:
        raise InvalidInput("a table cannot hold a label with a NUL character; try rules or json")
    plain = _PLAIN_LABEL.fullmatch(value) and fold(value) not in _RESERVED and len(spelled[fold(value)]) == 1
    return value if plain else f"'{value}'"


def _rows_with_open_bits(target: Target, care: PerBit, budget: Budget) -> list[tuple[Cube, list[str]]]:
    """The values and the care of each bit, side by side, are one concept of twice the width."""
    width = len(care.concepts)
    bits = [output_bit(target.concept, bit, budget) for bit in range(width)]
    rows = _rows(PerBit((*bits, *care.concepts)), Bits(2 * width), budget)
    return [(cube, [c[i] if c[width + i] == "1" else "-" for i in range(width)]) for cube, c in rows]
