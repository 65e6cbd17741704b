"""`ql.compare` and `querylearn compare`."""

import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import querylearn as ql
from examples.my_learner import tabulate
from querylearn.cli import main
from querylearn_server import Teacher
from tests.learners.targets import expression, target_of

ROOT = Path(__file__).parents[2]
TREE = target_of("tree") | {"policy": "least"}
XOR = expression("x0 ^ x1", 3)


def alone(learner, **options):
    return ql.learn(Teacher(TREE), learner, **options).usage


@pytest.fixture
def command(server, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    environment = {"QUERYLEARN_URL": server.url, "QUERYLEARN_TOKEN": server.token}
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), env=environment)


@pytest.mark.parametrize("source", ["teacher", "metered", "url", "connection", "attempt"])
def test_no_run_profits_from_another(server, monkeypatch, source):
    monkeypatch.setenv("QUERYLEARN_TOKEN", server.token)
    oracle = {
        "teacher": lambda: Teacher(TREE),
        "metered": lambda: ql.Metered(Teacher(TREE)),
        "url": lambda: server.add(TREE),
        "connection": lambda: ql.connect(server.add(TREE)),
        "attempt": lambda: ql.connect(server.add(TREE)).url,
    }[source]()
    runs = ql.compare(oracle, ["cdnf", "cdnf", ("cdnf", {"group_testing": True}), tabulate]).runs
    assert [run.learner for run in runs] == ["cdnf", "cdnf (2)", "cdnf group_testing=True", "tabulate"]
    expected = [alone("cdnf"), alone("cdnf"), alone("cdnf", group_testing=True), alone(tabulate)]
    assert [run.usage for run in runs] == expected


def test_each_run_has_an_attempt_with_the_whole_budget(server, monkeypatch):
    monkeypatch.setenv("QUERYLEARN_TOKEN", server.token)
    url = server.add(TREE | {"budget": {"eq": alone("cdnf")["eq"]}}, public=False)
    assert [run.status for run in ql.compare(url, ["cdnf", "cdnf"]).runs] == ["exact", "exact"]


def test_a_run_that_fails_is_reported_and_the_rest_go_on(server):
    oracles = {"absent": f"{server.url}/v1/targets/absent", "xor": Teacher(XOR, seed=0)}
    runs = ql.compare(oracles, ["monotone", "cdnf", "parity"], budget={"eq": 4}).runs
    assert [run.status for run in runs] == ["error"] * 3 + ["refused", "budget", "exact"]
    assert "not monotone" in runs[3].reason
    assert runs[3].usage["eq"] > 0


def test_ctrl_c_keeps_the_runs_so_far():
    def interrupted(oracle):
        raise KeyboardInterrupt

    runs = ql.compare(Teacher(XOR), ["cdnf", interrupted, "tree"]).runs
    assert [run.status for run in runs] == ["exact", "interrupted"]


@pytest.mark.parametrize(
    ("learners", "budget"),
    [(["cdnf", "nope"], None), (["cdnf", ("cdnf", {"x": 1})], None), ([], None), ("cdnf", {"x": 1})],
)
def test_bad_arguments_are_refused_before_any_query(learners, budget):
    oracle = ql.Metered(Teacher(XOR))
    with pytest.raises(ql.InvalidInput):
        ql.compare(oracle, learners, budget=budget)
    assert oracle.usage["requests"] == 0


def test_the_plot_shows_names_as_text_and_every_count(tmp_path):
    from matplotlib import rc_context

    comparison = ql.compare({"$a_$ <b>": Teacher(TREE)}, ["cdnf", "parity"])
    with rc_context({"svg.fonttype": "none"}):
        comparison.plot(tmp_path / "plot.svg")
    svg = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    for text in ["$a_$ &lt;b&gt;", "parity (refused)", alone("cdnf")["mq"], alone("cdnf")["eq"]]:
        assert f">{text}<" in svg


def test_the_command_prints_a_table_and_saves_a_plot(server, command, tmp_path):
    url = server.add(TREE)
    done = command(
        "compare", url, "triage", "--learner", "cdnf", "--learner", "tree", "--plot", tmp_path / "p.png"
    )
    assert done.exit_code == 0, done.output
    head, *rows = (line.split() for line in done.stdout.splitlines())
    assert head[:5] == ["target", "learner", "status", "MQ", "EQ"]
    assert rows[0][1:5] == ["cdnf", "exact", str(alone("cdnf")["mq"]), str(alone("cdnf")["eq"])]
    assert rows[3][:3] == ["triage", "tree", "exact"]
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_prints_json_and_fails_if_an_oracle_does(server, command):
    done = command("compare", server.add(TREE), "absent", "--learner", "cdnf group-testing=true", "--json")
    good, bad = json.loads(done.stdout)["runs"]
    assert (good["exact"], good["usage"]) == (True, alone("cdnf", group_testing=True))
    assert (bad["status"], bad["size"], done.exit_code) == ("error", None, 1)


@pytest.mark.parametrize(("name", "message"), [("plot.txt", ".png"), ("missing/plot.png", "no such folder")])
def test_a_plot_that_cannot_be_saved_is_refused_first(command, tmp_path, name, message):
    done = command("compare", "triage", "--plot", tmp_path / name)
    assert (done.exit_code, done.stdout) == (1, "")
    assert message in done.stderr


def test_the_tutorials_learner_runs_by_name(command, monkeypatch):
    source = (ROOT / "examples" / "my_learner.py").read_text(encoding="utf-8")
    function = source[source.index("def ") :]
    assert len(function.splitlines()) <= 20
    assert function in (ROOT / "docs" / "own-learner.md").read_text(encoding="utf-8")
    monkeypatch.chdir(ROOT / "examples")
    done = command("learn", "triage", "--learner", "my_learner:tabulate", "--json")
    assert json.loads(done.stdout)["exact"]
    done = command("compare", "triage", "--learner", "my_learner:tabulate", "--json")
    assert json.loads(done.stdout)["runs"][0]["exact"]


def test_runs_repeat_over_seeds_and_the_table_shows_their_spread(tmp_path):
    comparison = ql.compare(Teacher(TREE, seed=0), ["tree", "monotone"], seed=3, seeds=5)
    assert [run.seed for run in comparison.runs] == [3, 4, 5, 6, 7] * 2
    counts = sorted(ql.learn(Teacher(TREE, seed=0), "tree", seed=seed).usage["mq"] for seed in range(3, 8))
    _, tree, monotone = str(comparison).splitlines()
    assert f" {counts[2]} ({counts[0]}–{counts[4]}) " in tree and " refused " in monotone
    comparison.plot(tmp_path / "spread.png")
    assert (tmp_path / "spread.png").read_bytes().startswith(b"\x89PNG")
