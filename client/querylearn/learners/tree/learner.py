"""Fit a tree to the edges, search each leaf that holds two values for a new edge, and ask EQ when none does.

A leaf holds no edge, so each search finds a new one, and a hypothesis fits every known point, so each
counterexample is new. The loop therefore ends on any target, though no polynomial bound is known.
"""

from collections.abc import Iterator
from itertools import islice
from math import inf
from random import Random

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.protocol.errors import InvalidInput, excerpt

from ...errors import OutsideClass
from ...oracles.cached_target import CachedTarget, Learning
from ..edges import find_edges
from ..evidence import Evidence
from ..steps import Entrant, as_generator
from .fitting import refit
from .nodes import Leaf, Node, as_concept
from .regions import Region, everything, halves
from .suspects import plan_search

MAX_LEAVES = 2**14

_PARTS = 4  # into which one request cuts a search, when requests are favoured
_COVER = 12  # the points that each leaf then holds before an EQ


def tree(f: CachedTarget, rng: Random, *, favour: str = "queries", max_leaves: int = MAX_LEAVES) -> Learning:
    """Learn any function as a decision tree. `favour="requests"` spends queries to save round trips."""
    if favour not in ("queries", "requests"):
        raise InvalidInput(f"expected queries or requests, got {excerpt(favour)}", "favour")
    if type(max_leaves) is not int or max_leaves < 1:
        raise InvalidInput(f"expected a positive integer, got {excerpt(max_leaves)}", "max_leaves")
    return as_generator(f, TreeLearner(Evidence(f), rng, favour == "requests", max_leaves))


class TreeLearner(Entrant):
    weight = 1.6  # a split takes more queries than a literal
    head_start = 8  # a tree is the easiest to read

    def __init__(self, seen: Evidence, rng: Random, batching: bool = False, max_leaves: float = inf) -> None:
        self._seen, self._rng, self._batching, self._max_leaves = seen, rng, batching, max_leaves
        self._root: Node | None = None

    def step(self) -> Concept | None:
        seen, f = self._seen, self._seen.f
        if not seen.update():
            f(self._rng.getrandbits(f.n))
            return None
        root = self._root = refit(seen, self._root)
        if root.leaves > self._max_leaves:
            raise OutsideClass(
                f"the tree has grown past max_leaves, {self._max_leaves:,}; try the learner auto"
            )
        if root.mixed:
            mixed = islice(_leaves(seen, root, mixed_only=True), None if self._batching else 1)
            find_edges(
                f,
                [plan_search(seen, root, points) for _, _, points, _ in mixed],
                _PARTS if self._batching else 2,
            )
        elif self._batching and (probes := _probes(seen, root, self._rng)):
            f.mq(probes)
        else:
            return as_concept(root)
        return None

    def size(self, limit: float) -> float:
        """The splits of a tree for the known edges, and one for each leaf that still holds two values."""
        if not self._seen.update():
            return 0
        if max(len(self._seen.having), self._root.cost if self._root else 0) - 1 >= limit:
            return limit  # fitting takes time, and more points seldom make a tree smaller
        self._root = refit(self._seen, self._root)
        return min(limit, self._root.cost - 1)


def _probes(seen: Evidence, root: Node, rng: Random) -> list[int]:
    """Random points in each leaf that holds few. One request then does the work of many EQ."""
    return [
        values | rng.getrandbits(seen.f.n) & ~fixed
        for fixed, values, points, _ in _leaves(seen, root, mixed_only=False)
        for _ in range(min(_COVER, 1 << seen.f.n - fixed.bit_count()) - points.bit_count())
    ]


def _leaves(seen: Evidence, root: Node, mixed_only: bool) -> Iterator[Region]:
    pending = [(root, everything(seen))]
    while pending:
        node, region = pending.pop()
        if mixed_only and not node.mixed:
            continue
        if isinstance(node, Leaf):
            yield region
        else:
            pending += zip((node.low, node.high), halves(seen, region, node.variable), strict=True)
