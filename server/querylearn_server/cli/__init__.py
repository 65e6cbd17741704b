"""The `querylearn-server` command."""

from importlib.util import find_spec

import click

from querylearn.cli.shared import Group

from .backups import backup, restore
from .demo import demo
from .serve import serve

_EXTRA = ("flask", "sqlalchemy", "waitress")  # any one of these may be installed for another reason


@click.group(cls=Group, commands=[serve, demo, backup, restore])
@click.version_option(package_name="querylearn")
def main() -> None:
    """Serve hidden functions to learners."""
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        advice = "install the server extra, with pip install '.[server]' in a clone"
        raise click.ClickException(f"{missing[0]} is missing: {advice}")
