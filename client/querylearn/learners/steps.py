"""Learners that advance in short steps, and learning a `bits` output one bit at a time."""

from collections.abc import Callable, Sequence
from typing import Protocol

from querylearn_schemas.model.concepts import Concept, PerBit
from querylearn_schemas.model.lattices import Bits

from ..oracles.cached_target import CachedTarget, Learning
from .evidence import Evidence


class Stepper(Protocol):
    def step(self) -> Concept | None:
        """Do a little work, or return a hypothesis that fits every known point and so deserves an EQ."""


class Fed:
    """A learner that is given known points as its counterexamples, which saves their EQs."""

    def __init__(self, seen: Evidence, learning: Learning) -> None:
        self._seen, self._learning = seen, learning
        self.hypothesis: Concept | None = None

    def step(self) -> Concept | None:
        if self.hypothesis is None:
            self.hypothesis = next(self._learning)
        elif counterexample := self._seen.counterexample(self.hypothesis):
            self.hypothesis = self._learning.send(counterexample)
        else:
            return self.hypothesis
        return None


class Team:
    """One learner for each output bit, all on one cache. One EQ carries all their hypotheses."""

    def __init__(self, seen: Evidence, members: Sequence[Stepper]) -> None:
        self._seen, self._members = seen, members
        self._turn = 0
        self._fitting: dict[int, Concept] = {}  # the hypotheses that fit the first `_known` points
        self._known = 0

    def step(self) -> Concept | None:
        if (known := self._seen.update()) > self._known:
            self._fitting, self._known = {}, known
        while self._turn not in self._fitting:
            hypothesis = self._members[self._turn].step()
            if hypothesis is None or self._seen.update() > known:
                return None
            self._fitting[self._turn] = hypothesis
            self._turn = (self._turn + 1) % len(self._members)
        return PerBit(tuple(hypothesis for _, hypothesis in sorted(self._fitting.items())))


def bitwise(seen: Evidence, make: Callable[[Evidence], Stepper]) -> Stepper:
    """A learner for each output bit, or one for the whole of any other output."""
    return Team(seen, [make(bit) for bit in seen.bits]) if isinstance(seen.f.lattice, Bits) else make(seen)


def to_the_end(f: CachedTarget, learner: Stepper) -> Learning:
    while True:
        if (hypothesis := learner.step()) is not None:
            point, _ = yield hypothesis
            f(point)  # a view of another box may not list it yet
