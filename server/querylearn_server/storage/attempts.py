"""Attempts and their logs. Every attempt that is read comes with the database's clock, as `now`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select, update

from querylearn_schemas.protocol.bodies import COUNTERS

from ._direct import Direct, Statement
from .database import NOW, Database, Record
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

_SEEN = select(log.c.key).where(_KEYED).exists().label("seen")
_GATE = Statement(select(*_FIXED, *_STATE, _SEEN).where(_THIS))
_MORE = {name: attempts.c[name] + bindparam(f"more_{name}") for name in COUNTERS}
_CHARGE = Statement(update(attempts).where(_THIS).values(_MORE).returning(*_STATE))
_APPEND = Statement(insert(log))
_LOGGED = Statement(select(log).where(_KEYED))


def gate(database: Database, attempt_id: str, key: str | None) -> Any:
    """What a query needs to know of an attempt, and whether its idempotency key has been `seen`."""
    return _GATE.read(database, attempt=attempt_id, key=key)


def logged(database: Database, attempt_id: str, key: str | None) -> Any:
    return _LOGGED.read(database, attempt=attempt_id, key=key)


def charge(
    database: Database,
    attempt: Record,
    cost: Mapping[str, int],
    row: Mapping[str, Any],
    check: Callable[[Record], None],
    on_solve: Callable[[Connection, Record], None] | None,
) -> Any:
    """Add to the counters and the log, unless `check` refuses the new state. With `on_solve` it is a yes."""
    with database.write() if on_solve else Direct(database, write=True) as db:
        if isinstance(db, Connection):  # a contest is always locked before its attempts
            db.execute(select(contests.c.id).filter_by(id=attempt.contest_id).with_for_update(key_share=True))
        check(state := _CHARGE.run(db, attempt=attempt.id, **{f"more_{c}": cost.get(c, 0) for c in COUNTERS}))
        spent = {name: getattr(state, name) for name in COUNTERS}
        _APPEND.run(db, attempt_id=attempt.id, time=state.now, **row, **spent)
        if on_solve and isinstance(db, Connection):
            first = update(attempts).filter_by(id=attempt.id, solved=None)
            if db.execute(first.values(solved=state.now, closed=attempt.number and "solved")).rowcount:
                on_solve(db, db.execute(_WHOLE.where(_THIS), {"attempt": attempt.id}).one())
    return state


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
