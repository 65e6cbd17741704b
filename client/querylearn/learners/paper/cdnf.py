"""Figure 5 of Bshouty, Tamon and Wilson: any function, as a meet of DNFs, finding a basis on the way.

With a DNF of d terms and a CNF of c clauses it asks at most cd + c + 1 EQ and cdn² MQ: for a tree of s
leaves, s² + s + 1 and s²n². The paper's count leaves out the last "yes" and one EQ for each basis point.
"""

from random import Random

from ...oracles.cached_target import CachedTarget, Learning
from ..walks import choose_walk
from .closure import Closure, grow_all, meet


def cdnf(f: CachedTarget, rng: Random, group_testing: bool = False) -> Learning:
    walk = choose_walk(f, group_testing)
    closures: list[Closure] = []
    while True:
        v, value = yield meet(closures)
        if not grow_all(closures, v, value):
            closures.append(Closure(walk, v))
