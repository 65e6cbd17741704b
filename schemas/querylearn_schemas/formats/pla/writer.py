"""Espresso PLA, of type fd: a cube's output is 1 where it is on and - where it is a don't-care."""

from collections import defaultdict
from collections.abc import Sequence

from ...model.concepts import PerBit
from ...model.lattices import BOOLEAN, Bits
from ...model.points import Cube, to_string
from ...model.target import Target
from ...protocol.errors import InvalidInput, excerpt
from ..rewriting.budget import Budget
from ..rewriting.covers import cube_text, cubes, output_bit


def as_pla(target: Target, budget: Budget) -> str:
    lattice, care = target.outputs, target.care
    if lattice != BOOLEAN and not isinstance(lattice, Bits):
        raise InvalidInput(f"a PLA has Boolean outputs, and these are {lattice.to_json()['type']}; try csv")
    width = lattice.top.bit_length()
    on: dict[Cube, int] = defaultdict(int)
    free: dict[Cube, int] = defaultdict(int)
    for bit in range(width):
        for cube in cubes(output_bit(target.concept, bit, budget), budget):
            on[cube] |= 1 << bit
        for cube in cubes(care.concepts[bit], budget, 0) if isinstance(care, PerBit) else ():
            free[cube] |= 1 << bit
    if care is not None and not isinstance(care, PerBit):
        free |= dict.fromkeys(cubes(care, budget, 0), lattice.top)
    budget.spend((len(on) + len(free)) * (target.n + width) // 8)
    lines = [f".i {target.n}", f".o {width}", _names(".ilb", target.variables)]
    if isinstance(lattice, Bits) and lattice.names:
        lines.append(_names(".ob", lattice.names))
    lines.append(f".p {len(on) + len(free)}")
    for symbol, masks in (("1", on), ("-", free)):
        lines += [
            f"{cube_text(cube, target.n)} {to_string(masks[cube], width).replace('1', symbol)}"
            for cube in masks
        ]
    return "\n".join([*lines, ".e", ""])


def _names(keyword: str, names: Sequence[str]) -> str:
    """A PLA has no quoting, so a space, or a # in front, becomes an underscore."""
    written: dict[str, str] = {}
    for name in names:
        word = "_" + name[1:] if name.startswith("#") else name
        if (other := written.setdefault(word.replace(" ", "_"), name)) != name:
            raise InvalidInput(f"a PLA's names have no spaces, so {excerpt(name)} would be {excerpt(other)}")
    return " ".join([keyword, *written])
