"""The front door, the health check and the metrics."""

import json
import shlex
from importlib.metadata import version

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from querylearn_schemas.protocol.fields import Exactly, Json, StrictSchema

from .. import metrics
from ..oracles import catalogue
from .base import Blueprint, backend
from .callers import needs_organiser

VERSION = version("querylearn")
_TEXT = {"description": "OK", "content": {"text/plain": {"schema": {"type": "string"}}}}

blp = Blueprint("server", __name__, description="The server itself.")


class HealthSchema(StrictSchema):
    status = Exactly(str, required=True)
    version = Exactly(str, required=True)


@blp.get("/v1/health")
@blp.response(200, HealthSchema)
def health() -> Json:
    """Whether the server is up and can write to its database"""
    backend().database.check_health()
    return {"status": "ok", "version": VERSION}


@blp.get("/v1/metrics")
@needs_organiser
@blp.doc(responses={200: _TEXT})
def prometheus_metrics() -> ResponseReturnValue:
    """Requests, latency, the solver's queue and refusals, for Prometheus"""
    return backend().metrics.text(), {"Content-Type": metrics.CONTENT_TYPE}


@blp.get("/")
@blp.doc(responses={200: _TEXT})
@blp.alt_response(302, description="A browser is led to the pages")
def front_door() -> ResponseReturnValue:
    """What to try next"""
    if request.accept_mimetypes["text/html"] > request.accept_mimetypes["text/plain"]:
        return redirect(url_for("pages.home"))
    url, shown = request.url_root.rstrip("/"), catalogue.showcase(backend())
    lines = [
        f"querylearn {VERSION}: learn a hidden function by asking about it.",
        "",
        f"  curl {url}/v1/targets",
    ]
    if shown:
        oracle, point = f"{url}/v1/targets/{shown[0]}", shown[1]
        lines += [
            f"  curl {oracle}",
            f"  curl {oracle}/mq -d {shlex.quote(json.dumps({'points': [point]}))}",
            f"""  curl {oracle}/eq -d '{{"hypothesis": {{"type": "dnf", "terms": []}}}}'""",
            f"  querylearn learn {oracle}",
        ]
    else:
        lines += ["", "No target is public yet. Start the server with --demo, or add one:", ""]
        lines += ["  querylearn target add FILE --name NAME --public"]
    lines += ["", f"In a browser: {url}/ui/"]
    lines += [f"Contests: {url}/v1/contests", f"API reference: {url}/docs/ ({url}/openapi.json)", ""]
    return "\n".join(lines), {"Content-Type": "text/plain; charset=utf-8"}
