"""Rows of the log as a transcript's entries."""

from collections.abc import Iterable

import orjson

from querylearn_schemas.model.description import Description

from .packing import unpack
from .queries import QUERIES

_PAGE_BYTES = 2**20


def page(description: Description, rows: Iterable[tuple[str, bytes, bytes]]) -> list[dict[str, bytes]]:
    """The JSON of each field of the first rows (kind, question, answer), until a page is full."""
    entries, total = [], 0
    for kind, question, stored in rows:
        fields = QUERIES[kind].asked(question, description)
        if not stored:
            fields |= {"undecided": True, "pending": True}
        elif "undecided" in (answer := orjson.loads(unpack(stored))):
            fields["undecided"] = True
        else:
            fields |= QUERIES[kind].answered(answer)
        if fields.get("examples"):
            del fields["count"]
        entries.append({name: orjson.dumps(value) for name, value in fields.items()})
        if (total := total + sum(map(len, entries[-1].values()))) >= _PAGE_BYTES:
            break
    return entries
