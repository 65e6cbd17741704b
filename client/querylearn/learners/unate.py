"""Trees with monotone DNF leaves, when nobody says which variables belong to the tree.

This is Figure 5 of Bshouty, Tamon and Wilson with one change: a basis point is a counterexample that is
zeroed outside X′, the variables proved not to be monotone. Before one is added, a test either finds a new
variable for X′ or shows that the counterexample comes from a new leaf. With s leaves and d terms in all, it
asks at most s²d + 2s EQ. It learns any other target too. docs/learners.md has the argument.
"""

from functools import partial
from random import Random

from querylearn_schemas.model.lattices import BOOLEAN, Value
from querylearn_schemas.model.points import bits_of

from ..oracles.cached_target import CachedTarget, Labelled, Learning, Mapped
from .edges import find_edge
from .paper.closure import Closure, grow_all, meet
from .walks import Walk, choose_walk


def unate_cdnf(f: CachedTarget, rng: Random, group_testing: bool = True) -> Learning:
    walk = choose_walk(f, group_testing)
    proved = 0  # X′
    closures: dict[int, Closure] = {}  # by the counterexample that gave the basis point
    seen: list[Labelled] = []
    while True:
        f.findings["tree_variables"] = bits_of(proved)
        v, value = yield meet(closures.values())
        seen.append((v, value))
        if grow_all(closures.values(), v, value):
            continue
        variable = _tree_variable(f, list(closures.values()), proved, v, value)
        if variable is None:
            closures[v] = _caught_up(Closure(walk, v & proved), seen)
            continue
        proved |= 1 << variable
        for u, closure in closures.items():
            if u >> variable & 1:
                closures[u] = _caught_up(_moved(closure, walk, 1 << variable), seen)


def _caught_up(closure: Closure, seen: list[Labelled]) -> Closure:
    """A closure must come to cover the earlier counterexamples, and they cost no EQ."""
    for v, value in seen:
        while closure.grow(v, value):
            pass
    return closure


def _moved(old: Closure, walk: Walk, bit: int) -> Closure:
    """The closure whose basis point has this bit set. The term of any point lies under it, so the old
    terms' points carry over, with the bit set too where that keeps their value."""
    f, new, points = walk.f, Closure(walk, old.a | bit), old.points()
    for p, value in zip(points, f.mq([p | bit for p in points]), strict=True):
        new.add(p | bit if f.lattice.leq(f(p), value) else p)
    return new


def _tree_variable(f: CachedTarget, closures: list[Closure], proved: int, v: int, value: Value) -> int | None:
    """A variable outside X′ in which f is not monotone, if v shares a leaf with a basis point."""
    for closure in closures:
        p = closure.excess(v, value)
        assert p is not None, "every closure is above f at v"
        q, floor = p & proved | v & ~proved, f(p)
        if not f.lattice.leq(floor, f(q)):
            return find_edge(Mapped(f, BOOLEAN, partial(f.lattice.leq, floor)), p, q).variable
    return None
