"""Sharing queries between learners."""

from collections import Counter
from random import Random

from querylearn.learners.turns import Turns


def test_each_gets_its_share_to_within_a_step_whatever_its_steps_cost():
    rng, shares, spent = Random(0), {"a": 1, "b": 0.125, "c": 4, "idle": 0}, Counter()
    turns = Turns(shares)
    for _ in range(2000):
        due = turns.due()
        cost = rng.randint(0, 30 if due == "b" else 5)
        spent[due] += cost
        turns.charge(due, cost)
    assert "idle" not in spent
    assert all(abs(spent[one] - spent.total() * share / 5.125) <= 30 for one, share in shares.items())


def test_a_debt_is_repaid_at_the_new_share():
    turns = Turns({"leader": 1, "trial": 1 / 100})
    turns.charge("trial", 50)
    turns.shares["trial"] = 100
    turns.charge(turns.due(), 60)
    assert turns.due() == "trial"
