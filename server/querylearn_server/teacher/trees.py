"""Tree against tree, by walking both at once."""

import math
from random import Random

from querylearn_schemas.model.concepts import Concept, Const, Tree
from querylearn_schemas.model.points import Cube
from querylearn_schemas.model.target import differ

from .question import Inconclusive, Question, arrival

_SAMPLE = 32


def as_plain_tree(concept: Concept) -> Tree | None:
    """The concept as a tree with constant leaves and no shared split, if it is one."""
    if isinstance(concept, Const):
        return Tree((), (concept,))
    if isinstance(concept, Tree) and concept.constant_leaves is not None and not concept.shares_splits:
        return concept
    return None


def by_walk(question: Question, rng: Random, truth: Tree, guess: Tree, steps: int) -> Cube | None:
    """A counterexample's cube, drawn in proportion to its volume: once filled, a uniform counterexample."""
    n, lattice, kind = question.target.n, question.target.outputs, question.kind
    for _ in range(_SAMPLE):
        point = rng.getrandbits(n)
        if differ(kind, lattice, truth.at(point, lattice), guess.at(point, lattice)):
            return point, point ^ (1 << n) - 1
    truths, guesses = truth.constant_leaves or [], guess.constant_leaves or []
    best: tuple[float, Cube | None] = (math.inf, None)
    pending = [(truth.root, guess.root, 0, 0)]
    while pending and steps:
        steps -= 1
        a, b, fixed, values = pending.pop()
        while b >= 0 and fixed >> (split := guess.splits[b])[0] & 1:
            b = split[1 + (values >> split[0] & 1)]
        while a >= 0 and fixed >> (split := truth.splits[a])[0] & 1:
            a = split[1 + (values >> split[0] & 1)]
        if a >= 0 or b >= 0:
            bit = 1 << (truth.splits[a] if a >= 0 else guess.splits[b])[0]
            pending += (a, b, fixed | bit, values), (a, b, fixed | bit, values | bit)
        elif differ(kind, lattice, truths[~a], guesses[~b]):
            best = min(best, (arrival(cube := (values, fixed ^ values), rng), cube))
    if pending and best[1] is None:
        raise Inconclusive
    return best[1]
