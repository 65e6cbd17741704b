"""Boolean wires, in which each concept states its meaning once.

With `Slices` a wire holds one bit for each point of a batch, which gives vectorised evaluation.
With the teacher's gates a wire is a literal of a formula, which gives the input of the SAT solver.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

Wire = int
Word = list[Wire]  # a lattice value, in some `Code`
FALSE: Wire = 0


class Wires(ABC):
    """`inputs[i]` is variable i."""

    true: Wire
    inputs: Sequence[Wire] | Mapping[int, Wire]

    @abstractmethod
    def all(self, wires: Iterable[Wire]) -> Wire: ...

    @abstractmethod
    def any(self, wires: Iterable[Wire]) -> Wire: ...

    @abstractmethod
    def xor(self, a: Wire, b: Wire) -> Wire: ...

    @abstractmethod
    def mux(self, select: Wire, low: Wire, high: Wire) -> Wire: ...

    @abstractmethod
    def term(self, ones: int, zeros: int) -> Wire:
        """True where every variable in the mask `ones` is 1 and every one in `zeros` is 0."""

    def negate(self, wire: Wire) -> Wire:
        return wire ^ self.true


class Slices(Wires):
    """Bit k of a wire is its value at point k of the batch."""

    def __init__(self, inputs: Sequence[Wire] | Mapping[int, Wire], count: int) -> None:
        self.inputs = inputs
        self.true = (1 << count) - 1

    def all(self, wires: Iterable[Wire]) -> Wire:
        result = self.true
        for wire in wires:
            result &= wire
        return result

    def any(self, wires: Iterable[Wire]) -> Wire:
        result = FALSE
        for wire in wires:
            result |= wire
        return result

    def xor(self, a: Wire, b: Wire) -> Wire:
        return a ^ b

    def mux(self, select: Wire, low: Wire, high: Wire) -> Wire:
        return low ^ (select & (low ^ high))

    def term(self, ones: int, zeros: int) -> Wire:
        result, inputs = self.true, self.inputs
        while ones and result:
            variable = ones.bit_length() - 1
            ones ^= 1 << variable
            result &= inputs[variable]
        while zeros and result:
            variable = zeros.bit_length() - 1
            zeros ^= 1 << variable
            result ^= result & inputs[variable]
        return result


@cache
def truth_columns(m: int) -> Word:
    """The slices of all the points of m variables: bit r of column i is bit i of r."""
    every = (1 << (1 << m)) - 1
    return [every // ((1 << (1 << i)) + 1) << (1 << i) for i in range(m)]
