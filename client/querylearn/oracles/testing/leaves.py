"""Tests where a hypothesis is most likely wrong: at the corners of each leaf, and so beside each threshold.

Random points miss small leaves, and all but never fall next to a threshold.
"""

import math
from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np

from querylearn_schemas.model.concepts import Cnf, Concept, Dnf, Tree, TypedConcept
from querylearn_schemas.model.inputs import NULL, Input, Inputs, KeySet, Ordered, Point
from querylearn_schemas.model.inputs.base import Column
from querylearn_schemas.model.points import bits_of

Leaf = tuple[tuple[int, KeySet], ...]  # each input that a path narrows, by position, with its keys

_MOST_LEAVES = 2**14  # a branching program can have more paths than could ever be listed
_CHUNK = 32  # tests that are made at a time
_INSIDE = (0, 0.25, 0.25, 1)  # a test takes one of these as the chance that an input is not at an end
_FAR = 64  # where an input has no bound, the furthest of this many random values stands for its end


def leaves_of(hypothesis: Concept, inputs: Inputs) -> list[Leaf]:
    """The regions that a hypothesis treats alike: the paths of its trees, and the terms of its DNFs."""
    typed, everything = TypedConcept.of(inputs, hypothesis), inputs.as_typed.everything
    leaves = []
    for ones, zeros in islice(_cubes(typed.concept), _MOST_LEAVES):
        narrowed: dict[int, KeySet] = {}
        for variable in bits_of(ones | zeros):
            position, keys = typed.tests[variable]
            before = narrowed.get(position, everything[position])
            narrowed[position] = before & keys if ones >> variable & 1 else before - keys
        if all(narrowed.values()):
            leaves.append(tuple(sorted(narrowed.items())))
    return list(dict.fromkeys(leaves)) or [()]


def _cubes(concept: Concept) -> Iterator[tuple[int, int]]:
    if isinstance(concept, Tree):
        yield from ((ones, zeros) for ones, zeros, _ in concept.paths())
    elif isinstance(concept, Dnf | Cnf):
        yield 0, 0
        terms = concept.terms if isinstance(concept, Dnf) else [(z, o, v) for o, z, v in concept.terms]
        yield from ((ones, zeros) for ones, zeros, _ in terms)
    for part in concept.parts():
        yield from _cubes(part)


def region_of(leaf: Leaf, inputs: Inputs) -> list[KeySet]:
    region = list(inputs.as_typed.everything)
    for position, keys in leaf:
        region[position] = keys
    return region


def size_of(leaf: Leaf, inputs: Inputs) -> float:
    counts = [keys.count for keys in region_of(leaf, inputs)]
    return math.inf if math.inf in counts else math.prod(counts)


def tests_in(leaf: Leaf, inputs: Inputs, seed: str) -> Iterator[Point]:
    """An endless supply, which depends on the leaf and the seed alone, so that a resumed run repeats it."""
    rng = Random(f"{seed} {leaf}")
    if not inputs.typed:
        fixed, ones = (sum(each(keys) << i for i, keys in leaf) for each in (bool, lambda keys: keys.first))
        while True:
            yield ones | rng.getrandbits(len(inputs.names)) & ~fixed
    generator, region = np.random.default_rng(rng.getrandbits(128)), region_of(leaf, inputs)
    while True:
        inside = generator.choice(_INSIDE, _CHUNK)
        columns = (_keys(*pair, inside, generator) for pair in zip(inputs.as_typed, region, strict=True))
        yield from inputs.points(tuple(columns))


def _keys(one: Input, keys: KeySet, inside: Column, generator: np.random.Generator) -> Column:
    drawn = one.draw(generator, _CHUNK, keys)
    if not isinstance(one, Ordered) or keys.count <= 2:
        return drawn
    ends = generator.choice(_ends(one, keys, generator), _CHUNK)
    return np.where(generator.random(_CHUNK) < inside, drawn, ends)


def _ends(one: Ordered, keys: KeySet, generator: np.random.Generator) -> list[int]:
    """The largest integer or the year 9999 would only try the function's arithmetic, and not its rules."""
    present = keys & one.present
    ends = [end for span in present.spans() for end in span]
    if one.min is None and ends[0] == one.low:
        ends[0] = int(one.draw(generator, _FAR, present).min())
    if one.max is None and ends[-1] == one.high:
        ends[-1] = int(one.draw(generator, _FAR, present).max())
    return ends + [NULL] * (NULL in keys)
