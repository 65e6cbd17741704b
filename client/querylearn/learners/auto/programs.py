"""The branching-program learner as a challenger in the race.

A program cannot be fitted to known points for free, so it gets a small share on trial. It takes nearly all
the queries for as long as it is smaller than the leader. Sizes are weighted, as in the race.
"""

from math import inf
from random import Random

from querylearn_schemas.model.concepts import Concept

from ..branching import Branching
from ..evidence import Evidence
from ..steps import Challenger
from .race import sharing

_REREADS = 3.4  # a leader that tests each variable less often is too small to be worth challenging
_TRIAL = 1 / 16  # the share of a program that looks larger than the leader, so that it can catch up
_STEEPNESS = 8  # of the share in the ratio of sizes; a gentler one keeps paying for the loser
_MEMORISING = 2 / 3  # a leader of this size for each known point is only memorising them
_GRACE = 128  # points; at the start, every leader grows that fast
_SWOLLEN = 4  # a leader this many times past its rereads has failed, however slowly it grew


class Programs(Challenger):
    """One program for the whole value. A `bits` output with many values is left to `BitPrograms`."""

    weight = 0.3  # on nodes times width, since each node costs a query or more for each of its neighbours

    def __init__(self, seen: Evidence, learner: Branching) -> None:
        self._seen, self._learner = seen, learner

    def step(self) -> Concept | None:
        return self._learner.step()

    def draft(self) -> Concept | None:
        return self._learner.hypothesis() if self._learner.diagram.roots else None

    def tests(self) -> int:
        return len(self._learner.diagram.splits)

    def ceiling(self) -> float:
        """At twice its size, the leader's share is too small to matter."""
        return 2 * max(self._floor(), self._size())

    def share(self, leader: float) -> float:
        if leader <= self._floor():
            return 0
        if not self._learner.diagram.order:  # it must start before it can be judged
            return 1
        return max(_TRIAL, (leader / self._size()) ** _STEEPNESS)

    def _floor(self) -> float:
        """The size up to which a leader goes unchallenged."""
        seen = self._seen
        reads = _REREADS * max(3, seen.relevant.bit_count())
        return inf if _has_many_values(seen) else reads + 2 * len(seen.having)

    def _size(self) -> float:
        """What it will come to, at one more node for each known point that it gets wrong."""
        diagram = self._learner.diagram
        if not diagram.splits:
            return inf
        nodes, errors = len(diagram.splits), self._learner.wrong()[0].bit_count()
        return self.weight * (nodes + errors) * max(1, nodes / len(diagram.order))


class BitPrograms(Programs):
    """One program with a root for each bit.

    Its queries serve one bit at a time, where a leader's serve them all. So it pays only if the leader fails.
    """

    weight = 1.6  # as for a tree; with less, it holds up a large tree for longer

    def __init__(self, seen: Evidence, rng: Random) -> None:
        super().__init__(seen, Branching(seen, rng, as_declared=False, by_bit=True))
        self._wanted = False

    def share(self, leader: float) -> float:
        floor, memorising = self._floor(), _MEMORISING * (self._seen.count + _GRACE)
        self._wanted |= leader > max(floor, min(memorising, _SWOLLEN * floor))
        return super().share(leader) if self._wanted else 0

    def _floor(self) -> float:
        bits = self._seen.bits
        reads = sum(max(1, bit.relevant.bit_count()) for bit in bits) / sharing(len(bits))
        return _REREADS * reads if _has_many_values(self._seen) else inf

    def _size(self) -> float:
        """The bits that it has not started are taken to be like those that it has."""
        diagram, width = self._learner.diagram, len(self._seen.bits)
        if not diagram.splits:
            return inf
        return self.weight * len(diagram.splits) * width / len(diagram.roots) / sharing(width)


def _has_many_values(seen: Evidence) -> bool:
    """More than a count of the inputs could have."""
    return bool(seen.bits) and len(seen.having) > len(seen.bits) + seen.relevant.bit_count()
