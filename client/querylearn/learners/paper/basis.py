"""Figure 4 of Bshouty, Tamon and Wilson: a function whose monotone basis A is known.

A is a basis if the function has a CNF in which every clause is false at some point of A. With a DNF of
s terms it asks at most s|A| + 1 EQ and s|A|n² MQ (Lemma 5.15).
"""

from collections.abc import Sequence
from random import Random

from querylearn_schemas.model.points import from_string, to_string
from querylearn_schemas.protocol.errors import InvalidInput, excerpt

from ...errors import OutsideClass
from ...oracles.cached_target import CachedTarget, Learning
from ..walks import choose_walk
from .closure import Closure, grow_all, meet


def known_basis(
    f: CachedTarget, rng: Random, basis: Sequence[str] | None = None, group_testing: bool = False
) -> Learning:
    """`basis` is a list of bit strings. By default it is the point of all zeros."""
    walk = choose_walk(f, group_testing)
    closures = [Closure(walk, a) for a in _read_basis(basis, f.n)]
    while True:
        v, value = yield meet(closures)
        if not grow_all(closures, v, value):
            raise OutsideClass(
                f"the points in the option `basis` are no monotone basis of the target: a clause is false at "
                f"{to_string(v, f.n)} and at none of them; add that point, or let cdnf find a basis"
            )


def _read_basis(basis: object, n: int) -> list[int]:
    if basis is None:
        return [0]
    if not isinstance(basis, list | tuple):
        raise InvalidInput(f"expected a list of bit strings, got {excerpt(basis)}", "basis")
    return list(dict.fromkeys(from_string(point, n, "basis", i) for i, point in enumerate(basis)))
