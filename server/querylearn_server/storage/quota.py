"""How much of the database each caller may fill."""

import threading
from collections import Counter

from querylearn_schemas.protocol.error_types import ErrorType

from ..errors import Refusal
from . import accounts
from .accounts import Account
from .database import Database

_UNWRITTEN_BYTES = 2**15  # a process adds up this much for a caller before it tells the database


class Quota:
    def __init__(self, database: Database, megabytes: float) -> None:
        self._database, self._megabytes = database, megabytes
        self._unwritten: Counter[str] = Counter()
        self._lock = threading.Lock()

    def has_room(self, caller: Account) -> bool:
        return caller.stored < self._megabytes * 2**20 or caller.role in ("organiser", "baseline")

    def require(self, caller: Account) -> None:
        if not self.has_room(caller):
            detail = f"this token's logs fill its {self._megabytes:g} MiB; an organiser can prune them"
            raise Refusal(ErrorType.QUOTA_EXCEEDED, detail)

    def add(self, caller: Account, size: int) -> None:
        with self._lock:
            self._unwritten[caller.id] += size
            due = self._unwritten.pop(caller.id) if self._unwritten[caller.id] >= _UNWRITTEN_BYTES else 0
        if due:
            accounts.add_stored_soon(self._database, caller.id, due)
