"""Attempts and their logs. Every attempt that is read comes with the database's clock, as `now`."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select, update

from querylearn_schemas.protocol.bodies import COUNTERS

from .database import NOW, Record
from .direct import Statement
from .tables import attempts, contests, log, new_id

_PAGE_ROWS = 1000
_PAGE_BYTES = 2**20

_THIS = attempts.c.id == bindparam("attempt")
_CONTEST = select(contests.c.name).where(contests.c.id == attempts.c.contest_id).scalar_subquery()
_WHOLE = select(attempts, NOW.label("now"), _CONTEST.label("contest"))
_BUDGET = {name: f"most_{name}" for name in COUNTERS}
_STATE = [*attempts.c[*COUNTERS, *_BUDGET.values(), "closed", "deadline"], NOW.label("now")]
_FIXED = attempts.c["id", "owner_id", "target_id", "seed", "name", "contest_id", "number"]
_KEYED = (log.c.attempt_id == bindparam("attempt")) & (log.c.key == bindparam("key"))

# What a query needs to know, and whether its idempotency key has been `seen`.
GATE = Statement(
    select(*_FIXED, *_STATE, select(log.c.key).where(_KEYED).exists().label("seen")).where(_THIS)
)
# Adds to the counters and gives the new state. The row stays locked until the transaction ends.
CHARGE = Statement(
    update(attempts)
    .where(_THIS)
    .values({name: attempts.c[name] + bindparam(f"more_{name}") for name in COUNTERS})
    .returning(*_STATE)
)
APPEND = Statement(insert(log))
LOGGED = Statement(select(log).where(_KEYED))
SOLVE = Statement(
    update(attempts)
    .where(_THIS, attempts.c.solved.is_(None))
    .values(solved=bindparam("time"), closed=bindparam("reason"))
)


def add(db: Connection, budget: Mapping[str, int], **values: Any) -> str:
    values |= {_BUDGET[kind]: most for kind, most in budget.items()}
    db.execute(insert(attempts).values({"id": (attempt_id := new_id()), "started": NOW} | values))
    return attempt_id


def budget(attempt: Record) -> dict[str, int]:
    return {kind: most for kind, column in _BUDGET.items() if (most := getattr(attempt, column)) is not None}


def get(db: Connection, attempt_id: str) -> Record | None:
    return db.execute(_WHOLE.where(_THIS), {"attempt": attempt_id}).first()


def of_owner(db: Connection, owner_id: str, most: int) -> Sequence[Record]:
    """The scored attempts, then the others, the latest first."""
    order = attempts.c.number.is_(None), attempts.c.started.desc()
    return db.execute(_WHOLE.where(attempts.c.owner_id == owner_id).order_by(*order).limit(most)).all()


def last_scored(db: Connection, owner_id: str, problem: str) -> Record | None:
    query = _WHOLE.where(attempts.c.owner_id == owner_id, attempts.c.name == problem, attempts.c.number > 0)
    return db.execute(query.order_by(attempts.c.number.desc()).limit(1)).first()


def close(db: Connection, attempt_id: str, reason: str) -> None:
    running = attempts.c.closed.is_(None), func.coalesce(attempts.c.deadline > NOW, True)
    db.execute(update(attempts).where(attempts.c.id == attempt_id, *running).values(closed=reason))


def page(db: Connection, attempt_id: str, after: int) -> Sequence[Record]:
    """The next rows of a log: at least one if there is any, and not many more bytes than a page holds."""
    rows = select(log).where(log.c.attempt_id == attempt_id, log.c.requests > after).order_by(log.c.requests)
    size = func.length(log.c.question) + func.length(log.c.answer)
    count = total = 0
    for length in db.scalars(rows.with_only_columns(size).limit(_PAGE_ROWS)).all():
        if total < _PAGE_BYTES:
            count, total = count + 1, total + length
    return db.execute(rows.limit(count)).all()
