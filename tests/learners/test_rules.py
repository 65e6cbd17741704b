"""Each rule of the learners pays: switched off, it makes the targets that it is there for cost more."""

import ast
from pathlib import Path
from unittest.mock import patch

import pytest

import querylearn as ql
from benchmarks.ablation import RULES, gain
from benchmarks.auto import queries
from querylearn import learners
from querylearn_server import Teacher

ON_REAL_FILES = [
    ("auto.programs._GRACE", 0, "pla/alu2"),
    ("dnf._CONVINCING", 10**9, "wide/078-immune-system.bnet"),
]
# These save no queries. They bound a run, a format or a loop, or decide what a result looks like.
LIMITS = {
    "auto.convergence": "_FIRST_CHECK _SAMPLE _ENUMERABLE _LARGE _GROWING _IMPROVING _MEASURABLE _HOPELESS",
    "auto.learner": "_BOUNDED_SHARE",
    "branching.diagram": "_COPIES",
    "dnf": "_PACE",
    "prices": "_CHEAPEST _MOST_TESTS _MOST_POINTS",
    "tree.learner": "MAX_LEAVES",
    "tree.pricing": "_DISTANT _MOST_WAYS",
    "typed.formulas": "_MOST_DECIMALS",
    "typed.pieces": "_FEW_STEPS",
    "typed.roughness": "_EDGES",
    "typed.sample": "_WITNESSES",
    "typed.tabulating": "MOST_CELLS",
}


SLOW = {  # these take seconds each; `pytest -m sweep` runs them
    "auto.learner._GRACE",
    "auto.race._SHARING",
    "auto.race.BitRaces.weight",
    "auto.programs._MEMORISING",
    "auto.programs._SWOLLEN",
    "auto.programs.BitPrograms.weight",
    "branching.learner._WIDE",
    "branching.placing._leaves_alone",
    "dnf.Cover._is_needed",
    "tree.flags.association",
    "tree.suspects._NEARBY",
    "typed.pieces._PROBES",
    "typed.portfolio._POINTS_A_LEAF",
    "typed.portfolio._REPEATS",
    "typed.portfolio._CELLS_A_LEAF",
    "typed.roughness._HAIR",
    "typed.roughness._MOVING",
    "typed.sample.regroupings",
}


@pytest.mark.parametrize(
    "rule", [pytest.param(r, id=r.name, marks=[pytest.mark.sweep] * (r.name in SLOW)) for r in RULES]
)
def test_it_pays_on_generated_targets(rule):
    assert gain(rule, patience=1.25) > 1.01


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "off", "file"), ON_REAL_FILES)
def test_it_pays_on_a_real_file(corpus, name, off, file):
    def spent():
        return sum(queries(ql.learn(Teacher(ql.load(corpus / file), seed=k), seed=k)) for k in range(2))

    usual = spent()
    with patch(f"querylearn.learners.{name}", off):
        assert spent() > 1.01 * usual


def constants():
    root = Path(learners.__file__).parent
    for pattern in ["auto/*.py", "branching/*.py", "tree/*.py", "typed/*.py", "dnf.py", "prices.py"]:
        for path in root.glob(pattern):
            module = ".".join(path.relative_to(root).with_suffix("").parts)
            for node in ast.parse(path.read_text(encoding="utf-8")).body:
                if isinstance(node, ast.Assign) and ast.unparse(node.value)[0].isdigit():
                    yield f"{module}.{node.targets[0].id}"


def test_a_new_constant_must_show_that_it_pays():
    limits = {f"{module}.{name}" for module, names in LIMITS.items() for name in names.split()}
    assert set(constants()) - {rule[0] for rule in [*RULES, *ON_REAL_FILES]} == limits
