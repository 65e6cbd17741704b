"""The lines at the top of a rules file that declare its inputs and outputs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lark import Token, Tree

from ...model.concepts.expressions import name_of
from ...model.lattices import Lattice, load_lattice
from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json, parse_json
from ..cells.declarations import read_declaration
from ..cells.spelling import STRING
from .conditions import Declared
from .syntax import INPUT_LINE, Syntax, at
from .values import first_token


@dataclass
class Header:
    inputs: Declared = field(default_factory=dict)
    outputs: Lattice | None = None
    output_names: tuple[str, ...] | None = None


def read_header(lines: Sequence[Token | Syntax]) -> Header:
    header = Header()

    def declare(name: str, place: Token, declared: dict[str, Json]) -> None:
        if name in header.inputs:
            raise at(place, f"{excerpt(name)} is listed twice")
        header.inputs[name] = place, declared

    for line in lines:
        if isinstance(line, Tree) and line.data == "variables":
            for token in map(first_token, line.children):
                declare(name_of(token), token, {})
        elif isinstance(line, Tree):
            header.output_names = tuple(name_of(first_token(name)) for name in line.children)
        elif found := re.fullmatch(INPUT_LINE, line, re.IGNORECASE):
            name = found[1][1:-1].replace("``", "`") if found[1][0] == "`" else found[1]
            try:
                declared = read_declaration(_uncommented(found[2]))
            except InvalidInput as error:
                raise at(line, f"{excerpt(name)}: {error}") from None
            declare(name, line, declared)
        else:
            header.outputs = _outputs(line)
    return header


def _uncommented(text: str) -> str:
    return re.sub(rf"({STRING})|(?:#|//).*", lambda found: found[1] or "", text)


def _outputs(token: Token) -> Lattice:
    """`outputs: labels`, or the JSON of any lattice."""
    text = _uncommented(token.partition(":")[2]).strip()
    try:
        return load_lattice(parse_json(text) if text[:1] == "{" else {"type": text.lower()})
    except InvalidInput as error:
        raise at(token, f"outputs: {error}") from None
