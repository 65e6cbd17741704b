import itertools
from random import Random

import pytest

from querylearn import InvalidInput, Target
from querylearn_schemas.formats.cells.sheet import read_sheet
from querylearn_schemas.formats.tables import sweep
from tests.formats import reference
from tests.formats.reference import judge, read
from tests.truth import points, table

CELLS = [["yes", "no", "-"], ["red", "green", "blue", "-"], ["2..4", ">=3", "<1.5", ">4", "<=2", "3", "-"]]
DOMAINS = [["yes", "no"], ["red", "green", "blue", "pink"], [k / 4 for k in range(4, 20)]]


def random_table(rng):
    rows = [["yes", "-", "<1.5", "A"], ["-", "red", "-", "B"]]
    rows += [[*map(rng.choice, CELLS), rng.choice("ABC")] for _ in range(rng.randint(0, 6))]
    rng.shuffle(rows)
    return rows, "in:p,in:colour,in:size,out:y\n" + "\n".join(map(",".join, rows))


@pytest.mark.parametrize("work", [sweep.WORK, -10_000], ids=["as a diagram", "too entangled to sweep"])
@pytest.mark.parametrize("seed", range(25))
def test_names_are_true_and_every_pattern_is_a_real_case(seed, work, monkeypatch):
    monkeypatch.setattr(sweep, "WORK", work)
    rows, text = random_table(Random(seed))
    target, report = read(text)
    at, real = judge(Target.from_json(target.to_json())), {}
    for case in itertools.product(*DOMAINS):
        x = reference.point(target.variables, dict(zip(["p", "colour", "size"], case, strict=True)))
        assert at(x) == reference.first_match(rows, case)
        real[picked(x, report)] = at(x)
    assert all(at(x) == real[picked(x, report)] for x in points(target.n))
    assert report.facts["checked"] == (work > 0)
    if work > 0:
        assert report.facts["uncovered"]["count"] == list(real.values()).count(None)
        numbered = [[*row[:-1], line] for line, row in enumerate(rows, 2)]
        winners = {reference.first_match(numbered, case) for case in itertools.product(*DOMAINS)}
        assert report.facts["unreachable"] == [row[-1] for row in numbered if row[-1] not in winners]


def picked(x, report):
    """For each column, the first of its variables that is 1."""
    bits = iter(x)
    return tuple("".join(next(bits) for _ in c["variables"]).find("1") for c in report.facts["columns"])


@pytest.mark.parametrize(
    ("cells", "variables"),
    [
        ("Yes|NO|true|0|*", ["v"]),
        ("1|X|0", ["v"]),
        ("1.0|0.0|1E+00", ["v"]),
        ("tea|caf\xe9|cafe\u0301", ["v=caf\xe9"]),
        ("Y|n", ["v"]),
        ("x|o|b", ["v=o", "v=b"]),
        ("n|s", ["v=s"]),
        ("+|-", ["v=-"]),
        ("n/a|None|null", ["v=None", "v=null"]),
        ("1|01|001", ["v=01", "v=001"]),
        ("Low|low|HIGH", ["v=HIGH"]),
        ("'a'|'A'|'-'", ["v=A", "v=-"]),
        ("low|high|any", ["v=low", "v=high"]),
        ("low|!=low", ["v=low"]),
        ("18..35|36..50", ["v>50", "v>=36", "v>=18"]),
        ("<=9.5|>9.5", ["v>9.5"]),
        ("[0..1)|[1;2]|65+", ["v>=65", "v>2", "v>=1", "v>=0"]),
        ("≤1,5|>1,5", ["v>1.5"]),
        ("0-10|10-30|>30", ["v=10-30", "v=>30"]),
        ("<18|>=18|unknown", ["v=>=18", "v=unknown"]),
    ],
)
def test_how_an_input_column_is_read(cells, variables):
    text = "in:v\tout:y\n" + "".join(f"{cell}\tr{i}\n" for i, cell in enumerate(cells.split("|")))
    assert list(read(text).target.variables) == variables


def test_alternatives_in_a_cell():
    target = read('in:day,out:y\nsat|sun,rest\n"mon, sat",odd\nmon,never\nsat,never\n-,work').target
    assert target.variables == ("day=sat", "day=sun", "day=mon")
    assert target.values(["100", "010", "001", "000"]) == ["rest", "rest", "odd", "work"]


@pytest.mark.parametrize(
    ("no", "yes", "kind", "values"),
    [
        ("No", "TRUE", "boolean", [0, 1]),
        ("2", "3", "labels", [2, 3]),
        ("007", "7", "labels", ["007", 7]),
        ("n/a", "90%", "labels", ["n/a", "90%"]),
        ("1.5", "-2", "numbers", [1.5, -2]),
        ("X", "1", "boolean", [None, 1]),
        ("X", "O", "labels", ["X", "O"]),
        ("-", "flu", "labels", [None, "flu"]),
        ("-", "+", "labels", ["-", "+"]),
        ("'1'", "' a '", "labels", ["1", " a "]),
    ],
)
def test_how_an_output_column_is_read(no, yes, kind, values):
    target = read(f"a,y\nno,{no}\nyes,{yes}").target
    assert (target.outputs.to_json()["type"], list(map(judge(target), "01"))) == (kind, values)


def test_several_outputs():
    bits = read("in:a,out:p,why,out:q\n0,1,first,X\n1,0,second,1").target
    assert (bits.variables, bits.outputs.names, list(map(judge(bits), "01"))) == (
        ("a",),
        ("p", "q"),
        ["1-", "01"],
    )
    assert table(read("in:a,out:p,out:q\n0,yes,1.5\n1,no,2").target) == [[1, 1.5], [0, 2]]


def test_options():
    text = "y,id,a\n3,k,0\n2,m,1"
    assert table(read(text, output="Y", ignore=2).target) == [3, 2]
    assert (
        read(text, output=1, ignore=["id"], output_type="numbers").target.outputs.to_json()["type"]
        == "numbers"
    )
    assert read("p,q\nr,s\nt,u", header=False).target.variables == ("c1=r", "c1=t")
    assert read("1,2\n0,a\n1,b", header="true").target.variables == ("1",)
    assert read("a,b;y\n1,5;no\n2,5;yes", separator=";").target.variables == ("a,b=2,5",)


def test_conflicts_are_reported_but_a_default_row_is_none():
    report = read("in:a,in:b,out:y\n1,-,p\n-,1,q\n1,-,r\n-,-,s").report
    assert (report.facts["conflicts"], report.facts["unreachable"]) == ([[2, 3], [2, 4]], [4])
    assert "line 2 over 3, 2 over 4" in str(report)


def test_rows_too_entangled_to_sweep_are_compared_in_pairs(monkeypatch):
    monkeypatch.setattr(sweep, "WORK", -10_000)
    target, report = read("in:a,in:b,out:y\n1,-,p\n-,1,q\n1,0,r\n-,-,s")
    assert (report.facts["conflicts"], report.facts["unreachable"]) == ([[2, 3], [2, 4]], [4])
    assert (table(target), target.care) == (["s", "q", "p", "p"], None)


def test_a_slip_in_a_yes_or_no_column_is_pointed_out():
    assert "but for 'yse'" in read("in:a,out:y\nyes,p\nno,q\nyse,p").report.warnings[0]


def test_a_markdown_table():
    assert table(read("| a | y |\n|---|:-:|\n| no | p |\n| yes | q |").target) == ["p", "q"]


def test_a_counting_input_is_kept_when_the_value_depends_on_it():
    text = "month,leap,days\n" + "".join(f"{m},-,{d}\n" for m, d in enumerate([31, 28, 31, 30, 31, 30], 1))
    assert "month=2" in read(text).target.variables


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no rows"),
        ("a\n1\n0", {}, "needs an input column and an output column"),
        ("in:a,out:y", {}, "header but no rows"),
        ("a,y\n0,1\n1,", {}, "line 3: the row is unfinished"),
        ("a,y\n0,p\n1,q,r\n0,p", {}, "line 3: 'r' is in column 3, which has no name"),
        ('a,y\n0,"p\n1,q', {}, "line 2: a quote .* never closed"),
        ("a,a,y\n0,1,1", {}, "two input columns are named 'a'"),
        ("a;y\n>1,000;p\n<5;q", {}, "line 2: cannot read '>1,000' as a range"),
        ("a,y\n9..1,p\n<5,q", {}, "line 2: cannot read '9..1'"),
        ("a,y\n>1,p\n>5,q\nlots,r", {}, "line 4: 'a' holds ranges"),
        ("a,y\n3.1,p\n3.10,q", {}, "line 3: '3.10' is the same number as '3.1'"),
        ("a;y\n0;5\n1;1,250", {}, "line 3: '1,250' in 'y' is ambiguous"),
        ("a,y\n0,5\n1,#DIV/0!", {}, "line 3: #DIV/0! is a spreadsheet's error"),
        ("a,y\nlow,5\nhigh,6\nTotal,11", {}, "line 4: this looks like a row of totals"),
        ("a,b,y\nx,1,p\n,0,q", {}, "only X and blanks"),
        ("a,y,notes\n0,1,ok", {}, "looks like remarks"),
        ("y,a,b\np,0,0\np,0,1\nq,1,0", {}, "lines 2 and 3 differ only .* --output"),
        ("yes,no,many,p\nno,no,1,p\nno,yes,2,q", {}, "--header or --no-header"),
        ("in:a,out:p,out:q\n0,-,flu\n1,cold,flu", {}, "line 2: only where all outputs are yes/no"),
        ("a,y\n0,p", {"output": "z"}, "output: no column is 'z'; the columns are a, y"),
        ("a,y\n0,p", {"output_type": "numbers"}, "line 2: 'y': expected a number"),
        ("a,y\n0,p", {"colour": 1}, "colour: no such option"),
        ("PK\x03\x04", {}, "save the table as CSV"),
    ],
)
def test_refusals_name_the_cause(text, options, message):
    with pytest.raises(InvalidInput, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,y\n0,1,0,p",
        "sep=;\r\na;b;c;y\r\n0;1;0;p",
        'Prices, 2027\n\n"a", "b" ,c,y\n,,,\n0,1,0,p\n',
        ",Prices,,,,\n,a,b,c,y,\n,0,1,0,p,\n",
        "# made by hand\na|b|c|y\n0|1|0|p",
    ],
)
def test_cells_as_people_save_them(text):
    assert [row.cells for row in read_sheet(text).rows] == [list("abcy"), list("010p")]
