"""Running a learner: `learn`, `interview` and `learners`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..learners import DEFAULT, LEARNERS
from .shared import (
    budget_option,
    echo_json,
    json_option,
    look_here_for,
    oracle_argument,
    pairs,
    start,
    usage_text,
    weight_option,
)

if TYPE_CHECKING:
    from ..runs.result import Progress, Result

NOT_EXACT = 3  # the exit status of a run that stopped early

_learner_option = click.option(
    "--learner", default=DEFAULT, show_default=True, help="A built-in learner's name, or module:function."
)
_output_option = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Save the hypothesis, in the format that the file's ending names.",
)


@click.command()
@oracle_argument
@_learner_option
@click.option(
    "--option", "options", multiple=True, callback=pairs, metavar="NAME=VALUE", help="For the learner."
)
@budget_option
@weight_option
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same run.")
@click.option(
    "--transcript",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Record the answers in this file, and resume from those that it holds.",
)
@_output_option
@json_option
def learn(oracle: str, options: dict[str, Any], output: Path | None, as_json: bool, **settings: Any) -> None:
    """Learn the target behind ORACLE, and print it.

    With a token, a target's URL starts an attempt; an attempt's URL resumes it. The exit status is 3 if a
    budget, an undecided query or Ctrl-C stopped the run, and the best hypothesis so far is printed.
    """
    import querylearn as ql

    if taken := options.keys() & {"progress", "resume", *settings}:
        raise ql.InvalidInput(f"{min(taken)} is not an option of a learner")
    look_here_for(settings["learner"])
    connection = start(oracle)
    with _live_progress() as progress:
        result = ql.learn(connection, progress=progress, **(options | settings))
    _report(result, output, as_json, oracle=connection.url)


@click.command()
@click.argument("variables", nargs=-1, required=True)
@click.option(
    "--outputs", type=click.Choice(["labels", "boolean", "numbers"]), default="labels", show_default=True
)
@click.option("--epsilon", default=0.1, show_default=True, help="The error allowed, when EQ is sampled.")
@click.option("--delta", default=0.1, show_default=True, help="The chance allowed of a larger error.")
@_learner_option
@_output_option
def interview(variables: tuple[str, ...], learner: str, output: Path | None, **settings: Any) -> None:
    """Learn a rule from you: name its yes/no VARIABLES, then answer cases."""
    import querylearn as ql

    _report(ql.learn(ql.Person(variables, **settings), learner), output, as_json=False)


@click.command()
def learners() -> None:
    """List the built-in learners."""
    formatter = click.HelpFormatter()
    formatter.write_dl([(name, entry.summary) for name, entry in LEARNERS.items()])
    click.echo(formatter.getvalue(), nl=False)


@contextmanager
def _live_progress() -> Iterator[Callable[["Progress"], None]]:
    """A spinner on a terminal; elsewhere a line every five seconds."""
    from rich.console import Console

    console, due = Console(stderr=True), 5.0
    with console.status("Learning") as spinner:

        def show(progress: "Progress") -> None:
            nonlocal due
            if console.is_terminal:
                spinner.update(f"Learning: {usage_text(progress.usage)}")
            elif progress.seconds >= due:
                due = progress.seconds + 5
                click.echo(f"Learning: {usage_text(progress.usage)}", err=True)

        yield show


def _report(result: "Result", output: Path | None, as_json: bool, **extra: str) -> None:
    verdict = "Exact" if result.exact else f"Not exact ({result.reason or result.status})"
    click.echo(
        f"{verdict}: {result.learner} used {usage_text(result.usage)} in {result.seconds:.2f} s", err=True
    )
    if as_json:
        echo_json(result.to_json() | extra)
    else:
        for name, finding in result.findings.items():
            click.echo(f"{name}: {finding}", err=True)
        click.echo(str(result.hypothesis))
    if output:
        result.hypothesis.save(output)
    if not result.finished:
        sys.exit(NOT_EXACT)
