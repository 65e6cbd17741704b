"""A hypothesis among data frames, arrays and notebooks."""

from xml.etree import ElementTree

import numpy as np
import pytest

import querylearn as ql
from tests import typed
from tests.formats.test_readable import AGE, REGION, WEIGHT, tree

pd = pytest.importorskip("pandas")

COLUMNS = [one for one in typed.INPUTS if one["name"] in ("gift", "region", "items", "weight", "day")]
DATA = {
    "inputs": COLUMNS,
    "outputs": {"type": "boolean"},
    "concept": {
        "type": "expr",
        "expr": '(gift) ^ (region in ["eu"]) ^ (items > 2) ^ (weight > 1) ^ (day > "2024-02-29")',
    },
}


def test_a_frame_goes_by_its_columns_names():
    hypothesis, expected = ql.Hypothesis.from_json(DATA), typed.table(DATA)
    frame = pd.DataFrame(typed.cases(COLUMNS)).iloc[:, ::-1].assign(note="left out")
    dated = frame.assign(day=pd.to_datetime(frame["day"]))
    narrow = dated.astype({"weight": "float32", "region": "category"})
    for table in (frame, dated, narrow, dated.convert_dtypes(), frame.assign(day=dated["day"].dt.date)):
        assert hypothesis.predict(table) == expected
    assert list(dated[::37].apply(hypothesis, axis=1)) == expected[::37]
    assert hypothesis.values([row for _, row in frame[::37].iterrows()]) == expected[::37]
    assert hypothesis.values(frame[:0]) == []


def test_an_array_goes_by_position():
    hypothesis = tree(
        [AGE, WEIGHT, typed.INPUTS[0]], "labels", ("age", ">", 17, "minor", ("weight", ">", 2, "a", "b"))
    )
    array = np.array([[17, 3, 0], [18, np.nan, 1], [18, 2.5, 0]])
    assert hypothesis.values(array) == list(map(hypothesis, array)) == ["minor", "a", "b"]
    flags = ql.Hypothesis.from_json(
        {"variables": 2, "outputs": {"type": "boolean"}, "concept": {"type": "parity", "vars": [1]}}
    )
    for points in (np.eye(2), np.eye(2, dtype=bool), np.eye(2, dtype=np.uint8), np.array(["10", "01"])):
        assert flags.values(points) == list(map(flags, points)) == [0, 1]


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (pd.DataFrame({"age": [1]}), "one column named 'region', got 0"),
        (pd.DataFrame({"age": [1, 1.5], "region": "eu"}), r"points\[1\].*expected an integer"),
        (pd.DataFrame({"age": [np.nan], "region": "eu"}), "expected an integer"),
        (np.zeros((2, 3)), "expected 2 columns"),
        ({"age": 1, "region": "eu"}, "expected a list of cases"),
    ],
)
def test_what_is_no_case_is_refused(points, message):
    with pytest.raises(ql.InvalidInput, match=message):
        tree([AGE, REGION], "labels", "a").values(points)


def test_a_notebook_shows_rules_as_a_table():
    root = ("age", ">", 17, "<b>", ("region", "in", ["eu"], "<b>", "yes"))
    hypothesis = tree([AGE, WEIGHT, REGION], "labels", root, output_names=["verdict"], name="vote")
    table = ElementTree.fromstring(hypothesis._repr_html_())
    assert [[cell.text for cell in row] for row in table.iter("tr")] == [
        [None, "age", "region", "verdict"],
        ["1", "age >= 18", "region == eu", '"yes"'],
        ["else", None, None, '"<b>"'],
    ]
    assert ElementTree.fromstring(tree([AGE], "labels", "<b>")._repr_html_()).text == '"<b>"'
    assert len(repr(hypothesis)) < 80
