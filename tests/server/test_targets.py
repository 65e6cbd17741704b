import json
import subprocess

import pytest
import requests

from tests import truth
from tests.calls import FALSE, MAJORITY, RIGHT, Attempt, fresh, ok, participant, private, refused

PLA = b".i 2\n.o 1\n.ilb p q\n11 1\n.e\n"


def test_a_public_target_answers_anyone(api):
    url = api.add(MAJORITY)
    assert ok(requests.get(url))["variables"] == ["a", "b", "c"]
    assert ok(requests.post(f"{url}/mq", json={"points": truth.points(3)})) == {
        "values": [int(point.count("1") > 1) for point in truth.points(3)]
    }
    assert ok(requests.post(f"{url}/eq", json=RIGHT)) == {"equivalent": True}
    assert ok(requests.post(f"{url}/sq", json={"hypothesis": {"type": "const", "value": 1}})) == {
        "superset": True
    }
    for route, verdict in ("eq", "equivalent"), ("sq", "superset"):
        answer = ok(requests.post(f"{url}/{route}", json=FALSE))
        assert answer[verdict] is False
        assert answer["counterexample"]["point"].count("1") > 1
        assert answer["counterexample"]["value"] == 1


def test_public_examples_are_right_and_differ_each_time(api):
    url = api.add(MAJORITY)
    drawn = [ok(requests.post(f"{url}/examples", json={"count": 50}))["examples"] for _ in range(2)]
    assert drawn[0] != drawn[1]
    assert all(example["value"] == (example["point"].count("1") > 1) for example in drawn[0])
    positive = ok(requests.post(f"{url}/examples", json={"count": 50, "positive": True}))["examples"]
    assert {example["point"] for example in positive} == {"011", "101", "110", "111"}


def test_a_target_is_private_by_default_and_then_looks_absent(api):
    name, token = fresh(), participant(api)
    routes = [("GET", ""), *(("POST", f"/{kind}") for kind in ("mq", "eq", "sq", "examples"))]

    def replies():
        asked = [api.call(m, f"/v1/targets/{name}{r}", {}, who) for m, r in routes for who in (None, token)]
        return [refused(reply, 404, "not-found") for reply in asked]

    absent = replies()
    ok(api.call("POST", "/v1/targets", MAJORITY | {"name": name}), 201)
    assert replies() == absent
    assert name not in api.call("GET", "/v1/targets", token=None).text
    assert name in api.call("GET", "/v1/targets", token=token).text


def test_the_front_doors_commands_work_as_typed(api):
    commands = [line for line in requests.get(api.url).text.splitlines() if line.startswith("  curl")]
    replies = [json.loads(subprocess.check_output(f"{line} -sf", shell=True)) for line in commands]
    assert [len(reply["values"]) for reply in replies if "values" in reply] == [1]
    assert replies[-1]["equivalent"] is False


def test_the_docs_page_has_all_its_assets(server):
    page = requests.get(f"{server.url}/docs/").text
    assert "http://" not in page
    assert "https://" not in page
    assert requests.get(f"{server.url}/docs/swagger-ui-bundle.js").ok
    assert ok(requests.get(f"{server.url}/openapi.json"))["openapi"] == "3.1.0"


def test_a_raw_file_is_public_only_if_the_request_says_so(api):
    def upload(data, query=""):
        name = fresh()
        added = ok(api.call("POST", f"/v1/targets?name={name}{query}", data=data), 201)
        return added, requests.get(f"{api.url}/v1/targets/{name}").status_code

    added, status = upload(PLA, "&format=pla")
    assert (added["variables"], added["report"]["format"], status) == (["p", "q"], "pla", 404)
    assert upload(PLA, "&public=true")[1] == 200
    assert upload(PLA, "&public=false")[1] == 404
    assert upload(json.dumps(MAJORITY | {"public": True}))[1] == 404
    refused(api.call("POST", "/v1/targets?name=x&public=no", data=PLA), 422, "invalid-input")
    refused(api.call("POST", "/v1/targets?format=pla", data=PLA), 422, "invalid-input")
    refused(api.call("POST", "/v1/targets?name=x", files={"file": PLA}), 422, "invalid-input")


@pytest.mark.parametrize(
    "change", [{"public": "false"}, {"public": 1}, {"name": "a/b"}, {"name": "a\n"}, {"x": 1}]
)
def test_a_doubtful_upload_is_refused(api, change):
    problem = refused(
        api.call("POST", "/v1/targets", MAJORITY | {"name": fresh()} | change), 422, "invalid-input"
    )
    assert problem["pointer"] == f"/{next(iter(change))}"


def test_a_generators_seed_fixes_the_target_and_is_not_shown(api):
    def table(**seed):
        body = {"name": fresh(), "generator": {"kind": "tree", "variables": 8, "leaves": 40}, "public": True}
        added = api.call("POST", "/v1/targets", body | seed)
        assert "987654321" not in added.text
        assert "leaves" not in added.text
        return ok(api.call("POST", f"/v1/targets/{ok(added, 201)['name']}/mq", {"points": truth.points(8)}))

    assert table(seed=987654321) == table(seed=987654321) != table() != table()


def test_a_deleted_name_can_hold_another_target(api):
    name = private(api)
    old = Attempt.on(api, name)
    ok(old.post("mq", {"points": ["110"]}))
    other = {**MAJORITY, "name": name, "concept": FALSE["hypothesis"]}
    refused(api.call("POST", "/v1/targets", other), 409, "conflict")
    assert api.call("DELETE", f"/v1/targets/{name}").status_code == 204
    ok(api.call("POST", "/v1/targets", other), 201)
    new = Attempt.on(api, name)
    assert ok(new.post("mq", {"points": ["110"]}))["values"] == [0]
    assert new.info["instance"] != old.info["instance"]
    refused(old.post("mq", {"points": ["110"]}), 403, "closed")
    assert old.transcript()[0]["values"] == [1]


def test_a_revoked_token_stops_at_once(api):
    made = ok(api.call("POST", "/v1/tokens", {"name": "leaver"}), 201)
    attempt = Attempt.on(api, token=made["token"])
    assert api.call("DELETE", f"/v1/tokens/{made['id']}").status_code == 204
    for _ in range(4):
        assert attempt.post("eq", FALSE).headers["WWW-Authenticate"] == "Bearer"
    assert made["id"] not in api.call("GET", "/v1/tokens").text
    refused(api.call("DELETE", "/v1/tokens/admin"), 404, "not-found")


def test_a_retried_creation_gives_the_same_reply(api):
    for path, body in ("/v1/tokens", {"name": "a"}), ("/v1/targets", MAJORITY | {"name": fresh()}):
        key = fresh()
        assert ok(api.call("POST", path, body, key=key), 201) == ok(
            api.call("POST", path, body, key=key), 201
        )
        refused(api.call("POST", path, body | {"name": "b"}, key=key), 422, "idempotency-key-reused")
