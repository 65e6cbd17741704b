"""Theorem 2 of Bshouty, Tamon and Wilson: a tree whose leaves hold values that the learner was never told of.

Each value c that turns up gets a Boolean copy of Figure 5, which learns where f = c. On a tree of s leaves
with t values that is at most t(s² + s) + t + 1 EQ and ts²n² + 1 MQ. The list ends in bottom, for the paper's
c*. That is sound even where bottom is a value of f: every counterexample still refutes a copy or starts one.
"""

from random import Random

from querylearn_schemas.model.concepts import Const, DecisionList
from querylearn_schemas.model.lattices import BOOLEAN, Value

from ...oracles.cached_target import CachedTarget, Learning, Mapped
from ..paused import PausedLearner
from .cdnf import cdnf


def constant_leaves(f: CachedTarget, rng: Random, group_testing: bool = False) -> Learning:
    def start(c: Value) -> PausedLearner:
        f_c = Mapped(f, BOOLEAN, lambda value: int(value == c))
        return PausedLearner(f_c, cdnf(f_c, rng, group_testing))

    first = f(0)
    copies = {first: start(first)}
    a, value = yield Const(first)
    while True:
        if value not in copies:
            copies[value] = start(value)
        for copy in copies.values():
            copy.offer(a)
        rules = tuple((copy.hypothesis, Const(c)) for c, copy in copies.items())
        a, value = yield DecisionList(rules, Const(f.lattice.bottom))
