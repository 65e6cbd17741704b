"""What each rule of `auto` buys: its queries with that one rule switched off."""

from collections.abc import Iterator
from math import inf
from pathlib import Path
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

from benchmarks.auto import CONTEST, cost, learn
from benchmarks.report import Table
from querylearn_server import generate
from tests.learners.circuits import adder, comparison, rotation, shuffled

SEEDS = range(100, 103)  # used for nothing else
CAP = 4000  # queries
BITS = {"type": "bits", "width": 12}

FAMILIES: dict[str, Any] = {
    "trees": lambda seed: generate("tree", 14, seed, leaves=48),
    "DNFs": lambda seed: generate("dnf", 28, seed, terms=14),
    "shared terms": lambda seed: generate("dnf", 20, seed, terms=6, outputs=BITS),
    "comparisons": lambda seed: shuffled(comparison, 11, seed),
    "adders": lambda seed: shuffled(adder, 9, seed),
    "rotations": lambda seed: shuffled(rotation, 16, seed),
    "DNFs, priced": lambda seed: generate("dnf", 28, seed, terms=14),
}
PROGRAMS = ["trees", "DNFs", "comparisons", "adders"]

# A name under querylearn.learners, the value that switches it off, and the families that it can touch
RULES: list[tuple[str, Any, list[str]]] = [
    ("auto.race._SHARING", 0, ["shared terms", "adders"]),
    ("auto.shared_cover.SharedCover.weight", inf, ["shared terms"]),
    ("auto.wirings._MOST_SELECTORS", 0, ["rotations", "shared terms"]),
    ("auto.programs._REREADS", 0, PROGRAMS),
    ("auto.programs._ERROR", 0, PROGRAMS),
    ("auto.programs._STEEPNESS", 1, PROGRAMS),
    ("auto.programs._LEAST_SHARE", 0, PROGRAMS),
    ("auto.programs.Programs.weight", 1, PROGRAMS[:3]),
    ("auto.programs.Programs._growth", lambda *_: 1, PROGRAMS),
    ("branching.learner._WIDE", inf, PROGRAMS[2:]),
    ("branching.learner._SURVEYS", 0, ["adders"]),
    ("branching.ordering._GAIN", 1, PROGRAMS[2:]),
    ("branching.placing._leaves_alone", lambda *_: False, PROGRAMS[2:]),
    ("dnf._CONVINCING", inf, ["DNFs", "shared terms", "DNFs, priced"]),
    ("dnf._TESTS", 0, ["DNFs, priced"]),
    ("prices._MOST_CREDIT", inf, ["DNFs, priced"]),
    ("prices._REFILL", 0, ["DNFs, priced"]),
]


def spent(family: str) -> float:
    weights = CONTEST if "priced" in family else {"mq": 1, "eq": 1}
    results = [learn(FAMILIES[family](seed), "auto", inf, CAP, weights=weights) for seed in SEEDS]
    return geometric_mean(cost(result, weights) for result in results)


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    rules = RULES[-1:] if quick else RULES
    usual = {family: spent(family) for family in FAMILIES if any(family in rule[2] for rule in rules)}
    rows = []
    for name, off, families in rules:
        with patch(f"querylearn.learners.{name}", off):
            rows.append([f"`{name}`", *(spent(f) / usual[f] if f in families else "" for f in usual)])
    method = f"The cost with one rule off, over the usual cost; {len(SEEDS)} targets, cut at {CAP:,} queries."
    yield Table("What each rule of auto buys", method, ["rule", *usual], rows)
