"""Who is calling, how fast they may, and the line that the request leaves in the log."""

import hmac
import time
from contextlib import nullcontext, suppress
from functools import partial, wraps
from typing import Any, cast

from flask import Request, Response, g, request
from sqlalchemy.exc import SQLAlchemyError

from querylearn_schemas.protocol.error_types import ErrorType

from ..backend import Backend
from ..contests import loaded
from ..errors import Refusal
from ..limiter import Allowance
from ..storage import accounts
from ..storage.accounts import ADMIN, Account
from ..teacher import pool
from .base import Blueprint, View, backend, this_request

_PARTICIPANT = 5000, 240  # requests a second, and solver seconds a minute
_VISITOR_SOLVER_SECONDS = 60


def identify() -> None:
    """Before each request. A wrong token is refused even where none is needed."""
    asked, state, server = this_request(), g._get_current_object(), backend()
    state.clocks, state.token = (time.perf_counter(), time.thread_time()), ""
    state.caller = state.allowance = None
    if not asked.path.startswith("/v1/") or asked.path == "/v1/health":
        return
    if header := asked.environ.get("HTTP_AUTHORIZATION"):
        scheme, _, token = header.partition(" ")
        state.token = token.strip() if scheme.lower() == "bearer" else ""
        state.caller = _holder(server, state.token)
    state.allowance = _allowance(server, state.caller)
    server.limiter.admit(state.allowance)
    key = state.caller.id if state.caller else str(asked.remote_addr)
    aside = asked.environ.get("querylearn.aside", nullcontext)
    bill = partial(server.limiter.worked, state.allowance)
    pool.client.set(pool.Client(key, "data", aside, server.metrics.job, bill))


def _holder(server: Backend, token: str) -> Account:
    token_hash = accounts.hashed(token)
    if hmac.compare_digest(token_hash, server.admin_hash):
        return ADMIN
    account = accounts.by_hash(server.database, token_hash)
    if account is None or account.disabled:
        server.limiter.guessed_wrong(str(request.remote_addr))
        if account is not None:
            raise Refusal(ErrorType.FORBIDDEN, "the organiser has disabled this team")
        raise Refusal(
            ErrorType.UNAUTHORIZED, "this token is unknown or revoked, or not sent as `Bearer TOKEN`"
        )
    return account


def _allowance(server: Backend, caller: Account | None) -> Allowance | None:
    if caller is None:
        return Allowance(str(request.remote_addr), server.settings.visitor_rate, _VISITOR_SOLVER_SECONDS)
    if caller.role == "team":
        return Allowance(caller.id, **loaded.rates(server, caller.contest_id))
    return Allowance(caller.id, *_PARTICIPANT) if caller.role == "participant" else None


def finish(response: Response) -> Response:
    """After each request. The client need not wait for the bookkeeping."""
    state, asked = g._get_current_object(), this_request()
    response.call_on_close(partial(_account_for, backend(), state, asked, response.status_code))
    return response


def _account_for(server: Backend, state: Any, asked: Request, status: int) -> None:
    """The log has no header, query or body, and no path that led nowhere."""
    took, worked = time.perf_counter() - state.clocks[0], time.thread_time() - state.clocks[1]
    who = f"{asked.remote_addr} {state.caller.id if state.caller else '-'}"
    what = (
        f"{asked.method} {asked.path if status < 300 else asked.url_rule or '-'} {status} {took * 1e3:.1f}ms"
    )
    server.metrics.answered(f"{asked.method} {asked.url_rule}" if asked.url_rule else "-", status, took)
    if problem := asked.environ.get("querylearn.problem"):
        server.metrics.refused(problem)
    with suppress(SQLAlchemyError, OSError):  # the reply has left, and the next request will tell
        server.limiter.worked(state.allowance, worked)
        if server.settings.log:
            server.settings.log.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {who} {what}\n".encode())


def caller() -> Account:
    """The caller of a route that needs a token."""
    account: Account | None = g.caller
    if account is None:
        raise Refusal(ErrorType.UNAUTHORIZED, "send a token in the header `Authorization: Bearer TOKEN`")
    return account


def needs_token(view: View, role: str | None = None) -> View:
    """The check comes before the body is read."""

    @wraps(view)
    def checked(*args: Any, **kwargs: Any) -> Any:
        if caller().role != role and role is not None:
            raise Refusal(ErrorType.FORBIDDEN, f"this needs an {role}'s token")
        return view(*args, **kwargs)

    checked._apidoc = Blueprint.doc(security=[{"token": []}])(view)._apidoc  # type: ignore[attr-defined]
    return cast(View, checked)


def needs_organiser(view: View) -> View:
    return needs_token(view, "organiser")
