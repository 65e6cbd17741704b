"""The entries of a transcript, which are the same in a server's log and in a local file."""

from typing import NamedTuple

from ..protocol.documents import EntrySchema
from ..protocol.errors import InvalidInput
from ..protocol.fields import Json, load
from .oracle import Example


class Entry(NamedTuple):
    kind: str
    examples: list[Example]  # every labelled point that the answer gave
    hypothesis: Json = None
    positive: bool = False
    undecided: bool = False
    unspecified: tuple[int, ...] = ()  # the positions in `examples` that lie outside `care`

    @property
    def accepted(self) -> bool:
        return self.kind in ("eq", "sq") and not self.examples and not self.undecided


_SCHEMA = EntrySchema()
_NEEDS = {"mq": ("points", "values"), "examples": ("examples",)}


def read_entry(data: Json) -> Entry:
    read = load(_SCHEMA, data, "exclude")
    kind = read["kind"]
    if read.get("undecided"):
        return Entry(kind, [], read.get("hypothesis"), undecided=True)
    for field in _NEEDS.get(kind, ("counterexample",) if read.get("counterexample") else ("hypothesis",)):
        if field not in read:
            raise InvalidInput(f"an entry of kind {kind} needs this field", field)
    if kind == "mq":
        if len(read["points"]) != len(read["values"]):
            raise InvalidInput("expected one value for each point", "values")
        examples = list(map(Example, read["points"], read["values"]))
        return Entry(kind, examples, unspecified=tuple(read.get("unspecified", ())))
    if kind != "examples" and "counterexample" not in read:
        raise InvalidInput("expected a counterexample, or null for yes", "counterexample")
    given = read["examples"] if kind == "examples" else filter(None, [read["counterexample"]])
    return Entry(kind, [Example(**e) for e in given], read.get("hypothesis"), read.get("positive", False))
