"""Dates, and times of day."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json
from .base import Band
from .keys import NULL
from .ordered import Ordered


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
