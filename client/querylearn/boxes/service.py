"""A box outside this process, which takes a case and gives a value, both as JSON."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, Protocol, TypeVar

import orjson

from querylearn_schemas.protocol.fields import Json


class Closable(Protocol):
    def close(self) -> None: ...


C = TypeVar("C", bound=Closable)


class Service(ABC, Generic[C]):
    """Each call has a channel to itself, a process or a connection, which later calls use again."""

    timeout = 60.0  # seconds for one call

    def __init__(self) -> None:
        self._idle: list[C] = []
        self._open: set[C] = set()

    @abstractmethod
    def __call__(self, case: dict[str, Any]) -> Json: ...

    @abstractmethod
    def _new_channel(self) -> C: ...

    @contextmanager
    def _channel(self) -> Iterator[C]:
        """After an error a channel may hold half an answer, so it is closed."""
        try:
            channel = self._idle.pop()
        except IndexError:
            self._open.add(channel := self._new_channel())
        try:
            yield channel
        except BaseException:
            self._open.discard(channel)
            channel.close()
            raise
        self._idle.append(channel)

    def close(self) -> None:
        self._idle.clear()
        while self._open:
            self._open.pop().close()


def json_of(value: object) -> bytes:
    """Dates and times are written as ISO text, and a `Decimal` as a number."""
    return orjson.dumps(value, default=float)
