"""The query routes, which public targets and attempts share."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext

import orjson
from flask import Response, g, request

from querylearn_schemas.protocol.fields import Json

from ..oracles.asking import Request
from ..oracles.queries import QUERIES, Query
from .base import KEY_PARAMETER, Blueprint, backend, json_body, raw_body

Ask = Callable[..., tuple[bytes, Json]]  # the answer and any usage, from the request and the URL's arguments

_PART_BYTES = 2**18


def add_queries(blp: Blueprint, rule: str, ask: Ask, **doc: object) -> None:
    """These are the hot routes, so `ask` reads the body itself and the schemas only document it here."""
    for kind in QUERIES.values():
        answers = {200: {"description": "OK", "content": {"application/json": {"schema": kind.gives}}}}
        view = _view(kind, ask)
        documented = blp.doc(
            summary=kind.summary,
            requestBody=json_body(type(kind.takes)),
            responses=answers,
            parameters=[KEY_PARAMETER],
            **doc,
        )
        view._apidoc = documented(view)._apidoc  # type: ignore[attr-defined]
        blp.add_url_rule(f"{rule}/{kind.kind}", kind.kind, view, methods=["POST"])


def _view(kind: type[Query], ask: Ask) -> Callable[..., Response]:
    def view(**arguments: str) -> Response:
        asked = Request(kind, request.content_length or len(raw_body()), raw_body)
        with backend().limiter.solving(g.allowance) if kind.may_need_solver else nullcontext():
            answer, usage = ask(asked, **arguments)
        backend().limiter.moved(g.allowance, asked.length + len(answer))
        return _reply(answer, b"}\n" if usage is None else b',"usage":%b}\n' % orjson.dumps(usage))

    return view


def _reply(answer: bytes, ending: bytes) -> Response:
    """`ending` replaces the answer's last brace. A long answer leaves in parts: a copy would hold the GIL."""
    if (end := len(answer) - 1) < _PART_BYTES:
        return Response(answer[:end] + ending, content_type="application/json")

    def parts() -> Iterator[bytes]:
        yield from (answer[start : min(start + _PART_BYTES, end)] for start in range(0, end, _PART_BYTES))
        yield ending

    return Response(
        parts(), headers={"Content-Length": str(end + len(ending))}, content_type="application/json"
    )
