"""The branching-program learner as the challenger in the race."""

from collections.abc import Sequence

from querylearn_schemas.model.concepts import Concept

from ..branching import Branching
from ..evidence import Evidence
from ..steps import BitByBit, Entrant, Stepper

SHARING = 0.3  # a query serves all w output bits, so the sum of their sizes is divided by w to this power

_REREADS = 1.7  # of each variable by the leader, before a program is tried
_ERROR = 0.6  # the further nodes expected for each known point that a program gets wrong
_GROWING = 0.7  # a leader that grows this fast, relative to the known points, is not converging
_NARROW = 8  # nodes to a variable; a wider program's share falls
_DOUBT = 0.65  # what is left of a program's promise beside a leader that has stopped growing
_FADING = 0.4  # of that verdict, at each review with no news


class Programs(Entrant):
    """One program for the whole output while it takes few values, and then those in `bits`, if any.

    Its share equals the leader's when the leader is `margin` times its expected size.
    """

    def __init__(self, seen: Evidence, margin: float, bits: Sequence[Branching] = ()) -> None:
        self._seen, self._margin, self._bits = seen, margin, bits
        self.whole = Branching(seen)
        self._running: Stepper = self.whole
        self._programs: Sequence[Branching] = [self.whole]
        self._before = (0, 0.0)  # the known points and the leader's size at the last review
        self._asked = 0  # since then
        self._growth = 1.0

    def step(self) -> Concept | None:
        known = self._seen.update()
        fitting = self._running.step()
        self._asked += self._seen.update() - known
        return fitting

    def share(self, leader: float) -> float:
        seen = self._seen
        self._watch(leader)
        if leader <= _REREADS * max(3, seen.relevant.bit_count()) + len(seen.having):
            return 0
        if self._bits and self._running is self.whole and len(seen.having) > 2 * len(self._bits):
            self._running, self._programs = BitByBit(seen, self._bits), self._bits
        started = [program for program in self._programs if program.nodes]
        nodes = 1 + sum(program.nodes for program in started)
        errors = sum(program.seen.wrong(program.hypothesis).bit_count() for program in started)
        variables = 1 + sum(program.seen.relevant.bit_count() for program in started)
        expected = (nodes + _ERROR * errors) / max(1, len(started)) ** SHARING
        promise = leader / expected / self._margin * min(1, max(_DOUBT, self._growth / _GROWING))
        return float(promise**4 * min(1, _NARROW * variables / nodes) ** 2)

    def _watch(self, leader: float) -> None:
        """A leader that the program's queries do not make grow has predicted them, so it is converging."""
        known, (known_before, leader_before) = self._seen.update(), self._before
        if 2 * self._asked > known - known_before and leader_before:
            growth = (leader / leader_before - 1) / (known / known_before - 1)
            self._growth += (growth - self._growth) / 2
        else:  # an old verdict fades
            self._growth += (1 - self._growth) * _FADING
        self._before, self._asked = (known, leader), 0
