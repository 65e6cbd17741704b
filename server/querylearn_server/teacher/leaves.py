"""A tree against any concept, one leaf at a time.

Three-valued evaluation tries all the leaves at once, with the variables off each leaf's path unknown. It
settles most of them. The solver is left with the rest, each under the assumption of its path.
"""

from random import Random

from querylearn_schemas.model.concepts import Tree
from querylearn_schemas.model.points import Cube, bits_of, from_matrix, to_matrix
from querylearn_schemas.model.wires import Slices, Wire

from .question import Inconclusive, Question, arrival

_MOST_LEAVES = 2**15
_WORKING_BITS = 2**30


class _Ternary(Slices):
    """The low half of a wire says where it may be 1, and the high half where it must be."""

    def __init__(self, cubes: list[Cube], n: int) -> None:
        self.half = half = len(cubes)
        self.low = (1 << half) - 1
        ones = from_matrix(to_matrix([ones for ones, _ in cubes], n).T)
        zeros = from_matrix(to_matrix([zeros for _, zeros in cubes], n).T)
        super().__init__(
            [zero ^ self.low | one << half for one, zero in zip(ones, zeros, strict=True)], 2 * half
        )

    def negate(self, wire: Wire) -> Wire:
        return (wire >> self.half | (wire & self.low) << self.half) ^ self.true

    def xor(self, a: Wire, b: Wire) -> Wire:
        return a & self.negate(b) | self.negate(a) & b

    def mux(self, select: Wire, low: Wire, high: Wire) -> Wire:
        return self.negate(select) & low | select & high | low & high

    def term(self, ones: int, zeros: int) -> Wire:
        some_zero_is_one = self.any(map(self.inputs.__getitem__, bits_of(zeros)))
        return super().term(ones, 0) & self.negate(some_zero_is_one)


def sort_leaves(question: Question, rng: Random) -> tuple[list[Cube], list[Cube]]:
    """The leaves that hold only counterexamples, and those that may hold some; shuffled by volume."""
    sides = (question.target.concept, question.hypothesis)
    tree = next((side for side in sides if isinstance(side, Tree) and not side.shares_splits), None)
    most = min(_MOST_LEAVES, _WORKING_BITS // (question.size + question.target.n))
    if tree is None or question.least or len(tree.splits) > most:
        raise Inconclusive
    cubes = sorted((path[:2] for path in tree.paths()), key=lambda c: arrival(c, rng))
    wires = _Ternary(cubes, question.target.n)
    refuted = question.refuted(wires)
    return [cubes[k] for k in bits_of(refuted >> wires.half)], [
        cubes[k] for k in bits_of(refuted & wires.low)
    ]


def by_leaves(question: Question, rng: Random) -> Cube | None:
    wrong, doubtful = sort_leaves(question, rng)
    if doubtful and not wrong:
        raise Inconclusive
    return wrong[0] if wrong else None
