"""`auto` against the best single learner and against Figure 5, on the corpus and on generated targets."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from random import Random
from statistics import geometric_mean, mean, median
from typing import Any

import querylearn as ql
from benchmarks.report import Table
from querylearn_schemas.model.concepts import Circuit, Tree
from querylearn_server import Teacher, generate
from tests.learners.circuits import adder, comparison, shuffled

SINGLE = ["branching", "dnf", "cnf", "parity", "unate-cdnf", "cdnf", "tree"]
LARGE = 20  # variables
FIGURE_5_CAP = 30  # times the queries of auto
SECONDS = 120  # for auto, on a file that it is meant to learn
CONTEST = {"mq": 1, "eq": 10}
PRICED = [
    ("tree", 16, 16),
    ("tree", 32, 32),
    ("tree", 64, 64),
    ("dnf", 20, 4),
    ("dnf", 20, 8),
    ("dnf", 40, 20),
]
SHUFFLES = range(2000, 2021)  # seeds that nothing was tuned on
RIVAL_SECONDS = 6
POLICY = "Queries are MQ + EQ, under the `random` counterexample policy with seed 0."


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    yield trees(quick)
    yield priced(quick)
    yield arithmetic(quick)
    if corpus:
        yield from curated(files(corpus, ["pla", "bnet"], quick))
        yield hard(files(corpus, ["dimacs", "aiger", "wide"], quick))


def files(corpus: Path, folders: list[str], quick: bool) -> dict[str, ql.Target]:
    targets = {}
    for folder in folders:
        for path in sorted((corpus / folder).iterdir()):
            if not quick or path.stat().st_size < 300:
                targets[path.name] = ql.load(path)
    return targets


def learn(target: Any, learner: str, seconds: float, cap: float = inf, **settings: Any) -> ql.Result:
    """A run that stops after this many seconds of CPU, the teacher's included, or this many queries."""
    start = time.process_time()

    def watch(progress: ql.Progress) -> None:
        if time.process_time() > start + seconds:
            raise ql.BudgetExceeded(f"stopped at {seconds:g} s")
        if queries(progress) > cap:
            raise ql.BudgetExceeded(f"stopped at {cap:,} queries")

    result = ql.learn(Teacher(target, seed=0, solver_seconds=SECONDS), learner, progress=watch, **settings)
    return replace(result, seconds=time.process_time() - start)


def cost(result: ql.Result, weights: dict[str, int]) -> int:
    return sum(weight * result.usage[kind] for kind, weight in weights.items())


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
        "auto on circuits and networks",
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
        "auto on formulas, gate circuits and wide networks",
        f"{POLICY} Circuits' inputs and outputs are shuffled. Each run stops after {SECONDS} s of CPU.",
        ["file", "variables", "result", "MQ", "EQ", "seconds"],
        [outcome(name, target, learn(shuffle(target), "auto", SECONDS)) for name, target in targets.items()],
    )


def shuffle(target: ql.Target) -> ql.Target:
    if not isinstance(target.concept, Circuit) or target.care is not None:
        return target
    rng = Random(0)
    circuit = target.concept.renumbered(rng.sample(range(target.n), target.n))
    outputs = tuple(rng.sample(circuit.outputs, len(circuit.outputs)))
    return replace(target, concept=replace(circuit, outputs=outputs))


def arithmetic(quick: bool) -> Table:
    rows = []
    for circuit, bits in (
        [(adder, 4)] if quick else [(comparison, 16), (comparison, 32), (adder, 16), (adder, 32)]
    ):
        results = [learn(shuffled(circuit, bits, seed), "auto", SECONDS) for seed in SHUFFLES]
        counts, exact = sorted(map(queries, results)), sum(result.exact for result in results)
        seconds = mean(result.seconds for result in results)
        rows.append([f"{bits}-bit {circuit.__name__}", exact, counts[0], median(counts), counts[-1], seconds])
    columns = ["target", f"exact, of {len(SHUFFLES)}", "fewest", "median", "most", "mean seconds"]
    return Table("auto on arithmetic", f"{POLICY} Inputs and outputs are shuffled.", columns, rows)


def priced(quick: bool) -> Table:
    rows = []
    for kind, n, size in PRICED[:1] if quick else PRICED:
        option = {"leaves" if kind == "tree" else "terms": size}
        targets = [generate(kind, n, seed, **option) for seed in range(200, 208)]
        blind, told = (
            float(mean(cost(learn(target, "auto", SECONDS, weights=weights), CONTEST) for target in targets))
            for weights in (None, CONTEST)
        )
        rows.append([f"{kind}, {n}, {size}", blind, told, told / blind])
    columns = ["kind, variables, leaves or terms", "not told the weights", "told", "ratio"]
    return Table(
        "auto when an EQ costs ten MQ", "The cost is MQ + 10 EQ. Means of eight targets.", columns, rows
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
