"""The query routes, which public targets and attempts share."""

from collections.abc import Callable
from contextlib import nullcontext

from flask import Response, g, request

from ..oracles.asking import Request
from ..oracles.queries import QUERIES, Query
from .base import KEY_PARAMETER, Blueprint, backend, json_body, raw_body

Ask = Callable[..., bytes]  # of the request and the arguments in the URL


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
            return Response(ask(asked, **arguments), content_type="application/json")

    return view
