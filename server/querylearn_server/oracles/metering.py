"""A query in an attempt.

The answer is worked out first, outside any transaction. Then one transaction checks the deadline and the
budget, charges, and writes the row that is both the log's and the replay record. Only then does it leave.
"""

from collections.abc import Mapping

import orjson
from sqlalchemy.exc import IntegrityError

from querylearn_schemas.protocol.bodies import COUNTERS
from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import BudgetExceeded, QueryLearnError
from querylearn_schemas.protocol.fields import Json

from ..backend import Backend
from ..errors import Refusal
from ..storage import attempts, contests
from ..storage.accounts import Account
from ..storage.database import Record
from ..storage.direct import Direct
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
    with Direct(backend.database) as db:
        attempt: Record | None = db.run(attempts.GATE, attempt=attempt_id, key=key)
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
    with Direct(backend.database) as db:
        row = db.run(attempts.LOGGED, attempt=attempt.id, key=key)
    if (row.kind, row.question) != (query.kind, query.question):
        raise key_reused()
    return _reply(row.answer, usage(row))


def _answer(backend: Backend, attempt: Record, query: Query, key: str | None) -> bytes:
    answer = query.answer(attempt.examples)
    body, cost = orjson.dumps(answer.body), {query.kind: answer.cost, "requests": 1}
    solved = answer.body.get("equivalent")
    rules = backend.rules(attempt.contest_id) if solved and attempt.number else None
    with Direct(backend.database, write=True) as db:
        number = db.run(contests.COUNT_SOLVE, contest=attempt.contest_id).solves if rules else None
        state = db.run(attempts.CHARGE, attempt=attempt.id, **{f"more_{c}": cost.get(c, 0) for c in COUNTERS})
        _check(state, cost, charged=True)
        if query.kind == "examples" and state.examples != attempt.examples + answer.cost:
            raise _Overtaken
        spent = usage(state)
        row = {"kind": query.kind, "key": key, "question": query.question, "answer": body, **spent}
        db.run(attempts.APPEND, attempt_id=attempt.id, time=state.now, **row)
        if solved:
            db.run(attempts.SOLVE, attempt=attempt.id, time=state.now, reason="solved" if rules else None)
        if rules:
            who = {"contest_id": attempt.contest_id, "team_id": attempt.owner_id, "problem": attempt.name}
            paid = rules.problems[attempt.name].cost(spent)
            db.run(contests.ADD_SOLVE, number=number, time=state.now, cost=paid, **who)
    return _reply(body, spent)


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
