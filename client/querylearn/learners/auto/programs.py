"""The branching-program learner as an entrant.

A program cannot be fitted to known points for free, so it has to be given queries before it can be judged.
"""

from collections.abc import Sequence
from random import Random

from querylearn_schemas.model.concepts import Concept

from ..branching import Branching
from ..evidence import Evidence
from ..steps import Entrant
from .race import Race, sharing

_REREADS = 1.7  # of each variable by the leader; with fewer, no program can be much smaller
_ERROR = 0.6  # the further nodes expected for each known point that a program gets wrong
_SWOLLEN = 1000  # tests in a leader; up to here, a tree with several output bits is the likelier target
_LEAST_SHARE = 1 / 16  # so that a bad start is not the end
_LEADING_SHARE = 4  # from here it leads, and the others' fits are cut short at its size
_STEEPNESS = 4  # of the share in the ratio of sizes; a gentler one keeps paying for the loser


class Programs(Entrant):
    """One program for the whole value. A `bits` output with many values is left to `BitPrograms`."""

    weight = 0.7  # a program that is still growing gets the benefit of the doubt

    def __init__(self, seen: Evidence, learner: Branching) -> None:
        self._seen, self._learner, self._share = seen, learner, 0.0
        self._leaders: list[tuple[int, float]] = []  # the known points and the leader's size at each review

    def step(self) -> Concept | None:
        return self._learner.step()

    def draft(self) -> Concept | None:
        return self._learner.hypothesis() if self._learner.diagram.roots else None

    def size(self, limit: float) -> float:
        return min(limit, self._expected()) if self._share >= _LEADING_SHARE else limit

    def share(self, leader: float) -> float:
        """Even at its rival's size, and steeply more or less from there."""
        growth = self._growth(leader)
        if not self._is_wanted(leader):
            self._share = 0
        elif not self._learner.diagram.splits:
            self._share = 1
        else:
            self._share = max(_LEAST_SHARE, (growth * self._advantage(leader)) ** _STEEPNESS)
        return self._share

    def _is_wanted(self, leader: float) -> bool:
        seen = self._seen
        return not _has_many_values(seen) and leader > _REREADS * _variables(seen) + len(seen.having)

    def _advantage(self, leader: float) -> float:
        return leader / self.weight / self._expected()

    def _expected(self) -> float:
        """The nodes to which the roots that have been started will grow."""
        errors = min(map(int.bit_count, self._learner.wrong().values()))
        return 1 + len(self._learner.diagram.splits) + _ERROR * errors

    def _growth(self, leader: float) -> float:
        """1 if the leader has kept pace with the known points as they doubled; 1/2 if it has stood still."""
        known, size = self._seen.count + 1, leader + 1
        self._leaders.append((known, size))
        known_before, size_before = next(past for past in self._leaders if 2 * past[0] >= known)
        return min(1, size / size_before * known_before / known)


class BitPrograms(Programs):
    """One program with a root for each bit. It is judged on the bits that it has started, or by analogy."""

    weight = 2  # its queries serve one bit at a time, and a DNF's serve them all

    def __init__(self, seen: Evidence, rng: Random, races: Sequence[Race]) -> None:
        super().__init__(seen, Branching(seen, rng, False, by_bit=True, urgent=self._is_hard))
        self._races, self._sharing = races, sharing(len(races))

    def size(self, limit: float) -> float:
        if self._share < _LEADING_SHARE:
            return limit
        return min(
            limit, self._expected() / self._sharing if self._over_own_bits() > 1 else self._for_all_bits()
        )

    def _is_wanted(self, leader: float) -> bool:
        reads = _REREADS * sum(bit.relevant.bit_count() for bit in self._seen.bits)
        return _has_many_values(self._seen) and leader * self._sharing > max(reads, len(self._seen.bits))

    def _is_hard(self, bit: int) -> bool:
        return self._races[bit].last_size > _REREADS * self._seen.bits[bit].relevant.bit_count()

    def _advantage(self, leader: float) -> float:
        return max(self._over_own_bits(), (leader > _SWOLLEN) * leader / self.weight / self._for_all_bits())

    def _for_all_bits(self) -> float:
        """Errors are left out, since a program that has had few queries is wrong at most of the others'."""
        diagram = self._learner.diagram
        return len(diagram.splits) * len(self._races) / len(diagram.roots) / self._sharing

    def _over_own_bits(self) -> float:
        """The started bits' own races are fitted no further than it takes to settle the matter."""
        even, rival = self.weight * self._expected(), 0.0
        for bit in self._learner.diagram.roots:
            if rival < 2 * even:
                rival += self._races[bit].size(2 * even - rival)
        return rival / even


def _has_many_values(seen: Evidence) -> bool:
    return 0 < 2 * len(seen.bits) < len(seen.having)


def _variables(seen: Evidence) -> int:
    return max(3, seen.relevant.bit_count())
