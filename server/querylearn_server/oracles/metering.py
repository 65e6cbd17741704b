"""A query in an attempt.

The answer is worked out first, outside any transaction. Then one transaction checks the deadline and the
budget, charges, and writes the row that is both the log's and the replay record. Only then does it leave.
"""

from collections.abc import Mapping

import orjson
from sqlalchemy.exc import IntegrityError

from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import BudgetExceeded, QueryLearnError
from querylearn_schemas.protocol.fields import Json

from ..backend import Backend
from ..errors import Refusal
from ..storage import attempts
from ..storage.accounts import Account
from ..storage.database import Record
from ..storage.replays import key_reused
from .attempts import absent, status, usage
from .queries import Query

_CLOSED = {
    "solved": "this attempt is solved",
    "abandoned": "this attempt was abandoned",
    "expired": "this attempt's time is up",
    "withdrawn": "this attempt's target or contest was deleted",
}


class _Overtaken(Exception):
    """Another request drew the examples at this position first."""


def gate(backend: Backend, caller: Account, attempt_id: str, key: str | None) -> Record:
    """Only its owner may spend an attempt's budget."""
    attempt: Record | None = attempts.gate(backend.database, attempt_id, key)
    if attempt is None or attempt.owner_id != caller.id:
        raise absent()
    return attempt


def ask(backend: Backend, caller: Account, attempt: Record, query: Query, key: str | None) -> bytes:
    """The body of the reply, charged once however often the same key asks."""
    while not attempt.seen:
        try:
            _check(attempt, {query.kind: query.cost, "requests": 1}, charged=False)
            return _answer(backend, attempt, query, key)
        except _Overtaken:
            attempt = gate(backend, caller, attempt.id, key)
        except (IntegrityError, QueryLearnError):  # perhaps because a twin of this request came first
            if key is None or not (attempt := gate(backend, caller, attempt.id, key)).seen:
                raise
    row = attempts.logged(backend.database, attempt.id, key)
    if (row.kind, row.question) != (query.kind, query.question):
        raise key_reused()
    return _reply(row.answer, usage(row))


def _answer(backend: Backend, attempt: Record, query: Query, key: str | None) -> bytes:
    answer = query.answer(attempt.examples)
    body, cost = orjson.dumps(answer.body), {query.kind: answer.cost, "requests": 1}

    def check(state: Record) -> None:
        _check(state, cost, charged=True)
        if query.kind == "examples" and state.examples != attempt.examples + answer.cost:
            raise _Overtaken

    row = {"kind": query.kind, "key": key, "question": query.question, "answer": body}
    on_solve = backend.announce_solve if answer.body.get("equivalent") else None
    return _reply(body, usage(attempts.charge(backend.database, attempt, cost, row, check, on_solve)))


def _check(state: Record, cost: Mapping[str, int], charged: bool) -> None:
    if (standing := status(state)) != "open":
        raise Refusal(ErrorType.CLOSED, _CLOSED[standing])
    for kind, amount in cost.items():
        if (most := getattr(state, f"most_{kind}")) is not None:
            left = most - getattr(state, kind) + (amount if charged else 0)
            if amount > left:
                raise BudgetExceeded(f"this request costs {amount} {kind}, and {left} of {most} are left")


def _reply(answer: bytes, spent: Json) -> bytes:
    return b'%b,"usage":%b}' % (answer[:-1], orjson.dumps(spent))
