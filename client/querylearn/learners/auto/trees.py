"""The tree learner as an entrant in the race."""

import sys
from collections.abc import Sequence
from random import Random

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.lattices import Value

from ...oracles.cached_target import CachedTarget, Labelled
from ..evidence import Evidence
from ..steps import Entrant, Stepwise
from ..tree import tree
from ..tree.evidence import TreeEvidence
from ..tree.fitting import refit
from ..tree.nodes import Node

_RATION = 0.3  # what one step may ask, as a share of the points already known


class _Spent(Exception):
    pass


class _Rationed(CachedTarget):
    """Takes no query once more than `limit` points are known."""

    def __init__(self, box: CachedTarget) -> None:
        self.n, self.lattice, self.findings = box.n, box.lattice, {}
        self._box, self.limit = box, 0

    def mq(self, points: Sequence[int]) -> list[Value]:
        if self._box.known(self.limit):
            raise _Spent
        return self._box.mq(points)

    def known(self, start: int = 0) -> list[Labelled]:
        return self._box.known(start)


class Trees(Entrant):
    """On a target that is no small tree, `tree` can ask without end between two EQs.

    So each step has a ration. A run that spends it is dropped, and the next starts from the cache.
    """

    weight = 1.6  # a split takes more queries than a literal
    head_start = 8  # a tree is the easiest to read

    def __init__(self, seen: Evidence, rng: Random) -> None:
        self._seen, self._rng, self._box = seen, rng, _Rationed(seen.f)
        self._run: Stepwise | None = None
        self._edges = TreeEvidence(seen.f)  # those between any known points, whoever asked for them
        self._fitted: Node | None = None

    def step(self) -> Concept | None:
        known = self._seen.update()
        self._box.limit = known + int(_RATION * known) + 4 * self._box.n.bit_length()
        self._run = self._run or Stepwise(self._seen, tree(self._box, self._rng, max_leaves=sys.maxsize))
        try:
            return self._run.step()
        except _Spent:
            self._run = None
            return None

    def size(self, limit: float) -> float:
        """The splits of a tree for the known edges, and one for each leaf that still holds two values."""
        if not self._seen.update():
            return 0
        least = max(len(self._seen.having), self._fitted.cost if self._fitted else 0) - 1
        if least >= limit:  # fitting takes time, and more points seldom make a tree smaller
            return limit
        self._edges.catch_up()
        self._edges.add(self._seen.edges[len(self._edges.edges) :])
        self._fitted = refit(self._edges, self._fitted)
        return min(limit, self._fitted.cost - 1)
