"""What a process keeps of each contest, so that it reads the rules and each solve once."""

from functools import lru_cache

import orjson

from ..backend import Backend
from ..storage import contests
from .ledger import Ledger
from .rules import Rules, read_rules


@lru_cache(256)
def rules(backend: Backend, contest_id: str) -> Rules:
    with backend.database.read() as db:
        return read_rules(orjson.loads(contests.rules(db, contest_id)))


@lru_cache(32)
def ledger(backend: Backend, contest_id: str) -> Ledger:
    return Ledger(contest_id, list(rules(backend, contest_id).problems))
