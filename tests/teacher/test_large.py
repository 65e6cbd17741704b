"""Questions that are too large to enumerate."""

from collections import Counter
from random import Random

import pytest

from querylearn_schemas.model.concepts import Dnf, Join, Meet
from querylearn_server import Teacher, generate
from tests import truth

N = 512
NEEDLE = format(Random(7).getrandbits(N), f"0{N}b")


def term(point, value):
    literals = {
        key: [i for i, bit in enumerate(point) if bit == side]
        for key, side in (("ones", "1"), ("zeros", "0"))
    }
    return {"type": "dnf", "terms": [{**literals, "value": value}]}


def path(point, value, elsewhere):
    n = len(point)
    sides = [(n + 1, i + 1) if bit == "1" else (i + 1, n + 1) for i, bit in enumerate(point)]
    nodes = [{"var": i, "low": low, "high": high} for i, (low, high) in enumerate(sides)]
    return {"type": "tree", "nodes": [*nodes, {"value": value}, {"value": elsewhere}]}


@pytest.mark.parametrize("policy", ["random", "least"])
@pytest.mark.parametrize("outputs", [*truth.LATTICES.values(), {"type": "bits", "width": 1024}])
def test_the_one_differing_point_among_2_to_the_512(outputs, policy):
    bottom, top = truth.extreme(outputs, 0), truth.extreme(outputs, 1)
    for concept in (term(NEEDLE, top), path(NEEDLE, top, bottom)):
        teacher = Teacher({"variables": N, "outputs": outputs, "concept": concept}, policy=policy)
        nothing = {"type": "const", "value": bottom}
        assert teacher.eq(nothing) == teacher.sq(nothing) == (NEEDLE, top)
        assert teacher.eq(term(NEEDLE, top)) is None
        assert teacher.eq(path(NEEDLE, top, bottom)) is None


def test_a_needle_beside_a_large_target():
    target = generate("dnf", 4096, terms=300, term_size=12)
    extra = (2**4096 - 1) ^ sum({1 << (ones.bit_length() - 1) for ones, _, _ in target.concept.terms if ones})
    hypothesis = Join((Dnf(target.concept.terms[::-1]), Dnf(((extra, 2**4096 - 1 - extra, 1),))))
    assert Teacher(target).eq(hypothesis) == (format(extra, "04096b")[::-1], 0)
    assert Teacher(target).eq(Meet((hypothesis, target.concept))) is None


def test_parities_are_equal_in_any_order():
    order = Random(8).sample(range(N), N)
    target = {"variables": N, "outputs": {"type": "boolean"}, "concept": {"type": "parity", "vars": order}}
    assert Teacher(target).eq(" ^ ".join(f"x{i}" for i in order)) is None


def test_shared_nodes_are_not_copied_out():
    nodes = [{"var": k // 2, "low": k + 2, "high": k + 3 - 2 * (k % 2)} for k in range(400)]
    tree = {"type": "tree", "nodes": [*nodes, {"value": 0}, {"value": 1}]}
    teacher = Teacher({"variables": 200, "outputs": {"type": "boolean"}, "concept": tree})
    assert teacher.eq(tree) is None
    assert teacher.eq({"type": "parity", "vars": list(range(200))}) is None


@pytest.mark.parametrize("form", ["tree", "dnf", "mentions the free bits"])
def test_free_bits_are_uniform_and_fixed_by_the_seed(form):
    concept = path(NEEDLE[:30], 1, 0) if form == "tree" else term(NEEDLE[:30], 1)
    if form == "mentions the free bits":
        concept["terms"] += term(NEEDLE[:60], 1)["terms"]
    target = {"variables": 60, "outputs": {"type": "boolean"}, "concept": concept}
    nothing = {"type": "const", "value": 0}
    points = [Teacher(target, seed=seed).eq(nothing).point for seed in range(100)]
    assert {point[:30] for point in points} == {NEEDLE[:30]}
    ones = Counter(i for point in points for i in range(30, 60) if point[i] == "1")
    assert len(ones) == 30 and all(30 <= count <= 70 for count in ones.values())
    assert Teacher(target, seed=5).eq(nothing).point == points[5]
    assert Teacher(target, policy="least").eq(nothing).point == NEEDLE[:30] + "0" * 30


def test_free_bits_are_fresh_for_each_hypothesis():
    teacher = Teacher(
        {"variables": 99, "outputs": {"type": "labels"}, "concept": {"type": "const", "value": "a"}}
    )
    assert len({teacher.eq({"type": "const", "value": k}).point for k in range(20)}) == 20
