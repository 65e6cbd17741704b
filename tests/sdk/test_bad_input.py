"""Whatever is in a box's file, or typed as a point, is either understood or refused by name."""

from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import querylearn as ql
from querylearn.boxes.files import make_box
from querylearn.cli.points import from_text, from_words
from querylearn_schemas.model.inputs import load_inputs
from tests import typed

INPUTS = load_inputs(typed.INPUTS)
WORDS = [
    "",
    "a",
    "name",
    "type",
    "labels",
    "numbers",
    "integer 0..3",
    "boolean",
    "keywords",
    "ValueError",
    "print",
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 70) | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3),
    max_leaves=6,
)
SETTINGS = """inputs outputs takes workers timeout retries raises version variables epsilon delta cases
distribution tests_per_leaf enumerate_up_to rechecks tolerance seed headers method program url function"""
PIECES = [*(one["name"] for one in typed.INPUTS), *'=,{}[]":\n 1', "yes", "null", "2024-02-28", "1e999", "é"]


@settings(max_examples=400)
@given(st.sampled_from(SETTINGS.split()), JSON)
def test_any_setting_of_a_box(name, value):
    source = {"program": ["true"]} if name == "program" else {"function": "builtins:dict"}
    source = {"url": "http://127.0.0.1:1/"} if name in ("url", "headers", "method") else source
    with suppress(ql.QueryLearnError, OSError):
        box = make_box(
            {**source, "inputs": {"a": "integer 0..3"}, "retries": 0, name: value}, Path(__file__).parent
        )
        if "function" in source:
            assert ql.learn(box, budget={"calls": 12}).usage["calls"] <= 12


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), max_size=3))
def test_any_points(words):
    for read, text in ((from_words, words), (from_text, "\n".join(words).encode())):
        with suppress(ql.InvalidInput):
            points = read(text, INPUTS)
            assert len(INPUTS.points(INPUTS.load_batch(points))) == len(points)
