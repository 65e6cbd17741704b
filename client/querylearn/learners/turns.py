"""Whose turn it is, among learners that share the queries in proportions that may change."""

from collections import defaultdict
from typing import Generic, TypeVar

T = TypeVar("T")


class Turns(Generic[T]):
    """Each query earns every learner its part of one, and is charged to the learner that asked it."""

    def __init__(self, shares: dict[T, float]) -> None:
        self.shares = shares  # on any scale; a learner with none gets no turn
        self._credit = defaultdict[T, float](float)

    def due(self) -> T:
        return max((one for one, share in self.shares.items() if share), key=self._credit.__getitem__)

    def charge(self, asker: T, queries: int) -> None:
        total = sum(self.shares.values())
        for one, share in self.shares.items():
            self._credit[one] += queries * (share / total - (one == asker))
