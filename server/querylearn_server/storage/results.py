"""A contest's scored attempts, their final hypotheses, and the numbered results that move the scoreboard."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, insert, select, update

from querylearn_schemas.protocol.bodies import COUNTERS

from .contest_tables import finals, results
from .database import NOW, Record
from .tables import accounts, attempts, contests

MARKS = ("exact", "accuracy", "chance", "size", "target_size")
_OF_ATTEMPT = ("id", "owner_id", "name", "closed", "solved", *COUNTERS)
FIELDS = ("kind", *_OF_ATTEMPT, "submitted", *MARKS)

_FINAL = finals.c["submitted", *MARKS]
_SHOWN = attempts.c["id", "owner_id", "name", "number", "started", "deadline", "closed", "solved", *COUNTERS]


def add(db: Connection, contest_id: str, attempt_id: str, kind: str) -> None:
    """The contest's row is locked, so results commit in the order of their numbers."""
    count = update(contests).where(contests.c.id == contest_id).values(results=contests.c.results + 1)
    number = db.scalar(count.returning(contests.c.results))
    db.execute(insert(results).values(contest_id=contest_id, number=number, attempt_id=attempt_id, kind=kind))


def between(db: Connection, contest_id: str, after: int, until: int) -> Sequence[Record]:
    """Rows of `FIELDS`."""
    query = select(results.c.kind, *attempts.c[_OF_ATTEMPT], *_FINAL)
    query = query.join_from(results, attempts).outerjoin(finals).where(results.c.contest_id == contest_id)
    return db.execute(
        query.where(results.c.number.between(after + 1, until)).order_by(results.c.number)
    ).all()


def scored_attempts(
    db: Connection, contest_id: str, team_id: str = "", problem: str = "", attempt_id: str = ""
) -> Sequence[Record]:
    query = select(*_SHOWN, attempts.c.commitment, *_FINAL, NOW.label("now"), accounts.c.name.label("team"))
    query = query.join_from(attempts, accounts).outerjoin(finals)
    only = {"contest_id": contest_id, "owner_id": team_id, "name": problem, "id": attempt_id}
    query = query.where(attempts.c.number > 0, *(attempts.c[name] == v for name, v in only.items() if v))
    return db.execute(query.order_by(attempts.c.started, attempts.c.id)).all()


def any_pruned(db: Connection, contest_id: str) -> bool:
    pruned = select(attempts.c.id).filter_by(contest_id=contest_id, pruned=True).where(attempts.c.number > 0)
    return db.execute(pruned).first() is not None


def change_attempt(db: Connection, attempt_id: str, **values: Any) -> None:
    db.execute(update(attempts).where(attempts.c.id == attempt_id).values(values))


def lock_attempt(db: Connection, attempt_id: str) -> None:
    db.execute(select(attempts.c.id).where(attempts.c.id == attempt_id).with_for_update(key_share=True))


def set_terms(
    db: Connection, contest_id: str, problem: str, budget: Mapping[str, int], time_limit: float | None
) -> None:
    """Give a problem's scored attempts a new budget and time limit."""
    terms: dict[str, Any] = {f"most_{kind}": budget.get(kind) for kind in COUNTERS}
    terms["expires"] = attempts.c.started + time_limit if time_limit else None
    scored = update(attempts).filter_by(contest_id=contest_id, name=problem).where(attempts.c.number > 0)
    db.execute(scored.values(terms))


def add_final(db: Connection, attempt_id: str, **values: Any) -> None:
    db.execute(insert(finals).values(attempt_id=attempt_id, **values))


def final(db: Connection, attempt_id: str) -> Record | None:
    return db.execute(select(*_FINAL, finals.c.digest).where(finals.c.attempt_id == attempt_id)).first()


def final_hypothesis(db: Connection, attempt_id: str) -> bytes | None:
    found: bytes | None = db.scalar(select(finals.c.hypothesis).where(finals.c.attempt_id == attempt_id))
    return found


def set_marks(db: Connection, attempt_id: str, marks: Mapping[str, Any]) -> bool:
    """False if the hypothesis has been marked already."""
    return (
        db.execute(update(finals).filter_by(attempt_id=attempt_id, exact=None).values(**marks)).rowcount > 0
    )


def unmarked(db: Connection, contest_id: str, before: float) -> Sequence[str]:
    """The scored attempts whose final hypothesis came before a time, and has no marks yet."""
    query = select(attempts.c.id).join_from(finals, attempts).where(attempts.c.contest_id == contest_id)
    query = query.where(attempts.c.number > 0, finals.c.exact.is_(None), finals.c.submitted < before)
    return db.scalars(query.order_by(finals.c.submitted)).all()
