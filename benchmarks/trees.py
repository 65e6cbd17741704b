"""The learner `tree`: queries, size of the result, round trips, CPU and memory."""

import json
import multiprocessing
import resource
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any, NamedTuple

from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

import querylearn as ql
from benchmarks.policies import LeafTeacher
from benchmarks.report import Table
from querylearn_schemas.model.concepts import TreeBuilder, TypedConcept
from querylearn_schemas.model.description import default_names
from querylearn_schemas.model.lattices import BOOLEAN
from querylearn_server import Teacher, generate

BEST_PEER = 17_952  # mean MQ + EQ of Henwick's CDNF on the corpus's 64-leaf trees, under `leaf`
TEACHERS = {"leaf": LeafTeacher, "random": Teacher, "least": partial(Teacher, policy="least")}
PRICES = {
    "even": {},
    "EQ 10 (a contest's default)": {"eq": 10},
    "EQ 100": {"eq": 100},
    "request 16 (a 50 ms link)": {"requests": 16},
}
POLICIES = (
    "Policy `leaf` picks a random leaf of the target where the hypothesis errs, and a uniform error in it. "
    "`random`, the server's default, picks uniformly among all errors."
)


class Run(NamedTuple):
    mq: int
    eq: int
    requests: int
    size: float  # the result's leaves over the target's
    own_seconds: float
    seconds: float


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    groups = _groups(corpus, quick)
    yield _queries(groups, quick)
    yield _prices(groups["fresh, 64 leaves"])
    yield _scale(quick)


def full_tree(n: int, depth: int, seed: int) -> ql.Target:
    rng, builder = Random(seed), TreeBuilder()

    def grow(free: list[int], depth: int) -> int:
        variable, *rest = rng.sample(free, len(free))
        if depth == 1:
            return builder.split(variable, *map(builder.value, rng.sample([0, 1], 2)))
        return builder.split(variable, grow(rest, depth - 1), grow(rest, depth - 1))

    return ql.Target(default_names(n), BOOLEAN, builder.build(grow(list(range(n)), depth)))


def decision_list(n: int, leaves: int, seed: int) -> ql.Target:
    """A tree in which one branch of every test is a leaf."""
    rng, builder = Random(seed), TreeBuilder()
    node = builder.value(0)
    for k, variable in enumerate(rng.sample(range(n), leaves - 1)):
        node = builder.split(variable, *rng.sample([node, builder.value(rng.getrandbits(1) if k else 1)], 2))
    return ql.Target(default_names(n), BOOLEAN, builder.build(node))


def fitted_to_digits(seed: int) -> ql.Target:
    """A scikit-learn tree on its own digits, with each pixel dark or light."""
    rows, labels = datasets.load_digits(return_X_y=True)
    tree = DecisionTreeClassifier(random_state=seed).fit(rows >= 8, labels).tree_
    return ql.Target.from_json(
        {"variables": 64, "outputs": {"type": "labels"}, "concept": as_json(tree, False)}
    )


def as_json(tree: Any, thresholds: bool) -> dict[str, object]:
    """The concept of a scikit-learn classifier's `tree_`, which was fitted to flags or to integers."""
    fields = tree.feature, tree.threshold, tree.children_left, tree.children_right, tree.value
    nodes = [
        {"var": int(feature), "low": int(low), "high": int(high), **({">": int(limit)} if thresholds else {})}
        if low >= 0
        else {"value": int(counts.argmax())}
        for feature, limit, low, high, counts in zip(*fields, strict=True)
    ]
    return {"type": "tree", "nodes": nodes}


def leaf_count(target: ql.Target) -> int:
    return getattr(TypedConcept.of(target.inputs, target.concept).concept, "leaf_count", 1)


def measure(target: ql.Target, policy: str, seed: int, learner: str = "tree", **options: Any) -> Run:
    teacher, teaching = TEACHERS[policy](target, seed=seed), [0.0]

    def timed(method, *arguments):
        start = time.process_time()
        answer = method(*arguments)
        teaching[0] += time.process_time() - start
        return answer

    teacher.membership, teacher.compare = partial(timed, teacher.membership), partial(timed, teacher.compare)
    start = time.process_time()
    result = ql.learn(teacher, learner, seed=seed, **options)
    own = time.process_time() - start - teaching[0]
    if not result.exact:
        raise RuntimeError(result.reason)
    size = leaf_count(result.hypothesis) / leaf_count(target)
    return Run(*(result.usage[kind] for kind in ("mq", "eq", "requests")), size, own, result.seconds)


def _runs(targets: Sequence[ql.Target], policy: str, **options: Any) -> list[Run]:
    return [measure(target, policy, seed, **options) for seed, target in enumerate(targets)]


def _total(runs: Sequence[Run]) -> float:
    return float(mean(run.mq + run.eq for run in runs))


def _groups(corpus: Path | None, quick: bool) -> dict[str, list[ql.Target]]:
    groups, few = {}, range(1 if quick else 5)
    for n in ([64] if quick else [16, 32, 64]) if corpus else []:
        paths = sorted((corpus / "trees").glob(f"n{n}-*.json"))[: len(few)]
        groups[f"corpus, {n} leaves"] = [ql.Target.from_json(json.loads(path.read_bytes())) for path in paths]
    groups["fresh, 64 leaves"] = [generate("tree", 64, seed, leaves=64) for seed in range(1 if quick else 20)]
    if quick:
        return groups
    labels = {"outputs": {"type": "labels"}, "values": 1000}
    return groups | {
        "digits, binarised": [fitted_to_digits(seed) for seed in range(2)],
        "full, depth 6": [full_tree(64, 6, seed) for seed in few],
        "list": [decision_list(64, 64, seed) for seed in few],
        "1,000 labels": [generate("tree", 64, seed, leaves=64, **labels) for seed in few],
        "1,000 variables": [generate("tree", 1000, seed, leaves=64) for seed in few],
    }


def _queries(groups: dict[str, list[ql.Target]], quick: bool) -> Table:
    policies, rows, peer = list(TEACHERS), [], ""
    for name, targets in groups.items():
        runs = [_runs(targets, "leaf"), _runs(targets, "random")]
        if name.endswith("leaves") and not quick:  # the teacher needs a solver for each least counterexample
            runs.append(_runs(targets[:2], "least"))
        cells = [f"{mean(r.mq for r in some):,.0f} + {mean(r.eq for r in some):,.0f}" for some in runs]
        leaves = round(mean(target.concept.leaf_count for target in targets))
        worst = max(run.size for some in runs for run in some)
        rows.append([name, len(targets), targets[0].n, leaves, *[*cells, ""][:3], worst])
        if name == "corpus, 64 leaves":
            peer = (
                f" On the corpus's 64 leaves the best public peer, Henwick's CDNF, took {BEST_PEER:,} under "
                f"`leaf`: {BEST_PEER / _total(runs[0]):.0f} times as many."
            )
    return Table(
        "Queries of `tree`",
        f"Mean MQ + EQ. {POLICIES} `least` runs on two random trees a row. The last column is the "
        f"largest ratio, in any run, of the result's leaves to the target's.{peer}",
        ["targets", "count", "variables", "leaves", *(f"`{policy}`" for policy in policies), "worst size"],
        rows,
    )


def _prices(targets: list[ql.Target]) -> Table:
    plain, rows = _runs(targets, "random"), []
    for name, weights in PRICES.items():
        runs = _runs(targets, "random", weights=weights)
        counts = [float(mean(getattr(run, kind) for run in runs)) for kind in ("mq", "eq", "requests")]
        rows.append([name, *counts, cost(runs, weights) / cost(plain, weights)])
    return Table(
        "`tree` under prices",
        "Means on fresh trees of 64 leaves. The ratio is to the cost of a run that ignores the prices.",
        ["prices, in MQ", "MQ", "EQ", "requests", "cost ratio"],
        rows,
    )


def cost(runs: Sequence[Run], weights: dict[str, float]) -> float:
    prices = {"mq": 1, "eq": 1} | weights
    return float(mean(sum(getattr(run, kind) * price for kind, price in prices.items()) for run in runs))


def _scale(quick: bool) -> Table:
    rows = []
    for leaves in [64] if quick else [64, 256, 2048]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
            rows.append(pool.submit(_scale_row, leaves).result())
    return Table(
        "Time and memory of `tree`",
        "One random tree over 128 variables a row, policy `random`, each in a new process. Own CPU omits "
        "the teacher, which the other time and the memory include.",
        ["leaves", "MQ", "EQ", "size", "own CPU, s", "in all, s", "peak MB"],
        rows,
    )


def _scale_row(leaves: int) -> list[object]:
    found = measure(generate("tree", 128, 0, leaves=leaves), "random", 0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return [leaves, found.mq, found.eq, found.size, found.own_seconds, found.seconds, peak]
