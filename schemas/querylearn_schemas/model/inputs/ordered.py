"""Inputs that thresholds apply to: integers, numbers, dates and times."""

import datetime
import math
import re
import struct
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json
from ...protocol.limits import MAX_INTEGER
from .base import Band, Column, Input
from .keys import NULL, KeySet

_DECADES = (2, 3, 3, 2, 1.5, 1, 0.3)  # how often an unbounded number is drawn below 10, below 100, and so on
_NEGATIVE = 0.25  # how much less often it is drawn below 0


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


@dataclass(frozen=True)
class Numeric(Ordered):
    """An input that a linear formula can read."""

    @abstractmethod
    def decimal(self, key: int) -> Decimal: ...

    def typical(self, keys: KeySet, near: int | None = None) -> int:
        """With as few decimals as will do."""
        if (nearest := super().typical(keys, near)) == NULL:
            return nearest
        value = Fraction(self.decimal(nearest))
        away = math.ceil if (value > self.usual if near is None else nearest > near) else math.floor
        rounded = (self._neighbours(float(Fraction(away(value * 10**k), 10**k)))[0] for k in range(8))
        return nearest if value.denominator == 1 else next((key for key in rounded if key in keys), nearest)

    def _digits(self, key: int) -> int:
        """The significant digits. Of two integers, 30 beats 31 and 25 beats 26."""
        digits = "".join(map(str, self.decimal(key).as_tuple().digits)).strip("0")
        return 2 * len(digits) - (len(digits) > 1 and digits.endswith("5"))

    def _usual(self) -> list[Band]:
        first, last = self.limits
        powers = [key for k in range(1, 20) if (key := self._neighbours(10**k)[1]) <= last]
        weights = [*_DECADES, *(_DECADES[-1] / 100**k for k in range(1, 15))]
        spans = pairwise([0, *powers, last + 1])
        upper = [Band(a, stop - 1, weight) for (a, stop), weight in zip(spans, weights, strict=False)]
        lower = [Band(max(first, -b), min(-a, -1), weight * _NEGATIVE) for a, b, weight in reversed(upper)]
        return lower + upper

    def _numbers(self, column: Sequence[Any]) -> Column | None:
        """A column of plain numbers and nulls as doubles, with NaN for null; None for any other."""
        kinds = set(map(type, column))
        if not kinds <= {int, float, *[type(None)] * self.optional}:
            return None
        with suppress(OverflowError):
            numbers = np.array(column, np.float64)
            if np.count_nonzero(~np.isfinite(numbers)) == (column.count(None) if type(None) in kinds else 0):
                return numbers
        return None

    def _checked(self, keys: Column, numbers: Column) -> Column | None:
        missing = np.isnan(numbers)
        return (
            np.where(missing, NULL, keys)
            if (missing | (self.low <= keys) & (keys <= self.high)).all()
            else None
        )


def _number(data: Any) -> int | float:
    if type(data) is int or (type(data) is float and math.isfinite(data)):
        return data
    raise InvalidInput(f"expected a number, got {excerpt(data)}")


@dataclass(frozen=True)
class Number(Numeric):
    """A key counts the last decimal place. A value has at most 15 digits, so that a double holds it."""

    decimals: int

    type = "number"
    limits = (1 - 10**15, 10**15 - 1)
    noun = "a number"

    def decimal(self, key: int) -> Decimal:
        return Decimal(f"{key}e-{self.decimals}")

    def load_column(self, column: Sequence[Any]) -> Column:
        if (numbers := self._numbers(column)) is not None:
            known, scale = np.nan_to_num(numbers).clip(-1e16, 1e16), 10.0**self.decimals
            keys = np.rint(known * scale).clip(-1e16, 1e16).astype(np.int64)
            if (keys / scale == known).all() and (checked := self._checked(keys, numbers)) is not None:
                return checked
        return super().load_column(column)

    def _neighbours(self, data: Any) -> tuple[int, int]:
        number, scale = _number(data), 10**self.decimals
        if type(number) is int:
            return number * scale, number * scale
        if abs(number) * scale < 1e15 and (key := round(number * scale)) / scale == number:
            return key, key
        exact = Fraction(repr(number)) * scale
        return math.floor(exact), math.ceil(exact)

    def _value(self, key: int) -> Json:
        whole, rest = divmod(key, 10**self.decimals)
        return key / 10**self.decimals if rest else whole

    def _range(self, first: int, last: int) -> str:
        return f"{super()._range(first, last)} in steps of {self.decimal(1):f}"

    def _settings(self) -> dict[str, Json]:
        return super()._settings() | {"decimals": self.decimals}


@dataclass(frozen=True)
class Integer(Number):
    decimals: int = 0

    type = "integer"
    limits = (-MAX_INTEGER, MAX_INTEGER)
    noun = "an integer"

    def load_column(self, column: Sequence[Any]) -> Column:
        kinds = set(map(type, column))
        if kinds == {int}:
            with suppress(OverflowError):
                keys = np.fromiter(column, np.int64, len(column))
                if self.low <= keys.min() and keys.max() <= self.high:
                    return keys
        return Input.load_column(self, column)

    def _exact_key(self, data: Any) -> int | None:
        return data if type(data) is int else None

    def _value(self, key: int) -> Json:
        return key

    def _range(self, first: int, last: int) -> str:
        return Ordered._range(self, first, last)

    def _settings(self) -> dict[str, Json]:
        return Ordered._settings(self)


@dataclass(frozen=True)
class Double(Numeric):
    """Any finite double. A key counts the doubles from 0; in arithmetic, one is its shortest decimal."""

    type = "number"
    limits = (-0x7FEFFFFFFFFFFFFF, 0x7FEFFFFFFFFFFFFF)
    noun = "a number"

    def decimal(self, key: int) -> Decimal:
        return Decimal(repr(self._value(key)))

    def load_column(self, column: Sequence[Any]) -> Column:
        numbers = self._numbers(column)
        if numbers is not None and (keys := self._checked(_ranks(numbers), numbers)) is not None:
            return keys
        return super().load_column(column)

    def _neighbours(self, data: Any) -> tuple[int, int]:
        try:
            key: int = struct.unpack("q", struct.pack("d", abs(_number(data))))[0]
        except (OverflowError, struct.error):
            raise InvalidInput(f"expected a number that a double can hold, got {excerpt(data)}") from None
        return (key, key) if data > 0 else (-key, -key)

    def _value(self, key: int) -> Json:
        number = math.copysign(struct.unpack("d", struct.pack("q", abs(key)))[0], key)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def _fraction(self, first: int, last: int, band: Band) -> float:
        whole = self._half_width(band.first, band.last) if band.first < band.last else 0
        return self._half_width(first, last) / whole if whole else super()._fraction(first, last, band)

    def _half_width(self, first: int, last: int) -> float:
        return float(self._value(last) / 2 - self._value(first) / 2 + math.ulp(self._value(first)))

    def _draw_in(self, generator: np.random.Generator, count: int, band: Band) -> Column:
        """Even over the interval. Where that is wide, digits that would only be noise are left off."""
        if band.first == band.last:
            return super()._draw_in(generator, count, band)
        low, high, mix = self._value(band.first), self._value(band.last), generator.random(count)
        numbers = low * (1 - mix) + high * mix
        places = 2 if self.min is None or self.max is None else 6
        if 100 / 10**places <= high - low < 1e9:
            numbers = numbers.round(places)
        return _ranks(numbers).clip(band.first, band.last)


def _ranks(numbers: Column) -> Column:
    keys = np.abs(numbers).view(np.int64)
    return np.where(numbers < 0, -keys, keys)


@dataclass(frozen=True)
class Date(Ordered):
    type = "date"
    limits = (1, datetime.date.max.toordinal())
    noun = "a date"
    usual = "2025-01-01"

    def python(self, key: int) -> Any:
        return None if key == NULL else datetime.date.fromordinal(key)

    def _neighbours(self, data: Any) -> tuple[int, int]:
        with suppress(ValueError):
            written = isinstance(data, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", data)
            if type(day := datetime.date.fromisoformat(data) if written else data) is datetime.date:
                return day.toordinal(), day.toordinal()
        raise InvalidInput(f"expected a date such as 2024-12-31, got {excerpt(data)}")

    def _value(self, key: int) -> Json:
        return datetime.date.fromordinal(key).isoformat()

    def _usual(self) -> list[Band]:
        starts = [datetime.date(year, 1, 1).toordinal() for year in (1, 1900, 2000, 2040, 2100)]
        spans = pairwise([*starts, self.limits[1] + 1])
        return [Band(a, stop - 1, w) for (a, stop), w in zip(spans, (1e-6, 1, 8, 0.2, 1e-6), strict=True)]


@dataclass(frozen=True)
class Time(Ordered):
    """A time of day, in whole seconds."""

    type = "time"
    limits = (0, 24 * 3600 - 1)
    noun = "a time"
    usual = "12:00"

    def python(self, key: int) -> Any:
        return None if key == NULL else datetime.time(key // 3600, key // 60 % 60, key % 60)

    def _neighbours(self, data: Any) -> tuple[int, int]:
        with suppress(ValueError):
            written = isinstance(data, str) and re.fullmatch(r"\d\d:\d\d(:\d\d)?", data)
            time = datetime.time.fromisoformat(data) if written else data
            if type(time) is datetime.time and not time.microsecond and not time.tzinfo:
                key = (time.hour * 60 + time.minute) * 60 + time.second
                return key, key
        raise InvalidInput(f"expected a time such as 09:30 or 09:30:15, got {excerpt(data)}")

    def _value(self, key: int) -> Json:
        return self.python(key).isoformat()

    def _digits(self, key: int) -> int:
        return key % 60 != 0
