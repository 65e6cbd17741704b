"""The few statements that every query runs, sent straight to the driver.

SQLAlchemy still writes the SQL, once for each database, and keeps the pool. What is left out is its work on
each execution, which costs several times what SQLite takes to run the statement.
"""

from collections import namedtuple
from typing import Any, Self

from sqlalchemy import Connection, PoolProxiedConnection
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError

from .database import Database

_DIALECTS = {True: sqlite.dialect(paramstyle="named"), False: postgresql.psycopg.dialect()}  # type: ignore[no-untyped-call]


class Statement:
    """All its values are named parameters. Its columns are text, bytes and numbers, and it gives one row."""

    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self._sql: dict[bool, str] = {}
        self.row: Any = namedtuple("row", statement.exported_columns.keys())  # type: ignore[misc]

    def run(self, db: "Direct | Connection", **values: Any) -> Any:
        """The statement's row, or None."""
        if isinstance(db, Connection):
            result = db.execute(self._statement, values)
            return result.first() if result.returns_rows else None
        if (is_sqlite := db.database.is_sqlite) not in self._sql:
            self._sql[is_sqlite] = str(self._statement.compile(dialect=_DIALECTS[is_sqlite]))
        db.cursor.execute(self._sql[is_sqlite], values)
        rows = db.cursor.fetchall() if self.row._fields else None
        return self.row._make(rows[0]) if rows else None

    def read(self, database: Database, **values: Any) -> Any:
        with Direct(database) as db:
            return self.run(db, **values)


class Direct:
    """A block like that of `Database.read` or `Database.write`, with the same errors."""

    def __init__(self, database: Database, write: bool = False) -> None:
        self.database, self._write = database, write

    def __enter__(self) -> Self:
        self._connection: PoolProxiedConnection | None = None
        if self._write and self.database.is_sqlite:
            self.database.turn.acquire()
        try:
            self._connection = self.database.borrow()
            self.cursor = self._connection.cursor()
            if self._write:
                self.cursor.execute(self.database.begin)
        except BaseException as error:
            self._end(error)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            if self._write and error is None:
                self.cursor.execute("COMMIT")
        except BaseException as failure:
            error = failure
            raise
        finally:
            self._end(error)

    def _end(self, error: BaseException | None) -> None:
        database = self.database
        if self._connection is not None:
            database.give_back(self._connection, error)
        if self._write and database.is_sqlite:
            database.turn.release()
        if error and isinstance(error, base := database.engine.dialect.loaded_dbapi.Error):
            raise DBAPIError.instance(None, None, error, base) from None
