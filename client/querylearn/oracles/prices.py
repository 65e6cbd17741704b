"""What each kind of query costs, for learners that can trade one kind for another."""

import math
from collections.abc import Callable, Mapping

from querylearn_schemas.protocol.errors import InvalidInput, excerpt

EVEN = {"mq": 1.0, "eq": 1.0, "sq": 1.0, "examples": 1.0, "requests": 0.0}

_SLOW = 0.02  # seconds. A server on the same machine or network answers well within this.
_ONE_QUERY = 0.002  # seconds that such a server takes: the wait that is worth one more MQ
_TRIPS = 3  # timed before a link is judged


def read_weights(weights: object) -> dict[str, float]:
    if not isinstance(weights, Mapping):
        raise InvalidInput(f"expected a price for each kind of query, got {excerpt(weights)}", "weights")
    for kind, weight in weights.items():
        if kind not in EVEN:
            raise InvalidInput(f"expected {', '.join(EVEN)}, got {excerpt(kind)}", "weights")
        if type(weight) not in (int, float) or not 0 <= weight < math.inf:
            raise InvalidInput(f"expected a number from 0 up, got {excerpt(weight)}", "weights", kind)
    return dict(weights)


class Link:
    """The way to a remote oracle, and `left`, what the oracle's own budget still allows of a kind.

    The quickest round trip stands for the link, since a pause or a hard query only adds to one.
    """

    def __init__(self, left: Callable[[str], float]) -> None:
        self.left = left
        self._trips, self._quickest = 0, math.inf

    def timed(self, seconds: float) -> None:
        self._trips, self._quickest = self._trips + 1, min(self._quickest, seconds)

    @property
    def price(self) -> float:
        """Of a request, in MQ. It is a power of two, so that jitter seldom changes a seeded run."""
        if self._trips < _TRIPS or self._quickest < _SLOW:
            return 0.0
        return float(2 ** math.floor(math.log2(self._quickest / _ONE_QUERY)))
