"""A fixed number of places, at which callers take turns."""

import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager


class Places:
    """One caller holds at most `share` of them, unless it is None, which stands for the program itself.

    A free place goes to whoever holds the fewest, and among those to whoever was served longest ago.
    """

    def __init__(self, count: int, share: int) -> None:
        self._count, self._share = count, share
        self._changed = threading.Condition()
        self._waiting: list[tuple[str | None, object]] = []
        self._holding: Counter[str | None] = Counter()
        self._served: dict[str | None, int] = {}
        self._clock = itertools.count(1)

    @contextmanager
    def taken(self, caller: str | None) -> Iterator[None]:
        with self._changed:
            self._waiting.append(ticket := (caller, object()))
            try:
                self._changed.wait_for(lambda: self._next() is ticket)
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
            self._holding[caller] += 1
            self._served[caller] = next(self._clock)
        try:
            yield
        finally:
            with self._changed:
                self._holding -= Counter([caller])
                if not self._holding[caller] and all(other != caller for other, _ in self._waiting):
                    del self._served[caller]
                self._changed.notify_all()

    def _next(self) -> tuple[str | None, object] | None:
        if self._holding.total() >= self._count:
            return None
        allowed = (t for t in self._waiting if t[0] is None or self._holding[t[0]] < self._share)
        return min(allowed, key=lambda t: (self._holding[t[0]], self._served.get(t[0], 0)), default=None)
