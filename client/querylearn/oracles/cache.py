"""The values that have been paid for."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from querylearn_schemas.model.description import Description
from querylearn_schemas.model.lattices import Value
from querylearn_schemas.model.oracle import Example
from querylearn_schemas.model.points import from_string, to_string
from querylearn_schemas.protocol.fields import Json

Labelled = tuple[int, Value]  # a point and the target's value there

_LARGE = 1000  # points in a batch
_MOST_SHELVED = 2**19


def labelled(example: Example, description: Description) -> Labelled:
    return from_string(example.point, description.n, "point"), description.outputs.load(example.value)


class Cache:
    """Putting a large batch in a dictionary takes as long as the server does to answer it. So such a batch
    is shelved as it came, with only its hashes indexed, until a point is asked that may be in it.
    """

    def __init__(self, description: Description) -> None:
        self._description = description
        self._values: dict[int, Value] = {}
        self.shelf: list[Iterable[tuple[str, Json]]] = []  # only for points that `reserve` has accepted
        self._hashes: NDArray[np.int64] | None = None  # sorted; of every point known or reserved

    @property
    def values(self) -> dict[int, Value]:
        while self.shelf:
            self._values.update(labelled(Example(*pair), self._description) for pair in self.shelf.pop())
        self._hashes = None
        return self._values

    def reserve(self, points: Sequence[str]) -> bool:
        """Whether a batch may be shelved: it is large, and its points are distinct and new."""
        if len(points) < max(_LARGE, len(self._values)):
            return False
        if self._hashes is None:
            self._hashes = _hashes([to_string(point, self._description.n) for point in self._values])
        self._hashes = hashes = np.sort(np.concatenate([self._hashes, _hashes(points)]), kind="stable")
        return len(hashes) <= _MOST_SHELVED and bool((hashes[1:] != hashes[:-1]).all())


def _hashes(points: Sequence[str]) -> NDArray[np.int64]:
    return np.sort(np.fromiter(map(hash, points), np.int64, len(points)))
