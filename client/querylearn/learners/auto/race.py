"""The heuristics' race: the queries go to the representation in which the known points are shortest.

Trees, DNFs and CNFs can be fitted to the known points without a query, so each gains from what the others
ask, and only the leader spends. A branching program needs queries of its own. It gets a share once the
leader reads its variables again and again, and keeps it for as long as it looks to be the smaller.
"""

from math import inf
from random import Random
from typing import NamedTuple, Protocol

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.lattices import Bits, Labels

from ..dnf import Cover, DualCover, SharedCover
from ..evidence import Evidence
from ..steps import Stepper, Team
from .parities import fitting_parity
from .programs import SHARING, Programs
from .trees import Trees

_REVIEW = 1.2  # the entrants are compared each time the known points have grown by this factor
_SPLIT = 1.6  # a tree's split, in literals
_HEAD_START = 8  # in literals, for the tree, which is the easiest to read
_MARGIN = 0.85  # the leader's size over a branching program's expected size, for equal shares
_BIT_MARGIN = 2  # the same for one bit of many, whose leader also learns from the other bits' queries


class _Fitter(Stepper, Protocol):
    def fit(self, limit: float) -> float:
        """The size that it takes to fit the known points, or `limit` if that is less. Asks nothing."""


class _Entrant(NamedTuple):
    learner: _Fitter
    weight: float = 1
    head_start: float = 0


def race(seen: Evidence, rng: Random) -> Stepper:
    trees = _Entrant(Trees(seen, rng), _SPLIT, _HEAD_START)
    if not isinstance(seen.f.lattice, Bits):
        return _Race(seen, [trees, *_covers(seen)], Programs(seen, _MARGIN, []))
    programs = [Programs(bit, _BIT_MARGIN, []) for bit in seen.bits]
    races = [_Race(bit, _covers(bit), program) for bit, program in zip(seen.bits, programs, strict=True)]
    challenger = Programs(seen, _MARGIN, [program.whole for program in programs])
    return _Race(
        seen,
        [trees, _Entrant(SharedCover(seen), _SPLIT), _Entrant(_BitRaces(seen, races), _SPLIT)],
        challenger,
    )


def _covers(seen: Evidence) -> list[_Entrant]:
    """Over labels, a CNF is just the DNF written backwards."""
    kinds = [Cover] if isinstance(seen.f.lattice, Labels) else [Cover, DualCover]
    return [_Entrant(kind(seen)) for kind in kinds]


class _Race:
    def __init__(self, seen: Evidence, entrants: list[_Entrant], challenger: Programs) -> None:
        self._seen, self._entrants, self._challenger = seen, entrants, challenger
        self._leader, self._size, self._odds = entrants[0], 0.0, 0.0
        self._review_at = 0.0
        self._spent = self._on_challenger = 0
        self._maybe_parity = not isinstance(seen.f.lattice, Bits)
        self._fitting: Concept | None = None

    def step(self) -> Concept | None:
        if not self._fits():
            self._fitting = self._parity() or self._advance()
        return self._fitting

    def size(self) -> float:
        """The leader's size. A review that is due takes place first."""
        known = self._seen.update()
        if known >= self._review_at and not self._fits():
            self._review_at, best = _REVIEW * known + 1, inf
            for entrant in sorted(self._entrants, key=lambda entrant: entrant is not self._leader):
                limit = (best + entrant.head_start) / entrant.weight
                if (size := entrant.learner.fit(limit)) < limit:
                    self._leader, self._size, best = entrant, size, size * entrant.weight - entrant.head_start
            delegated = isinstance(self._leader.learner, _BitRaces)  # each bit has its own challenger
            self._odds = 0 if delegated else self._challenger.odds(self._size)
        return self._size

    def _fits(self) -> bool:
        if self._fitting is not None and self._seen.wrong(self._fitting):
            self._fitting = None
        return self._fitting is not None

    def _advance(self) -> Concept | None:
        self.size()
        challenge = self._on_challenger < self._odds * (self._spent - self._on_challenger + 1)
        fitting, cost = paid_step(self._challenger if challenge else self._leader.learner, self._seen)
        self._spent += cost
        self._on_challenger += cost * challenge
        return fitting

    def _parity(self) -> Concept | None:
        """Any n + 1 independent points fit a parity, so more must be known."""
        if not self._maybe_parity or self._seen.update() < self._seen.f.n + 3:
            return None
        parity = fitting_parity(self._seen)
        self._maybe_parity = parity is not None and parity.mask.bit_count() > 2
        return parity if self._maybe_parity else None


class _BitRaces(Team):
    """A race for each output bit, as one entrant."""

    def __init__(self, seen: Evidence, races: list[_Race]) -> None:
        super().__init__(seen, races)
        self._races = races

    def fit(self, limit: float) -> float:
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
