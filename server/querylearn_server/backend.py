"""What one server process holds: connections, and caches of what never changes."""

from functools import lru_cache

import orjson

from querylearn_schemas.model.target import Target

from .contests.ledger import Ledger
from .contests.rules import Rules, read_rules
from .limiter import Limiter
from .settings import Settings
from .storage import accounts, contests, targets
from .storage.database import Database
from .storage.debts import LocalDebts, SharedDebts
from .teacher import Teacher


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.admin_hash = accounts.hashed(settings.admin_token)
        self.database = Database(settings.database)
        debts = LocalDebts() if self.database.is_sqlite else SharedDebts(self.database)
        self.limiter = Limiter(debts, settings.solver_seconds)
        self.target = lru_cache(256)(self._target)
        self.teacher = lru_cache(1024)(self._teacher)
        self.rules = lru_cache(256)(self._rules)
        self.ledger = lru_cache(32)(self._ledger)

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

    def _rules(self, contest_id: str) -> Rules:
        with self.database.read() as db:
            document = contests.rules(db, contest_id)
        return read_rules(orjson.loads(document))

    def _ledger(self, contest_id: str) -> Ledger:
        return Ledger(contest_id, list(self.rules(contest_id).problems))
