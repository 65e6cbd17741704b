"""What one server process holds: connections, and caches of what never changes."""

from collections.abc import Callable
from functools import lru_cache

import orjson
from sqlalchemy import Connection

from querylearn_schemas.model.target import Target

from .limiter import Limiter
from .settings import Settings
from .storage import accounts, targets
from .storage.database import Database, Record
from .storage.rates import LocalRates, SharedRates
from .teacher import Teacher


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.admin_hash = accounts.hashed(settings.admin_token)
        self.database = Database(settings.database)
        rates = LocalRates() if self.database.is_sqlite else SharedRates(self.database)
        self.limiter = Limiter(rates, settings.solver_seconds)
        self.target = lru_cache(256)(self._target)
        self.teacher = lru_cache(1024)(self._teacher)
        self.solve_listeners: list[Callable[[Backend, Connection, Record], None]] = []

    def prepare(self) -> None:
        """Bring the database up to date. Several hosts may do so at once."""
        self.database.migrate()
        with self.database.exclusive() as db:
            accounts.ensure_admin(db)

    def _target(self, target_id: str) -> Target:
        with self.database.read() as db:
            document = targets.document(db, target_id)
        return Target.from_json(orjson.loads(document))

    def _teacher(self, target_id: str, seed: bytes) -> Teacher:
        return Teacher(self.target(target_id), seed=seed, solver_seconds=self.settings.solver_seconds)

    def announce_solve(self, db: Connection, attempt: Record) -> None:
        """In the transaction that stores an attempt's first yes."""
        for listener in self.solve_listeners:
            listener(self, db, attempt)
