"""The WSGI servers: waitress for one process, gunicorn for several."""

import logging
import socket
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask
from waitress.utilities import Error

from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.limits import MAX_BODY_BYTES

from .api import problems
from .errors import Refusal
from .settings import THREADS

_CONNECTIONS = 1000
_BUFFER_BYTES = 4 * 2**20


class _Error(Error):
    def __init__(self, cause: Any) -> None:
        other = Refusal(ErrorType.INTERNAL if cause.code == 500 else ErrorType.MALFORMED, cause.body)
        self.refusal = problems.too_large(MAX_BODY_BYTES) if cause.code == 413 else other

    def to_response(self, ident: str | None = None) -> Any:
        status = HTTPStatus(self.refusal.problem.status)
        headers = [("Content-Type", problems.CONTENT_TYPE)]
        return f"{status.value} {status.phrase}", headers, problems.document(self.refusal)


class _ErrorTask(ErrorTask):
    """What waitress refuses by itself leaves as a problem too."""

    def execute(self) -> None:
        request: Any = self.request
        request.error = _Error(request.error)
        super().execute()


class _Channel(HTTPChannel):
    error_task_class = _ErrorTask


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """A listening socket and its URL. Port 0 is any free port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=1024)
    return listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def one_process(app: Flask, listener: socket.socket) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        ident="querylearn",
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        recv_bytes=2**18,
        inbuf_overflow=_BUFFER_BYTES,
        outbuf_overflow=_BUFFER_BYTES,
        max_request_body_size=2 * MAX_BODY_BYTES,  # up to here it is read, so that the client hears why
        clear_untrusted_proxy_headers=False,  # the application trusts them only with --proxies
    )
    server.channel_class = _Channel
    return server


def run_workers(make_app: Callable[[], Flask], listener: socket.socket, workers: int) -> None:
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": THREADS,
        "worker_connections": _CONNECTIONS,
        "keepalive": 75,
        "timeout": 120,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Workers(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Flask:
            return make_app()

    Workers().run()
