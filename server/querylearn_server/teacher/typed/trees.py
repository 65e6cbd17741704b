"""Tree against tree, by walking both at once."""

import math
from functools import cache
from random import Random

from querylearn_schemas.model.concepts import Tree
from querylearn_schemas.model.inputs import KeySet, Region, TypedInputs
from querylearn_schemas.model.lattices import Linear
from querylearn_schemas.model.target import differ

from ..question import Inconclusive, arrival_by_share
from ..trees import as_plain_tree
from .question import TypedQuestion


def plain_trees(question: TypedQuestion) -> tuple[Tree, Tree] | None:
    truth, guess = as_plain_tree(question.truth.concept), as_plain_tree(question.hypothesis.concept)
    return None if truth is None or guess is None or question.target.care is not None else (truth, guess)


def by_walk(question: TypedQuestion, rng: Random, steps: int) -> list[Region]:
    """Each region in which a leaf of one tree meets a different leaf of the other, the larger ones first."""
    if (trees := plain_trees(question)) is None:
        raise Inconclusive
    (truth, guess), inputs, lattice = trees, question.inputs, question.target.outputs
    truths, guesses, found = truth.constant_leaves or [], guess.constant_leaves or [], []
    truth_tests, guess_tests = question.truth.tests, question.hypothesis.tests
    pending = [(truth.root, guess.root, inputs.everything)]
    while pending:
        if (steps := steps - 1) < 0:
            raise Inconclusive
        a, b, region = pending.pop()
        if a >= 0:
            variable, *children = truth.splits[a]
            test, others = truth_tests[variable], [b, b]
            if b >= 0 and guess_tests[guess.splits[b][0]] == test:
                others = list(guess.splits[b][1:])
            pending += [step for step in zip(children, others, test.halves(region), strict=True) if step[2]]  # type: ignore[misc]
        elif b >= 0:
            variable, *children = guess.splits[b]
            halves = zip(children, guess_tests[variable].halves(region), strict=True)
            pending += [(a, child, half) for child, half in halves if half]
        elif (x := truths[~a]) != (y := guesses[~b]) and (
            isinstance(x, Linear) or isinstance(y, Linear) or differ(question.kind, lattice, x, y)
        ):
            found.append(region)
    return _larger_first(inputs, found, rng)


def _larger_first(inputs: TypedInputs, regions: list[Region], rng: Random) -> list[Region]:
    """Each region comes first with a chance in proportion to its share."""

    @cache  # neighbouring regions have most of their sets in common
    def log_share(position: int, edges: tuple[int, ...]) -> float:
        return math.log2(inputs[position].share(KeySet(edges)))

    def arrival(region: Region) -> float:
        narrowed = (i for i, keys in enumerate(region) if keys is not inputs.everything[i])
        return arrival_by_share(sum(log_share(i, region[i].edges) for i in narrowed), rng)

    return sorted(regions, key=arrival)
