"""Seeded random targets."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Self

from marshmallow import validate

from querylearn_schemas.model.concepts import Concept, Const, Dnf, Parity, Tree, TreeBuilder
from querylearn_schemas.model.description import default_names
from querylearn_schemas.model.lattices import (
    BOOLEAN,
    Divisors,
    Finite,
    Labels,
    Lattice,
    Numbers,
    Product,
    Value,
    load_lattice,
)
from querylearn_schemas.model.points import mask_of
from querylearn_schemas.model.target import Target
from querylearn_schemas.protocol.documents import OUTPUTS_REF
from querylearn_schemas.protocol.errors import InvalidInput, LimitExceeded, within
from querylearn_schemas.protocol.fields import Exactly, Json, StrictSchema, flag, integer, load
from querylearn_schemas.protocol.limits import MAX_CONCEPT_SIZE, MAX_VARIABLES

KINDS = ("tree", "monotone-dnf", "dnf", "function-leaves")
LEAF_KINDS = ("monotone-dnf", "dnf", "tree", "parity")
_MAX_PIECES = 2**16


class GeneratorSchema(StrictSchema):
    """A family of random targets."""

    kind = Exactly(str, required=True, validate=validate.OneOf(KINDS))
    variables = integer(1, MAX_VARIABLES, required=True)
    outputs = Exactly(dict, {"allOf": [OUTPUTS_REF]})
    values = integer(2, _MAX_PIECES)
    leaves = integer(1, _MAX_PIECES)
    terms = integer(1, _MAX_PIECES)
    term_size = integer(1, MAX_VARIABLES)
    leaf_kind = Exactly(str, validate=validate.OneOf(LEAF_KINDS))
    tree_variables = integer(1, MAX_VARIABLES)
    publish_split = flag()


@dataclass(frozen=True)
class Generator:
    kind: str
    variables: int
    outputs: Lattice = BOOLEAN
    values: int = 8  # how many labels or numbers there are to draw from
    leaves: int = 8
    terms: int = 4  # of a DNF; also the leaves of a tree that is itself a leaf
    term_size: int = 3
    leaf_kind: str = "monotone-dnf"
    tree_variables: int | None = None  # of a tree with function leaves; half of all by default
    publish_split: bool = True

    @classmethod
    def from_json(cls, data: Json) -> Self:
        read = load(GeneratorSchema(), data)
        with within("outputs"):
            read["outputs"] = load_lattice(read.get("outputs", {"type": "boolean"}))
        return cls(**read)

    def __call__(self, seed: int | str | bytes) -> Target:
        rng, names, variables = Random(seed), default_names(self.variables), range(self.variables)
        pieces = self.leaves if self.kind == "function-leaves" else 1
        if self.kind != "tree" and pieces * self.terms * (self.term_size + 1) > MAX_CONCEPT_SIZE // 2:
            raise LimitExceeded(f"a generated concept has at most {MAX_CONCEPT_SIZE // 2} literals", "terms")
        if self.kind != "function-leaves":
            size = self.leaves if self.kind == "tree" else self.terms
            return Target(names, self.outputs, self._concept(self.kind, variables, size, rng))
        count = self.tree_variables or self.variables // 2
        if not 0 < count < self.variables:
            raise InvalidInput("the tree and its leaves each need at least one variable", "tree_variables")
        x = sorted(rng.sample(variables, count))
        y = sorted(set(variables) - set(x))
        tree = random_tree(x, self.leaves, lambda: self._concept(self.leaf_kind, y, self.terms, rng), rng)
        return Target(names, self.outputs, tree, split=tuple(x) if self.publish_split else None)

    def _concept(self, kind: str, variables: Sequence[int], size: int, rng: Random) -> Concept:
        if kind == "tree":
            return random_tree(
                variables, size, lambda: Const(random_value(self.outputs, self.values, rng)), rng
            )
        if kind == "parity":
            return Parity(mask_of(v for v in variables if rng.random() < 0.5), rng.random() < 0.5)
        if self.term_size > len(variables):
            raise InvalidInput(f"a term has at most {len(variables)} variables here", "term_size")
        terms = []
        for _ in range(size):
            chosen = mask_of(rng.sample(variables, self.term_size))
            zeros = chosen & rng.getrandbits(self.variables) if kind == "dnf" else 0
            while (value := random_value(self.outputs, self.values, rng)) == self.outputs.bottom:
                pass
            terms.append((chosen ^ zeros, zeros, value))
        return Dnf(tuple(terms))


def generate(kind: str, variables: int, seed: int | str | bytes = 0, **options: Any) -> Target:
    """A random target. The options are the fields of `Generator`, with `outputs` as JSON."""
    return Generator.from_json({"kind": kind, "variables": variables, **options})(seed)


def random_tree(variables: Sequence[int], leaves: int, outcome: Callable[[], Concept], rng: Random) -> Tree:
    """Split a uniformly random leaf on a variable that is not on its path, until there are enough leaves."""
    if (leaves - 1).bit_length() > len(variables):
        raise InvalidInput(f"{len(variables)} variables allow at most {2 ** len(variables)} leaves", "leaves")
    splits: dict[int, tuple[int, int]] = {}  # a node's variable and its low child; the high child is next
    growing = [(0, 0)]  # a node, and the mask of the variables above it
    while len(splits) + 1 < leaves:
        k = rng.randrange(len(growing))
        growing[k], growing[-1] = growing[-1], growing[k]
        node, above = growing.pop()
        while above >> (variable := rng.choice(variables)) & 1:
            pass
        low, above = 2 * len(splits) + 1, above | 1 << variable
        splits[node] = variable, low
        if above.bit_count() < len(variables):
            growing += (low, above), (low + 1, above)
    builder, built = TreeBuilder(), dict[int, int]()
    for node, (variable, low) in reversed(splits.items()):
        left, right = (built[c] if c in built else builder.leaf(outcome()) for c in (low, low + 1))
        for _ in range(64):  # twin leaves that are equal would make the tree smaller than asked
            if left != right:
                break
            right = builder.leaf(outcome())
        built[node] = builder.split(variable, left, right)
    return builder.build(built[0] if splits else builder.leaf(outcome()))


def random_value(lattice: Lattice, count: int, rng: Random) -> Value:
    match lattice:
        case Labels():
            return f"c{rng.randrange(count)}"
        case Numbers():
            return rng.randrange(count)
        case Finite():
            return rng.choice(lattice.elements)
        case Divisors():  # a gcd finds the small factors without factoring
            small = math.gcd(lattice.of, math.prod(rng.randrange(1, 32) for _ in range(3)))
            return rng.choice((small, lattice.of // small))
        case Product():
            return tuple(random_value(factor, count, rng) for factor in lattice.factors)
    return rng.getrandbits(lattice.top.bit_length())
