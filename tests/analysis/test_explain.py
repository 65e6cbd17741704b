from random import Random

import pytest

import querylearn as ql
from tests import typed
from tests.analysis.tables import NO_VALUE, cases_where, random_table, value
from tests.randoms import types_for
from tests.truth import LATTICES


def targets(seed, linear=False):
    rng = Random(seed)
    yield from (random_table(rng, linear=linear, complete=k % 2) for k in range(8))
    outputs = LATTICES["numbers" if linear else "bits"]
    yield from (typed.random_typed_target(rng, kind, outputs, linear=linear) for kind in types_for(outputs))


def table_of(target):
    return [(case, value(target, case)) for case in typed.cases(target["inputs"])]


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("sample", [40, 4096])
def test_an_input_matters_if_it_alone_can_change_the_value(linear, sample, monkeypatch):
    monkeypatch.setattr("querylearn.analysis.explanations._SAMPLE", sample)
    for target in targets(1, linear):
        rows = table_of(target)
        for name, matters, _ in ql.explain(ql.Target.from_json(target)).inputs():
            seen = {}
            for case, result in rows:
                if result != NO_VALUE:
                    seen.setdefault(str(case | {name: 0}), []).append(result)
            assert matters == any(results.count(results[0]) < len(results) for results in seen.values())


def test_an_input_that_matters_in_one_case_in_a_trillion_is_found():
    inputs = [{"name": name, "type": "integer", "min": 0, "max": 10**6} for name in "abc"]
    rule = {"if": {"type": "expr", "expr": "a == 5 & b == 7 & (c > 3 | c < 9)"}, "value": 1}
    target = {"inputs": inputs, "outputs": LATTICES["numbers"], "concept": {"type": "list", "rules": [rule]}}
    assert [one[:2] for one in ql.explain(ql.Target.from_json(target)).inputs()] == [
        ("a", True),
        ("b", True),
        ("c", False),
    ]
    rule["value"] = {"type": "linear", "terms": {"c": 2}}
    assert all(one.matters for one in ql.explain(ql.Target.from_json(target)).inputs())


def test_when_lists_just_the_cases_with_the_value():
    for target in targets(2):
        rows = table_of(target)
        for wanted in [result for _, result in rows[:: len(rows) // 2] if result != NO_VALUE]:
            conditions = ql.explain(ql.Target.from_json(target)).when(wanted)
            assert cases_where(" | ".join(conditions), target) == [
                case for case, result in rows if result == wanted
            ]


@pytest.mark.parametrize("linear", [False, True])
def test_a_reason_is_enough_and_minimal_and_the_change_is_the_smallest(linear):
    rng = Random(3)
    for target in targets(3, linear):
        rows = table_of(target)
        case, result = rng.choice(rows)
        reason = ql.explain(ql.Target.from_json(target)).why(case)
        others = [other for other, found in rows if found != result]

        def forces(part, others=others):
            return not any(part.items() <= other.items() for other in others)

        assert (
            reason.value == result and reason.forced_by.items() <= case.items() and forces(reason.forced_by)
        )
        for name in reason.forced_by:
            assert not forces({key: item for key, item in reason.forced_by.items() if key != name})
        widened = cases_where(reason.condition, target)
        assert case in widened and not any(other in widened for other in others)
        distances = [sum(other[name] != case[name] for name in case) for other in others]
        assert len(reason.change or ()) == min(distances, default=0)
        if others:
            assert value(target, case | reason.change) == reason.changed_value != result
