"""What every view uses: strict reading of requests, quick writing of replies, and idempotency."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NoReturn, Protocol, TypeVar

import flask_smorest
import orjson
from flask import Response, current_app, g, request
from flask.json.provider import JSONProvider
from marshmallow import ValidationError
from sqlalchemy import Connection
from webargs.flaskparser import FlaskParser
from werkzeug.routing import BaseConverter

from querylearn_schemas.protocol.bodies import NAME_PATTERN
from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import InvalidInput, LimitExceeded
from querylearn_schemas.protocol.fields import Json, first_fault, parse_json

from ..backend import Backend
from ..errors import Refusal
from ..oracles.queries import MAX_JSON_ITEMS
from ..storage import replays

View = TypeVar("View", bound=Callable[..., Any])

_MAX_KEY = 255
_MIN_TOKENLESS_KEY = 16
_LARGE_BYTES = 4 * 2**20
_FORM_BYTES = 2**20  # of a body that holds no points and no concept

KEY_PARAMETER = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "A retry with the same key gets the stored reply and is not charged again.",
    "schema": {"type": "string", "minLength": 1, "maxLength": _MAX_KEY},
}


class Orjson(JSONProvider):
    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return orjson.dumps(obj, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS).decode()

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return orjson.loads(s)


class NameConverter(BaseConverter):
    regex = NAME_PATTERN


class _Parser(FlaskParser):
    DEFAULT_UNKNOWN_BY_LOCATION = {"json": "raise", "query": "raise"}  # noqa: RUF012

    def load_json(self, req: Any, schema: Any) -> Json:
        request.max_content_length = _FORM_BYTES
        return body()

    def handle_error(self, error: ValidationError, *args: Any, **kwargs: Any) -> NoReturn:
        raise first_fault(*error.messages_dict.values())  # they are under the place, json or query


class _Decorators(Protocol):
    def __call__(self, *args: Any, **options: Any) -> Callable[[View], View]: ...


class Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = _Parser()

    # flask-smorest ships no types.
    get: _Decorators
    post: _Decorators
    patch: _Decorators
    delete: _Decorators
    arguments: _Decorators
    response: _Decorators
    alt_response: _Decorators
    doc: _Decorators


def backend() -> Backend:
    found: Backend = current_app.extensions["querylearn"]
    return found


def body() -> Json:
    """The JSON of the request, whatever its content type says: `curl -d` calls it a form."""
    data = request.get_data() or b"{}"
    if len(data) > _LARGE_BYTES:  # parsed, it takes many times its size
        if sum(map(data.count, b",[{")) > MAX_JSON_ITEMS:
            raise LimitExceeded(f"a body has at most {MAX_JSON_ITEMS} commas and opening brackets")
        request.environ["querylearn.place"] = place = ExitStack()
        place.enter_context(backend().limiter.large_body())
    try:
        return parse_json(data)
    except InvalidInput as error:
        raise Refusal(ErrorType.MALFORMED, str(error)) from None


def release(_: BaseException | None) -> None:
    """At the end of each request."""
    if place := request.environ.pop("querylearn.place", None):
        place.close()


def reply(data: Json, status: int = 200) -> Response:
    """A reply that is too long to dump field by field. Bytes are JSON already."""
    encoded = data if isinstance(data, bytes) else orjson.dumps(data)
    return Response(encoded + b"\n", status, content_type="application/json")


def json_body(schema: Any, **more: Any) -> dict[str, Any]:
    """The documentation of a body that the view reads itself."""
    return {"required": True, "content": {"application/json": {"schema": schema}, **more}}


def idempotency_key() -> str | None:
    key: str | None = request.environ.get("HTTP_IDEMPOTENCY_KEY")
    if key is not None and not (0 < len(key) <= _MAX_KEY and key.isprintable()):
        raise Refusal(ErrorType.MALFORMED, f"an Idempotency-Key has 1 to {_MAX_KEY} printable characters")
    return key


def once(act: Callable[[Connection], Json], exclusive: bool = False) -> Json:
    """Run `act` in a transaction; a retry of the request gets what it returned the first time."""
    ticket, database = None, backend().database
    if (key := idempotency_key()) is not None:
        if not g.token and len(key) < _MIN_TOKENLESS_KEY:  # here the key alone guards the stored reply
            detail = f"without a token, an Idempotency-Key needs {_MIN_TOKENLESS_KEY} random characters"
            raise Refusal(ErrorType.MALFORMED, detail)
        digest = hashlib.sha256(orjson.dumps([request.method, request.full_path]) + request.get_data())
        ticket = replays.Ticket(orjson.dumps([g.token, key]), digest.digest())
    return replays.once(database, ticket, database.exclusive if exclusive else database.write, act)
