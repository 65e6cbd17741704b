"""The one way in: choose a reader, run it, and hold its target to the limits."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, NamedTuple

from ..model.description import read_description
from ..model.target import Target
from ..protocol.errors import InvalidInput
from ..protocol.fields import load, parse_json
from .aiger import read_aiger
from .bnet import looks_like_network, read_bnet
from .bounds import check_concept
from .dimacs import read_dimacs
from .options import ReadOptionsSchema
from .pla.reader import read_pla
from .report import Notes, Report
from .rules import read_rules
from .tables import read_table
from .text import decode, unpack


class Imported(NamedTuple):
    target: Target
    report: Report


def _read_json(text: str, notes: Notes) -> Target:
    return Target.from_json(parse_json(text))


_READERS: dict[str, Callable[..., Target]] = {
    "json": _read_json,
    "table": read_table,
    "rules": read_rules,
    "pla": read_pla,
    "bnet": read_bnet,
    "dimacs": read_dimacs,
    "aiger": read_aiger,
}
_SUFFIXES = {
    ".json": "json",
    ".csv": "table",
    ".tsv": "table",
    ".rules": "rules",
    ".pla": "pla",
    ".bnet": "bnet",
    ".cnf": "dimacs",
    ".dimacs": "dimacs",
    ".aag": "aiger",
    ".aig": "aiger",
}
_SIGNS = {  # tried in this order on the start of a file whose name says nothing
    "json": rb"\A\s*\{",
    "aiger": rb"^[ \t]*a[ai]g[ \t]+\d+[ \t]+\d",
    "pla": rb"^[ \t]*\.(?:i|mv)[ \t]+\d",
    "dimacs": rb"^[ \t]*p[ \t]+w?cnf\b",
    "rules": rb"^[ \t]*(?:if\b[^,;\t\n]{1,999}(?:\bthen\b|->|=>|:)|variables:|[\w.`]+ *=[^,;\t\n]+$)",
}
_SNIFFED = 2**16


def read_target(
    data: bytes, filename: str | None = None, format: str | None = None, **options: Any
) -> Imported:
    """Read a target file of any format. The options are those of `ReadOptionsSchema`; None means unset."""
    given = {key: value for key, value in {"format": format, **options}.items() if value is not None}
    options = load(ReadOptionsSchema(), given)
    data = unpack(data)
    format = options.pop("format", None) or _format_of(data, filename)
    if options and format != "table":
        raise InvalidInput(
            f"this option is for decision tables, and the file is {format}", next(iter(options))
        )
    notes = Notes()
    target = _READERS[format](data if format == "aiger" else decode(data), notes, **options)
    if format != "json":
        read_description({"variables": list(target.variables), "outputs": target.outputs.to_json()})
        for concept in filter(None, (target.concept, target.care)):
            check_concept(concept)
    return Imported(target, Report(**vars(notes), format=format, target=target))


def _format_of(data: bytes, filename: str | None) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InvalidInput("this is a workbook or an archive; save the table as CSV UTF-8")
    if known := _SUFFIXES.get(PurePath((filename or "").lower().removesuffix(".gz")).suffix):
        return known
    start = data[:_SNIFFED].removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
    found = (name for name, sign in _SIGNS.items() if re.search(sign, start, re.IGNORECASE | re.MULTILINE))
    return next(found, None) or ("bnet" if looks_like_network(start.decode(errors="replace")) else "table")
