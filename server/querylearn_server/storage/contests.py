"""Contests, their scored attempts and their solves. A contest that is read comes with the clock, as `now`."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, case, func, insert, select, update

from .database import NOW, Record
from .tables import accounts, attempts, contests, curated, new_id, solves

_PUBLIC = [column for column in contests.c if column.name != "rules"]
_LIVE = select(*_PUBLIC, NOW.label("now")).where(contests.c.name.is_not(None))


def add(db: Connection, fingerprints: Iterable[bytes], **values: Any) -> None:
    db.execute(insert(contests), {"id": (contest_id := new_id()), **values})
    for fingerprint in set(fingerprints):
        db.execute(insert(curated), {"fingerprint": fingerprint, "contest_id": contest_id})


def by_name(db: Connection, name: str, lock: bool = False) -> Record | None:
    """With `lock`, it waits for the solves, starts and changes that are under way, and holds off others."""
    query = _LIVE.where(contests.c.name == name)
    if lock:
        db.execute(query.with_for_update(key_share=True))  # read again, so that `now` is after the wait
    return db.execute(query).first()


def listed(db: Connection) -> Sequence[Record]:
    return db.execute(_LIVE.order_by(contests.c.starts.desc(), contests.c.name)).all()


def rules(db: Connection, contest_id: str) -> bytes:
    found: bytes = db.execute(select(contests.c.rules).where(contests.c.id == contest_id)).scalar_one()
    return found


def hiding(db: Connection, fingerprint: bytes) -> str | None:
    """A contest that has this target and has not ended."""
    query = _LIVE.join(curated).where(curated.c.fingerprint == fingerprint, contests.c.ends > NOW)
    name: str | None = db.scalar(query.with_only_columns(contests.c.name))
    return name


def change(db: Connection, contest_id: str, **values: Any) -> None:
    db.execute(update(contests).where(contests.c.id == contest_id).values(values))
    if "ends" in values:
        deadline = case((attempts.c.expires < values["ends"], attempts.c.expires), else_=values["ends"])
        scored = update(attempts).where(attempts.c.contest_id == contest_id, attempts.c.number > 0)
        db.execute(scored.values(deadline=deadline))


def delete(db: Connection, contest_id: str) -> None:
    change(db, contest_id, name=None)
    db.execute(update(accounts).where(accounts.c.contest_id == contest_id).values(token_hash=None))
    running = update(attempts).where(attempts.c.contest_id == contest_id, attempts.c.closed.is_(None))
    db.execute(running.values(closed="withdrawn"))


def add_solve(db: Connection, attempt: Record, cost: float) -> None:
    """The contest's row is locked, so solves commit in the order of their numbers."""
    count = update(contests).where(contests.c.id == attempt.contest_id).values(solves=contests.c.solves + 1)
    row = {"contest_id": attempt.contest_id, "team_id": attempt.owner_id, "problem": attempt.name}
    number = db.scalar(count.returning(contests.c.solves))
    db.execute(insert(solves), row | {"number": number, "time": attempt.solved, "cost": cost})


def solves_after(db: Connection, contest_id: str, number: int) -> Sequence[Record]:
    query = select(solves.c.team_id, solves.c.problem, solves.c.time, solves.c.cost)
    later = query.where(solves.c.contest_id == contest_id, solves.c.number > number)
    return db.execute(later.order_by(solves.c.number)).all()


def team_count(db: Connection, contest_id: str) -> int:
    return db.execute(select(func.count()).where(accounts.c.contest_id == contest_id)).scalar_one()


def scored_attempts(
    db: Connection, contest_id: str, team_id: str = "", problem: str = ""
) -> Sequence[Record]:
    columns = [column for column in attempts.c if column.name not in ("seed", "salt")]
    query = select(*columns, NOW.label("now"), accounts.c.name.label("team")).join_from(attempts, accounts)
    query = query.where(attempts.c.contest_id == contest_id, attempts.c.number > 0)
    query = query.where(attempts.c.owner_id == team_id) if team_id else query
    query = query.where(attempts.c.name == problem) if problem else query
    return db.execute(query.order_by(attempts.c.started, attempts.c.id)).all()
