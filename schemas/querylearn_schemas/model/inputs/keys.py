"""Sets of one input's values.

Inside, a value of any type is an integer, its key. Keys of an ordered input rise with its values and
leave no gap, so a range of any size is two numbers, and `x > 2` is `x >= the next key`. A server's log
holds keys, so numbering them in another way needs a migration.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

NULL = -(2**63)  # the key of a missing value. It lies below all others, so it passes no threshold.


@dataclass(frozen=True, slots=True)
class KeySet:
    """Membership changes at each of the rising `edges`: (3, 5, 9) holds 3, 4, and every key from 9 up."""

    edges: tuple[int, ...] = ()

    @staticmethod
    def between(first: int, last: int) -> "KeySet":
        return KeySet((first, last + 1) if first <= last else ())

    @staticmethod
    def of(keys: Iterable[int]) -> "KeySet":
        listed = set(keys)
        return KeySet(tuple(sorted(listed ^ {key + 1 for key in listed})))

    @staticmethod
    def union(sets: Iterable["KeySet"]) -> "KeySet":
        steps = sorted((edge, i & 1) for keys in sets for i, edge in enumerate(keys.edges))
        edges, depth = [], 0
        for edge, closes in steps:
            depth += -1 if closes else 1
            if depth == 1 - closes:
                edges.append(edge)
        return KeySet(tuple(edges))

    def __contains__(self, key: int) -> bool:
        return bisect_right(self.edges, key) & 1 == 1

    def __bool__(self) -> bool:
        return bool(self.edges)

    def __iter__(self) -> Iterator[int]:
        """The keys of a finite set, rising."""
        return chain.from_iterable(range(first, last + 1) for first, last in self.spans())

    def __and__(self, other: "KeySet") -> "KeySet":
        few, many = self.edges, other.edges
        if len(few) > len(many):
            few, many = many, few
        edges: list[int] = []
        for i in range(0, len(few), 2):
            start = bisect_right(many, few[i])
            if start & 1:
                edges.append(few[i])
            stop = bisect_left(many, few[i + 1]) if i + 1 < len(few) else len(many)
            edges += many[start:stop]
            if stop & 1 and i + 1 < len(few):
                edges.append(few[i + 1])
        return KeySet(tuple(edges))

    def __invert__(self) -> "KeySet":
        """All other keys from `NULL` up, whether or not an input has them."""
        return KeySet(self.edges[1:] if self.edges[:1] == (NULL,) else (NULL, *self.edges))

    def __sub__(self, other: "KeySet") -> "KeySet":
        return self & ~other

    def __or__(self, other: "KeySet") -> "KeySet":
        return ~(~self & ~other)

    def __le__(self, other: "KeySet") -> bool:
        return self & other == self

    def spans(self) -> list[tuple[int, int]]:
        """The first and last key of each run. An endless run is left out."""
        return [(first, stop - 1) for first, stop in zip(self.edges[::2], self.edges[1::2], strict=False)]

    @property
    def endless(self) -> bool:
        return len(self.edges) % 2 == 1

    @property
    def count(self) -> float:
        """An exact integer, or infinity."""
        return math.inf if self.endless else sum(self.edges[1::2]) - sum(self.edges[::2])

    @property
    def first(self) -> int:
        return self.edges[0]

    @property
    def last(self) -> int:
        """Of a finite set."""
        return self.edges[-1] - 1


MISSING = KeySet.of([NULL])
