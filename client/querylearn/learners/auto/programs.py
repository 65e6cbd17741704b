"""The branching-program learner as an entrant.

A program cannot be fitted to known points for free, so it has to be given queries before it can be judged.
"""

from math import sqrt
from random import Random

from querylearn_schemas.model.concepts import Concept

from ..branching import Branching
from ..evidence import Evidence
from ..steps import Entrant
from .race import sharing

_REREADS = 1.7  # of each variable by the leader; with fewer, no program can be much smaller
_ERROR = 0.6  # the further nodes expected for each known point that a program gets wrong
_LEAST_SHARE = 1 / 16  # so that a bad start is not the end
_LEADING_SHARE = 4  # from here it leads, and the others' fits are cut short at its size
_STEEPNESS = 4
_WEIGHT = 0.7  # a program that is still growing deserves the benefit of the doubt
_BIT_WEIGHT = 3  # its queries serve one bit at a time, and a DNF's serve them all


class Programs(Entrant):
    """A `bits` output has two: one for the whole value while there are few values, and then one `by_bit`."""

    def __init__(self, seen: Evidence, rng: Random, by_bit: bool = False) -> None:
        self._seen, self._by_bit, self._learner = seen, by_bit, Branching(seen, rng, by_bit)
        self._share = 0.0
        self._leaders: list[tuple[int, float]] = []  # the known points and the leader's size at each review
        self.weight = _BIT_WEIGHT if by_bit else _WEIGHT

    def step(self) -> Concept | None:
        return self._learner.step()

    def draft(self) -> Concept | None:
        return self._learner.hypothesis() if self._learner.diagram.roots else None

    def size(self, limit: float) -> float:
        return min(limit, self._expected()) if self._share >= _LEADING_SHARE else limit

    def share(self, leader: float) -> float:
        """Even at the leader's size, and steeply more or less from there."""
        promise = leader * self._growth(leader)
        if not self._is_wanted(leader):
            self._share = 0
        elif not self._learner.diagram.splits:
            self._share = 1
        else:
            self._share = max(_LEAST_SHARE, (promise / self._expected() / self.weight) ** _STEEPNESS)
        return self._share

    def _growth(self, leader: float) -> float:
        """1 if the leader has kept pace with the known points as they doubled; 1/2 if it has stood still."""
        known, size = self._seen.count + 1, leader + 1
        self._leaders.append((known, size))
        known_before, size_before = next(past for past in self._leaders if 2 * past[0] >= known)
        return min(1, size / size_before * known_before / known)

    def _is_wanted(self, leader: float) -> bool:
        seen, roots = self._seen, self._learner.roots
        if seen.bits and self._by_bit != (len(seen.having) > 2 * len(seen.bits)):
            return False
        relevant = sum(root.relevant.bit_count() for root in roots) / sharing(len(roots))
        return leader > _REREADS * max(3, relevant) + (0 if self._by_bit else len(seen.having))

    def _expected(self) -> float:
        """The size to which it will grow. Later roots reuse states, so they add less than their number."""
        learner, width = self._learner, len(self._learner.roots)
        errors = min(map(int.bit_count, learner.wrong().values()))
        started = 1 + len(learner.diagram.splits) + _ERROR * errors
        return started * sqrt(width / len(learner.diagram.roots)) / sharing(width)
