import json
from pathlib import Path
from random import Random

import pytest
import requests
from click.testing import CliRunner

import querylearn as ql
from querylearn.cli import main
from tests.truth import table

EXAMPLES = Path(__file__).parents[2] / "examples" / "targets"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_check_reports_what_it_understood():
    assert "weight: number" in run("target", "check", EXAMPLES / "shipping.csv").stdout
    report = json.loads(
        run("target", "check", EXAMPLES / "shipping.csv", "--ignore", "member", "--json").stdout
    )
    assert report["variables"] == ["region", "weight"]
    assert report["unreachable"] == [4, 5, 8]


def test_a_bad_file_is_one_line(tmp_path):
    (tmp_path / "bad.rules").write_text("if a &\n")
    result = run("target", "check", tmp_path / "bad.rules")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "line 1, column 6" in result.stderr


def test_export_prints_and_converts(tmp_path):
    assert run("export", EXAMPLES / "adder.rules").stdout.startswith("sum = a ^ b ^ carry_in\n")
    assert run("export", EXAMPLES / "adder.rules", "--to", "dot").stdout.startswith("digraph")
    assert run("export", EXAMPLES / "adder.rules", tmp_path / "adder.pla").exit_code == 0
    assert table(ql.load(tmp_path / "adder.pla")) == table(ql.load(EXAMPLES / "adder.rules"))


@pytest.mark.parametrize("path", sorted(EXAMPLES.iterdir()), ids=lambda path: path.name)
def test_an_upload_is_read_as_the_sdk_reads_it(server, path):
    name, target = "file-" + path.stem, ql.load(path)
    reply = requests.post(
        f"{server.url}/v1/targets",
        params={"name": name, "public": "true"},
        data=path.read_bytes(),
        headers={"Authorization": f"Bearer {server.token}"},
    )
    assert reply.json()["report"]["variables"] == list(target.variables)
    cases = list(map(target.inputs.dump, target.inputs.draw(Random(0), 200)))
    answers = requests.post(f"{server.url}/v1/targets/{name}/mq", json={"points": cases})
    assert answers.json()["values"] == target.values(cases)


def test_the_days_of_the_months():
    days = ql.load(EXAMPLES / "days.pla")
    lengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
    assert [days(f"{month:04b}") for month in range(1, 13)] == [f"{d >= 30:d}{d >= 31:d}" for d in lengths]


@pytest.mark.parametrize("name", ["shipping.csv", "shipping.rules"])
def test_exports_of_the_first_release_still_load_as_flags(name):
    target = ql.load(Path(__file__).parent / "released" / name)
    assert target.variables == ("member", "region=domestic", "region=europe", "weight>30", "weight>2")
    assert target.values(["00011", "11001", "01000", "10001"]) == ["freight", "express", "letter", "courier"]


def test_a_typed_target_is_generated_over_given_inputs(server, tmp_path):
    inputs = [{"name": "age", "type": "integer", "min": 0, "max": 120}]
    (tmp_path / "inputs.json").write_text(json.dumps(inputs))
    arguments = ["target", "generate", "typed-tree", "--name", "made-up", "--public", "--option", "leaves=4"]
    arguments += ["--inputs", str(tmp_path / "inputs.json"), "--server", server.url]
    result = CliRunner().invoke(main, arguments, env={"QUERYLEARN_TOKEN": server.token})
    assert requests.get(result.stdout.strip()).json()["inputs"] == inputs
