"""A query on its way: it is read, then perhaps paid for, then answered.

A long body is read in a process of the pool, which then keeps the query until it is told to answer.
"""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple, Self

import orjson

from querylearn_schemas.model.oracle import Oracle
from querylearn_schemas.protocol.errors import LimitExceeded, Undecided
from querylearn_schemas.protocol.limits import MAX_POINTS

from ..errors import too_large
from ..served import Oracles
from ..teacher import pool
from .packing import pack
from .queries import Equivalence, Query
from .sizes import has_more_items, limits

_LARGE_TARGET = 2**20  # bytes; sending one to the pool with each question would hold the GIL too long
_LIGHT_READS = 2**25  # points × bytes of the target, for MQ on a large one
_LIGHT_ITEMS = 2**17
_LIGHT_SHARE = 64  # a batch of less than this part of its limit has a short reply


class Request(NamedTuple):
    kind: type[Query]
    length: int
    body: Callable[[], bytes]  # it may be on the disk, where it stays until its turn


class Price(NamedTuple):
    cost: int
    question: bytes  # empty unless it is to be logged


class Answer(NamedTuple):
    reply: bytes
    stored: bytes
    solves: bool = False


class Asking(ExitStack):
    def __init__(self, oracles: Oracles, target_id: str, seed: bytes, request: Request, logged: bool) -> None:
        super().__init__()
        self._oracles, self._target, self._request, self._logged = oracles, (target_id, seed), request, logged
        self._loaded = oracles.loaded(target_id)
        self._is_box = target_id in oracles.boxes
        self._query: Query | None = None

    def __enter__(self) -> Self:
        kind, length, body = self._request
        if length > kind.light_bytes and length > (
            most := limits(self._loaded.description, self._is_box)["body_bytes"]
        ):
            raise too_large(most)
        if self._is_box or (length <= kind.light_bytes and not has_more_items(body(), _LIGHT_ITEMS)):
            self._query = kind(self._oracles.oracle(*self._target), body())
            self.price = _price(self._query, self._logged)
        else:
            with ExitStack() as undo:
                undo.push(self)
                self._read_in_pool()
                undo.pop_all()
        return self

    def _read_in_pool(self) -> None:
        self._call: Callable[..., Any] = self.enter_context(self._oracles.in_pool(*self._target))
        seconds = self._oracles.data_seconds
        try:
            self.price = self._call(seconds, _read, self._request.kind, self._request.body(), self._logged)
        except Undecided:
            raise LimitExceeded(
                f"reading this request takes over {seconds:g} s, or too much memory"
            ) from None

    def answer(self, position: int) -> Answer:
        if self._query is not None:
            if self._is_box:
                with pool.client.get().waiting():
                    return _answer(self._query, position, self._logged)
            if not self._is_heavy():
                return _answer(self._query, position, self._logged)
            self._read_in_pool()
        solves = issubclass(self._request.kind, Equivalence)
        seconds = self._oracles.solver_seconds if solves else self._oracles.data_seconds
        answer: Answer = self._call(seconds, _answer_read, position, self._logged)
        return answer

    def _is_heavy(self) -> bool:
        kind, cost, size = self._request.kind, self.price.cost, self._loaded.size
        if size > _LARGE_TARGET and (kind.may_need_solver or cost * size > _LIGHT_READS):
            return True
        most = limits(self._loaded.description)["points"] if cost > 1 else MAX_POINTS
        return cost * _LIGHT_SHARE > most and (kind.may_need_solver or most < MAX_POINTS)


def _price(query: Query, logged: bool) -> Price:
    return Price(query.cost, query.question() if logged else b"")


def _answer(query: Query, position: int, logged: bool) -> Answer:
    reply = orjson.dumps(body := query.answer(position))
    return Answer(reply, pack(reply) if logged else b"", body.get("equivalent", False))


_waiting: list[Query] = []  # in a process of the pool: the query that it has read


def _read(oracle: Oracle, kind: type[Query], body: bytes, logged: bool) -> Price:
    _waiting.clear()
    _waiting.append(kind(oracle, body))
    return _price(_waiting[0], logged)


def _answer_read(_: Oracle, position: int, logged: bool) -> Answer:
    return _answer(_waiting.pop(), position, logged)
