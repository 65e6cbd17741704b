"""The calls that testing makes: in steps that fit the budget, and again where an answer is in doubt."""

from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import Protocol

from querylearn_schemas.model.description import Description
from querylearn_schemas.model.inputs import Point
from querylearn_schemas.model.lattices import Value
from querylearn_schemas.protocol.fields import Json

from ...errors import Contradiction, Inconsistent
from ..buyer import Buyer
from ..cache import Cache
from ..earlier import Dispute, EarlierAnswers
from .settings import Testing, close

# A step is this share of what has passed, so no more than that is spent past an error. Where calls go side by
# side, each step ends in a wait for its slowest, so there the steps grow faster.
_GROWTH, _WIDE_GROWTH = 1 / 8, 1 / 2


class CachedSource(Protocol):
    """What testing needs of a `Metered`."""

    description: Description
    buyer: Buyer
    cache: Cache
    earlier: EarlierAnswers

    def at(self, points: Sequence[Point]) -> list[Value]: ...


class Calls:
    def __init__(self, oracle: CachedSource, settings: Testing) -> None:
        self._oracle, self._settings = oracle, settings
        self._confirmed = set(oracle.earlier.confirmed)

    @property
    def left(self) -> float:
        return self._oracle.buyer.points_left

    @property
    def known(self) -> dict[Point, Value]:
        now, before = self._oracle.cache.values, self._oracle.earlier.values
        return before | now if before else now

    @property
    def second_hand(self) -> list[Point]:
        """The points that are known only from a transcript which may be of another box."""
        now, earlier = self._oracle.cache.values, self._oracle.earlier
        return [point for point in earlier.values if point not in now and point not in earlier.vouched]

    def in_steps(self, points: Iterator[Point], keep: float = 0) -> Generator[list[Point], None, bool]:
        """Batches that leave `keep` calls of the budget. Returns whether that was all of the points."""
        passed, width = 0, self._oracle.buyer.width
        growth = _GROWTH if width == 1 else _WIDE_GROWTH
        while batch := list(islice(points, width * (1 + int(passed * growth) // width))):
            now, before = self._oracle.cache.values, self._oracle.earlier.values
            new = [i for i, point in enumerate(batch) if point not in now and point not in before]
            if len(new) > (room := max(0, self.left - keep)):
                yield batch[: new[int(room)]]
                return False
            yield batch
            passed += len(batch)
        return True

    def confirm(self, points: Sequence[Point]) -> None:
        """Ask again about those that have been asked about only once."""
        for batch, dispute, entry in self._again([point for point in points if point not in self._confirmed]):
            self._oracle.buyer.account.record(entry)
            if dispute:
                raise Inconsistent(*dispute)
            self._confirmed.update(batch)

    def check_transcript(self, points: Sequence[Point]) -> None:
        """Ask again about earlier answers. Another box's answer must not get into their transcript."""
        if self._oracle.earlier.disputed:
            raise Inconsistent(*self._oracle.earlier.disputed)
        for _, dispute, entry in self._again(points):
            if dispute:
                point, was, now = dispute
                reason = f"its value is {now!r}, and in the transcript {was!r}; is that of another target?"
                raise Contradiction(point, reason)
            self._oracle.buyer.account.record(entry)

    def _again(self, points: Sequence[Point]) -> Iterator[tuple[Sequence[Point], Dispute | None, Json]]:
        if not (points and self._settings.rechecks):
            return
        inputs, outputs = self._oracle.description.inputs, self._oracle.description.outputs
        now, before = self._oracle.cache.values, self._oracle.earlier.values
        for batch, values, entry in self._oracle.buyer.values(points, inputs.dump):
            firsts = [now[point] if point in now else before[point] for point in batch]
            disputes = (
                (inputs.dump(point), outputs.dump(first), outputs.dump(second))
                for point, first, second in zip(batch, firsts, values, strict=True)
                if not close(first, second, self._settings.tolerance)
            )
            if not (dispute := next(disputes, None)):
                entry["values"] = list(map(outputs.dump, firsts))  # they agree within the tolerance
            yield batch, dispute, entry | {"recheck": True}
