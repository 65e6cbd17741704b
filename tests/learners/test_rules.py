"""Each rule of `auto` pays: switched off, it makes the targets that it is there for cost more."""

from functools import cache
from unittest.mock import patch

import pytest

from benchmarks.ablation import RULES, spent

OFF = {name: off for name, off, _ in RULES}
usual = cache(spent)


@pytest.mark.parametrize(
    ("rule", "family"),
    [
        ("auto.shared_cover.SharedCover.weight", "shared terms"),
        ("auto.programs._REREADS", "trees"),
        ("auto.programs._ERROR", "trees"),
        ("auto.programs._STEEPNESS", "comparisons"),
        ("auto.programs.Programs.weight", "comparisons"),
        ("auto.programs.Programs._growth", "trees"),
        ("branching.learner._WIDE", "comparisons"),
        ("branching.placing._leaves_alone", "comparisons"),
        ("dnf._TESTS", "DNFs, priced"),
        ("prices._MOST_CREDIT", "DNFs, priced"),
        ("prices._REFILL", "DNFs, priced"),
    ],
)
def test_it_costs_more_without(rule, family):
    cost = usual(family)
    with patch(f"querylearn.learners.{rule}", OFF[rule]):
        assert spent(family) > cost
