"""Random trees, over flags and over typed inputs."""

import math
from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np

from querylearn_schemas.model.concepts import Concept, Test, TestTable, Tree, TreeBuilder
from querylearn_schemas.model.inputs import NULL, Category, KeySet, TypedInputs
from querylearn_schemas.protocol.errors import InvalidInput

_Splits = dict[int, tuple[int, int]]  # a node's variable and its low child; the high child is next


def random_tree(variables: Sequence[int], leaves: int, outcome: Callable[[], Concept], rng: Random) -> Tree:
    """Split a uniformly random leaf on a variable that is not on its path, until there are enough leaves."""
    if (leaves - 1).bit_length() > len(variables):
        raise InvalidInput(f"{len(variables)} variables allow at most {2 ** len(variables)} leaves", "leaves")
    splits: _Splits = {}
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
    return _built(splits, outcome)


def random_typed_tree(
    inputs: TypedInputs, leaves: int, outcome: Callable[[], Concept], rng: Random
) -> Concept:
    """Split a uniformly random leaf on a random input that still has two values there."""
    if (most := math.prod(_choices(one.keys) for one in inputs)) < leaves:
        raise InvalidInput(f"these inputs allow at most {most} leaves", "leaves")
    table, splits = TestTable(inputs), _Splits()
    growing: list[tuple[int, dict[int, KeySet]]] = [(0, {})]  # a node, and the inputs that are narrowed there
    while len(splits) + 1 < leaves:
        k = rng.randrange(len(growing))
        growing[k], growing[-1] = growing[-1], growing[k]
        node, narrowed = growing.pop()
        open_inputs = (
            i for i in _shuffled(len(inputs), rng) if _choices(narrowed.get(i, inputs[i].keys)) > 1
        )
        if (position := next(open_inputs, None)) is not None:
            keys, low = narrowed.get(position, inputs[position].keys), 2 * len(splits) + 1
            test = _random_test(inputs, position, keys, rng)
            splits[node] = table.variable(test), low
            growing.append((low, narrowed | {position: keys - test.keys}))
            growing.append((low + 1, narrowed | {position: keys & test.keys}))
    return table.finish(_built(splits, outcome))


def _choices(keys: KeySet) -> int:
    """How many of these keys a test can tell apart, if it names no unlisted string."""
    return sum(last - first + 1 for first, last in keys.spans()) + keys.endless


def _shuffled(count: int, rng: Random) -> Iterator[int]:
    """A few guesses, which nearly always do, and then every number."""
    yield from (rng.randrange(count) for _ in range(8))
    yield from rng.sample(range(count), count)


def _random_test(inputs: TypedInputs, position: int, keys: KeySet, rng: Random) -> Test:
    """A test that some of these keys pass and some fail. A threshold is drawn as any value is."""
    one = inputs[position]
    if not isinstance(one, Category):
        generator = np.random.default_rng(rng.getrandbits(128))
        return Test.at_least(position, int(one.draw(generator, 1, keys - KeySet.of([keys.first]))[0]))
    listed = list(keys & KeySet.between(NULL, len(one.values) - 1))
    return Test.among(position, rng.sample(listed, rng.randint(1, max(1, len(listed) // 2))))


def _built(splits: _Splits, outcome: Callable[[], Concept]) -> Tree:
    builder, built = TreeBuilder(), dict[int, int]()
    for node, (variable, low) in reversed(splits.items()):
        left, right = (built[c] if c in built else builder.leaf(outcome()) for c in (low, low + 1))
        for _ in range(64):  # twin leaves that are equal would make the tree smaller than asked
            if left != right:
                break
            right = builder.leaf(outcome())
        built[node] = builder.split(variable, left, right)
    return builder.build(built[0] if splits else builder.leaf(outcome()))
