"""Every learner on the same targets, then each of the learners past the paper against its baseline."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import mean

import querylearn as ql
from benchmarks.report import Table
from querylearn_schemas.model.concepts import Dnf
from querylearn_schemas.model.description import default_names
from querylearn_schemas.model.lattices import BOOLEAN
from querylearn_server import Teacher
from querylearn_server.generators import generate, random_tree

RANDOM = "Counterexample policy: `random`, the server's default."
BUDGET = {"mq": 100_000, "eq": 500}
GROUPS = {"group_testing": True}
SINGLY = {"group_testing": False}


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    for policy in ("random", "least"):
        yield every_learner(policy, quick)
    yield trees(corpus, quick)
    yield function_leaves(quick)
    yield unknown_split(quick)
    yield irrelevant_variables(quick)


def disjoint_terms(leaves: int, terms: int, seed: int) -> ql.Target:
    """A tree whose every leaf pairs off the same variables in its own way. All variables are shuffled."""
    rng, n = Random(seed), 2 * leaves + 2 * terms
    variables = rng.sample(range(n), n)
    x, y = variables[: 2 * leaves], variables[2 * leaves :]

    def leaf() -> Dnf:
        order = rng.sample(y, len(y))
        return Dnf(tuple((1 << a | 1 << b, 0, 1) for a, b in zip(order[::2], order[1::2], strict=True)))

    return ql.Target(default_names(n), BOOLEAN, random_tree(x, leaves, leaf, rng))


def race(targets, learner, policy="random", budget=BUDGET) -> list:
    teachers = [Teacher(target, seed=seed, policy=policy) for seed, target in enumerate(targets)]
    return ql.compare(teachers, [learner], budget=budget).runs


def spent(runs, *kinds: str) -> float:
    return mean(sum(run.usage[kind] for kind in kinds) for run in runs)


def cell(runs) -> str:
    """Mean MQ + EQ, if every run finished."""
    statuses = [run.status for run in runs if run.status not in ("exact", "superset")]
    if statuses:
        return f"{statuses[0]} ({len(statuses)} of {len(runs)})"
    return f"{spent(runs, 'mq'):,.0f} + {spent(runs, 'eq', 'sq'):,.0f}"


def every_learner(policy: str, quick: bool) -> Table:
    n, seeds = (8, range(1)) if quick else (16, range(3))
    families = {
        "tree": {"kind": "tree", "leaves": n},
        "tree, 8 labels": {"kind": "tree", "leaves": n, "outputs": {"type": "labels"}},
        "monotone DNF": {"kind": "monotone-dnf", "terms": n // 2},
        "DNF": {"kind": "dnf"},
        "parity": {"kind": "function-leaves", "leaves": 1, "leaf_kind": "parity"},
        "function leaves": {"kind": "function-leaves", "leaves": 4},
    }
    targets = [[generate(variables=n, seed=seed, **family) for seed in seeds] for family in families.values()]
    names = [name for name, entry in ql.LEARNERS.items() if entry.query]
    return Table(
        f"Every learner, policy `{policy}`",
        f"Mean MQ + EQ (SQ for `monotone-closure`) with default options, on {len(seeds)} random targets a "
        f"column over {n} variables. Trees have {n} leaves, the monotone DNF {n // 2} terms and the DNF 4; "
        "the function leaves are 4 monotone DNFs. Only they and the parity publish a split. A run stops at "
        f"{BUDGET['mq']:,} MQ or {BUDGET['eq']} EQ. The learners of finite classes take none of these.",
        ["learner", *families],
        [[name, *(cell(race(column, name, policy)) for column in targets)] for name in names],
    )


def trees(corpus: Path | None, quick: bool) -> Table:
    if corpus:
        found = [json.loads(path.read_bytes()) for path in sorted((corpus / "trees").glob("*.json"))]
        found = list(map(ql.Target.from_json, found))
    else:
        found = [generate("tree", n, seed, leaves=n) for n in (16, 32, 64) for seed in range(5)]
    sizes = [16] if quick else [16, 32, 64]
    columns = [[target for target in found if target.n == n] for n in sizes]
    learners = ["cdnf", ("cdnf", GROUPS), "constant-leaves", "unate-cdnf", "tree"]
    races = [[race(column, learner, budget={}) for column in columns] for learner in learners]
    return Table(
        "The paper's tree learners",
        f"Mean MQ + EQ on {'the corpus' if corpus else 'random'} trees, five a size. {RANDOM}",
        ["learner", *(f"{n} variables and leaves" for n in sizes)],
        [[row[0][0].learner, *map(cell, row)] for row in races],
    )


def function_leaves(quick: bool) -> Table:
    seeds, rows = range(1 if quick else 5), []
    for kind, leaf in [("monotone-dnf", "monotone"), ("tree", "tree"), ("parity", "parity")]:
        targets = [generate("function-leaves", 32, seed, leaf_kind=kind) for seed in seeds]
        matrix, singly, default = (
            race(targets, (name, {"leaf": leaf} | options), budget={})
            for name, options in [
                ("history-matrix", {}),
                ("function-leaves", SINGLY),
                ("function-leaves", {}),
            ]
        )
        ratios = [spent(matrix, "mq") / spent(runs, "mq") for runs in (singly, default)]
        rows.append([leaf, cell(matrix), cell(singly), ratios[0], cell(default), ratios[1]])
    return Table(
        "The discrimination tree against the history matrix",
        f"Mean MQ + EQ on {len(seeds)} trees of 8 leaves over 16 + 16 variables. A leaf is a monotone DNF "
        f"of 4 terms, a tree of 4 leaves, or a parity. Target: 20 times fewer MQ. {RANDOM}",
        [
            "leaf learner",
            "matrix",
            "tree, the same walks",
            "times fewer MQ",
            "tree, default",
            "times fewer MQ",
        ],
        rows,
    )


def unknown_split(quick: bool) -> Table:
    rows = []
    for leaves, terms in [(4, 3)] if quick else [(4, 3), (4, 5), (4, 7), (8, 16)]:
        targets = [disjoint_terms(leaves, terms, seed=0)]
        unate, plain = (race(targets, name, budget={"eq": 1500}) for name in ("unate-cdnf", ("cdnf", GROUPS)))
        proved = len(unate[0].result.findings["tree_variables"])
        rows.append([leaves, terms, cell(plain), cell(unate), proved])
    return Table(
        "Monotone DNF leaves with the split unknown",
        "MQ + EQ on one target a row. Each leaf has disjoint terms of two variables, and all variables are "
        f"shuffled. Both learners walk by group testing, and stop at 1,500 EQ. {RANDOM}",
        ["leaves", "terms a leaf", "cdnf", "unate-cdnf", "tree variables proved"],
        rows,
    )


def irrelevant_variables(quick: bool) -> Table:
    sizes, rows = [64, 256] if quick else [64, 256, 1024, 4096], []
    for name, family in [("monotone", {"kind": "monotone-dnf", "terms": 8}), ("cdnf", {"kind": "tree"})]:
        targets = [generate(variables=n, seed=1, **family) for n in sizes]
        for options in (SINGLY, GROUPS):
            runs = race(targets, (name, options))
            rows.append([runs[0].learner, *(cell([run]) for run in runs)])
    return Table(
        "Irrelevant variables",
        f"MQ + EQ on a monotone DNF of 8 terms, and on a tree of 8 leaves, as variables are added. {RANDOM}",
        ["learner", *(f"{n:,} variables" for n in sizes)],
        rows,
    )
