"""The routes that read rules and put concepts and cases into words."""

from random import Random

import pytest

from tests import truth, typed
from tests.calls import ok, refused
from tests.pages.targets import PARCEL_RULES, PARCELS


def call(server, route, **body):
    return server.call("POST", f"/v1/text/{route}", body, token=None)


def test_the_reply_to_read_is_a_body_for_eq(server):
    url = server.add(PARCELS).removeprefix(server.url)
    body = ok(call(server, "read", oracle=ok(server.call("GET", url)), text=PARCEL_RULES))
    assert ok(server.call("POST", f"{url}/eq", body)) == {"equivalent": True}


def test_a_case_is_worded_with_its_outputs_names_and_what_a_hypothesis_gives(server):
    outputs = {"type": "product", "factors": [{"type": "labels"}, {"type": "numbers"}]}
    oracle = {"inputs": PARCELS["inputs"], "outputs": outputs, "output_names": ["carrier", "price"]}
    guess = {"type": "const", "value": ["van", 9]}
    asked = {"point": [True, "europe", 2.5], "value": ["post", 4.99], "hypothesis": guess}
    [case] = ok(call(server, "cases", oracle=oracle, cases=[asked]))["cases"]
    assert case["words"] == ["member", "region = europe", "weight = 2.5"]
    assert (case["value"], case["guess"]) == ('carrier = "post", price = 4.99', 'carrier = "van", price = 9')


@pytest.mark.parametrize("seed", range(6))
def test_the_rules_for_all_cases_read_back_as_the_target(server, seed):
    rng = Random(seed)
    target = typed.random_typed_target(rng, "tree", rng.choice(list(truth.LATTICES.values())), 2)
    inputs, outputs = target["inputs"], target["outputs"]
    points = typed.cases(inputs)[:256]
    values = [typed.value(target["concept"], outputs, inputs, point) for point in points]
    asked = [{"point": point, "value": value} for point, value in zip(points, values, strict=True)]
    rules = "\n".join(case["rule"] for case in ok(call(server, "cases", oracle=target, cases=asked))["cases"])
    read = ok(call(server, "read", oracle=target, text=rules))["hypothesis"]
    assert [typed.value(read, outputs, inputs, point) for point in points] == values


def test_a_typed_tree_comes_with_its_nodes_in_words(server):
    nodes = ok(call(server, "print", oracle=PARCELS, concept=PARCELS["concept"]))["tree"]
    abroad, home = nodes[nodes[0]["low"]], nodes[nodes[0]["high"]]
    assert "domestic" in nodes[0]["test"]
    assert (abroad["test"], nodes[abroad["high"]]) == ("weight > 20", {"text": "30"})
    assert (home["test"], nodes[home["low"]]) == ("member", {"text": "4.99"})


@pytest.mark.parametrize(
    ("route", "body", "pointer"),
    [
        ("read", {"text": "if age > 3 then 1"}, "/text"),
        ("read", {"text": "else 1", "oracle": {"variables": 2}}, "/oracle/outputs"),
        ("print", {"concept": {"type": "expr", "expr": "&"}}, "/concept/expr"),
        ("cases", {"cases": [{"point": [True, "europe", 2], "value": "x"}]}, "/cases/0/value"),
        ("cases", {"cases": [{"point": [True, "europe", 2], "value": 1}] * 257}, "/cases"),
    ],
)
def test_a_fault_is_pointed_at(server, route, body, pointer):
    problem = refused(call(server, route, **{"oracle": PARCELS} | body), 422, "invalid-input")
    assert problem["pointer"] == pointer


def test_a_small_body_cannot_ask_for_a_huge_reply(server):
    oracle = {"variables": [f"{'x' * 990}{i}" for i in range(40)], "outputs": {"type": "boolean"}}
    refused(
        call(server, "cases", oracle=oracle, cases=[{"point": "0" * 40, "value": 0}] * 200),
        413,
        "limit-exceeded",
    )
