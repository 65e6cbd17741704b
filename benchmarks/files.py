"""Reading and writing files: time against the least that any reader must do, and what comes back."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

import orjson

import querylearn as ql
from querylearn_schemas.formats import read_target
from querylearn_server import Teacher

from .report import Table, medians

READERS = {"rules": "rules", "tree": "rules", "pla": "pla", "csv": "table"}


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    yield reading(200 if quick else 2000)
    yield rule_tables([100] if quick else [1000, 10_000])
    if corpus:
        yield round_trips(corpus, ["tables"] if quick else ["tables", "pla", "bnet", "dimacs", "aiger"])


def _table(rng: Random, count: int) -> list[str]:
    rows = (rng.choices(["low", "mid", "high"], k=12) + rng.choices(["buy", "hold"]) for _ in range(count))
    return [",".join([*(f"in:c{i}" for i in range(12)), "out:y"]), *map(",".join, rows)]


def _pla(rng: Random, count: int) -> list[str]:
    cubes = ("".join([*rng.choices("01--", k=32), " ", *rng.choices("01", k=8)]) for _ in range(count))
    return [".i 32", ".o 8", *cubes]


def _dimacs(rng: Random, count: int) -> list[str]:
    clauses = ("{} -{} {} 0".format(*rng.sample(range(1, 501), 3)) for _ in range(count))
    return [f"p cnf 500 {count}", *clauses]


def _aiger(rng: Random, count: int) -> list[str]:
    gates = [f"{2 * k} {2 * k - 1} {rng.randrange(2, 2 * k)}" for k in range(33, 33 + count)]
    return [f"aag {32 + count} 32 0 1 {count}", *map(str, range(2, 66, 2)), str(64 + 2 * count), *gates]


def _blif(rng: Random, count: int) -> list[str]:
    gates = [f".names n{k - 1} n{rng.randrange(k)} n{k}\n1- 1\n-0 1" for k in range(32, 32 + count)]
    return [".inputs " + " ".join(f"n{k}" for k in range(32)), f".outputs n{31 + count}", *gates]


def _rules(rng: Random, count: int) -> list[str]:
    return ['if v{} & !v{} | v{} then "r{}"'.format(*rng.sample(range(99), 4)) for _ in range(count)]


def _bnet(rng: Random, count: int) -> list[str]:
    nodes = range(count // 10)
    terms = (["n{} & !n{}".format(*rng.sample(nodes, 2)) for _ in range(10)] for _ in nodes)
    return [f"n{node}, {' | '.join(rule)}" for node, rule in enumerate(terms)]


MAKERS: dict[str, Callable[[Random, int], list[str]]] = {
    "table": _table,
    "rules": _rules,
    "pla": _pla,
    "bnet": _bnet,
    "dimacs": _dimacs,
    "aiger": _aiger,
    "blif": _blif,
}


def _from_json(data: bytes) -> ql.Target:
    return ql.Target.from_json(orjson.loads(data))


def reading(count: int) -> Table:
    rows = []
    for format, make in MAKERS.items():
        small, large = ("\n".join(make(Random(0), size)).encode() for size in (count, 10 * count))
        as_json = orjson.dumps(read_target(small, format=format).target.to_json())
        jobs = [partial(read_target, data, format=format) for data in (small, large)]
        usual, tenfold, baseline = medians(*jobs, partial(_from_json, as_json), repeats=3)
        rows.append([format, 1000 * usual, usual / baseline, tenfold / usual])
    return Table(
        "Reading target files",
        f"Random files of {count:,} rows, rules, cubes, terms, clauses or gates, and of ten times as many."
        " The baseline loads the same target from its JSON.",
        ["Format", "ms", "Times the JSON", "Ten times the size takes"],
        rows,
    )


def _rule_rows(rng: Random, count: int) -> list[list[str]]:
    """Six columns of ranges, three of lists and one of yes or no, with wildcards in all."""

    def span() -> str:
        low, high = sorted(rng.sample(range(100), 2))
        return rng.choice([f"<{low}", f">={low}", f"[{low}..{high})", "-"])

    def row() -> list[str]:
        lists = rng.choices(['"a"', '"b"', '"c"', '"a", "d"', "-"], k=3)
        return [
            *(span() for _ in range(6)),
            *lists,
            rng.choice(["true", "false", "-"]),
            rng.choice(["p", "q"]),
        ]

    return [[*(f"in:k{i}" for i in range(10)), "out:y"], *(row() for _ in range(count))]


def rule_tables(counts: list[int]) -> Table:
    rows = []
    for count in counts:
        text = io.StringIO()
        csv.writer(text).writerows(_rule_rows(Random(0), count))
        data = text.getvalue().encode()
        as_json = orjson.dumps(read_target(data).target.to_json())
        seconds, baseline = medians(partial(read_target, data), partial(_from_json, as_json), repeats=3)
        rows.append([count, 1000 * seconds, seconds / baseline])
    return Table(
        "Reading a table of overlapping rules",
        "Ten columns of ranges, lists and wildcards, with the report. The baseline loads the target's JSON.",
        ["Rows", "ms", "Times the JSON"],
        rows,
    )


def _round_trip(target: ql.Hypothesis, format: str) -> str:
    try:
        text = target.export(format)
    except ql.LimitExceeded:
        return "too large"
    except ql.InvalidInput:
        return "other outputs"
    back = read_target(text.encode(), format=READERS[format]).target
    try:
        return "equivalent" if Teacher(target).eq(back.concept) is None else "different"
    except ql.Undecided:
        return "undecided"


def round_trips(corpus: Path, folders: list[str]) -> Table:
    paths = [path for folder in folders for path in sorted((corpus / folder).iterdir())]
    targets = [ql.load(path) for path in paths if path.name != "mips_control.csv"]
    outcomes = ["equivalent", "different", "undecided", "too large", "other outputs"]
    counts = {format: Counter(_round_trip(target, format) for target in targets) for format in READERS}
    return Table(
        "Exports read back",
        f"Each of {len(targets)} public files is exported, read again, and put to the exact teacher.",
        ["Format", *(outcome.capitalize() for outcome in outcomes)],
        [[format, *(count[outcome] for outcome in outcomes)] for format, count in counts.items()],
    )
