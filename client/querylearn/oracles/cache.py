"""The values that have been paid for."""

from collections.abc import Sequence
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from querylearn_schemas.protocol.fields import Json

_LARGE = 1000  # points in a batch
_MOST_SHELVED = 2**19


class Cache:
    """Putting a large batch in a dictionary takes as long as the server does to answer it. So such a batch
    is shelved, with only its hashes indexed, until a point is asked that may be in it.
    """

    def __init__(self, values: dict[str, Json]) -> None:
        self._values = values
        self._shelf: list[tuple[Sequence[str], Sequence[Json]]] = []
        self._hashes: NDArray[np.int64] | None = None  # sorted; of the points shelved, or about to be

    @property
    def values(self) -> dict[str, Json]:
        while self._shelf:
            self._values.update(zip(*self._shelf.pop(), strict=True))
        self._hashes = None
        return self._values

    def missing(self, points: Sequence[str]) -> list[str]:
        """The points whose value is not known, each once."""
        if len(points) >= _LARGE and self._values.keys().isdisjoint(points):
            hashes = np.sort(np.fromiter(map(hash, points), np.int64, len(points)))
            if self._hashes is not None:
                hashes = np.sort(np.concatenate([self._hashes, hashes]), kind="stable")  # merges two runs
            if len(hashes) <= _MOST_SHELVED and (hashes[1:] != hashes[:-1]).all():
                self._hashes = hashes
                return list(points)
        return list(filterfalse(self.values.__contains__, dict.fromkeys(points)))

    def add(self, points: Sequence[str], values: Sequence[Json]) -> None:
        """Store points that `missing` has just given."""
        if self._hashes is None:
            self._values.update(zip(points, values, strict=True))
        else:
            self._shelf.append((points, values))
