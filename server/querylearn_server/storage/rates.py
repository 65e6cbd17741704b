"""The state of the rate limits: how many seconds each caller is ahead of its rate. Time works that off."""

import threading
import time
from abc import ABC, abstractmethod

from sqlalchemy import Double, bindparam, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from ._direct import Direct, Statement
from .database import NOW, Database
from .tables import rates

_SWEEP_SECONDS = 60


class RateStore(ABC):
    _swept = 0.0

    @abstractmethod
    def add(self, key: str, seconds: float, ceiling: float) -> float:
        """Add to a lead and return 0; or, if it is past `ceiling`, return by how much and add nothing."""

    def _sweep_is_due(self) -> bool:
        if due := time.monotonic() > self._swept + _SWEEP_SECONDS:
            self._swept = time.monotonic()
        return due


class LocalRates(RateStore):
    """For SQLite, which has one server process."""

    def __init__(self) -> None:
        self._until: dict[str, float] = {}
        self._lock = threading.Lock()

    def add(self, key: str, seconds: float, ceiling: float) -> float:
        with self._lock:
            now = time.monotonic()
            if self._sweep_is_due():
                self._until = {key: until for key, until in self._until.items() if until > now}
            lead = max(self._until.get(key, now) - now, 0)
            if lead > ceiling:
                return lead - ceiling
            self._until[key] = now + lead + seconds
            return 0


class SharedRates(RateStore):
    """For PostgreSQL. The table is unlogged, so a change waits for no disk."""

    _SECONDS = bindparam("seconds", type_=Double)
    _ADD = Statement(
        insert(rates)
        .values(key=bindparam("who"), until=NOW + _SECONDS)
        .on_conflict_do_update(
            index_elements=[rates.c.key],
            set_={"until": func.greatest(rates.c.until, NOW) + _SECONDS},
            where=rates.c.until - NOW <= bindparam("ceiling", type_=Double),
        )
        .returning(rates.c.key)
    )
    _LEAD = Statement(select((rates.c.until - NOW).label("seconds")).where(rates.c.key == bindparam("who")))
    _SWEEP = Statement(delete(rates).where(rates.c.until < NOW))

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: str, seconds: float, ceiling: float) -> float:
        with Direct(self._database) as db:
            if self._sweep_is_due():
                self._SWEEP.run(db)
            if self._ADD.run(db, who=key, seconds=seconds, ceiling=ceiling):
                return 0
            lead = self._LEAD.run(db, who=key)
        return float(max(lead.seconds - ceiling if lead else 0, 1e-3))
