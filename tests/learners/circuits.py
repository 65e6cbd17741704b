"""Arithmetic circuits whose inputs and outputs are shuffled, for tests and benchmarks."""

from random import Random

from querylearn_schemas.model.concepts import CircuitBuilder
from querylearn_schemas.model.lattices import BOOLEAN


def shuffled(circuit, bits, seed=0):
    """The target in which `circuit` is applied to two numbers, given with their lowest digit first."""
    rng, builder = Random(seed), CircuitBuilder()
    inputs = [builder.gate("var", i) for i in rng.sample(range(2 * bits), 2 * bits)]
    outputs = circuit(builder.gate, inputs[:bits], inputs[bits:])
    rng.shuffle(outputs)
    lattice = {"type": "bits", "width": len(outputs)} if len(outputs) > 1 else {"type": "boolean"}
    return {"variables": 2 * bits, "outputs": lattice, "concept": builder.build(*outputs).to_json(BOOLEAN)}


def adder(gate, a, b):
    carry, digits = gate("or"), []
    for x, y in zip(a, b, strict=True):
        digits.append(gate("xor", x, y, carry))
        carry = gate("or", gate("and", x, y), gate("and", carry, gate("or", x, y)))
    return [*digits, carry]


def comparison(gate, a, b):
    return adder(gate, a, [gate("not", y) for y in b])[-1:]


def multiplier(gate, a, b):
    total, digits = [gate("or")] * len(a), []
    for y in b:
        digit, *total = adder(gate, total, [gate("and", x, y) for x in a])
        digits.append(digit)
    return digits + total


def rotation(gate, a, b):
    """The first number, rotated by as many of the second's digits as that takes."""
    for k in range((len(a) - 1).bit_length()):
        turned, stay = a[1 << k :] + a[: 1 << k], gate("not", b[k])
        a = [gate("or", gate("and", stay, x), gate("and", b[k], y)) for x, y in zip(a, turned, strict=True)]
    return a


def inner_product(gate, a, b):
    return [gate("xor", *(gate("and", x, y) for x, y in zip(a, b, strict=True)))]


def sum_exceeds(gate, a, b):
    """Whether the sum of two numbers is above a third."""
    x, y, z = ((a + b)[k::3] for k in range(3))
    return comparison(gate, adder(gate, x, y), [*z, gate("or")])


def maximum(gate, a, b):
    [first] = comparison(gate, a, b)
    second = gate("not", first)
    return [gate("or", gate("and", first, x), gate("and", second, y)) for x, y in zip(a, b, strict=True)]
