"""What a built-in learner sees of the target, and the form that every such learner has.

A learner is a generator. It asks membership queries of a `CachedTarget`, yields a hypothesis in place of each
equivalence query, and is sent the counterexample. After "yes" it is not resumed. So any learner can be
paused at its EQ, and one learner can run others on views of its own box.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from typing import Any, NoReturn

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.description import Description
from querylearn_schemas.model.lattices import Lattice, Value
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle
from querylearn_schemas.model.points import from_string, to_string

Labelled = tuple[int, Value]  # a point and the target's value there
Learning = Generator[Concept, Labelled, NoReturn]


class CachedTarget(ABC):
    """A cached function on points. Asking for a known point costs nothing."""

    n: int
    lattice: Lattice
    split: tuple[int, ...] | None = None  # the tree's variables, if the target publishes them
    findings: dict[str, Any]  # what a learner reports beside its hypothesis, as JSON

    @abstractmethod
    def mq(self, points: Sequence[int]) -> list[Value]:
        """The values at these points, in at most one round trip."""

    @abstractmethod
    def known(self, start: int = 0) -> list[Labelled]:
        """The points whose value is known, in the order in which they became so, from position `start`."""

    def __call__(self, point: int) -> Value:
        return self.mq([point])[0]


class CachedOracle(CachedTarget):
    """An oracle, on integers and lattice values. It knows the points that were asked through it."""

    def __init__(self, oracle: Oracle) -> None:
        described = oracle.description
        self.n, self.lattice, self.split, self.findings = described.n, described.outputs, described.split, {}
        self._oracle = oracle
        self._values: dict[int, Value] = {}
        self._known: list[Labelled] = []

    def mq(self, points: Sequence[int]) -> list[Value]:
        values = self._values
        if new := [point for point in points if point not in values]:
            answers = self._oracle.values([to_string(point, self.n) for point in new])
            for point, answer in zip(new, answers, strict=True):
                self._note(point, self.lattice.load(answer))
        return [values[point] for point in points]

    def known(self, start: int = 0) -> list[Labelled]:
        return self._known[start:]

    def refute(self, kind: HypothesisQuery, hypothesis: Concept) -> Labelled | None:
        """EQ or SQ. This is for the driver: a learner yields its hypothesis."""
        example = self._oracle.compare(kind, hypothesis)
        if example is None:
            return None
        self._note(*(found := labelled(example, self._oracle.description)))
        return found

    def _note(self, point: int, value: Value) -> None:
        if point not in self._values:
            self._values[point] = value
            self._known.append((point, value))


def labelled(example: Example, description: Description) -> Labelled:
    return from_string(example.point, description.n, "point"), description.outputs.load(example.value)


class Mapped(CachedTarget):
    """The target seen through a function of its value: one output bit, say, or its negation."""

    def __init__(self, box: CachedTarget, lattice: Lattice, through: Callable[[Value], Value]) -> None:
        self.n, self.lattice, self.split, self.findings = box.n, lattice, box.split, {}
        self._box, self._through = box, through

    def mq(self, points: Sequence[int]) -> list[Value]:
        return list(map(self._through, self._box.mq(points)))

    def known(self, start: int = 0) -> list[Labelled]:
        return [(point, self._through(value)) for point, value in self._box.known(start)]
