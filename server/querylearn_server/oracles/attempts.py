"""Starting an attempt, and reading its state and its transcript."""

import secrets
from collections.abc import Callable, Mapping

from sqlalchemy import Connection

from querylearn_schemas.protocol.bodies import COUNTERS
from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.fields import Json

from ..backend import Backend
from ..errors import Refusal
from ..storage import attempts, targets
from ..storage.accounts import Account
from ..storage.database import Record
from . import catalogue, queries

_LISTED = 20_000  # as many scored attempts as a contest can give a team


def starter(
    backend: Backend, owner: Account, target: str, budget: Mapping[str, int], seed: int | None = None
) -> Callable[[Connection], str]:
    """Check a request for an attempt. What is returned makes the attempt, in a transaction."""
    if seed is not None and owner.role != "organiser":
        raise Refusal(ErrorType.FORBIDDEN, "only an organiser may choose an attempt's seed")
    with backend.database.read() as db:
        found = targets.by_name(db, target)
    if found and not (found.public or catalogue.sees_private(owner)):
        found = None
    own = backend.target(found.id).budget if found else {}

    def start(db: Connection) -> str:
        if found is None or targets.by_name(db, target, hold=True) != found:
            raise catalogue.absent(target)
        return attempts.add(
            db,
            owner_id=owner.id,
            target_id=found.id,
            name=target,
            seed=secrets.token_bytes(32) if seed is None else str(seed).encode(),
            budget={**own, **{kind: min(most, own.get(kind, most)) for kind, most in budget.items()}},
        )

    return start


def absent() -> Refusal:
    return Refusal(ErrorType.NOT_FOUND, "this token has no such attempt")


def find(backend: Backend, caller: Account, attempt_id: str) -> Record:
    """An attempt is seen by its owner and by organisers."""
    with backend.database.read() as db:
        attempt = attempts.get(db, attempt_id)
    if attempt is None or (attempt.owner_id != caller.id and caller.role != "organiser"):
        raise absent()
    return attempt


def status(attempt: Record) -> str:
    return attempt.closed or ("expired" if attempt.deadline and attempt.now >= attempt.deadline else "open")


def usage(row: Record) -> dict[str, int]:
    return {name: getattr(row, name) for name in COUNTERS}


def summary(attempt: Record) -> dict[str, Json]:
    fields = ("id", "name", "started", "deadline", "solved", "contest", "number", "commitment")
    known = {field: value for field in fields if (value := getattr(attempt, field)) is not None}
    known |= {"practice": attempt.number is None} if attempt.contest_id else {}
    return known | {"status": status(attempt), "usage": usage(attempt), "budget": attempts.budget(attempt)}


def describe(backend: Backend, attempt: Record) -> dict[str, Json]:
    return queries.describe(backend.teacher(attempt.target_id, attempt.seed), attempt.target_id) | summary(
        attempt
    )


def listing(backend: Backend, owner: Account) -> list[Json]:
    with backend.database.read() as db:
        return list(map(summary, attempts.of_owner(db, owner.id, _LISTED)))


def abandon(backend: Backend, caller: Account, attempt_id: str) -> None:
    find(backend, caller, attempt_id)
    with backend.database.write() as db:
        attempts.close(db, attempt_id, "abandoned")


def transcript(backend: Backend, attempt: Record, after: int) -> dict[str, Json]:
    n = backend.target(attempt.target_id).n
    with backend.database.read() as db:
        rows = attempts.page(db, attempt.id, after)
    entries = [
        {"seq": row.requests, "time": row.time, "kind": row.kind, "usage": usage(row)}
        | queries.QUERIES[row.kind].entry(row.question, row.answer, n)
        for row in rows
    ]
    more = entries and entries[-1]["seq"] < attempt.requests
    return {"entries": entries, "next": entries[-1]["seq"] if more else None}
