"""Single queries: `mq`, `eq`, `sq` and `examples`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .shared import Verdict, echo_json, json_option, locate, start

if TYPE_CHECKING:
    from querylearn_schemas.model.oracle import HypothesisLike, Oracle

_oracle_argument = click.argument("oracle")


def _probe(oracle: str, query: Callable[["Oracle"], Any]) -> tuple["Oracle", Any]:
    """A file is asked in process, and a public target directly. A private one needs an attempt."""
    import querylearn as ql

    from ..oracles.teachers import as_oracle

    asked: Oracle
    if isinstance(place := locate(oracle), Path):
        return (asked := ql.Metered(as_oracle(ql.load(place)))), query(asked)
    with suppress(ql.NotFound):
        return (asked := ql.connect(place, attempt=False)), query(asked)
    return (asked := start(place)), query(asked)


@click.command()
@_oracle_argument
@click.argument("points", nargs=-1)
@json_option
def mq(oracle: str, points: tuple[str, ...], as_json: bool) -> None:
    """Ask for the values at POINTS: NAME=VALUE for each input, JSON objects, or bit strings.

    With none, read them from standard input, as bit strings, JSON, or CSV with the inputs' names on top.
    """
    from .points import from_text, from_words, labelled_text

    piped = cache(sys.stdin.buffer.read)

    def ask(to: "Oracle") -> Any:
        to.require("mq")
        asked = from_words(points, to.inputs) if points else from_text(piped(), to.inputs)
        return asked, *to.membership(asked)

    to, (asked, values, unspecified) = _probe(oracle, ask)
    if as_json:
        echo_json({"values": values} | ({"unspecified": unspecified} if unspecified else {}))
        return
    lines = [labelled_text(point, value, to.inputs) for point, value in zip(asked, values, strict=True)]
    for position in unspecified:
        lines[position] += " (unspecified)"
    click.echo("".join(f"{line}\n" for line in lines), nl=False)


@click.command()
@_oracle_argument
@click.argument("count", type=click.IntRange(1), default=10)
@click.option("--positive", is_flag=True, help="Only points whose value is not bottom.")
@json_option
def examples(oracle: str, count: int, positive: bool, as_json: bool) -> None:
    """Ask for COUNT random labelled points."""
    from .points import labelled_text

    to, drawn = _probe(oracle, lambda to: to.examples(count, positive))
    if as_json:
        echo_json({"examples": [example._asdict() for example in drawn]})
    else:
        click.echo("".join(f"{labelled_text(point, value, to.inputs)}\n" for point, value in drawn), nl=False)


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
    @_oracle_argument
    @click.argument("hypothesis")
    @json_option
    def command(oracle: str, hypothesis: str, as_json: bool) -> None:
        from .points import point_text, value_text

        guess = _hypothesis(hypothesis)
        to, found = _probe(oracle, lambda to: getattr(to, kind)(guess))
        if as_json:
            echo_json({verdict: found is None} | ({"counterexample": found._asdict()} if found else {}))
        elif found is None:
            click.echo("yes")
        else:
            click.echo(f"no: at {point_text(found.point, to.inputs)} the target is {value_text(found.value)}")
            if not to.inputs.typed:
                ones = [name for name, bit in zip(to.variables, found.point, strict=True) if bit == "1"]
                click.echo(f"true there: {', '.join(ones) or 'no variable'}")
        sys.exit(1 if found else 0)

    return command


eq = _comparison("eq", "equivalent", "Ask whether HYPOTHESIS equals the target.")
sq = _comparison("sq", "superset", "Ask whether HYPOTHESIS is everywhere at or above the target.")
