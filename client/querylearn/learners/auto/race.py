"""The race: the queries go to the representation in which the known points are shortest."""

from collections.abc import Sequence
from math import inf

from querylearn_schemas.model.concepts import Concept

from ..evidence import Evidence
from ..steps import BitByBit, Entrant, Stepper
from .programs import SHARING

_REVIEW = 1.2  # the entrants are compared each time the known points have grown by this factor


class Race(Stepper):
    def __init__(self, seen: Evidence, entrants: Sequence[Entrant]) -> None:
        self._seen, self._entrants = seen, entrants
        self._leader, self._size, self._review_at = entrants[0], 0.0, 0.0
        self._shares: dict[Entrant, float] = {}
        self._spent = dict.fromkeys([None, *entrants], 0)  # None stands for whichever led
        self._fitting: Concept | None = None

    def step(self) -> Concept | None:
        if not self._fits():
            self._fitting = next(filter(None, (e.guess() for e in self._entrants)), None) or self._advance()
        return self._fitting

    def size(self) -> float:
        """The leader's size. A review that is due takes place first."""
        known = self._seen.update()
        if known >= self._review_at and not self._fits():
            self._review_at, best = _REVIEW * known + 1, inf
            for entrant in sorted(self._entrants, key=lambda entrant: entrant is not self._leader):
                limit = (best + entrant.head_start) / entrant.weight
                if (size := entrant.size(limit)) < limit:
                    self._leader, self._size, best = entrant, size, size * entrant.weight - entrant.head_start
            self._shares = {e: e.share(self._size) for e in self._entrants if self._leader.can_be_challenged}
        return self._size

    def _fits(self) -> bool:
        if self._fitting is not None and self._seen.wrong(self._fitting):
            self._fitting = None
        return self._fitting is not None

    def _advance(self) -> Concept | None:
        self.size()
        spent = self._spent
        owed = next((e for e, share in self._shares.items() if spent[e] < share * (spent[None] + 1)), None)
        fitting, cost = paid_step(owed or self._leader, self._seen)
        spent[owed] += cost
        return fitting


class BitRaces(BitByBit, Entrant):
    """A race for each output bit, as one entrant."""

    weight = 1.6
    can_be_challenged = False  # each bit has its own challengers

    def __init__(self, seen: Evidence, races: list[Race]) -> None:
        super().__init__(seen, races)
        self._races = races

    def size(self, limit: float) -> float:
        total = 0.0
        for race in self._races:
            total += race.size() / len(self._races) ** SHARING
            if total >= limit:
                return limit
        return total


def paid_step(learner: Stepper, seen: Evidence) -> tuple[Concept | None, int]:
    """A step and the queries that it costs, with the EQ of its hypothesis if it has one."""
    before = seen.update()
    fitting = learner.step()
    return fitting, seen.update() - before + (fitting is not None)
