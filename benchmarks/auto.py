"""`auto` against the best single learner and against Figure 5, on the corpus and on random trees."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, mean

import querylearn as ql
from benchmarks.report import Table
from querylearn_schemas.model.concepts import Tree
from querylearn_server import Teacher, generate

SINGLE = ["branching", "dnf", "cnf", "parity", "unate-cdnf", "cdnf", "tree"]
LARGE = 20  # variables
FIGURE_5_CAP = 30  # times the queries of auto
SECONDS = 120  # for auto, on a file that it is meant to learn
HARD_SECONDS = 25  # on a formula or a gate circuit
RIVAL_SECONDS = 6
POLICY = "Queries are MQ + EQ, under the `random` counterexample policy with seed 0."


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    yield trees(quick)
    if corpus:
        yield from curated(files(corpus, ["pla", "tables", "bnet"], quick))
        yield hard(files(corpus, ["dimacs", "aiger"], quick))


def files(corpus: Path, folders: list[str], quick: bool) -> dict[str, ql.Target]:
    targets = {}
    for folder in folders:
        for path in sorted((corpus / folder).iterdir()):
            with suppress(ql.InvalidInput):  # mips_control.csv is no function
                if not quick or path.stat().st_size < 300:
                    targets[path.name] = ql.load(path)
    return targets


def learn(target: ql.Target, learner: str, seconds: float, cap: float = float("inf")) -> ql.Result:
    """A run that stops after this many seconds or queries."""
    deadline = time.monotonic() + seconds

    def watch(progress: ql.Progress) -> None:
        if time.monotonic() > deadline:
            raise ql.BudgetExceeded(f"stopped at {seconds:g} s")
        if queries(progress) > cap:
            raise ql.BudgetExceeded(f"stopped at {cap:,} queries")

    return ql.learn(Teacher(target, seed=0), learner, progress=watch)


def queries(run: ql.Result | ql.Progress) -> int:
    return run.usage["mq"] + run.usage["eq"]


def best_single(target: ql.Target, cap: int) -> tuple[str, int]:
    """The learner that takes the fewest queries, if any takes fewer than `cap`."""
    best = "none fewer"
    for learner in SINGLE:
        with suppress(ql.OutsideClass):
            result = learn(target, learner, RIVAL_SECONDS * (5 if learner in SINGLE[:3] else 1), cap)
            if result.exact and queries(result) < cap:
                best, cap = learner, queries(result)
    return best, cap


def outcome(name: str, target: ql.Target, result: ql.Result) -> list[object]:
    status = "exact" if result.exact else result.reason
    return [name, target.n, status, result.usage["mq"], result.usage["eq"], result.seconds]


def curated(targets: dict[str, ql.Target]) -> Iterator[Table]:
    rows, large, gains = [], [], []
    for name, target in targets.items():
        result = learn(target, "auto", SECONDS)
        spent = queries(result)
        best, fewest = best_single(target, spent)
        rows.append([*outcome(name, target, result), best, fewest, spent / fewest])
        if target.n >= LARGE:
            paper = learn(target, "cdnf", RIVAL_SECONDS, FIGURE_5_CAP * spent)
            gains.append(queries(paper) / spent)
            large.append([name, spent, f"{'' if paper.exact else 'over '}{queries(paper):,}", gains[-1]])
    yield Table(
        "auto on circuits, tables and networks",
        f"{POLICY} The single learners are {', '.join(SINGLE)}. Each is stopped once it has asked more than "
        f"the best so far, or after {5 * RIVAL_SECONDS} s (the first three) or {RIVAL_SECONDS} s.",
        ["file", "variables", "result", "MQ", "EQ", "seconds", "best single", "its queries", "auto / best"],
        rows,
    )
    if gains:
        yield Table(
            f"auto against Figure 5, from {LARGE} variables",
            f"{POLICY} `cdnf` is stopped at {FIGURE_5_CAP} times the queries of `auto` or after "
            f"{RIVAL_SECONDS} s, so a ratio on such a row, and the mean, are lower bounds.",
            ["file", "auto", "Figure 5", "ratio"],
            [*large, ["geometric mean", "", "", geometric_mean(gains)]],
        )


def hard(targets: dict[str, ql.Target]) -> Table:
    return Table(
        "auto on formulas and gate circuits",
        f"{POLICY} Each run is stopped after {HARD_SECONDS} s.",
        ["file", "variables", "result", "MQ", "EQ", "seconds"],
        [outcome(name, target, learn(target, "auto", HARD_SECONDS)) for name, target in targets.items()],
    )


def trees(quick: bool) -> Table:
    rows = []
    for n, leaves in [(16, 16)] if quick else [(16, 16), (32, 32), (64, 64), (1000, 64), (16, 128)]:
        targets = [generate("tree", n, seed, leaves=leaves) for seed in range(5)]
        alone, raced = ([learn(target, name, SECONDS) for target in targets] for name in ("tree", "auto"))
        concepts = [result.hypothesis.concept for result in raced]
        plain = sum(isinstance(concept, Tree) and not concept.shares_splits for concept in concepts)
        means = [float(mean(map(queries, results))) for results in (alone, raced)]
        rows.append([f"{n:,}, {leaves}", *means, means[1] / means[0], f"{plain} of {len(targets)}"])
    columns = ["variables, leaves", "tree", "auto", "auto / tree", "auto returns a plain tree"]
    return Table("auto on random trees", f"{POLICY} Means of five targets.", columns, rows)
