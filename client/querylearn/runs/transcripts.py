"""Local transcript files: JSON Lines, a header and then one entry for each answer, written as it arrives."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from querylearn_schemas.model.oracle import Oracle
from querylearn_schemas.protocol.errors import InvalidInput, within
from querylearn_schemas.protocol.fields import Json, parse_json

_FORMAT = {"format": "querylearn-transcript", "version": 1}


def _header(oracle: Oracle) -> dict[str, Json]:
    described = oracle.description.describe() | {"instance": oracle.instance}
    return {**_FORMAT, **{key: described.get(key) for key in ("name", "variables", "outputs", "instance")}}


def read_transcript(path: str | Path, oracle: Oracle | None = None) -> list[Json]:
    """The entries of a file. A last line that a crash cut short is left out."""
    header, *lines = Path(path).read_bytes().split(b"\n")
    with within(str(path)):
        found = parse_json(header)
        if type(found) is not dict or not _FORMAT.items() <= found.items():
            raise InvalidInput("not a querylearn transcript of version 1")
        if oracle and found != _header(oracle):
            raise InvalidInput("this transcript is of another target; use another file")
        return [parse_json(line) for line in lines[:-1] if line.strip()]


@contextmanager
def appending(path: Path, oracle: Oracle) -> Iterator[tuple[list[Json], Callable[[Json], None]]]:
    """The entries that a file holds already, if it exists, and a function that adds one."""
    with path.open("a+b", buffering=0) as file:

        def write(entry: Json) -> None:
            file.write(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE))

        if not file.tell():
            write(_header(oracle))
        entries = read_transcript(path, oracle)
        file.truncate(path.read_bytes().rfind(b"\n") + 1)
        yield entries, write
