"""Fit a tree to the edges, search each leaf that holds two values for a new edge, and ask EQ when none does.

A leaf holds no edge, so each search finds a new one, and a hypothesis fits every known point, so each
counterexample is new. The loop therefore ends on any target, though no polynomial bound is known.
"""

from collections.abc import Iterator
from itertools import islice
from random import Random

from querylearn_schemas.protocol.errors import InvalidInput, excerpt

from ...errors import OutsideClass
from ...oracles.cached_target import CachedTarget, Learning
from ..edges import find_edges
from .evidence import Region, TreeEvidence
from .fitting import refit
from .nodes import Leaf, Node, as_concept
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
    batching = favour == "requests"
    evidence, root = TreeEvidence(f), None
    if not f.known():
        f(rng.getrandbits(f.n))
    while True:
        evidence.catch_up()
        root = refit(evidence, root)
        if root.leaves > max_leaves:
            raise OutsideClass(f"the tree has grown past max_leaves, {max_leaves:,}; try the learner auto")
        if root.mixed:
            mixed = islice(_leaves(evidence, root, mixed_only=True), None if batching else 1)
            searches = [plan_search(evidence, root, leaf) for leaf in mixed]
            evidence.add(find_edges(f, searches, _PARTS if batching else 2))
        elif batching and (probes := _probes(evidence, root, rng, f.n)):
            f.mq(probes)
        else:
            point, _ = yield as_concept(root)
            f(point)  # a view of another box may not list it yet


def _probes(evidence: TreeEvidence, root: Node, rng: Random, n: int) -> list[int]:
    """Random points in each leaf that holds few. One request then does the work of many EQ."""
    return [
        leaf.values | rng.getrandbits(n) & ~leaf.fixed
        for leaf in _leaves(evidence, root, mixed_only=False)
        for _ in range(min(_COVER, 1 << n - leaf.fixed.bit_count()) - leaf.points.bit_count())
    ]


def _leaves(evidence: TreeEvidence, root: Node, mixed_only: bool) -> Iterator[Region]:
    pending = [(root, evidence.everything())]
    while pending:
        node, region = pending.pop()
        if mixed_only and not node.mixed:
            continue
        if isinstance(node, Leaf):
            yield region
        else:
            pending += zip((node.low, node.high), evidence.halves(region, node.variable), strict=True)
