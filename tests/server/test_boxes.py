"""A black box, hosted as a target."""

import json
import sys

from click.testing import CliRunner

from querylearn_server.cli import main
from tests.calls import FALSE, MAJORITY, Attempt, ok, refused
from tests.live import LiveServer

PROGRAM = """
import json, sys
for line in sys.stdin:
    case = json.loads(line)
    if case["age"] == 13:
        sys.exit("the password is swordfish")
    with open(sys.argv[1], "a") as calls:
        print(case["age"], file=calls)
    print(json.dumps(10 if case["age"] < 18 else 25), flush=True)
"""


def box(folder, oldest=120):
    spec = {
        "program": [sys.executable, "-c", PROGRAM, str(folder / "calls")],
        "outputs": "numbers",
        "retries": 0,
    }
    spec["inputs"] = [{"name": "age", "type": "integer", "min": 0, "max": oldest}]
    (folder / "box.json").write_text(json.dumps(spec))
    return "--box", f"fee={folder / 'box.json'}"


def test_each_point_is_one_counted_and_logged_call_and_nothing_else_is_answered(serve, tmp_path):
    with serve(*box(tmp_path)) as server:
        attempt, points = (
            Attempt.on(server, "fee", budget={"mq": 70}),
            [{"age": age} for age in range(14, 80)],
        )
        assert (attempt.info["queries"], attempt.info["limits"]["points"]) == (["mq"], 256)
        for _ in range(4):
            assert ok(attempt.post("mq", {"points": points}, key="k"))["values"] == [10] * 4 + [25] * 62
        refused(attempt.post("mq", {"points": points}), 403, "budget-exceeded")
        refused(attempt.post("mq", {"points": [{"age": 121}]}), 422, "invalid-input")
        for route, body in ("eq", FALSE), ("sq", FALSE), ("examples", {}):
            refused(attempt.post(route, body), 403, "unsupported-query")
        refused(server.call("POST", "/v1/targets/fee/mq", {"points": points}, token=None), 404, "not-found")
        assert sorted(map(int, (tmp_path / "calls").read_text().split())) == list(range(14, 80))
        assert "swordfish" not in str(refused(attempt.post("mq", {"points": [[13]]}), 422, "undecided"))
        assert ok(attempt.post("mq", {"points": [[12]]}))["usage"]["mq"] == 68
        assert [entry["points"] for entry in attempt.transcript()] == [points, [{"age": 13}], [{"age": 12}]]


def test_an_attempt_outlives_a_restart_only_with_the_same_box(tmp_path):
    def restart(*options):
        server.kill()
        server.options = options
        server.start()
        return attempt.post("mq", {"points": [[30]]})

    with LiveServer(tmp_path, *box(tmp_path)) as server:
        attempt = Attempt.on(server, "fee")
        refused(restart(), 503, "unavailable")
        assert ok(restart(*box(tmp_path)))["usage"]["mq"] == 1
        refused(restart(*box(tmp_path, oldest=99)), 403, "closed")
        assert len(attempt.transcript()) == 1
        assert Attempt.on(server, "fee").info["inputs"][0]["max"] == 99


def test_no_request_names_a_box_and_no_box_replaces_a_target(server, tmp_path):
    described = {key: value for key, value in MAJORITY.items() if key != "concept"} | {"name": "box"}
    for more in {}, {"program": ["true"]}:
        refused(server.call("POST", "/v1/targets", described | more), 422, "invalid-input")
    for option, message in (
        ("fee", "NAME=FILE"),
        (box(tmp_path)[1].replace("fee=", "alarm="), "named 'alarm'"),
    ):
        result = CliRunner().invoke(main, ["serve", "--data", str(server.folder), "--box", option])
        assert message in result.output
