from itertools import count, pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

from querylearn.dimensions import FiniteClass, levelwise_witness, vc, vc_dimension
from querylearn.dimensions.vc import blocks, frontier, sparse
from querylearn_schemas.protocol.errors import InvalidInput
from tests.dimensions import brute

SETTINGS = {
    "as shipped": [],
    "arrays only": [(vc, "SMALL_ENTRIES", -1)],
    "every set its own block": [(vc, "SMALL_ENTRIES", -1), (blocks, "OWN_BLOCK_WORK", -1)],
    "some sets their own block": [(blocks, "OWN_BLOCK_WORK", 300)],
    "by first element": [(vc, "SMALL_ENTRIES", -1), (sparse, "BLOCK_ENTRIES", 0)],
    "tiny batches": [(vc, "SMALL_ENTRIES", -1), (frontier, "BATCH_WORDS", 60)],
}


@pytest.fixture(params=SETTINGS)
def every_path(request, monkeypatch):
    """Thresholds that send small inputs down the paths of large ones, with no help from the greedy start."""
    for module, name, value in SETTINGS[request.param]:
        monkeypatch.setattr(module, name, value)
        monkeypatch.setattr(vc, "greedy_set", lambda rows: [])


def check(concepts, expected):
    found = vc_dimension(concepts)
    assert found.value == len(found.witness) == expected
    assert brute.shattered(list(concepts), found.witness)


def random_class(seed):
    """Up to 400 concepts, with uneven densities, repeated and complemented columns, and one-hot columns."""
    rng = np.random.default_rng(seed)
    height, width = rng.integers(2, 400), rng.integers(3, 12)
    matrix = rng.random((height, width)) < rng.beta(*rng.choice([0.5, 2, 8], 2), width)
    one_hot = rng.integers(0, 3, (height, 1)) == np.arange(3)
    return FiniteClass.from_matrix(np.hstack([matrix, matrix[:, :1], ~matrix[:, 1:2], one_hot]))


@given(brute.classes())
def test_the_levelwise_algorithm_matches_brute_force(sets):
    witness = levelwise_witness(FiniteClass.from_sets(sets))
    assert len(witness) == brute.vc(sets)
    assert brute.shattered(sets, witness)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(sets=brute.classes())
def test_the_default_matches_brute_force(every_path, sets):
    check(FiniteClass.from_sets(sets), brute.vc(sets))


def test_the_default_matches_the_levelwise_algorithm_on_larger_classes(every_path):
    for seed in range(40):
        concepts = random_class(seed)
        check(concepts, len(levelwise_witness(concepts)))


def test_a_set_shattered_only_by_the_holders_of_an_element_is_no_witness(every_path):
    # Element 0's holders shatter 1..4. The many other concepts lack the pattern 1111 on them.
    holders = [[1, *np.unpackbits(np.uint8(row))[4:], *[0] * 8] for row in range(16)]
    singles = np.eye(8, dtype=int).tolist()
    others = [[0, *row[1:5], *single] for row in holders[:-1] for single in singles]
    concepts = FiniteClass.from_matrix(holders + others)
    check(concepts, brute.vc(list(concepts)))


@pytest.mark.parametrize(
    ("sets", "expected"), [([[]], 0), ([[1, 2]], 0), ([[], [1]], 1), (brute.subsets(range(9)), 9)]
)
def test_extreme_classes(every_path, sets, expected):
    check(FiniteClass.from_sets(sets), expected)


def test_a_planted_set_is_found_in_a_large_sparse_graph():
    noise = np.random.default_rng(0).integers(100, 30_000, (60_000, 2)).tolist()
    planted = [(10 + row, j) for row in range(32) for j in range(5) if row >> j & 1]
    found = vc_dimension(FiniteClass.from_edges(noise + planted, closed=False))
    assert (found.value, sorted(found.witness)) == (5, [0, 1, 2, 3, 4])


@pytest.mark.parametrize("seed", range(6))
def test_bounds_hold_wherever_time_runs_out(monkeypatch, seed):
    concepts = FiniteClass.from_matrix(np.random.default_rng(seed).random((300, 16)) < 0.25)
    expected = len(levelwise_witness(concepts))
    monkeypatch.setattr(vc, "time", SimpleNamespace(monotonic=count().__next__))
    results = [vc_dimension(concepts, time_limit=ticks) for ticks in (0, 2, 5, 10, 20, 40, 10**6)]
    for found in results:
        assert found.lower <= expected <= found.upper
        assert brute.shattered(list(concepts), found.witness)
    assert (results[0].exact, results[0].value, results[-1].value) == (False, None, expected)


def test_a_hopeless_class_stops_at_the_time_limit_and_reports_progress():
    concepts = FiniteClass.from_matrix(np.random.default_rng(0).random((3000, 300)) < 0.5)
    steps = []
    found = vc_dimension(concepts, time_limit=0.5, progress=steps.append)
    assert not found.exact
    assert steps[-1] == found
    for before, after in pairwise(steps):
        assert before.lower <= after.lower <= after.upper <= before.upper
        assert before.sets_tried <= after.sets_tried


@pytest.mark.parametrize("seconds", [-1, float("nan")])
def test_a_bad_time_limit_is_refused(seconds):
    with pytest.raises(InvalidInput, match="time_limit"):
        vc_dimension(brute.digits("- 0"), seconds)
