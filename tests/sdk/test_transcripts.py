"""Transcript files: crashes, other targets, and those that release 0.1.0 wrote."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import querylearn as ql
from querylearn_server import Teacher
from tests import truth

RELEASED = Path(__file__).with_name("released")


def dnf(outputs="numbers", second=3):
    terms = [{"ones": [0, 1], "value": 2}, {"ones": [1, 2], "value": second}]
    concept = {"type": "dnf", "terms": terms}
    return {"variables": list("abcd"), "outputs": {"type": outputs}, "concept": concept}


def test_a_file_cut_at_any_byte_resumes_and_loses_no_whole_answer(tmp_path):
    path = tmp_path / "run.jsonl"
    whole = ql.learn(Teacher(dnf(), seed=0), "cdnf", transcript=path)
    content = path.read_bytes()
    ends = [i for i, byte in enumerate(content) if byte == ord("\n")]
    for size in [0, 7, *(end + step for end in ends for step in (-1, 0, 1))]:
        path.write_bytes(content[:size])
        rest = ql.learn(Teacher(dnf(), seed=0), "cdnf", transcript=path)
        assert rest.exact and path.read_bytes() == content
        assert rest.usage["requests"] == whole.usage["requests"] - sum(end <= size for end in ends[1:])


@pytest.mark.parametrize("content", [b"my notes", b"my notes\nmore", b'{"format": "other"}'])
def test_a_file_that_is_no_transcript_is_left_alone(tmp_path, content):
    (path := tmp_path / "notes").write_bytes(content)
    with pytest.raises(ql.InvalidInput, match="not a querylearn transcript"):
        ql.learn(Teacher(dnf()), transcript=path)
    assert path.read_bytes() == content


def test_the_same_concept_over_other_outputs_is_another_target():
    earlier = ql.learn(Teacher(dnf("numbers")), "cdnf")
    with pytest.raises(ql.InvalidInput, match="another target"):
        ql.learn(Teacher(dnf("labels")), "cdnf", resume=earlier)


def test_a_released_transcript_resumes_and_only_its_yes_is_asked_again(tmp_path):
    path = shutil.copy(RELEASED / "teacher.jsonl", tmp_path)
    result = ql.learn(Teacher(dnf(), seed=0), "cdnf", transcript=path)
    assert result.exact and truth.table(result.hypothesis) == truth.table(dnf())
    assert (result.usage["mq"], result.usage["eq"]) == (0, 1)
    assert Path(path).read_bytes().startswith((RELEASED / "teacher.jsonl").read_bytes())
    assert not any(ql.learn(Teacher(dnf(), seed=0), "cdnf", transcript=path).usage.values())


def test_a_released_transcript_proves_nothing_about_a_lookalike():
    other, table = dnf(second=5), None
    with suppress(ql.Contradiction):
        result = ql.learn(Teacher(other, seed=0), "cdnf", resume=RELEASED / "teacher.jsonl")
        table = truth.table(result.hypothesis) if result.exact else None
    assert table in (None, truth.table(other))


def test_a_wrong_transcript_leaves_nothing_behind_in_a_connections_cache():
    oracle = ql.Metered(Teacher(dnf()))
    wrong = [{"kind": "mq", "points": truth.points(4), "values": [7] * 16}]
    with pytest.raises(ql.Contradiction):
        ql.learn(oracle, resume=wrong)
    assert oracle.mq(truth.points(4)) == truth.table(dnf())
