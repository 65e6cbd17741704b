"""The four kinds of query: how each is read, priced, answered and written in the log."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
import orjson
from marshmallow import Schema

from querylearn_schemas.model.description import Description
from querylearn_schemas.model.lattices import Bits, Lattice, Product
from querylearn_schemas.model.oracle import VERDICT, HypothesisQuery
from querylearn_schemas.model.points import read_batch, to_strings
from querylearn_schemas.protocol import bodies as protocol
from querylearn_schemas.protocol.errors import LimitExceeded
from querylearn_schemas.protocol.fields import Json, load
from querylearn_schemas.protocol.limits import MAX_BODY_BYTES, MAX_CONCEPT_SIZE, MAX_POINTS, PUBLISHED

from ..teacher import Teacher

MAX_JSON_ITEMS = 4 * MAX_CONCEPT_SIZE
_PUNCTUATION = 32  # bytes of JSON around one labelled point


class Answer(NamedTuple):
    body: dict[str, Json]
    cost: int


class Query(ABC):
    """A request that has been checked. `question` is its compact form, equal for equal requests."""

    kind: ClassVar[str]
    summary: ClassVar[str]
    takes: ClassVar[Schema]
    gives: ClassVar[type[Schema]]
    question: bytes
    cost = 1

    def __init__(self, oracle: Teacher, body: Json) -> None:
        oracle.require(self.kind)
        self.oracle = oracle
        self.read(**self._fields(body))

    def _fields(self, body: Json) -> dict[str, Any]:
        return load(self.takes, body)

    read: Callable[..., None]

    @abstractmethod
    def answer(self, position: int) -> Answer:
        """`position` is how far the stream of examples has come."""

    @classmethod
    @abstractmethod
    def entry(cls, question: bytes, answer: bytes, n: int) -> dict[str, Json]:
        """A row of the log, as the fields of a transcript's entry."""


class Membership(Query):
    kind, summary = "mq", "The target's value at each of a batch of points"
    takes, gives = protocol.MqSchema(), protocol.ValuesSchema

    def _fields(self, body: Json) -> dict[str, Any]:
        """The schema would be much of a small query's time, so it sees only a body that looks wrong."""
        plain = type(body) is dict and len(body) == 1 and type(body.get("points")) is list
        return dict(body) if plain else super()._fields(body)

    def read(self, points: list[str]) -> None:
        self.cost = _checked_size(len(points), self.oracle.description, "points")
        self._points, rows = points, read_batch(points, self.oracle.description.n)
        self.question = self.cost.to_bytes(4) + np.packbits(rows).tobytes()

    def answer(self, position: int) -> Answer:
        return Answer({"values": self.oracle.values(self._points)}, self.cost)

    @classmethod
    def entry(cls, question: bytes, answer: bytes, n: int) -> dict[str, Json]:
        bits = np.unpackbits(
            np.frombuffer(question, np.uint8, offset=4), count=int.from_bytes(question[:4]) * n
        )
        return {"points": to_strings(bits.reshape(-1, n)), **orjson.loads(answer)}


class Equivalence(Query):
    kind: ClassVar[HypothesisQuery] = "eq"
    summary = "Whether a hypothesis equals the target; if not, a point where they differ"
    takes: ClassVar[Schema] = protocol.HypothesisSchema()
    gives: ClassVar[type[Schema]] = protocol.EqAnswerSchema

    def read(self, hypothesis: dict[str, Json]) -> None:
        self._hypothesis = self.oracle.read(hypothesis)
        self.question = encoded(hypothesis, "hypothesis")

    def answer(self, position: int) -> Answer:
        example = self.oracle.compare(self.kind, self._hypothesis)
        if example is None:
            return Answer({VERDICT[self.kind]: True}, 1)
        return Answer({VERDICT[self.kind]: False, "counterexample": example._asdict()}, 1)

    @classmethod
    def entry(cls, question: bytes, answer: bytes, n: int) -> dict[str, Json]:
        counterexample = orjson.loads(answer).get("counterexample")
        return {"hypothesis": orjson.Fragment(question), "counterexample": counterexample}


class Superset(Equivalence):
    kind, summary = "sq", "Whether a hypothesis lies above the target; if not, a point where it does not"
    gives = protocol.SqAnswerSchema


class Examples(Query):
    kind, summary = "examples", "Random labelled points; with `positive`, only those not labelled bottom"
    takes, gives = protocol.DrawSchema(), protocol.ExamplesSchema

    def read(self, count: int, positive: bool) -> None:
        self.cost, self._positive = _checked_size(count, self.oracle.description, "count"), positive
        self.question = orjson.dumps([count, positive])

    def answer(self, position: int) -> Answer:
        drawn = self.oracle.draw_at(position, self.cost, self._positive)
        return Answer({"examples": [{"point": point, "value": value} for point, value in drawn]}, len(drawn))

    @classmethod
    def entry(cls, question: bytes, answer: bytes, n: int) -> dict[str, Json]:
        return {"positive": orjson.loads(question)[1], **orjson.loads(answer)}


QUERIES: dict[str, type[Query]] = {q.kind: q for q in (Membership, Equivalence, Superset, Examples)}


def describe(teacher: Teacher, target_id: str) -> dict[str, Json]:
    limits: Json = {**PUBLISHED, "points": most_points(teacher.description), "json_items": MAX_JSON_ITEMS}
    limits |= {"solver_seconds": teacher.solver_seconds}
    return teacher.description.describe() | {"instance": target_id, "limits": limits}


def most_points(description: Description) -> int:
    """The largest batch. It is smaller where points or values are too wide for a body to hold."""
    return min(MAX_POINTS, MAX_BODY_BYTES // (description.n + _width(description.outputs) + _PUNCTUATION))


def _width(lattice: Lattice) -> int:
    if isinstance(lattice, Product):
        return sum(_width(factor) + 3 for factor in lattice.factors)
    return lattice.width if isinstance(lattice, Bits) else 1


def _checked_size(size: int, description: Description, field: str) -> int:
    if size > (most := most_points(description)):
        raise LimitExceeded(f"a batch has at most {most} points, got {size}", field)
    return size


def encoded(data: Any, field: str) -> bytes:
    try:
        return orjson.dumps(data)
    except orjson.JSONEncodeError:
        raise LimitExceeded("objects and lists nest at most 254 deep", field) from None
