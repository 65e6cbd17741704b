"""Target files that version 0.1.0 wrote, each with the values that it gave."""

import json
from pathlib import Path

import pytest

import querylearn as ql

LINES = (Path(__file__).parent / "released" / "targets.jsonl").read_text().splitlines()


@pytest.mark.parametrize(
    "stored", [*map(json.loads, LINES)], ids=lambda stored: stored["file"]["concept"]["type"]
)
def test_a_released_target_file_opens_unchanged(stored, tmp_path):
    (tmp_path / "target.json").write_text(json.dumps(stored["file"]))
    target = ql.load(tmp_path / "target.json")
    assert target.values(list(stored["values"])) == list(stored["values"].values())
    assert target.to_json() == stored["file"]
