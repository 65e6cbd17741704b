"""Single queries: `mq`, `eq`, `sq` and `examples`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from .shared import Verdict, echo_json, json_option, oracle_argument, start

if TYPE_CHECKING:
    from querylearn_schemas.model.oracle import HypothesisLike
    from querylearn_schemas.protocol.fields import Json

    from ..oracles.remote import Connection


T = TypeVar("T")


def _probe(url: str, query: Callable[["Connection"], T]) -> T:
    """A public target is asked directly. A private one needs an attempt."""
    import querylearn as ql

    with suppress(ql.NotFound):
        return query(ql.connect(url, attempt=False))
    return query(start(url))


def _text(value: "Json") -> str:
    import json

    return value if isinstance(value, str) and value.isprintable() else json.dumps(value)


@click.command()
@oracle_argument
@click.argument("points", nargs=-1)
@json_option
def mq(oracle: str, points: tuple[str, ...], as_json: bool) -> None:
    """Ask for the values at POINTS, which are bit strings. With none, read them from standard input."""
    asked = list(points) or sys.stdin.read().split()
    values = _probe(oracle, lambda connection: connection.mq(asked))
    if as_json:
        echo_json({"values": values})
    else:
        click.echo("".join(f"{p} {_text(v)}\n" for p, v in zip(asked, values, strict=True)), nl=False)


@click.command()
@oracle_argument
@click.argument("count", type=click.IntRange(1), default=10)
@click.option("--positive", is_flag=True, help="Only points whose value is not bottom.")
@json_option
def examples(oracle: str, count: int, positive: bool, as_json: bool) -> None:
    """Ask for COUNT random labelled points."""
    drawn = _probe(oracle, lambda connection: connection.examples(count, positive))
    if as_json:
        echo_json({"examples": [example._asdict() for example in drawn]})
    else:
        click.echo("".join(f"{point} {_text(value)}\n" for point, value in drawn), nl=False)


def _hypothesis(text: str) -> "HypothesisLike":
    import os

    import querylearn as ql
    from querylearn_schemas.protocol.fields import parse_json

    if os.path.isfile(text):
        content = Path(text).read_bytes()
        if not content.lstrip().startswith(b"{"):
            return ql.load(text)
    elif text.lstrip().startswith("{"):
        content = text.encode()
    else:
        return text
    data = parse_json(content)
    if "concept" in data:
        return ql.Target.from_json(data)
    hypothesis: HypothesisLike = data.get("hypothesis", data)  # as `learn --json` prints it, or a concept
    return hypothesis


def _comparison(kind: str, verdict: str, summary: str) -> click.Command:
    details = """HYPOTHESIS is an expression, a concept's JSON, or a file.

    The exit status is 0 for yes, 1 for no, and 2 for an error."""

    @click.command(kind, Verdict, help=f"{summary} {details}")
    @oracle_argument
    @click.argument("hypothesis")
    @json_option
    def command(oracle: str, hypothesis: str, as_json: bool) -> None:
        guess = _hypothesis(hypothesis)
        names, found = _probe(oracle, lambda to: (to.variables, getattr(to, kind)(guess)))
        if as_json:
            echo_json({verdict: found is None} | ({"counterexample": found._asdict()} if found else {}))
        elif found is None:
            click.echo("yes")
        else:
            ones = [name for name, bit in zip(names, found.point, strict=True) if bit == "1"]
            click.echo(f"no: at {found.point} the target is {_text(found.value)}")
            click.echo(f"true there: {', '.join(ones) or 'no variable'}")
        sys.exit(1 if found else 0)

    return command


eq = _comparison("eq", "equivalent", "Ask whether HYPOTHESIS equals the target.")
sq = _comparison("sq", "superset", "Ask whether HYPOTHESIS is everywhere at or above the target.")
