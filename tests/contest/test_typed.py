"""A contest on typed targets, from play to the archive."""

import json

import querylearn as ql
from querylearn import audit
from querylearn_server import Teacher
from tests.calls import ok
from tests.contest.games import Game
from tests.contest.scoring import check_scores

INPUTS = [
    {"name": "age", "type": "integer", "min": 0, "max": 99},
    {"name": "region", "type": "category", "values": ["eu", "uk"]},
]


def rule(text, **more):
    concept = {"type": "expr", "expr": text}
    return {"inputs": INPUTS, "outputs": {"type": "boolean"}, "concept": concept, **more}


def test_every_kind_of_typed_problem_is_played_archived_and_verified(server, tmp_path):
    wide = [
        *INPUTS,
        {"name": "shipped", "type": "date", "optional": True},
        {"name": "weight", "type": "number"},
    ]
    file = rule('age >= 21 & region == "uk"', care={"type": "expr", "expr": "age < 90"})
    problems = [
        {
            "name": "tree",
            "generator": {"kind": "typed-tree", "inputs": wide, "leaves": 4},
            "size_credit": 0.2,
        },
        {"name": "linear", "generator": {"kind": "linear-tree", "inputs": INPUTS, "leaves": 2}},
        {
            "name": "blind",
            "generator": {"kind": "typed-tree", "inputs": INPUTS, "leaves": 3},
            "queries": ["mq"],
        },
        {"name": "file", "target": file},
    ]
    game = Game(server, problems=problems, defaults={"instances": 1})
    assert all(problem["typed"] for problem in game.info["problems"])
    played = list(ql.Contest(game.name, server.url, game.token("A")).play())
    assert [each.attempt["status"] for each in played] == ["solved", "solved", "submitted", "solved"]
    game.change(end="now")
    check_scores(game.export())
    ql.Contest(game.name, server.url, server.token).archive(tmp_path)
    found = audit.verify_archive(tmp_path, Teacher)
    assert (found.faults, found.winners, found.proved) == ([], ["A"], 5)
    assert all("<pre>" in page.read_text("utf-8") for page in tmp_path.glob("attempts/*.html"))
    page, record = (tmp_path / f"attempts/{played[1].attempt['id']}.{ending}" for ending in ("html", "json"))
    assert "age = " in page.read_text("utf-8")
    forged = json.loads(record.read_bytes())
    next(entry for entry in forged["entries"] if entry["kind"] == "mq")["values"][0] = -0.125
    assert "not -0.125" in audit.verify(forged).faults[0]


def test_accuracy_and_size_are_in_the_targets_own_cases(server):
    target = rule('age >= 40 & region == "eu"')
    game = Game(server, problems=[{"name": "p", "target": target, "shuffle": False, "partial_credit": 1}])
    attempt = game.start("A")
    guess = {"type": "expr", "expr": 'age >= 45 & region == "eu"'}
    ok(attempt.post("final", {"hypothesis": guess}))
    [result] = game.export()["attempts"]
    assert (result["accuracy"], result["chance"], result["size"]) == (195 / 200, 140 / 200, 1)
