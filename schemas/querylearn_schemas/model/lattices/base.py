"""What every output domain offers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from enum import Enum
from functools import reduce
from typing import Any

from ...protocol.fields import Json
from .codes import Code

Value = Any  # hashable, and equal only to the same element; `load` and `dump` convert from and to JSON


class _Top(Enum):
    TOP = "top"


TOP = _Top.TOP  # of labels and numbers; their bottom is None


class Lattice(ABC):
    @property
    @abstractmethod
    def bottom(self) -> Value: ...

    @property
    @abstractmethod
    def top(self) -> Value: ...

    @property
    def cost(self) -> int:
        """Roughly the most wire operations that one value can cost, where a Boolean costs 1."""
        return 16

    @abstractmethod
    def join(self, a: Value, b: Value) -> Value: ...

    @abstractmethod
    def meet(self, a: Value, b: Value) -> Value: ...

    def leq(self, a: Value, b: Value) -> bool:
        """Whether a ≤ b. "Not ≤" is not ">": two values can be incomparable."""
        return bool(self.join(a, b) == b)

    def join_all(self, values: Iterable[Value]) -> Value:
        return reduce(self.join, values, self.bottom)

    def meet_all(self, values: Iterable[Value]) -> Value:
        return reduce(self.meet, values, self.top)

    @abstractmethod
    def load(self, data: Json) -> Value:
        """The element that a JSON value names. Strict: true is not 1, and 1.0 is no label."""

    def dump(self, value: Value) -> Json:
        return value

    @abstractmethod
    def code(self, values: Collection[Value]) -> Code:
        """A binary code for all that joins and meets can make of these values, top and bottom."""

    @abstractmethod
    def to_json(self) -> dict[str, Json]: ...
