import pytest
from hypothesis import given

from querylearn import dimensions as dim
from querylearn.dimensions import FiniteClass
from querylearn_schemas.protocol.errors import InvalidInput, LimitExceeded
from tests.dimensions import brute
from tests.dimensions.brute import digits

EXAMPLE_1 = digits("023 034 123 0134 0123 235 134 34")


def test_example_1():
    assert dim.vc_dimension(EXAMPLE_1).value == len(dim.levelwise_witness(EXAMPLE_1)) == 3
    assert sorted(map(sorted, dim.maximal_shattered_sets(EXAMPLE_1))) == [[0, 1, 2], [0, 1, 4], [5]]
    assert dim.extending_elements(EXAMPLE_1, {0, 1}) == {2, 4}
    assert dim.extending_elements(EXAMPLE_1, {5}) == set()


def test_only_a_shattered_set_is_extended():
    with pytest.raises(InvalidInput, match="not shattered"):
        dim.extending_elements(EXAMPLE_1, {2, 4})


def test_d_depends_on_the_choice_of_minimal_subsets():
    concepts = digits("- 0 1 3 03 13 012 0123")
    top = dim.representation_sets(concepts)[frozenset({0, 1, 2, 3})]
    assert dim.minimal_subsets(concepts, top) == [{2, 3}, {0, 1, 3}]
    orders = [0, 1, 2, 3], [2, 0, 1, 3]
    assert [dim.representation_dimension(FiniteClass.from_sets(concepts, each)) for each in orders] == [2, 3]


def test_dim_can_be_below_the_vc_dimension():
    concepts = digits("- 0 1 012")
    assert (dim.natarajan_dimension(concepts), dim.vc_dimension(concepts).value) == (1, 2)


def test_a_representation_set_can_be_larger_than_the_vc_dimension():
    concepts = digits("- 0 1 2 012")
    assert dim.representation_sets(concepts)[frozenset({0, 1, 2})] == {0, 1, 2}
    assert dim.vc_dimension(concepts).value == dim.representation_dimension(concepts) == 2


def test_the_least_concept_has_layer_0_and_no_representation_even_when_not_empty():
    concepts = digits("01 0 02")
    assert dim.layers(concepts) == [[{0}], [{0, 1}, {0, 2}]]
    assert dim.representation_sets(concepts)[frozenset({0})] == set()


def test_the_empty_set_of_examples_counts():
    assert set(dim.violating_pair(digits("0 1"))) == {frozenset({0}), frozenset({1})}
    assert dim.least_concept(digits("0 1"), set()) is None


def test_m_is_undefined_when_no_concept_contains_the_set():
    assert dim.least_concept(digits("- 0 1"), {0, 1}) is None
    with pytest.raises(InvalidInput, match="no concept contains"):
        dim.minimal_subsets(digits("- 0 1"), {0, 1})


def test_the_2_in_theorem_8_is_a_base():
    concepts = digits("- 0 1 2 012")
    assert dim.theorem_8_bounds(concepts, 3) == (3, 6)


@pytest.mark.parametrize(
    "needs_order", [dim.natarajan_dimension, dim.representation_sets, dim.representation_dimension]
)
def test_a_class_that_is_not_well_ordered_is_refused_with_its_pair(needs_order):
    with pytest.raises(InvalidInput, match=r"not well-ordered.*\[1, 2\] and \[0, 1\]"):
        needs_order(digits("- 01 12"))


@pytest.mark.parametrize(
    ("mu", "reason"), [(lambda _: (), "one-to-one"), (lambda f: f, "VC dimension is 1"), ({}, "has no set")]
)
def test_a_mu_without_the_property_is_refused(mu, reason):
    with pytest.raises(InvalidInput, match=reason):
        dim.mu_dimension(digits("- 01"), mu)


def test_projections_keep_the_short_strings():
    concepts = FiniteClass.from_sets([{"", "0", "00"}, {"0", "01"}, {"0", "110"}, {"1"}])
    assert set(concepts.projection(1)) == {frozenset({"", "0"}), frozenset({"0"}), frozenset({"1"})}
    assert [dim.vc_dimension(concepts.projection(length)).value for length in range(3)] == [1, 1, 1]


def test_an_exponential_closure_is_refused():
    co_singletons = FiniteClass.from_sets(set(range(40)) - {j} for j in range(40))
    with pytest.raises(LimitExceeded, match="more than 1,000 concepts"):
        dim.intersection_closure(co_singletons, limit=1000)


def test_sample_sizes():
    assert dim.vc_sample_size(3, 0.1, 0.05) == 1686
    assert dim.vc_sample_size(0, 0.5, 0.25) == 24
    assert dim.counting_sample_size(1000, 0.1, 0.05) == 100
    for bad in (0, 1, -0.1, float("nan"), "0.1", 1e-320):
        with pytest.raises(InvalidInput, match="epsilon"):
            dim.vc_sample_size(3, bad, 0.05)


@given(brute.classes(elements=6))
def test_shattering_follows_the_definitions(sets):
    concepts = FiniteClass.from_sets(sets, range(6))
    shattered = {chosen for chosen in brute.subsets(range(6)) if brute.shattered(sets, chosen)}
    assert {chosen for chosen in brute.subsets(range(6)) if dim.shatters(concepts, chosen)} == shattered
    for chosen in shattered:
        extending = {x for x in set(range(6)) - chosen if chosen | {x} in shattered}
        assert dim.extending_elements(concepts, chosen) == extending
    maximal = {chosen for chosen in shattered if not any(chosen < other for other in shattered)}
    assert set(dim.maximal_shattered_sets(concepts)) == maximal


@given(brute.classes())
def test_lemma_3(sets):
    least, greatest = dim.lemma_3_bounds(FiniteClass.from_sets(sets, range(7)))
    allowed = [size for size in range(8) if 2**size <= len(set(sets)) <= 8**size]
    assert (least, greatest) == (allowed[0], allowed[-1])
    assert least <= brute.vc(sets) <= greatest


@given(brute.classes(elements=5, concepts=7) | brute.closed_classes)
def test_closure_and_least_concepts_follow_the_definitions(sets):
    concepts = FiniteClass.from_sets(sets)
    assert set(dim.intersection_closure(concepts)) == brute.closure(sets)
    for chosen in brute.subsets(concepts.elements):
        assert dim.least_concept(concepts, chosen) == brute.least(sets, chosen)
    well_ordered = all(brute.least(sets, chosen) is not None for f in sets for chosen in brute.subsets(f))
    assert dim.is_well_ordered(concepts) == well_ordered
    if not well_ordered:
        first, second = dim.violating_pair(concepts)
        assert (first in sets, second in sets, first & second in sets) == (True, True, False)


@given(brute.classes(elements=5))
def test_layers_are_peeled_from_the_bottom(sets):
    left = set(sets)
    for layer in dim.layers(FiniteClass.from_sets(sets)):
        assert set(layer) == {concept for concept in left if not any(other < concept for other in left)}
        left -= set(layer)
    assert not left


@given(brute.closed_classes)
def test_theorem_7(sets):
    concepts = FiniteClass.from_sets(sets)
    for concept in sets:
        minimal = dim.minimal_subsets(concepts, concept)
        assert set(minimal) == set(brute.minimal_generators(sets, concept))
        for chosen in minimal:
            assert brute.shattered(sets, chosen)
            assert not dim.extending_elements(concepts, chosen) & concept


@given(brute.closed_classes)
def test_theorem_8(sets):
    concepts = FiniteClass.from_sets(sets)
    for mu in dim.smallest_sets(concepts), dim.minimal_sets(concepts):
        d_mu = dim.mu_dimension(concepts, mu)
        low, high = dim.theorem_8_bounds(concepts, d_mu)
        assert max(map(len, mu.values())) == low <= brute.vc(sets) <= high


@given(brute.closed_classes)
def test_proposition_9(sets):
    chosen = dim.representation_sets(FiniteClass.from_sets(sets))
    for concept in sets:
        assert brute.least(sets, chosen[concept]) == concept
        inside = [other for other in sets if other < concept]
        covers = [other for other in inside if not any(other < between for between in inside)]
        if covers and (own := concept.difference(*covers)):
            assert chosen[concept] == {min(own)}
        else:
            assert chosen[concept] == set().union(*(chosen[cover] for cover in covers))


@given(brute.closed_classes)
def test_theorem_10(sets):
    concepts = FiniteClass.from_sets(sets)
    generators = {concept: brute.minimal_generators(sets, concept) for concept in sets}
    representations, minimal = dim.representation_sets(concepts), dim.minimal_sets(concepts)
    for concept, smallest in dim.smallest_sets(concepts).items():
        assert smallest in generators[concept]
        assert len(smallest) == min(map(len, generators[concept]))
        assert minimal[concept] in generators[concept]
        assert minimal[concept] <= representations[concept]
    natarajan = max(min(map(len, each)) for each in generators.values())
    assert natarajan == dim.natarajan_dimension(concepts)
    assert natarajan <= dim.representation_dimension(concepts) <= brute.vc(sets)
