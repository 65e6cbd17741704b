"""Stored targets. A deleted one loses its name and keeps its row, which old transcripts need."""

import secrets
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from querylearn_schemas.protocol.error_types import ErrorType

from ..errors import Refusal
from ._direct import Statement
from .database import Database, Record
from .tables import attempts, new_id, targets

_BY_NAME = select(targets.c.id, targets.c.public, targets.c.seed).where(targets.c.name == bindparam("name"))
_FIND = Statement(_BY_NAME)


def add(db: Connection, document: bytes, public: bool = False, **listing: Any) -> str:
    row = {"id": new_id(), "document": document, "public": public, "seed": secrets.token_bytes(32)}
    db.execute(insert(targets), row | listing)
    return str(row["id"])


def by_name(db: Connection, name: str, hold: bool = False) -> Record | None:
    """With `hold`, the target cannot be deleted before the transaction ends."""
    return db.execute(_BY_NAME.with_for_update(read=True) if hold else _BY_NAME, {"name": name}).first()


def find(database: Database, name: str) -> Any:
    return _FIND.once(database, name=name)


def name_with(db: Connection, fingerprint: bytes) -> str | None:
    name: str | None = db.scalar(select(targets.c.name).where(targets.c.fingerprint == fingerprint))
    return name


def document(db: Connection, target_id: str) -> bytes:
    found: bytes | None = db.scalar(select(targets.c.document).where(targets.c.id == target_id))
    if found is None:
        raise Refusal(ErrorType.NOT_FOUND, "this target was deleted")
    return found


def listed(db: Connection, private_too: bool) -> Sequence[Record]:
    query = select(targets.c.name, targets.c.public, targets.c.summary).where(targets.c.name.is_not(None))
    return db.execute(
        (query if private_too else query.where(targets.c.public)).order_by(targets.c.name)
    ).all()


def delete(db: Connection, target_id: str) -> None:
    db.execute(update(targets).where(targets.c.id == target_id).values(name=None, fingerprint=None))
    running = update(attempts).where(attempts.c.target_id == target_id, attempts.c.closed.is_(None))
    db.execute(running.values(closed="withdrawn"))
