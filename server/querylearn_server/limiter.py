"""Rate limits: on requests, on solver time, and on wrong tokens and codes."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from querylearn_schemas.protocol.error_types import ErrorType

from .errors import Refusal
from .settings import THREADS
from .storage.rates import RateStore

BURST_SECONDS = 10  # a caller may be this far ahead of its rate
_SOLVER_WINDOW = 60
_WRONG_GUESSES = 60  # at once, and then one a second
_LARGE_BODIES = 4  # at once, in one process
_SLIGHT_SECONDS = 0.05


class Allowance(NamedTuple):
    key: str
    requests_per_second: float
    solver_seconds_per_minute: float


class Limiter:
    """An allowance of None has no limit."""

    def __init__(self, rates: RateStore, solver_seconds: float) -> None:
        self._rates, self._solver_seconds = rates, solver_seconds
        self._waiting_room = threading.Semaphore(THREADS // 2)  # the other threads stay free for MQ
        self._large_bodies = threading.Semaphore(_LARGE_BODIES)

    def admit(self, allowance: Allowance | None) -> None:
        if allowance is not None:
            rate = allowance.requests_per_second
            if wait := self._rates.add(f"requests {allowance.key}", 1 / rate, BURST_SECONDS):
                raise _too_soon(f"the limit is {rate:g} requests a second; ask MQ in batches", wait)

    def worked(self, allowance: Allowance | None, seconds: float) -> None:
        """A request that kept the server's thread busy uses up as many seconds of the caller's rate."""
        if allowance is not None and seconds > _SLIGHT_SECONDS:
            self._rates.add(f"requests {allowance.key}", seconds, math.inf)

    def guessed_wrong(self, address: str) -> None:
        if wait := self._rates.add(f"guesses {address}", 1, _WRONG_GUESSES):
            raise _too_soon("too many wrong tokens or codes came from this address", wait)

    def large_body(self) -> AbstractContextManager[None]:
        return _place(self._large_bodies, "the server is reading several large bodies already")

    @contextmanager
    def solving(self, allowance: Allowance | None) -> Iterator[None]:
        with _place(self._waiting_room, "every solver is busy"), self._reserved(allowance):
            yield

    @contextmanager
    def _reserved(self, allowance: Allowance | None) -> Iterator[None]:
        """Take the whole time limit first, so that calls made side by side count, and give back the rest."""
        if allowance is None:
            yield
            return
        key, share = f"solver {allowance.key}", allowance.solver_seconds_per_minute
        scale, started = _SOLVER_WINDOW / share, time.monotonic()
        if wait := self._rates.add(key, self._solver_seconds * scale, _SOLVER_WINDOW):
            raise _too_soon(f"the limit is {share:g} s of solver time a minute", wait)
        try:
            yield
        finally:
            self._rates.add(key, min(time.monotonic() - started - self._solver_seconds, 0) * scale, math.inf)


@contextmanager
def _place(places: threading.Semaphore, detail: str) -> Iterator[None]:
    """A request that finds no place is sent away, since waiting would hold one of the server's threads."""
    if not places.acquire(blocking=False):
        raise _too_soon(detail, 1)
    try:
        yield
    finally:
        places.release()


def _too_soon(detail: str, wait: float) -> Refusal:
    return Refusal(ErrorType.RATE_LIMITED, detail, wait)
