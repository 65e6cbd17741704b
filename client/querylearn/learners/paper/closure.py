"""The part that Figures 3, 4 and 5 share: a hypothesis that grows towards M_a(f), one minterm at a time."""

from collections.abc import Iterable

from querylearn_schemas.model.concepts import Dnf, Meet
from querylearn_schemas.model.lattices import Value

from ..walks import Walk


class Closure:
    """A DNF under M_a(f), the least function above f that is monotone when `a` is taken as the origin.

    Each term comes from a new minterm of f, and by Lemma 5.11 f has no more of those than a DNF has terms.
    """

    def __init__(self, walk: Walk, a: int) -> None:
        self.a, self.h = a, Dnf(())
        self._walk, self._lattice = walk, walk.f.lattice

    def grow(self, v: int, value: Value) -> bool:
        """If f(v) ≰ h(v), walk v down towards a and add the term found there. Says whether it did."""
        ceiling = self.h.at(v, self._lattice)
        if self._lattice.leq(value, ceiling):
            return False
        self.add(self._walk.down(v, self.a, ceiling))
        return True

    def add(self, w: int) -> None:
        """Add the term of the point w, and drop those that it absorbs."""
        ones, zeros, top, leq = w & ~self.a, self.a & ~w, self._walk.f(w), self._lattice.leq
        kept = [t for t in self.h.terms if t[0] & ones != ones or t[1] & zeros != zeros or not leq(t[2], top)]
        self.h = Dnf((*kept, (ones, zeros, top)))

    def points(self) -> list[int]:
        """The point of each term."""
        return [self.a ^ (ones | zeros) for ones, zeros, _ in self.h.terms]

    def excess(self, v: int, value: Value) -> int | None:
        """A term's point p between a and v with f(p) ≰ f(v). There is one just when h(v) ≰ f(v)."""
        for ones, zeros, top in self.h.terms:
            if v & ones == ones and not v & zeros and not self._lattice.leq(top, value):
                return self.a ^ (ones | zeros)
        return None


def meet(closures: Iterable[Closure]) -> Meet:
    return Meet(tuple(closure.h for closure in closures))


def grow_all(closures: Iterable[Closure], v: int, value: Value) -> bool:
    """Steps 5 and 7 of Figure 5. Says whether the set I had a member."""
    return sum(closure.grow(v, value) for closure in closures) > 0
