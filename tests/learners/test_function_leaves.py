"""Function leaves, by either method and with any leaf learner."""

import threading

import pytest

import querylearn as ql
from examples.my_learner import tabulate
from querylearn.learners.leaves.relay import THREAD_NAME
from querylearn_server import Teacher
from tests import truth
from tests.learners.targets import POLICIES, expression, learn_exactly, target_of

either_method = pytest.mark.parametrize("name", ["function-leaves", "history-matrix"])
MULTIPLEXER = expression("x1 & (x0 ^ x2) | !x1 & (x2 ^ x3 ^ 1)", 4, split={"tree": [1]})


def leaves(kind, lattice="boolean", seed=0):
    return target_of("function-leaves", lattice, seed, 8, leaves=4, leaf_kind=kind, terms=3, term_size=2)


def parity_without_eq(oracle):
    n = len(oracle.variables)
    origin, *units = oracle.mq(["0" * n, *("0" * i + "1" + "0" * (n - i - 1) for i in range(n))])
    return " ^ ".join(
        [str(origin), *(x for x, v in zip(oracle.variables, units, strict=True) if v != origin)]
    )


@pytest.fixture(autouse=True)
def no_thread_is_left():
    yield
    assert THREAD_NAME not in [thread.name for thread in threading.enumerate()]


@either_method
@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    ("kind", "leaf"),
    [
        ("monotone-dnf", "monotone"),
        ("tree", "tree"),
        ("parity", "parity"),
        ("dnf", "cdnf"),
        ("dnf", tabulate),
        ("dnf", "examples.my_learner:tabulate"),
        ("tree", lambda oracle: ql.learn(oracle, "constant-leaves").hypothesis),
    ],
)
def test_takes_any_leaf_learner(name, policy, kind, leaf):
    for seed, lattice in enumerate(["boolean", "labels", "N5"]):
        learn_exactly(leaves(kind, lattice, seed), name, policy, leaf=leaf)


@either_method
@pytest.mark.parametrize("other", [name for name, entry in ql.LEARNERS.items() if entry.query == "eq"])
def test_every_eq_learner_can_be_paused(name, other):
    target = expression("x0 & x1 | !x0 & x2", 3, split={"tree": [0]})
    if other in ("function-leaves", "history-matrix"):
        with pytest.raises(ql.OutsideClass, match="does not say which variables"):
            learn_exactly(target, name, leaf=other)
    else:
        learn_exactly(target, name, leaf=other)


@pytest.mark.parametrize("kind", ["monotone-dnf", "dnf", "tree", "parity"])
def test_the_default_leaf_learner_suits_every_kind_of_leaf(kind):
    target = target_of("function-leaves", n=32, leaves=4, leaf_kind=kind)
    assert ql.learn(Teacher(target, seed=0), "function-leaves", budget={"eq": 200}).exact


@either_method
@pytest.mark.parametrize("selector", ["tree", tabulate])
def test_takes_any_selector(name, selector):
    learn_exactly(leaves("dnf"), name, selector=selector)


@either_method
def test_counts_the_distinct_leaf_functions(name):
    target = leaves("tree", "labels")
    x, functions = target["split"]["tree"], {}
    for point, value in zip(truth.points(8), truth.table(target), strict=True):
        functions.setdefault(tuple(point[i] for i in x), []).append(value)
    assert learn_exactly(target, name).findings == {
        "leaf_functions": len(set(map(tuple, functions.values())))
    }


@either_method
def test_the_split_may_be_an_option(name):
    target = leaves("dnf")
    published = learn_exactly(target, name)
    split = target.pop("split")["tree"]
    assert learn_exactly(target, name, split=split).usage == published.usage
    with pytest.raises(ql.OutsideClass, match="unate-cdnf"):
        learn_exactly(target, name)
    for wrong in ([], [0, 1, 2], range(8)):
        learn_exactly(target, name, split=wrong)


def test_the_method_is_an_option():
    target = leaves("dnf")
    by_option = learn_exactly(target, "function-leaves", method="history-matrix")
    assert by_option.transcript == learn_exactly(target, "history-matrix").transcript


def test_the_history_matrix_is_full_and_costs_twenty_times_more():
    target = target_of("function-leaves", n=32, leaves=8)
    matrix, tree = (
        ql.learn(Teacher(target, seed=0), name, leaf="monotone")
        for name in ("history-matrix", "function-leaves")
    )
    assert matrix.exact
    assert tree.exact
    assert matrix.usage["mq"] >= 20 * tree.usage["mq"]
    points = {point for entry in matrix.transcript for point in entry.get("points", [])}
    points |= {entry["counterexample"]["point"] for entry in matrix.transcript if entry.get("counterexample")}
    x = target["split"]["tree"]
    y = [i for i in range(32) if i not in x]
    xs, ys = ({"".join(point[i] for i in part) for point in points} for part in (x, y))
    assert len(points) == len(xs) * len(ys)


@pytest.mark.parametrize("policy", POLICIES)
def test_a_split_restarts_one_selector_and_no_leaf_learner(policy):
    started = []

    def counted(role):
        def learner(oracle):
            started.append(role)
            return tabulate(oracle)

        return learner

    target = leaves("tree", "labels")
    result = learn_exactly(target, "function-leaves", policy, leaf=counted("leaf"), selector=counted("tree"))
    assert started.count("leaf") == result.findings["leaf_functions"] == 4
    assert started.count("tree") < 2 * 4


@either_method
def test_a_function_need_not_ask_eq(name):
    learn_exactly(MULTIPLEXER, name, leaf=parity_without_eq)
    with pytest.raises(ql.OutsideClass, match="returned a hypothesis that is wrong"):
        learn_exactly(expression("x1 & x2", 3), name, split=[0], leaf=parity_without_eq)


@either_method
def test_a_leaf_outside_the_class_is_named(name):
    with pytest.raises(ql.OutsideClass, match=r"the leaf that 0\d00 reaches.*\[0, 2, 3\].*not monotone"):
        learn_exactly(MULTIPLEXER, name, leaf="monotone")


@either_method
def test_a_function_that_ignores_counterexamples_is_stopped(name):
    def stubborn(oracle):
        while oracle.eq("0"):
            pass

    with pytest.raises(ql.OutsideClass, match="keeps asking"):
        learn_exactly(MULTIPLEXER, name, leaf=stubborn)


@either_method
@pytest.mark.parametrize(
    ("leaf", "error"),
    [
        (lambda oracle: 1 / 0, ZeroDivisionError),
        (lambda oracle: None, ql.InvalidInput),
        (lambda oracle: oracle.mq("0"), ql.InvalidInput),
        (lambda oracle: oracle.sq("0"), ql.UnsupportedQuery),
    ],
)
def test_a_functions_error_reaches_the_caller(name, leaf, error):
    with pytest.raises(error):
        learn_exactly(MULTIPLEXER, name, leaf=leaf)


@either_method
@pytest.mark.parametrize("budget", [{"mq": 20}, {"eq": 1}])
def test_a_run_with_paused_functions_stops_and_resumes(name, budget):
    teacher = Teacher(leaves("dnf"), seed=0)
    whole, cut = (ql.learn(teacher, name, leaf=tabulate, budget=b) for b in (None, budget))
    rest = ql.learn(teacher, name, leaf=tabulate, resume=cut)
    assert (cut.status, rest.status) == ("budget", "exact")
    assert cut.usage["mq"] + rest.usage["mq"] == whole.usage["mq"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": [4]}, "split: expected a list of variable numbers below 4"),
        ({"split": "01"}, "split: expected a list"),
        ({"leaf": "nope"}, "leaf: no learner is named"),
        ({"leaf": 3}, "leaf: no learner is named 3"),
        ({"selector": "monotone-closure"}, "selector: expected a learner that asks EQ"),
        ({"method": "matrix"}, "method: expected discrimination-tree or history-matrix"),
        ({"group_testing": "no"}, "group_testing: expected true or false"),
    ],
)
def test_a_bad_option_is_named_before_any_query(options, message):
    oracle = ql.Metered(Teacher(MULTIPLEXER))
    with pytest.raises(ql.InvalidInput, match=message):
        ql.learn(oracle, "function-leaves", **options)
    assert oracle.usage["requests"] == 0
