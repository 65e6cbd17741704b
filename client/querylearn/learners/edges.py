"""The search for an edge: two neighbouring points on which the target differs.

An edge proves that its variable is relevant, and in a decision tree that it is tested on both points' paths.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from querylearn_schemas.model.lattices import Value
from querylearn_schemas.model.points import bits_of, mask_of

from ..oracles.cached_target import CachedTarget


class Edge(NamedTuple):
    """The target differs between `point` and `point` with `variable` flipped."""

    point: int
    variable: int


class Search:
    """Flipping the variables of `weights` in turn leads from `start`, which has `value`, to another value.

    A weight says how likely its variable is to be the cause. Queries cut what is left of the route into
    parts of equal weight, so a variable with a share p of it is found in about log₂(1/p) halvings.
    """

    def __init__(self, start: int, value: Value, weights: Mapping[int, float]) -> None:
        self._start, self._value, self._route = start, value, list(weights)
        self._totals = list(accumulate(weights.values(), initial=0.0))
        self._low, self._high = 0, len(self._route)  # the value holds after `low` flips, and not after `high`

    def point(self, flips: int) -> int:
        return self._start ^ mask_of(self._route[:flips])

    def cuts(self, parts: int) -> list[int]:
        """After how many flips to look next, in rising order. None are left once the edge is found."""
        low, high, totals = self._low, self._high, self._totals
        if high - low <= parts:
            return list(range(low + 1, high))
        step = (totals[high] - totals[low]) / parts
        return sorted({self._nearest(totals[low] + k * step) for k in range(1, parts)})

    def _nearest(self, total: float) -> int:
        after = bisect_left(self._totals, total, self._low + 2, self._high - 1)
        return min(after - 1, after, key=lambda cut: abs(self._totals[cut] - total))

    def note(self, cut: int, value: Value) -> None:
        if cut < self._high:
            self._low, self._high = (cut, self._high) if value == self._value else (self._low, cut)

    @property
    def edge(self) -> Edge:
        return Edge(self.point(self._low), self._route[self._low])


def find_edges(f: CachedTarget, searches: Sequence[Search], parts: int = 2) -> list[Edge]:
    """Run the searches side by side. Each round trip cuts every route into `parts`."""
    while probes := [(search, cut) for search in searches for cut in search.cuts(parts)]:
        values = f.mq([search.point(cut) for search, cut in probes])
        for (search, cut), value in zip(probes, values, strict=True):
            search.note(cut, value)
    return [search.edge for search in searches]


def find_edge(
    f: CachedTarget, start: int, end: int, relevant: int = 0, suspects: Mapping[int, float] = {}
) -> Edge:
    """An edge between two points that differ in value. Its point has the value of `start`.

    The route has three stretches, of equal weight: the weighted `suspects`, the other variables in the mask
    `relevant`, and the rest. So a wrong suspicion costs a query or two.
    """
    others = (start ^ end) & ~mask_of(suspects)
    stretches: list[Mapping[int, float]] = [
        {variable: suspects[variable] for variable in bits_of(start ^ end ^ others)},
        dict.fromkeys(bits_of(others & relevant), 1),
        dict.fromkeys(bits_of(others & ~relevant), 1),
    ]
    weights: dict[int, float] = {}
    for stretch in stretches:
        total = sum(stretch.values())
        weights |= {variable: weight / total for variable, weight in stretch.items()}
    return find_edges(f, [Search(start, f(start), weights)])[0]
