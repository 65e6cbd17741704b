"""Every learner on small typed domains, judged by enumeration."""

from random import Random

import pytest

import querylearn as ql
from querylearn_server import Teacher
from tests import truth, typed

KINDS = ["tree", "dnf", "expr", "list"]


def learn_exactly(target, learner, seed=0, **options):
    result = ql.learn(Teacher(target, seed=seed), learner, seed=seed, **options)
    assert result.exact, result.reason
    assert typed.table(result.hypothesis) == typed.table(target)
    return result


@pytest.mark.parametrize("learner", ["tree", "auto", "dnf", "cnf", "branching", "cdnf", "constant-leaves"])
@pytest.mark.parametrize("lattice", truth.LATTICES)
def test_it_is_exact_over_every_lattice(learner, lattice):
    for seed, kind in enumerate(KINDS):
        rng = Random(f"{learner} {lattice} {kind}")
        learn_exactly(typed.random_typed_target(rng, kind, truth.LATTICES[lattice]), learner, seed)
