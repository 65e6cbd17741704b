"""The outputs of a target one by one: its bits, its factors, or its one value."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from querylearn_schemas.formats.cells.spelling import TRUTHS
from querylearn_schemas.formats.rewriting.first_match import UNSPECIFIED
from querylearn_schemas.formats.rewriting.forms import PartlySpecified
from querylearn_schemas.model.description import Description
from querylearn_schemas.model.lattices import BOOLEAN, Bits, Lattice, Product, Value
from querylearn_schemas.protocol.errors import InvalidInput, excerpt
from querylearn_schemas.protocol.fields import Json, parse_json


class Column(NamedTuple):
    name: str | None
    position: int
    pick: Callable[[Value], Value]
    lattice: Lattice = BOOLEAN

    def of(self, label: Hashable) -> Hashable:
        """This output's part of a rule's label."""
        if isinstance(label, PartlySpecified):
            label = label.value if self.pick(label.cared) else UNSPECIFIED
        return label if label is UNSPECIFIED else self.pick(label)


def columns_of(about: Description) -> list[Column]:
    lattice, names = about.outputs, about.output_names
    if isinstance(lattice, Bits):
        named = lattice.names or [None] * lattice.width
        return [Column(name, k, partial(_bit, k)) for k, name in enumerate(named)]
    if isinstance(lattice, Product):
        return [
            Column(names[k] if names else None, k, itemgetter(k), factor)
            for k, factor in enumerate(lattice.factors)
        ]
    return [Column(names[0] if names else None, 0, lambda value: value, lattice)]


def _bit(position: int, value: int) -> int:
    return value >> position & 1


def paired_columns(old: Description, new: Description) -> tuple[list[tuple[Column, Column]], list[str]]:
    """The outputs that both have, and a note on each of the others. Without names, they go by position."""
    olds, news = columns_of(old), columns_of(new)
    if len(olds) == len(news) == 1 or olds[0].name is None or news[0].name is None:
        if len(olds) != len(news):
            raise InvalidInput(
                f"cannot line up {len(olds)} outputs of OLD with {len(news)} of NEW: name them on both sides"
            )
        return list(zip(olds, news, strict=True)), []
    a, b = ({column.name: column for column in columns} for columns in (olds, news))
    notes = [f"only OLD has the output {excerpt(name)}" for name in a if name not in b]
    notes += [f"only NEW has the output {excerpt(name)}" for name in b if name not in a]
    return [(a[name], b[name]) for name in a if name in b], notes


def read_outcome(text: str, about: Description) -> tuple[Json, str | None]:
    """`VALUE` or `OUTPUT=VALUE`, as someone types it: the value, and the name of any one output."""
    named = {column.name: column.lattice for column in columns_of(about)}
    name, equals, rest = map(str.strip, text.partition("="))
    output, lattice, text = (
        (name, named[name], rest) if equals and name in named else (None, about.outputs, text)
    )
    if lattice == BOOLEAN and text.lower() in TRUTHS:
        return int(TRUTHS[text.lower()]), output
    with suppress(InvalidInput):
        lattice.load(value := parse_json(text))
        return value, output
    return text, output
