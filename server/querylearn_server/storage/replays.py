"""The stored replies of requests that create something.

A reply can hold a new token, so it is sealed with a secret that only its request carries.
"""

import hashlib
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import orjson
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import Connection, insert, select
from sqlalchemy.exc import IntegrityError

from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.fields import Json

from ..errors import Refusal
from .accounts import add_stored
from .database import NOW, Database
from .log import ROW_BYTES
from .tables import replays

_NONCE_BYTES = 12


class Ticket(NamedTuple):
    secret: bytes  # from the caller's token and the idempotency key
    digest: bytes  # of the request
    owner_id: str | None

    @property
    def id(self) -> bytes:
        return hashlib.sha256(b"id" + self.secret).digest()

    @property
    def _cipher(self) -> AESGCM:
        return AESGCM(hashlib.sha256(b"seal" + self.secret).digest())

    def seal(self, data: bytes) -> bytes:
        return (nonce := secrets.token_bytes(_NONCE_BYTES)) + self._cipher.encrypt(nonce, data, self.digest)

    def open(self, sealed: bytes) -> bytes:
        return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], self.digest)


def key_reused() -> Refusal:
    return Refusal(ErrorType.KEY_REUSED, "this Idempotency-Key came with another request; use a new key")


def once(
    database: Database,
    ticket: Ticket | None,
    transaction: Callable[[], AbstractContextManager[Connection]],
    act: Callable[[Connection], Json],
) -> Json:
    """Act and store the reply in one transaction, unless the ticket has a reply already."""
    if ticket is None:
        with transaction() as db:
            return act(db)
    if (reply := _stored(database, ticket)) is not None:
        return reply
    try:
        with transaction() as db:
            reply = act(db)
            sealed = ticket.seal(orjson.dumps(reply))
            row = {"id": ticket.id, "digest": ticket.digest, "sealed": sealed, "owner_id": ticket.owner_id}
            db.execute(insert(replays).values(created=NOW), row)
            if ticket.owner_id is not None:
                add_stored(db, ticket.owner_id, len(sealed) + ROW_BYTES)
    except (IntegrityError, Refusal):  # perhaps because a twin of this request came first
        if (reply := _stored(database, ticket)) is None:
            raise
    return reply


def _stored(database: Database, ticket: Ticket) -> Json:
    with database.read() as db:
        row = db.execute(select(replays).where(replays.c.id == ticket.id)).first()
    if row is not None and row.digest != ticket.digest:
        raise key_reused()
    return None if row is None else orjson.loads(ticket.open(row.sealed))
