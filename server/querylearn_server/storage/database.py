"""Connections and transactions, on SQLite and PostgreSQL alike.

A read is one statement outside any transaction. A write is on the disk when its block ends.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import (
    URL,
    Connection,
    Double,
    PoolProxiedConnection,
    Row,
    create_engine,
    event,
    make_url,
    select,
)
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from querylearn_schemas.protocol.errors import InvalidInput

from ..settings import THREADS, sqlite_address

Record = Row[*tuple[Any, ...]]

_POSTGRESQL_CONNECTIONS = 8  # for each process; the default server allows 100 in all
_SETUP_LOCK = 0x716C


class _Clock(FunctionElement[float]):
    type = Double()
    inherit_cache = True


@compiles(_Clock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(_Clock, "postgresql")
def _postgresql_clock(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


NOW = _Clock()  # the database's clock, so that every host agrees on a deadline


def now(db: Connection) -> float:
    return db.execute(select(NOW)).scalar_one()


class Database:
    def __init__(self, address: str) -> None:
        self.url = _read_url(address)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = create_engine(
            self.url,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            pool_size=THREADS if self.is_sqlite else _POSTGRESQL_CONNECTIONS,
            max_overflow=-1 if self.is_sqlite else 0,
            pool_use_lifo=True,
            json_deserializer=orjson.loads,
            connect_args={"timeout": 30} if self.is_sqlite else {"connect_timeout": 5},
        )
        event.listen(self.engine, "connect", self._configure)
        self.begin = "BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN ISOLATION LEVEL READ COMMITTED"
        # SQLite's own wait for a lock is a series of ever longer sleeps.
        self.turn = threading.Lock()
        self._spare: list[PoolProxiedConnection] = []

    @classmethod
    def at(cls, path: Path) -> "Database":
        return cls(sqlite_address(path))

    def _configure(self, connection: Any, _: object) -> None:
        if self.is_sqlite:
            connection.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON"
            )
        else:
            # A host that vanishes in mid-transaction must not keep an attempt locked.
            connection.execute("SET idle_in_transaction_session_timeout = '60s'")
            connection.execute(
                "SELECT set_config('synchronous_commit', 'on', false)"
                " WHERE current_setting('synchronous_commit') = 'off'"
            )

    def read(self) -> Connection:
        return self.engine.connect()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Several reads of one moment's state. Writers go on meanwhile."""
        with self.engine.connect() as db:
            db.exec_driver_sql("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.turn if self.is_sqlite else nullcontext(), self.engine.connect() as db:
            db.exec_driver_sql(self.begin)
            yield db
            db.commit()

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """A write that waits for every other of its kind: for an organiser's rare changes."""
        with self.write() as db:
            if not self.is_sqlite:
                db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SETUP_LOCK})")
            yield db

    def borrow(self) -> PoolProxiedConnection:
        """A driver's connection. SQLite's are never lost or scarce, so they need not go by the pool."""
        try:
            return self._spare.pop()
        except IndexError:
            return self.engine.raw_connection()

    def give_back(self, connection: PoolProxiedConnection, error: Any) -> None:
        if error is None and self.is_sqlite:
            self._spare.append(connection)
            return
        if error is not None and self.engine.dialect.is_disconnect(error, connection, None):
            connection.invalidate()
            self.engine.dispose()  # the other connections have been lost too
        connection.close()  # which rolls back whatever is not committed

    def migrate(self) -> None:
        from alembic import command, config

        settings = config.Config()
        settings.set_main_option("script_location", "querylearn_server.storage:migrations")
        if self.is_sqlite:
            Path(str(self.url.database)).touch(0o600)  # its journal files take the same mode
        with self.exclusive() as settings.attributes["connection"]:
            command.upgrade(settings, "head")

    def close(self) -> None:
        while self._spare:
            self._spare.pop().close()
        self.engine.dispose()


def _read_url(address: str) -> URL:
    try:
        url = make_url(address)
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return url.set(drivername="postgresql+psycopg")
        if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
    except (ArgumentError, ValueError):
        pass
    raise InvalidInput("expected postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE", "database")
