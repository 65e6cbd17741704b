"""Printing: how close a learned function's text comes to the rules that it was learned from."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import querylearn as ql
from querylearn_schemas.formats import read_target
from querylearn_server import Teacher
from querylearn_server.generators import generate
from tests.live import LiveServer

from .report import Table

TABLES = [
    "salesperson.csv",
    "team_member.csv",
    "reimbursement.csv",
    "restaurant.csv",
    "lenses.data",
    "car.data",
]
COLUMNS = ["Target", "Rows", "Status", "Leaves learned", "Lines printed", "Lines ÷ rows", "CPU ms to print"]


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    examples = sorted((Path(__file__).parents[1] / "examples" / "targets").glob("*.csv"))
    yield written_tables(examples + [corpus / "tables" / name for name in TABLES if corpus])
    yield random_tables([10] if quick else [10, 20, 40])
    yield large_trees([100] if quick else [100, 1000, 10_000])
    yield meets_of_dnfs([16] if quick else [16, 64, 128])


def _printed(hypothesis: ql.Hypothesis) -> tuple[int, float]:
    """The lines, and the milliseconds of CPU that they took."""
    start = time.process_time()
    return len(str(hypothesis).splitlines()), 1000 * (time.process_time() - start)


def _row(name: str, rows: int, result: ql.Result) -> list[object]:
    learned = result.hypothesis
    lines, taken = _printed(learned)
    inner = getattr(learned.concept, "concept", learned.concept)
    return [name, rows, result.status, getattr(inner, "leaf_count", "no tree"), lines, lines / rows, taken]


def written_tables(paths: list[Path]) -> Table:
    rows = []
    with tempfile.TemporaryDirectory() as folder, LiveServer(Path(folder)) as server:
        for path in paths:
            url = ql.Server(server.url, server.token).add_target(ql.load(path), path.stem)
            result = ql.learn(ql.connect(url, server.token), seed=0)
            header = path.name not in ("restaurant.csv", "car.data")
            rows.append(_row(path.name, len(path.read_text().strip().splitlines()) - header, result))
    method = "`auto` learns each table over HTTP. The lines include a comment with the output's name."
    return Table("Printing a learned table", method, COLUMNS, rows)


def _random_table(rng: Random, count: int) -> str:
    def cell(column: int) -> str:
        if column % 2:
            return rng.choice(["north", "south", "east", "west"])
        return "[{}..{})".format(*sorted(rng.sample(range(0, 101, 10), 2)))

    lines = [",".join([*(f"in:c{column}" for column in range(6)), "out:class"])]
    for _ in range(count - 1):
        tested = rng.sample(range(6), rng.randint(2, 4))
        lines.append(",".join([*(cell(c) if c in tested else "-" for c in range(6)), rng.choice("abcde")]))
    return "\n".join([*lines, "-," * 6 + "z"])


def random_tables(sizes: list[int]) -> Table:
    rows = []
    for count in sizes:
        for seed in range(3):
            target = read_target(_random_table(Random(seed), count).encode(), "table.csv").target
            rows.append(_row(f"seed {seed}", count, ql.learn(Teacher(target, seed=0), seed=0)))
    method = "Rows test two to four of six inputs at random, and so overlap far more than people's do."
    return Table("Printing a learned random table", method, COLUMNS, rows)


def large_trees(sizes: list[int]) -> Table:
    rows = []
    for leaves in sizes:
        target = generate("typed-tree", 12, 0, leaves=leaves, outputs={"type": "labels"})
        rows.append([leaves, *_printed(ql.Hypothesis.of(target))])
    method = "A random tree over 12 typed inputs has no short list of rules, and is printed as a tree."
    return Table("Printing a large tree", method, ["Leaves", "Lines printed", "CPU ms"], rows)


def meets_of_dnfs(sizes: list[int]) -> Table:
    rows = []
    for leaves in sizes:
        teacher = Teacher(generate("tree", 64, 1, leaves=leaves), seed=0)
        learned = ql.learn(teacher, learner="cdnf", seed=0).hypothesis
        terms = sum(len(getattr(part, "terms", ())) for part in learned.concept.parts())
        rows.append([leaves, terms, *_printed(learned)])
    method = "`cdnf` learns a random tree over 64 variables, and its hypothesis is printed."
    columns = ["Leaves of the target", "Terms learned", "Lines printed", "CPU ms"]
    return Table("Printing a learned meet of DNFs", method, columns, rows)
