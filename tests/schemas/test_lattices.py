import itertools
from random import Random

import pytest

from querylearn_schemas.model.lattices import load_lattice
from querylearn_schemas.model.wires import Slices
from querylearn_schemas.protocol.errors import InvalidInput, LimitExceeded
from tests import truth

DIAMOND_WITH_SHORTCUT = {**truth.M3, "covers": [*truth.M3["covers"], ["0", "1"]]}


@pytest.mark.parametrize("outputs", [*truth.LATTICES.values(), DIAMOND_WITH_SHORTCUT])
def test_operations_and_their_circuits_follow_the_order(outputs):
    lattice = load_lattice(outputs)
    assert lattice.to_json() == outputs
    assert [lattice.dump(lattice.bottom), lattice.dump(lattice.top)] == [
        truth.extreme(outputs, k) for k in (0, 1)
    ]
    pairs = list(itertools.product(truth.elements(outputs), repeat=2))
    for a, b in Random(0).sample(pairs, min(len(pairs), 300)):
        x, y = lattice.load(a), lattice.load(b)
        assert lattice.leq(x, y) == truth.leq(outputs, a, b)
        code, wires = lattice.code({x, y}), Slices([], 1)
        for name in ("join", "meet"):
            expected = truth.bound(outputs, a, b, upper=name == "join")
            assert lattice.dump(getattr(lattice, name)(x, y)) == expected
            word = getattr(code, name)(wires, [code.constant(wires, x), code.constant(wires, y)])
            assert lattice.dump(code.decode(sum(bit << i for i, bit in enumerate(word)))) == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("boolean", value) for value in (True, 1.0, "1", 2, None)],
        *[("labels", value) for value in (True, 1.5, 1.0, [], {"top": 1}, 2**63)],
        *[("numbers", value) for value in (False, "1", float("nan"), float("inf"))],
        *[("bits", value) for value in (5, "01", "012", "0_1", " 01")],
        *[("divisors", value) for value in (0, 7, -2, True, 2.0)],
        *[("M3", value) for value in ("z", 0, [], None)],
        *[("product", value) for value in ([0, "a"], [True, "a", 1], "0a1")],
    ],
)
def test_values_are_strict(name, value):
    with pytest.raises(InvalidInput, match="expected"):
        load_lattice(truth.LATTICES[name]).load(value)


@pytest.mark.parametrize(
    ("covers", "message"),
    [
        (["ab", "ac"], "no least upper bound"),
        (["ac", "ad", "bc", "bd"], "no least upper bound"),
        (["ac", "bc"], "no greatest lower bound"),
        (["ab", "ba"], "cycle"),
    ],
)
def test_a_diagram_must_be_a_lattice(covers, message):
    with pytest.raises(InvalidInput, match=message):
        load_lattice(
            {"type": "finite", "elements": sorted(set("".join(covers))), "covers": [*map(list, covers)]}
        )


def test_divisors_of_a_hard_number_are_never_factored():
    p, q = 2**31 - 1, 4294967291
    code = load_lattice({"type": "divisors", "of": p * q}).code({p})
    assert [code.decode(code.encode(value)) for value in (1, p, p * q)] == [1, p, p * q]


def test_small_descriptions_of_huge_lattices_are_refused():
    nested = {"type": "boolean"}
    for _ in range(100):
        nested = {"type": "product", "factors": [nested]}
    for outputs in (nested, {"type": "product", "factors": [{"type": "bits", "width": 4096}] * 2}):
        with pytest.raises(LimitExceeded):
            load_lattice(outputs)
