"""What the inputs that thresholds apply to have in common."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar

from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json
from .base import Band, Input
from .keys import NULL, KeySet


@dataclass(frozen=True)
class Ordered(Input):
    """`min` and `max` are JSON values, or None where there is no bound. `low` and `high` are keys."""

    _: KW_ONLY
    min: Json = None
    max: Json = None

    limits: ClassVar[tuple[int, int]]  # the first and last key that the type has
    noun: ClassVar[str]
    usual: ClassVar[Json] = 1  # a typical value is the nearest to this

    def __post_init__(self) -> None:
        for field in ("min", "max"):
            if (bound := getattr(self, field)) is not None:
                if (key := self._exact_key(bound)) is None or not self.limits[0] <= key <= self.limits[1]:
                    raise InvalidInput(f"expected {self._range(*self.limits)}, got {excerpt(bound)}", field)
                object.__setattr__(self, field, self._value(key))
        if self.low > self.high:
            raise InvalidInput(f"expected at least min, {self.min}, got {self.max}", "max")

    @cached_property
    def low(self) -> int:
        return self.limits[0] if self.min is None else self._neighbours(self.min)[0]

    @cached_property
    def high(self) -> int:
        return self.limits[1] if self.max is None else self._neighbours(self.max)[0]

    @cached_property
    def present(self) -> KeySet:
        return KeySet.between(self.low, self.high)

    @property
    def expected(self) -> str:
        return self._range(self.low, self.high)

    def compare(self, sign: str, data: Json) -> KeySet:
        if sign in ("==", "!="):
            return super().compare(sign, data)
        upper = KeySet((self.threshold(data, strict=sign in (">", "<=")),))
        return self.present & upper if sign in (">", ">=") else self.present - upper

    def threshold(self, data: Json, strict: bool) -> int:
        """The first key above a value, or with `strict` false, not below it. It may be `high` + 1."""
        below, above = self._neighbours(data)
        return min(max(below + 1 if strict else above, self.low), self.high + 1)

    def bound(self, threshold: int) -> tuple[str, Json]:
        """The comparison, ">=" or ">" with a value, that holds from this key up. The rounder value wins."""
        below = threshold - 1
        if threshold > self.high or (below >= self.low and self._digits(below) < self._digits(threshold)):
            return ">", self._value(below)
        return ">=", self._value(threshold)

    def typical(self, keys: KeySet, near: int | None = None) -> int:
        """The nearest to a key, or to a usual value."""
        if not (present := keys & self.present):
            return NULL
        usual = self._neighbours(self.usual)[0] if near is None else near
        return min(
            (min(max(usual, first), last) for first, last in present.spans()),
            key=lambda key: abs(key - usual),
        )

    def _digits(self, key: int) -> int:
        """How far from round a value is."""
        return 0

    @abstractmethod
    def _neighbours(self, data: Any) -> tuple[int, int]:
        """The keys just below and just above a value of this type, which are equal if it has a key."""

    def _exact_key(self, data: Any) -> int | None:
        try:
            below, above = self._neighbours(data)
        except InvalidInput:
            return None
        return below if below == above else None

    def _key(self, data: Any) -> int | None:
        key = self._exact_key(data)
        return key if key is not None and self.low <= key <= self.high else None

    def _range(self, first: int, last: int) -> str:
        return f"{self.noun} from {self._value(first)} to {self._value(last)}"

    def _settings(self) -> dict[str, Json]:
        return {field: bound for field in ("min", "max") if (bound := getattr(self, field)) is not None}

    def _spread(self) -> list[Band]:
        if self.min is not None and self.max is not None:
            return super()._spread()
        usual, low, high = self._usual(), self.low, self.high
        cut = [(max(band.first, low), min(band.last, high), band) for band in usual]
        return [
            Band(a, b, max(1e-99, band.weight * self._fraction(a, b, band))) for a, b, band in cut if a <= b
        ]

    def _usual(self) -> list[Band]:
        """The spread of an input that lacks a bound: mostly over values that people meet."""
        return [Band(*self.limits, 1)]
