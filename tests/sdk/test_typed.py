"""Typed targets through connections, transcripts, users' learners and the command line."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import querylearn as ql
from querylearn.cli import main
from querylearn_server import Teacher, generate

SHIPPING = str(Path(__file__).resolve().parents[2] / "examples" / "targets" / "shipping.csv")
TREE = generate("typed-tree", 5, seed=2, leaves=12)
ADULTS = {
    "inputs": [{"name": "age", "type": "integer", "min": 0, "max": 120}, {"name": "vip", "type": "boolean"}],
    "outputs": {"type": "boolean"},
    "concept": {"type": "expr", "expr": "age >= 18"},
    "care": {"type": "expr", "expr": "age < 100"},
}


@pytest.fixture
def run(server):
    def invoke(*arguments, status=0, **options):
        environment = {"QUERYLEARN_URL": server.url, "QUERYLEARN_TOKEN": server.token}
        done = CliRunner().invoke(main, arguments, env=environment, catch_exceptions=False, **options)
        assert done.exit_code == status, done.output
        return done

    return invoke


def test_a_point_is_paid_for_once_however_it_is_written(server):
    oracle = ql.connect(server.add(ADULTS))
    assert oracle.mq([{"age": 18, "vip": True}, [18, True], {"vip": True, "age": 18}]) == [1, 1, 1]
    assert oracle.membership([[18, True], [105, False]]) == ([1, 1], [1])
    assert oracle.membership([[105, False]]) == ([1], [0]) and oracle.usage["mq"] == 2
    assert ql.Metered(Teacher(ADULTS), resume=oracle.transcript).membership([[105, False]]) == ([1], [0])


def test_a_large_batch_is_recorded_as_it_was_when_it_was_asked():
    oracle, cases = ql.Metered(Teacher(ADULTS)), [{"vip": False, "age": age % 50} for age in range(60)]
    assert oracle.mq(cases) == [int(case["age"] >= 18) for case in cases] and oracle.usage["mq"] == 50
    cases[0]["age"] = 99
    assert oracle.transcript[0]["points"][0] == {"age": 0, "vip": False}


@pytest.mark.parametrize("learner", ["auto", "cdnf"])
def test_a_typed_run_resumes_from_a_file_and_from_the_servers_log(server, tmp_path, learner):
    oracle = ql.connect(server.add(TREE, public=False), server.token)
    first = ql.learn(oracle, learner, budget={"mq": 40}, transcript=tmp_path / "run")
    assert first.status == "budget" and "not exact (budget)" in str(first.hypothesis)
    rest = ql.learn(ql.connect(oracle.url, server.token), learner, transcript=tmp_path / "run")
    assert rest.exact and Teacher(TREE).eq(rest.hypothesis) is None
    asked = [json.dumps(p) for e in ql.connect(oracle.url, server.token).log() for p in e.get("points", [])]
    assert len(asked) == len(set(asked))


def test_a_transcript_over_other_inputs_is_refused(tmp_path):
    ql.learn(ql.BlackBox(lambda age: age > 5, {"age": range(10)}), transcript=tmp_path / "run")
    with pytest.raises(ql.InvalidInput, match="another target"):
        ql.learn(ql.BlackBox(lambda age: age > 5, {"age": range(20)}), transcript=tmp_path / "run")


def test_an_own_learner_sees_cases_by_name():
    def raise_the_age(oracle):
        age = 0
        while counterexample := oracle.eq(f"age >= {age}"):
            age = counterexample.point["age"] + 1

    result = ql.learn(Teacher(ADULTS), raise_the_age)
    assert result.exact and [result.hypothesis([age, False]) for age in (17, 18)] == [0, 1]


def test_a_file_is_learned_and_compared_in_process(run):
    assert Teacher(ql.load(SHIPPING)).eq(ql.learn(ql.load(SHIPPING)).hypothesis) is None
    printed = json.loads(run("learn", SHIPPING, "--json").stdout)
    assert printed["exact"] and [one["name"] for one in printed["inputs"]] == ["member", "region", "weight"]
    assert Teacher(ql.load(SHIPPING)).eq(printed["hypothesis"]) is None
    assert run("compare", SHIPPING, "--learner", "tree").stdout.split("\n")[1].split()[1:3] == [
        "tree",
        "exact",
    ]


def test_points_are_given_by_name_as_json_or_as_csv(run):
    words = ["member=no", "region=domestic", "weight=10", "weight=31", "region=world", "member=yes"]
    assert run("mq", "shipping", *words).stdout.splitlines() == [
        "member = false, region = domestic, weight = 10 -> 9.99",
        "member = true, region = world, weight = 31 -> 80",
    ]
    cases = [{"member": False, "region": "domestic", "weight": 10}, [True, "world", 31]]
    for arguments, piped in [
        (list(map(json.dumps, cases)), None),
        ([], json.dumps(cases)),
        ([], "\n".join(map(json.dumps, cases))),
        ([], "Weight;region;member\n10;domestic;no\n31;world;yes\n"),
    ]:
        assert json.loads(run("mq", "shipping", "--json", *arguments, input=piped).stdout)["values"] == [
            9.99,
            80,
        ]
    assert "no input is named 'kg'" in run("mq", "shipping", "kg=3", status=1).stderr
    assert "region: missing" in run("mq", "shipping", "member=no", "weight=3", status=1).stderr


def test_eq_exits_with_1_for_no_and_2_for_an_error(run, server):
    url = server.add(ADULTS)
    assert run("eq", url, "age > 17").stdout == "yes\n"
    assert run("eq", url, "age > 18", status=1).stdout.startswith("no: at age = 18, vip = ")
    assert json.loads(run("sq", url, "false", "--json", status=1).stdout)["superset"] is False
    assert "'agee'" in run("eq", url, "agee > 1", status=2).stderr
    assert "no-such-target" in run("sq", "no-such-target", "true", status=2).stderr
    assert run("mq", url, "age=110", "vip=no").stdout.endswith("-> 1 (unspecified)\n")
    assert all(line.startswith("age = ") for line in run("examples", url, "3").stdout.splitlines())


def test_an_interview_asks_about_typed_cases(run):
    done = run("interview", "age=integer 1..3", "member", input="same\n" * 6)
    assert "Exact" in done.stderr and "age: 2, member: yes" in done.stderr
