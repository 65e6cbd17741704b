"""`querylearn-server backup` and `restore`."""

from contextlib import closing
from pathlib import Path

import click

from ..settings import default_database
from .shared import data_option, database_errors, database_option


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_option
@database_option
def backup(file: Path, data: Path, database: str | None) -> None:
    """Copy the database to FILE, even while the server runs. The file holds every secret target."""
    from ..storage.backup import back_up
    from ..storage.database import Database

    if file.exists():
        raise click.UsageError(f"{file} exists already; choose a new name")
    with database_errors(), closing(Database(database or default_database(data))) as source:
        if source.is_sqlite and not Path(str(source.url.database)).is_file():
            raise click.UsageError(f"there is no database at {source.url.database}; set --data or --database")
        back_up(source, file)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
@database_option
@click.option(
    "--keep-attempts", is_flag=True, help="For a planned move: the server was stopped before the backup."
)
def restore(file: Path, data: Path, database: str | None, keep_attempts: bool) -> None:
    """Fill a new data folder or an empty database from the backup in FILE.

    In a contest that is under way, teams may have learned more since the backup. So unfinished attempts
    are given back, and problems that come from a file are voided.
    """
    from ..contests.repairs import after_restore
    from ..storage import backup
    from ..storage.database import Database

    if not database:
        data.mkdir(0o700, parents=True, exist_ok=True)
    repaired: list[str] = []
    with database_errors(), closing(Database(database or default_database(data))) as destination:
        backup.restore(
            file, destination, None if keep_attempts else lambda db: repaired.extend(after_restore(db))
        )
    for sentence in repaired:
        click.echo(sentence)
