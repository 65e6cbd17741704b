"""Checking a transcript against a revealed target, with no trust in the server."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path

from querylearn_schemas.model.concepts import load_concept
from querylearn_schemas.model.oracle import Oracle
from querylearn_schemas.model.points import from_string
from querylearn_schemas.model.target import Target
from querylearn_schemas.model.transcript import Entry, read_entry
from querylearn_schemas.protocol.commitments import RevealSchema, commitment
from querylearn_schemas.protocol.errors import InvalidInput, Undecided, within
from querylearn_schemas.protocol.fields import Json, load, parse_json

from .oracles.http import Http
from .oracles.remote import Remote
from .runs.transcripts import read_transcript

Prover = Callable[[Target], Oracle]


@dataclass
class Audit:
    """`unproved` counts each "yes" that was not rechecked: there was no solver, or it ran out of time."""

    commitment: str
    values: int = 0
    counterexamples: int = 0
    proved: int = 0
    unproved: int = 0
    faults: list[str] = field(default_factory=list)


def fetch_record(attempt_url: str, token: str | None = None) -> dict[str, Json]:
    """An attempt's transcript with its revealed target: all that `verify` needs."""
    http = Http(attempt_url, token)
    reveal, attempt = http.get("/reveal"), Remote(http)
    return {**reveal, "commitment": attempt.info.get("commitment"), "entries": list(attempt.log())}


def read_record(path: Path, reveal: Path | None = None) -> Json:
    """A saved record; or a transcript file that `learn` wrote, with the saved reply of `/reveal`."""
    with within(str(reveal or path)):
        if type(record := parse_json((reveal or path).read_bytes())) is not dict:
            raise InvalidInput("expected an object with a commitment, a salt and a target")
    return record | {"entries": read_transcript(path)} if reveal else record


def installed_prover() -> Prover | None:
    """The exact teacher of the `server` extra, if that is installed."""
    for entry in entry_points(group="querylearn.teachers"):
        try:
            prover: Prover = entry.load()
        except ImportError:
            continue
        return prover
    return None


def verify(record: Json, promised: str | None = None, prover: Prover | None = None) -> Audit:
    """Check every answer. `promised` is the commitment as it was seen when the attempt started."""
    reveal = load(RevealSchema(), record, "exclude")
    if type(entries := record.get("entries")) is not list:
        raise InvalidInput("expected the list of a transcript's entries", "entries")
    with within("target"):
        target = Target.from_json(reveal["target"])
    audit = Audit(promised or reveal["commitment"])
    if commitment(reveal["salt"], reveal["target"]) != audit.commitment.lower():
        audit.faults.append("the revealed target is not the one that was committed to")
    teacher = prover and prover(target)
    for i, data in enumerate(entries):
        with within("entries", i):
            entry = read_entry(data)
            faults = [*_values(entry, target, audit), *_comparison(entry, target, teacher, audit)]
        audit.faults += [f"entry {i + 1} ({entry.kind}): {fault}" for fault in faults]
    return audit


def _values(entry: Entry, target: Target, audit: Audit) -> Iterable[str]:
    audit.values += len(entry.examples)
    lattice, truths = target.outputs, target.values([point for point, _ in entry.examples])
    for (point, value), truth in zip(entry.examples, truths, strict=True):
        if lattice.load(value) != lattice.load(truth):
            yield f"the value at {point} is {truth!r}, not {value!r}"
        elif entry.positive and lattice.load(value) == lattice.bottom:
            yield f"{point} is not a positive example"


def _comparison(entry: Entry, target: Target, teacher: Oracle | None, audit: Audit) -> Iterable[str]:
    """A local transcript leaves out refuted hypotheses, so only their counterexamples' values count."""
    if entry.hypothesis is None or entry.kind not in ("eq", "sq"):
        return
    with within("hypothesis"):
        hypothesis = load_concept(entry.hypothesis, target.variables, target.outputs)
    if not entry.accepted:
        audit.counterexamples += 1
        point = entry.examples[0].point
        if not target.refutes(entry.kind, hypothesis, from_string(point, target.n)):
            yield f"{point} is no counterexample to the hypothesis"
        return
    try:
        if teacher is None:
            audit.unproved += 1
        elif wrong := teacher.compare("eq" if entry.kind == "eq" else "sq", hypothesis):
            yield f"the answer was yes, but the hypothesis fails at {wrong.point}"
        else:
            audit.proved += 1
    except Undecided:
        audit.unproved += 1
