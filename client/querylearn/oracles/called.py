"""An oracle whose answers come from calls, each of which costs something and may fail."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.inputs import Point
from querylearn_schemas.model.lattices import Value
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle
from querylearn_schemas.protocol.errors import UnsupportedQuery


class Called(Oracle):
    width = 1  # how many points it answers in the time of one

    @abstractmethod
    def answers(
        self, points: Sequence[Point], pay: Callable[[int], None]
    ) -> Iterator[tuple[Sequence[Point], list[Value]]]:
        """Points with their values, as each call ends. `pay` hears of every try first, and may refuse."""

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        raise UnsupportedQuery(f"calls cannot prove an answer to {kind}")
