"""An oracle as if nobody had asked it anything yet, so that runs on it can be compared."""

from collections.abc import Sequence

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.inputs import Point
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle
from querylearn_schemas.protocol.fields import Json

from .metered import Metered


def apart(oracle: Oracle) -> Metered:
    """Counts from nothing, and has no log to resume from. What a cache behind it holds is not paid again."""
    behind = oracle if isinstance(oracle, Metered) else Metered(oracle)
    fresh = Metered(_Hidden(behind), weights=behind.buyer.stated_weights, testing=behind.testing)
    fresh.buyer.link, fresh.buyer.width = behind.buyer.link, behind.buyer.width
    return fresh


class _Hidden(Oracle):
    def __init__(self, behind: Metered) -> None:
        self.description = behind.source.description
        self.caveat, self.batch_size = behind.source.caveat, behind.batch_size
        self._behind, self._asked = behind, set[Point]()

    def values(self, points: Sequence[Json]) -> list[Json]:
        return self.membership(points)[0]

    def membership(self, points: Sequence[Json]) -> tuple[list[Json], list[int]]:
        loaded = self.inputs.points(self.inputs.load_batch(points))
        if self._asked.isdisjoint(loaded):
            self._asked.update(loaded)
            answers = self._behind.membership(points)
            self.description = self._behind.source.description  # its outputs may have changed
            return answers
        again: dict[Point, Json] = {}  # a recheck, which must reach the oracle itself
        for batch, _, entry in self._behind.buyer.values(loaded, self.inputs.dump):
            again.update(zip(batch, entry["values"], strict=True))
        return [again[point] for point in loaded], []

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        return self._behind.compare(kind, hypothesis)

    def draw(self, count: int, positive: bool) -> list[Example]:
        return self._behind.draw(count, positive)
