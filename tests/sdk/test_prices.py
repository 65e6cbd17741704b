"""What a learner is told of prices and budgets, and how it ends a run."""

from itertools import count

import pytest

import querylearn as ql
from querylearn.oracles import buyer
from querylearn.oracles.cached_target import CachedOracle, Mapped
from querylearn_server import Teacher, generate
from tests import truth
from tests.sdk.foreign import foreign_oracle


@pytest.fixture
def foreign():
    with foreign_oracle() as server:
        yield server


def weights_seen(oracle, **settings):
    seen = {}

    def learner(oracle):
        for point in truth.points(5)[:4]:
            oracle.mq(point)
        f = CachedOracle(oracle)
        view = Mapped(f, f.lattice, lambda value: value)
        seen.update(view.weights, budgeted=view.budgeted)
        return "a"

    ql.learn(oracle, learner, **settings)
    return seen


def test_the_callers_weights_go_before_the_oracles(foreign):
    foreign.extra = {"weights": {"mq": 2, "eq": 30, "requests": 0, "colour": "red"}, "budget": {"eq": 5}}
    seen = weights_seen(ql.connect(foreign.url, ""), weights={"mq": 3})
    assert seen == {"mq": 3, "eq": 30, "sq": 1, "examples": 1, "requests": 0, "budgeted": True}


@pytest.mark.parametrize(
    ("seconds", "settings", "price"),
    [
        (0.003, {}, 0),
        (0.05, {}, 16),
        (0.05, {"weights": {"requests": 1}}, 1),
        (0.05, {"budget": {"mq": 99}}, 0),
    ],
)
def test_a_request_is_priced_by_the_round_trip(foreign, monkeypatch, seconds, settings, price):
    ticks = count(step=seconds)
    monkeypatch.setattr(buyer, "monotonic", lambda: next(ticks))
    assert weights_seen(ql.connect(foreign.url, ""), **settings)["requests"] == price


@pytest.mark.parametrize("weights", [{"eq": -1}, {"eq": "ten"}, {"calls": 1}, [1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ql.InvalidInput, match="weights"):
        ql.learn(Teacher(generate("tree", 4)), weights=weights)


def test_a_learner_that_gives_up_leaves_its_best_hypothesis_and_the_cause():
    def learner(oracle):
        oracle.mq(truth.points(2))
        oracle.eq("x0 & x1"), oracle.eq("!x0")
        raise ql.GaveUp("no rule is in sight", status="outside-class")

    target = {"variables": 2, "outputs": {"type": "boolean"}, "concept": {"type": "expr", "expr": "x0"}}
    result = ql.learn(Teacher(target), learner)
    assert (result.status, result.reason, result.finished) == ("outside-class", "no rule is in sight", False)
    assert truth.table(result.hypothesis) == [0, 0, 0, 1]
