"""Asking again, since a box may slip, and a transcript may be of another box."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from random import Random

from querylearn_schemas.model.inputs import Point
from querylearn_schemas.protocol.fields import Json

from ...errors import Contradiction, Inconsistent
from ..cache import Dispute
from .calls import CachedSource, Calls
from .settings import Testing, close

# A box that slips on 1% of its calls is all but sure to show it within some 500 answers. A smaller one has
# to repeat itself to give that many.
_ANSWERS_FOR_A_PROOF = 64  # times `Testing.rechecks`
_MOST_REPEATS = 3  # of one case, since two slips can agree
_FEWEST_REPEATED = 2  # times `Testing.rechecks`: the cases that get the most repeats, doubtful or not


class Rechecks:
    def __init__(self, oracle: CachedSource, settings: Testing, calls: Calls) -> None:
        self._oracle, self._settings, self._calls = oracle, settings, calls
        self._started = False
        self.random_owed = settings.rechecks

    def start(self) -> None:
        """A resumed run spends its random rechecks first, on old answers, to see that the box is the same."""
        if dispute := self._oracle.cache.disputed or self._oracle.earlier.disputed:
            raise Inconsistent(*dispute)
        if self._started:
            return
        old = self._calls.second_hand
        for dispute, entry in self._ask(self._choose([p for p in old if not self._repeats(p)] or old)):
            if dispute:  # not recorded: another box's answer must not get into the transcript
                point, was, now = dispute
                reason = f"its value is {now!r}, and in the transcript {was!r}; is that of another target?"
                raise Contradiction(point, reason)
            self._oracle.buyer.account.record(entry)
        self._started = True

    def confirm(self, points: Iterable[Point], repeats: int = 1) -> int:
        """Ask again about those with fewer repeats. Returns how many of them the budget did not cover."""
        if not self._settings.rechecks:
            return 0
        owed = [point for point in dict.fromkeys(points) if self._repeats(point) < repeats]
        covered = int(min(len(owed), self._calls.left))
        for dispute, entry in self._ask(owed[:covered]):
            self._oracle.buyer.account.record(entry)
            if dispute:
                self._oracle.cache.disputed = dispute
                raise Inconsistent(*dispute)
        return len(owed) - covered

    def confirm_at_random(self, points: list[Point]) -> None:
        self.confirm(self._choose(points))

    def confirm_small_box(self, alone: list[Point], few: list[Point]) -> None:
        """A slip that hides a rule for one case leaves nothing to doubt, so ask as widely as is cheap."""
        total, rechecks = int(self._oracle.description.inputs.count), self._settings.rechecks
        if (lacking := _ANSWERS_FOR_A_PROOF * rechecks - total) <= 0:
            return
        cases = list(dict.fromkeys(chain(alone, few, self._oracle.description.inputs.every_point())))
        self.confirm(cases[:lacking])
        most_doubted = min(max(len(set(alone)), _FEWEST_REPEATED * rechecks), lacking // _MOST_REPEATS)
        for repeats in range(2, _MOST_REPEATS + 1):
            self.confirm(cases[:most_doubted], repeats)

    def _choose(self, points: list[Point]) -> list[Point]:
        count = int(min(self.random_owed, len(points), self._calls.left))
        self.random_owed -= count
        return Random(self._settings.seed).sample(points, count)

    def _repeats(self, point: Point) -> int:
        return self._oracle.cache.repeats[point] or self._oracle.earlier.repeats[point]

    def _ask(self, points: Sequence[Point]) -> Iterator[tuple[Dispute | None, Json]]:
        if not points:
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
                for point in batch:
                    self._oracle.cache.repeats[point] = self._repeats(point) + 1
            yield dispute, entry | {"recheck": True}
