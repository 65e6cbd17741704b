"""The members of a published class that fit every answer so far."""

from collections.abc import Iterable

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.description import Description
from querylearn_schemas.model.points import mask_of
from querylearn_schemas.protocol.fields import Json

from ...dimensions.targets import indicator, published_class
from ...errors import OutsideClass


class VersionSpace:
    def __init__(self, description: Description) -> None:
        if description.concept_class is None:
            raise OutsideClass(
                "this learner needs a target that publishes its `class`, and this one does not"
            )
        self.concepts = published_class(description.concept_class)
        self._points = description.concept_class.points
        self._holders = dict(zip(self._points, self.concepts.holders, strict=True))
        self._alive = self.concepts.everyone

    def __len__(self) -> int:
        return self._alive.bit_count()

    def narrow(self, examples: Iterable[tuple[str, Json]]) -> None:
        """Every member is taken to be 0 outside the class's points."""
        for point, value in examples:
            holders = self._holders.get(point, 0)
            self._alive &= holders if value else ~holders
            if not self._alive:
                raise OutsideClass(f"no member of the published class fits the answers, the last at {point}")

    def majority(self) -> Concept:
        """1 where more than half of the members are. It need not be a member itself."""
        return self._held_by(len(self) // 2 + 1)

    def intersection(self) -> Concept:
        """1 where every member is."""
        return self._held_by(len(self))

    def member(self) -> Concept:
        return indicator(self._points, self.concepts.masks[self._alive.bit_length() - 1])

    def _held_by(self, votes: int) -> Concept:
        counts = ((holders & self._alive).bit_count() for holders in self.concepts.holders)
        return indicator(self._points, mask_of(index for index, count in enumerate(counts) if count >= votes))
