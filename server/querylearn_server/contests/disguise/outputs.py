"""Outputs under new names and in a new order."""

from collections.abc import Callable, Collection, Sequence
from random import Random
from typing import NamedTuple

from querylearn_schemas.model.concepts.base import renumber_mask
from querylearn_schemas.model.lattices import TOP, Bits, Finite, Labels, Lattice, Numbers, Product, Value


class Outputs(NamedTuple):
    """A lattice, and a map onto it that keeps joins and meets. New output bit i is old bit `bits[i]`."""

    lattice: Lattice
    value: Callable[[Value], Value] = lambda value: value
    bits: Sequence[int] = (0,)


def renamed(lattice: Lattice, values: Collection[Value], rng: Random) -> Outputs:
    """`values` are those that the concept names. Numbers are replaced by others in the same order."""
    match lattice:
        case Bits(width):
            places = rng.sample(range(width), width)
            bits = sorted(range(width), key=places.__getitem__)
            return Outputs(Bits(width), lambda value: renumber_mask(value, places), bits)
        case Labels() | Numbers():
            plain = sorted(set(values) - {None, TOP}, key=repr if lattice == Labels() else None)
            drawn = rng.sample(range(1, 10 ** max(4, len(str(len(plain))) + 1)), len(plain))
            new = [f"y{number}" for number in drawn] if lattice == Labels() else sorted(drawn)
            return Outputs(lattice, (dict(zip(plain, new, strict=True)) | {None: None, TOP: TOP}).__getitem__)
        case Finite(elements, covers):
            names = {old: f"y{i}" for i, old in enumerate(rng.sample(elements, len(elements)))}
            finite = Finite(tuple(names.values()), tuple(sorted((names[a], names[b]) for a, b in covers)))
            return Outputs(finite, names.__getitem__)
        case Product(factors):
            parts = [(i, renamed(f, {value[i] for value in values}, rng)) for i, f in enumerate(factors)]
            rng.shuffle(parts)
            parts.sort(key=lambda part: type(part[1].lattice).__name__)  # the types show anyway
            product = Product(tuple(part.lattice for _, part in parts))
            return Outputs(product, lambda value: tuple(part.value(value[i]) for i, part in parts))
    return Outputs(lattice)
