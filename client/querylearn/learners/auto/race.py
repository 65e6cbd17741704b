"""The race: the queries go to the representation in which the known points are shortest."""

from collections.abc import Sequence
from math import inf

from querylearn_schemas.model.concepts import Concept

from ..evidence import Evidence
from ..steps import BitByBit, Entrant, Stepper

_REVIEW = 1.2  # the entrants are compared each time the known points have grown by this factor
_SHARING = 0.3  # the power of the width by which a sum over output bits is divided


class Race(Stepper):
    def __init__(self, seen: Evidence, entrants: Sequence[Entrant]) -> None:
        self._seen, self._entrants = seen, entrants
        self._leader, self.last_size, self._review_at = entrants[0], 0.0, 0.0
        self._shares: dict[Entrant, float] = {}
        self._credit = dict.fromkeys(entrants, 0.0)  # the queries that each may still ask
        self._fitting: Concept | None = None

    def step(self) -> Concept | None:
        if not self._fits():
            shortcuts = (entrant.shortcut() for entrant in self._entrants)
            self._fitting = next(filter(None, shortcuts), None) or self._advance()
        return self._fitting

    def size(self, most: float = inf) -> float:
        """The leader's size. A review that is due takes place first, and fits nothing larger than `most`."""
        known = self._seen.update()
        if known >= self._review_at and not self._fits():
            self._review_at, best, self.last_size = _REVIEW * known + 1, most, most
            for entrant in sorted(self._entrants, key=lambda entrant: entrant is not self._leader):
                limit = (best + entrant.head_start) / entrant.weight
                if (size := entrant.size(limit)) < limit:
                    self._leader, self.last_size = entrant, size
                    best = size * entrant.weight - entrant.head_start
            self._shares = {e: e.share(self.last_size) for e in self._entrants if e is not self._leader}
            self._credit = {e: min(credit, 0) for e, credit in self._credit.items()}  # only debts are kept
        return self.last_size

    def draft(self) -> Concept | None:
        return self._leader.draft()

    def _fits(self) -> bool:
        if self._fitting is not None and self._seen.wrong(self._fitting):
            self._fitting = None
        return self._fitting is not None

    def _advance(self) -> Concept | None:
        self.size()
        owed = next((e for e, share in self._shares.items() if share and self._credit[e] >= 0), None)
        fitting, cost = paid_step(owed or self._leader, self._seen)
        if owed:
            self._credit[owed] -= cost
        else:
            for entrant, share in self._shares.items():
                self._credit[entrant] += share * cost
        return fitting


class BitRaces(BitByBit, Entrant):
    """A race for each output bit, as one entrant."""

    weight = 1.6

    def __init__(self, seen: Evidence, races: list[Race]) -> None:
        super().__init__(seen, races)
        self._races = races

    def size(self, limit: float) -> float:
        total, scale = 0.0, sharing(len(self._races))
        for race in self._races:
            total += race.size((limit - total) * scale) / scale
            if total >= limit - 1e-6:  # what was cut short at the limit adds up to it, but for rounding
                return limit
        return total


def sharing(width: int) -> float:
    """One query serves every output bit, so the sum of the bits' sizes is divided by this."""
    return float(width**_SHARING)


def paid_step(learner: Stepper, seen: Evidence) -> tuple[Concept | None, int]:
    """A step and the queries that it costs, with the EQ of its hypothesis if it has one."""
    before = seen.update()
    fitting = learner.step()
    return fitting, seen.update() - before + (fitting is not None)
