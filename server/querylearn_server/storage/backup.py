"""Backups. One is an SQLite file whichever database it came from, and restores into either."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, delete, exists, insert, inspect, select

from querylearn_schemas.protocol.errors import InvalidInput

from . import contest_tables  # noqa: F401  (they join `metadata`)
from .accounts import ADMIN
from .database import Database
from .tables import accounts, contests, metadata, rates, targets

_ROWS = 500


def back_up(source: Database, path: Path) -> None:
    """Copy one moment's state while the server runs. The file appears only once it is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder, source.snapshot() as db:
        partial = Path(folder, "backup")
        with closing(Database.at(partial)) as copy:
            copy.migrate()
            with copy.write() as destination:
                if _revision(db) != _revision(destination):
                    raise InvalidInput("this database is not one that this version of the server has run on")
                _copy(db, destination)
        partial.replace(path)


def restore(path: Path, database: Database, afterwards: Callable[[Connection], object] | None = None) -> None:
    """Fill an empty database. A backup from an earlier version is brought up to date on the way."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Database.at(Path(shutil.copyfile(path, Path(folder, "backup"))))) as backup,
    ):
        with backup.read() as db:
            if _revision(db) is None:
                raise InvalidInput(f"{path} is not a backup of a querylearn server")
        backup.migrate()
        database.migrate()
        with backup.snapshot() as db, database.exclusive() as destination:
            used = exists(targets.c.id), exists(contests.c.id), exists().where(accounts.c.id != ADMIN.id)
            if any(destination.execute(select(*used)).one()):
                raise InvalidInput("the database holds data already; restore into a new one")
            destination.execute(delete(accounts))
            _copy(db, destination)
            if afterwards:
                afterwards(destination)


def _revision(db: Connection) -> str | None:
    found = inspect(db).has_table("alembic_version")
    return db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() if found else None


def _copy(source: Connection, destination: Connection) -> None:
    for table in metadata.sorted_tables:
        if table is not rates:
            for rows in source.execute(select(table).execution_options(yield_per=_ROWS)).partitions():
                destination.execute(insert(table), [row._asdict() for row in rows])
