"""Questions about a target file or a saved hypothesis. They need no server."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .files import file_argument, reader_options
from .shared import Verdict, echo_json, json_option

if TYPE_CHECKING:
    from querylearn_schemas.model.target import Target

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _load(file: Path, options: dict[str, Any]) -> "Target":
    from ..files import read

    try:
        return read(file, **options).target
    except ValueError as error:
        raise click.ClickException(f"{file}: {error}") from None


@click.command(cls=Verdict)
@click.argument("old", type=_FILE)
@click.argument("new", type=_FILE)
@reader_options
@json_option
def diff(old: Path, new: Path, as_json: bool, **options: Any) -> None:
    """List every region in which two files differ. Exits 0 if equal, 1 if not, and 2 on an error."""
    from .. import analysis

    found = analysis.diff(_load(old, options), _load(new, options))
    if as_json:
        echo_json(found.to_json())
    else:
        click.echo(found)
    sys.exit(0 if found.equal else 1)


@click.command()
@file_argument
@click.argument("case", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--when", metavar="[OUTPUT=]VALUE", help="List the conditions under which this value occurs.")
@reader_options
@json_option
def explain(file: Path, case: tuple[str, ...], when: str | None, as_json: bool, **options: Any) -> None:
    """Tell which inputs matter; or for a case, what forces its value and what would change it."""
    from .. import analysis
    from ..analysis.columns import read_outcome
    from .points import from_words

    if case and when is not None:
        raise click.UsageError("give either a case or --when")
    explanation = analysis.explain(target := _load(file, options))
    if case:
        first, *more = from_words(case, target.inputs)
        if more:
            raise click.UsageError("give one case")
        reason = explanation.why(first)
        data, text = reason.to_json, reason.__str__
    elif when is not None:
        conditions = explanation.when(*read_outcome(when, target))
        data, text = (
            lambda: {"conditions": conditions},
            lambda: "\n".join(conditions) or "That value never occurs.",
        )
    else:
        data, text = lambda: {"inputs": [one._asdict() for one in explanation.inputs()]}, explanation.__str__
    if as_json:
        echo_json(data())
    else:
        click.echo(text())


@click.command()
@file_argument
@click.argument("destination", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--to", type=click.Choice(["csv", "pytest"]), help="By default, pytest if DESTINATION ends in .py."
)
@click.option("--function", metavar="MODULE:FUNCTION", help="What pytest checks. By default, FILE itself.")
@reader_options
def tests(file: Path, destination: Path | None, to: str | None, function: str | None, **options: Any) -> None:
    """Write a small set of cases that reaches every rule and both sides of every threshold."""
    from .. import analysis

    to = to or ("pytest" if function or (destination and destination.suffix == ".py") else "csv")
    if function and to == "csv":
        raise click.UsageError("--function is for pytest")
    if destination and destination.exists() and destination.samefile(file):
        raise click.UsageError("DESTINATION is FILE itself")
    suite = analysis.tests(_load(file, options))
    given = {name: value for name, value in options.items() if value is not None}
    text = (
        suite.csv()
        if to == "csv"
        else suite.pytest(function=function)
        if function
        else suite.pytest(file=file, **given)
    )
    if destination:
        destination.write_text(text, encoding="utf-8", newline="")
        click.echo(f"Wrote {len(suite):,} cases to {destination}", err=True)
    else:
        click.echo(text.encode(), nl=False)
