"""Finds the variables that matter and an order for them, and refines a program in that order.

In a fixed order, a target with m relevant variables whose levelled program has s states, at most w to a
level, takes at most s + 1 EQ and O(sw + s log m + m log n) MQ, apart from what it costs to explain known
points. The order starts as the declared one. Whenever a wide program has grown by half, it is sifted, and
learning starts again in the new order if that saves enough states.
"""

from random import Random

from querylearn_schemas.model.concepts import Concept, Const
from querylearn_schemas.model.points import mask_of

from ...oracles.cached_target import CachedTarget, Learning
from ..edges import find_edge
from ..evidence import Evidence
from ..steps import Stepper, as_generator, bitwise
from .ordering import sifted
from .program import Program

_WIDE = 3  # states to a level, on average
_GROWTH = 1.5
_SAVING = 0.15
_ROUGH = 0.05  # a program that gets more of the known points wrong is too poor a guide to the order


def branching(f: CachedTarget, rng: Random) -> Learning:
    return as_generator(f, bitwise(Evidence(f), Branching))


class Branching(Stepper):
    def __init__(self, seen: Evidence) -> None:
        self.seen = seen
        self.hypothesis: Concept = Const(seen.f.lattice.bottom)
        self.nodes = 0  # the most that a hypothesis has had
        self._program: Program | None = None
        self._sift_at = 0.0

    def step(self) -> Concept | None:
        """Correct the program at one known point."""
        counterexample = self.seen.counterexample(self.hypothesis)
        if counterexample is None:
            return self.hypothesis
        point, _ = counterexample
        program = self._program or Program(self.seen.f, point, [])
        point = self._projected(program, point)
        while program.refine(point):
            pass
        self.hypothesis = tree = program.tree()
        self.nodes = max(self.nodes, len(tree.splits))
        self._program = self._reordered(program)
        if self._program is not program:
            self.hypothesis = self._program.tree()
        return None

    def _projected(self, program: Program, point: int) -> int:
        """A point of the same value that leaves the base only at the program's levels, which this adds to."""
        f = self.seen.f
        while True:
            near = program.base ^ (point ^ program.base) & mask_of(program.order)
            if f(near) == f(point):
                return near
            variable = find_edge(f, point, near, self.seen.relevant).variable
            before = max((other for other in program.order if other < variable), default=None)
            program.insert(0 if before is None else program.order.index(before) + 1, variable)

    def _reordered(self, program: Program) -> Program:
        states = program.states
        if states <= max(self._sift_at, _WIDE * len(program.order)):
            return program
        if self.seen.wrong(self.hypothesis).bit_count() > _ROUGH * len(self.seen.values):
            return program
        self._sift_at = _GROWTH * states
        order, saved = sifted(program.order, program.table())
        return Program(program.f, program.base, order) if saved > _SAVING * states else program
