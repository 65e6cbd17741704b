"""Typed points through the protocol and the log."""

import shlex
from random import Random

import pytest
import requests

from tests.calls import MAJORITY, NOTHING, Attempt, ok, refused

INPUTS = [
    {"name": "member", "type": "boolean"},
    {"name": "region", "type": "category", "values": ["domestic", "europe"], "other": True},
    {"name": "age", "type": "integer", "min": 0, "max": 120},
    {"name": "id", "type": "integer", "optional": True},
    {"name": "weight", "type": "number", "min": 0, "max": 100, "decimals": 1, "optional": True},
    {"name": "ratio", "type": "number"},
    {"name": "it's shipped", "type": "date"},
    {"name": "hour", "type": "time"},
]
RULE = {"type": "expr", "expr": 'member & age >= 18 & region in ("europe", "Łódź")'}
TARGET = {"inputs": INPUTS, "outputs": {"type": "boolean"}, "concept": RULE}
VALUES = [
    [False, True],
    ["domestic", "europe", "Łódź", 'a "b"\n'],
    range(121),
    [None, -(2**63) + 1, 0, 2**63 - 1],
    [None, 0, 0.1, 99.9],
    [-1.5e300, 0, 5e-324, 0.1],
    ["0001-01-01", "2024-02-29"],
    ["00:00:01", "23:59:59"],
]


def truth(case):
    return int(case["member"] and case["age"] >= 18 and case["region"] in ("europe", "Łódź"))


def cases(count):
    rng, listed_only = Random(count), count % 2
    pools = [VALUES[0], VALUES[1][: 2 if listed_only else 4], *VALUES[2:]]
    return [
        {one["name"]: rng.choice(pool) for one, pool in zip(INPUTS, pools, strict=True)} for _ in range(count)
    ]


@pytest.mark.parametrize("count", [0, 1, 32, 33, 400, 9001])
def test_points_by_name_or_in_order_come_back_from_the_log_by_name(api, count):
    attempt, points = Attempt.on(api, TARGET), cases(count)
    values = list(map(truth, points))
    assert ok(attempt.post("mq", {"points": points}, key="k"))["values"] == values
    assert ok(attempt.post("mq", {"points": points}, key="k"))["usage"]["mq"] == count
    assert ok(attempt.post("mq", {"points": [list(point.values()) for point in points]}))["values"] == values
    assert [(entry["points"], entry["values"]) for entry in attempt.transcript()] == [(points, values)] * 2


@pytest.mark.parametrize("count", [1, 50])
def test_a_wrong_value_is_named_and_free(server, count):
    attempt, points = Attempt.on(server, TARGET), cases(count)
    points[-1]["age"] = 121
    problem = refused(attempt.post("mq", {"points": points}), 422, "invalid-input")
    assert problem["pointer"] == f"/points/{count - 1}/age"
    assert attempt.usage == NOTHING


def test_counterexamples_and_examples_are_objects(api):
    attempt = Attempt.on(api, TARGET)
    assert (attempt.info["inputs"], attempt.info["variables"]) == (INPUTS, [one["name"] for one in INPUTS])
    close = {"type": "expr", "expr": RULE["expr"].replace(">= 18", "> 18")}
    found = ok(attempt.post("eq", {"hypothesis": close}))["counterexample"]
    assert (found["point"]["age"], found["value"], truth(found["point"])) == (18, 1, 1)
    drawn = [ok(attempt.post("examples", {"count": count}))["examples"] for count in (3, 3000)]
    assert all(example["value"] == truth(example["point"]) for batch in drawn for example in batch)
    assert ok(attempt.post("eq", {"hypothesis": RULE}))["equivalent"]
    entries = attempt.transcript()
    assert [entries[0]["counterexample"], entries[1]["examples"], entries[2]["examples"]] == [found, *drawn]


@pytest.mark.parametrize("count", [2, 40])
def test_flags_take_names_too_and_are_logged_as_bits(server, count):
    attempt = Attempt.on(server, MAJORITY | {"care": {"type": "expr", "expr": "a"}})
    points = [{"c": True, "a": True, "b": False}, {"a": False, "b": True, "c": False}] * (count // 2)
    reply = ok(attempt.post("mq", {"points": points}))
    assert (reply["values"], reply["unspecified"]) == ([1, 0] * (count // 2), list(range(1, count, 2)))
    assert "unspecified" not in ok(attempt.post("mq", {"points": [[True, True, True], "110"]}))
    first, second = attempt.transcript()
    assert (first["points"], first["unspecified"]) == (["101", "010"] * (count // 2), reply["unspecified"])
    assert second["points"] == ["111", "110"]


def test_the_front_door_shows_a_typed_query_that_works(server):
    name = server.add(TARGET).rpartition("/")[2]
    assert [t["typed"] for t in ok(server.call("GET", "/v1/targets"))["targets"] if t["name"] == name] == [
        True
    ]
    (line,) = [line for line in requests.get(server.url).text.splitlines() if "/mq" in line]
    _, url, _, body = shlex.split(line)
    assert '": ' in body.partition("[")[2]
    assert len(ok(requests.post(url, body.encode()))["values"]) == 1
