"""Figure 3 of Bshouty, Tamon and Wilson: monotone functions, and the monotone closure of any function."""

from operator import itemgetter
from random import Random

from querylearn_schemas.model.concepts import Dnf
from querylearn_schemas.model.points import to_string

from ...errors import OutsideClass
from ...oracles.cached_target import CachedTarget, Learning
from ..walks import choose_walk
from .closure import Closure


def monotone(f: CachedTarget, rng: Random, group_testing: bool = False) -> Learning:
    """The unique reduced DNF, with its terms in order. For s terms: s + 1 EQ and sn MQ (Lemma 5.4)."""
    closure = Closure(choose_walk(f, group_testing, monotone=True), 0)
    while True:
        v, value = yield Dnf(tuple(sorted(closure.h.terms, key=itemgetter(0))))
        if (p := closure.excess(v, value)) is not None:
            low, high = (f"f({to_string(x, f.n)}) = {f.lattice.dump(f(x))!r}" for x in (p, v))
            raise OutsideClass(f"the target is not monotone: {low}, but {high}; cdnf learns any target")
        closure.grow(v, value)


def monotone_closure(f: CachedTarget, rng: Random, group_testing: bool = False) -> Learning:
    """The least monotone function above f. If f has a DNF of s terms: s + 1 SQ and sn² MQ (Lemma 5.12)."""
    closure = Closure(choose_walk(f, group_testing), 0)
    while True:
        v, value = yield closure.h
        closure.grow(v, value)
