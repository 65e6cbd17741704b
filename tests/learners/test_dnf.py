"""`dnf` and `cnf`, and the evidence that they stand on."""

from random import Random

import pytest

import querylearn as ql
from querylearn.learners.dnf import Cover, DualCover
from querylearn.learners.evidence import Evidence
from querylearn.oracles.cached_target import CachedOracle
from querylearn_schemas.model.concepts import Cnf, Dnf, PerBit
from querylearn_schemas.model.points import bits_of, to_string
from querylearn_server import Teacher, generate
from tests import truth
from tests.learners.targets import expression, function_of, learn_exactly, target_of


def sampled(target, count):
    """Evidence that was taken in over several updates."""
    box, rng = CachedOracle(Teacher(target)), Random(0)
    seen = Evidence(box)
    for _ in range(count // 8):
        box.mq([rng.getrandbits(box.n) for _ in range(8)])
        seen.update()
    return seen


@pytest.mark.parametrize("lattice", truth.LATTICES)
def test_evidence_finds_exactly_the_edges_and_the_refuting_points(lattice):
    target, other = target_of("tree", lattice, 1), target_of("tree", lattice, 2)
    seen, f, h = sampled(target, 48), function_of(target), function_of(other)
    texts = {point: to_string(point, 6) for point in seen.points}
    edges = {
        (min(a, b), (a ^ b).bit_length() - 1)
        for a in texts
        for b in texts
        if (a ^ b).bit_count() == 1 and f[texts[a]] != f[texts[b]]
    }
    assert edges
    assert sorted((point & ~(1 << i), i) for point, i in seen.edges) == sorted(edges)
    wrong = bits_of(seen.wrong(ql.Target.from_json(other).concept))
    assert {seen.points[k] for k in wrong} == {point for point, x in texts.items() if f[x] != h[x]}


@pytest.mark.parametrize("kind", [Cover, DualCover])
@pytest.mark.parametrize("lattice", truth.LATTICES)
def test_a_fit_asks_nothing_and_fits_every_known_point(kind, lattice):
    target = target_of("tree", lattice, 3)
    seen, f = sampled(target, 40), function_of(target)
    known, cover = list(seen.points), kind(seen, Random(0))
    assert 0 < cover.size(10_000) < 10_000
    fitted = cover.step().to_json(seen.f.lattice)
    assert [point for point, _ in seen.f.known()] == known
    for x in (to_string(point, 6) for point in known):
        assert truth.value(fitted, target["outputs"], x) == f[x]


def test_dnf_and_cnf_return_the_shortest_forms():
    terms = learn_exactly(expression("x0 & x1 | !x2 & x3 & x4 | x7", 9), "dnf").hypothesis.concept
    assert isinstance(terms, Dnf)
    assert set(terms.terms) == {(0b11, 0, 1), (0b11000, 0b100, 1), (0b10000000, 0, 1)}
    clauses = learn_exactly(expression("(x0 | x1) & (!x2 | x3 | x4) & x7", 9), "cnf").hypothesis.concept
    assert isinstance(clauses, Cnf)
    assert set(clauses.terms) == {(0b11, 0, 0), (0b11000, 0b100, 0), (0b10000000, 0, 0)}


def test_a_dnf_with_an_exponential_cnf_is_cheap():
    target = expression(" | ".join(f"x{i} & x{39 - i}" for i in range(20)), 40)
    result = ql.learn(Teacher(target, seed=1), "dnf", budget={"mq": 800, "eq": 100})
    assert result.exact
    assert set(result.hypothesis.concept.terms) == {(1 << i | 1 << 39 - i, 0, 1) for i in range(20)}


@pytest.mark.parametrize("learner", ["dnf", "cnf"])
def test_output_bits_share_their_queries(learner):
    rules = [{"type": "expr", "expr": f"x{i} & !x{(7 * i + 1) % 48}"} for i in range(48)]
    outputs, concept = {"type": "bits", "width": 48}, {"type": "bits", "concepts": rules}
    result = ql.learn(Teacher({"variables": 48, "outputs": outputs, "concept": concept}, seed=1), learner)
    assert result.exact and isinstance(result.hypothesis.concept, PerBit)
    assert result.usage["eq"] < 48 and result.usage["mq"] < 5 * 48


def test_the_factors_of_a_product_are_covered_apart():
    outputs = {"type": "product", "factors": [{"type": "boolean"}] * 12}
    terms = [{"ones": [i], "zeros": [], "value": [int(i == k) for k in range(12)]} for i in range(12)]
    target = {"variables": 12, "outputs": outputs, "concept": {"type": "dnf", "terms": terms}}
    result = ql.learn(Teacher(target, seed=1), "dnf", budget={"mq": 400})
    assert result.exact and len(result.hypothesis.concept.terms) < 40


def test_irrelevant_variables_cost_little():
    result = ql.learn(Teacher(generate("dnf", 1000, 1, terms=4), seed=1), "dnf")
    assert result.exact and result.usage["mq"] < 400


def test_a_fit_that_cannot_win_is_given_up_early():
    seen = sampled(expression(" ^ ".join(f"x{i}" for i in range(20)), 20), 1600)
    cover = Cover(seen, Random(0))
    assert cover.size(200) == 200
    assert 0 < cover._literals() < 100


def test_a_hypothesis_is_refuted_by_any_known_point_and_not_just_the_latest():
    seen = sampled(expression("x0 & x1", 6), 64)
    for ones in range(64):
        truths = [(x & 3 == 3) != (x & ones == ones) for x in seen.points]
        assert seen.refutes(Dnf(((ones, 0, 1),))) == any(truths)


@pytest.mark.parametrize("count", [0, 1, 64, 65, 3000])
def test_the_positions_of_a_long_mask_are_listed_in_order(count):
    positions = sorted(Random(count).sample(range(5000), count))
    assert bits_of(sum(1 << position for position in positions)) == positions
