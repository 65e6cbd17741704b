"""`querylearn-server serve`."""

import atexit
import gc
import os
import re
import signal
import socket
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from querylearn_schemas.protocol.bodies import NAME_PATTERN

from ..settings import Settings, default_database, stored_token
from .shared import data_option, database_errors, database_option

if TYPE_CHECKING:
    from ..served.boxes import HostedBox

Hosted = dict[str, tuple[str, Path]]  # the name and file of each black box, by its target's id

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LOCAL_RATE = 5000
_MIN_EXPOSED_TOKEN = 16
_GRACE_SECONDS = 20  # after SIGTERM, beside the solver's time limit
_SWITCH_SECONDS = 0.0001  # beside a busy thread, a small query waits this long after each system call


def _named_file(given: str) -> tuple[str, Path]:
    name, _, file = given.partition("=")
    if not (re.fullmatch(NAME_PATTERN, name) and file):
        raise click.BadParameter(
            f"expected NAME=FILE, with a name of letters, digits, _, . and -, got {given!r}"
        )
    return name, Path(file)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 is any free port."
)
@data_option
@database_option
@click.option("--demo", is_flag=True, help="Add a few public targets to try.")
@click.option(
    "--box",
    "boxes",
    multiple=True,
    metavar="NAME=FILE",
    callback=lambda _, __, given: dict(map(_named_file, given)),
    help="Host the black box that FILE describes, as a private target that answers only MQ. May be repeated.",
)
@click.option(
    "--workers", type=click.IntRange(1), default=1, help="Server processes. Several need PostgreSQL."
)
@click.option("--proxies", type=click.IntRange(0), default=0, help="How many reverse proxies stand in front.")
@click.option(
    "--solver-seconds",
    type=click.FloatRange(0.01, 3600),
    default=Settings.solver_seconds,
    show_default=True,
    help="The time limit of one EQ or SQ.",
)
@click.option(
    "--visitor-rate",
    type=click.FloatRange(0.01),
    help=f"Requests a second from one address without a token.  [default: {Settings.visitor_rate}, "
    f"or {_LOCAL_RATE} on loopback with no proxy]",
)
@click.option(
    "--quota",
    type=click.FloatRange(0, min_open=True),
    default=Settings.quota,
    show_default=True,
    help="MiB of attempts and logs that one participant or team may store.",
)
@click.option("--log", help="The request log, or - for standard error.  [default: DATA/requests.log]")
def serve(
    host: str,
    port: int,
    data: Path,
    database: str | None,
    demo: bool,
    boxes: dict[str, Path],
    workers: int,
    proxies: int,
    solver_seconds: float,
    visitor_rate: float | None,
    quota: float,
    log: str | None,
) -> None:
    """Run the oracle server.

    The organiser's token is QUERYLEARN_ADMIN_TOKEN, or else is made once and kept in DATA/admin-token.
    """
    data.mkdir(0o700, parents=True, exist_ok=True)
    local = host in _LOOPBACK and not proxies
    given = os.environ.get("QUERYLEARN_ADMIN_TOKEN", "").strip()
    token = given or stored_token(data / "admin-token")
    if not local and len(token) < _MIN_EXPOSED_TOKEN:
        raise click.UsageError(
            f"beyond loopback, the organiser's token needs {_MIN_EXPOSED_TOKEN} characters"
        )
    rate = visitor_rate or (_LOCAL_RATE if local else Settings.visitor_rate)
    with open(
        2 if log == "-" else log or data / "requests.log", "ab", buffering=0, closefd=log != "-"
    ) as file:
        settings = Settings(
            database or default_database(data), token, solver_seconds, rate, proxies, quota, file
        )
        hosted = _prepare(settings, demo, boxes, workers)
        _run(
            settings,
            hosted,
            host,
            port,
            workers,
            "QUERYLEARN_ADMIN_TOKEN" if given else str(data / "admin-token"),
        )


def _prepare(settings: Settings, demo: bool, boxes: dict[str, Path], workers: int) -> Hosted:
    from .. import demo_targets
    from ..backend import Backend
    from ..oracles import catalogue

    backend = Backend(settings, patient=True)
    if workers > 1 and backend.database.is_sqlite:
        raise click.UsageError("several workers need --database postgresql://…; SQLite serves one process")
    with database_errors():
        backend.prepare()
        if demo:
            demo_targets.install(backend)
        hosted = {
            catalogue.add_box(backend, _open_box(*box, os.getpid()).description): box for box in boxes.items()
        }
    backend.database.close()
    return hosted


@cache
def _open_box(name: str, file: Path, pid: int) -> "HostedBox":
    """Once in each process, since a worker cannot use the threads and programs of its parent's box."""
    from querylearn.boxes import read_box

    from ..served.boxes import HostedBox

    atexit.register((box := read_box(file)).close)
    return HostedBox(name, box)


def _run(settings: Settings, hosted: Hosted, host: str, port: int, workers: int, token_place: str) -> None:
    from .. import metrics, serving
    from ..app import create_app
    from ..backend import Backend

    def make_server(listener: socket.socket) -> serving.Server:
        app = create_app(backend := Backend(settings))
        backend.oracles.boxes |= {target: _open_box(*box, os.getpid()) for target, box in hosted.items()}
        gc.freeze()  # or reading a large hypothesis has the collector walk every library's objects
        sys.setswitchinterval(_SWITCH_SECONDS)
        server = serving.Server(app, listener, settings.proxies)
        server.on_refusal = backend.metrics.refused
        return server

    listener, url = serving.listen(host, port)
    stop, grace = threading.Event(), settings.solver_seconds + _GRACE_SECONDS
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    click.echo(f"Listening on {url}\nThe organiser's token is in {token_place}\nTry: curl {url}")
    if workers > 1:
        with metrics.shared_between_workers() as forget:
            serving.run_workers(make_server, listener, workers, grace, forget)
    else:
        with suppress(KeyboardInterrupt):
            make_server(listener).run(lambda: not stop.is_set(), grace)
