"""Real files, against evaluators that share no code with the readers; and the same files saved otherwise."""

import gzip
import itertools
import re
from random import Random

import pytest
from pysat.solvers import Solver

import querylearn as ql
from querylearn_schemas.formats import read_target
from tests.formats import reference
from tests.formats.reference import judge

KINDS = {
    "boolean": lambda cell: cell.lower() in ("yes", "true"),
    "category": str,
    "integer": int,
    "number": lambda cell: {"0-10": 5, "10-30": 20, "30-60": 45, ">60": 90}[cell],
}


def samples(n, count=40):
    rng = Random(n)
    return ["".join(rng.choices("01", k=n)) for _ in range(count)]


def files(corpus, folder, count):
    found = sorted((corpus / folder).iterdir())
    assert len(found) == count
    return found


def test_every_pla(corpus):
    rng = Random(0)
    for path in files(corpus, "pla", 23):
        target, (expected, cubes) = ql.load(path), reference.pla(path.read_text())
        inside = [re.sub("-", lambda _: rng.choice("01"), cube) for cube in rng.choices(cubes, k=30)]
        points = (samples(target.n, 20) + inside)[:: 8 if path.name == "test3" else 1]
        assert list(map(judge(target), points)) == list(map(expected, points)), path.name


def test_pla_names(corpus):
    target, report = read_target((corpus / "pla/newxcpla1").read_bytes())
    assert target.variables[-1] == "RESET"
    assert (target.outputs.names[0], target.outputs.names[15]) == ("selaluSUM", "y15")
    assert "15 names for 23" in report.warnings[0]


def test_every_network(corpus):
    for path in files(corpus, "bnet", 4):
        target = ql.load(path)
        for x in samples(target.n, 25):
            expected = reference.bnet(path.read_text(), dict(zip(target.variables, map(int, x), strict=True)))
            assert dict(zip(target.outputs.names, map(int, target(x)), strict=True)) == expected


def test_every_formula(corpus):
    for path in files(corpus, "dimacs", 6):
        target, clauses = ql.load(path), reference.clauses(path.read_text())
        read = target.to_json()["concept"]["clauses"]
        assert [{i + 1 for i in c["ones"]} | {-i - 1 for i in c["zeros"]} for c in read] == clauses
        assert target.n == int(re.search(r"p cnf (\d+)", path.read_text())[1])
        with Solver(bootstrap_with=map(list, clauses)) as solver:
            assert solver.solve() == (path.name != "hole6.cnf")
            if model := solver.get_model():
                assert target("".join(str(int(literal > 0)) for literal in model)) == 1
    assert ql.load(corpus / "dimacs/printer.dimacs").variables[:2] == ("Xerox", "Capabilites")


def test_every_circuit(corpus):
    for path in files(corpus, "aiger", 6):
        target = ql.load(path)
        points = samples(target.n)
        assert target.values(points) == [reference.aiger(path.read_bytes(), x) for x in points]
    adder = ql.load(corpus / "aiger/halfadder.aag")
    assert (adder.variables, adder.outputs.names, adder("11")) == (("x", "y"), ("s", "c"), "01")


@pytest.mark.parametrize(
    ("name", "inputs", "output", "header"),
    [
        ("car.data", range(6), 6, False),
        ("balance-scale.data", range(1, 5), 0, True),
        ("lenses.data", range(1, 5), 5, True),
        ("true_false_10.csv", range(10), 10, True),
        ("reimbursement.csv", range(3), 3, True),
        ("restaurant.csv", range(10), 10, False),
    ],
)
def test_tables_that_list_their_cases(corpus, name, inputs, output, header):
    rows = reference.rows(corpus / "tables" / name)
    names = [cell.removeprefix("in:") for cell in rows.pop(0)] if header else [f"c{i + 1}" for i in range(11)]
    target, report = read_target((corpus / "tables" / name).read_bytes(), name)
    assert target.variables == tuple(names[i] for i in inputs)
    words = {"TRUE": "1", "FALSE": "0", "Yes": "1", "No": "0"}
    cases = [[KINDS[one.type](row[names.index(one.name)]) for one in target.inputs.as_typed] for row in rows]
    assert list(map(str, target.values(cases))) == [words.get(row[output], row[output]) for row in rows]
    assert report.to_json()["unreachable"] == []
    assert (target.care is None) == (name not in ("reimbursement.csv", "restaurant.csv"))


@pytest.mark.parametrize(
    ("name", "domains"),
    [
        ("salesperson.csv", [range(130), ["rich", "cheerful", "maniac", "shy"]]),
        (
            "team_member.csv",
            [["sports", "finance", "politics", "art"], ["Europe", "America", "Asia", "Mars"]],
        ),
    ],
)
def test_tables_of_rules(corpus, name, domains):
    header, *rows = reference.rows(corpus / "tables" / name)
    target = ql.load(corpus / "tables" / name)
    at = judge(target)
    for case in itertools.product(*domains):
        x = dict(zip([name[3:] for name in header], case, strict=False))
        assert at(x) == reference.first_match(rows, case)


def test_the_unfinished_table_is_refused_with_its_causes(corpus):
    data = (corpus / "tables/mips_control.csv").read_bytes()
    with pytest.raises(ql.InvalidInput, match="line 4: byte 0x97 is not UTF-8"):
        read_target(data)
    data = data.decode("cp1252").encode()
    with pytest.raises(ql.InvalidInput, match="column 14, which has no name"):
        read_target(data)
    with pytest.raises(ql.InvalidInput, match=r"line 21, .* the row is unfinished"):
        read_target(data, ignore=14)


SAVINGS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "spaces": lambda text: " " + text.replace("\n", " \n ").replace(",", " , "),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "title": lambda text: "Second draft\n\n" + text,
    "upper case": str.upper,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
}


def essence(target):
    data = target.to_json()
    inputs = sorted(str(one).lower() for one in data.get("inputs", ()))
    return str([target.variables, inputs, data["outputs"], data["concept"], data.get("care")]).lower()


@pytest.mark.parametrize("saving", SAVINGS)
def test_saved_another_way_and_without_a_name(corpus, saving):
    paths = [path for folder in ("tables", "pla", "bnet", "dimacs") for path in (corpus / folder).iterdir()]
    for path in [*paths, corpus / "aiger/halfadder.aag"]:
        if path.name != "mips_control.csv" and (path.stat().st_size < 10_000 or path.name == "car.data"):
            saved = SAVINGS[saving](path.read_text()).encode()
            assert essence(read_target(saved).target) == essence(ql.load(path)), path.name


def test_gzip_and_json(corpus):
    path = corpus / "trees/n16-s16-seed0.json"
    assert essence(read_target(gzip.compress(path.read_bytes()), "t.json.gz").target) == essence(
        ql.load(path)
    )
