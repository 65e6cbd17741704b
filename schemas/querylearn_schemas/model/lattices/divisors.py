"""The divisors of a number, ordered by divisibility. Nothing is ever factored."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json
from ..points import bits_of, mask_of
from .base import Lattice
from .codes import Code, SetCode


@dataclass(frozen=True)
class Divisors(Lattice):
    of: int
    bottom = 1

    @property
    def top(self) -> int:
        return self.of

    def join(self, a: int, b: int) -> int:
        return math.lcm(a, b)

    def meet(self, a: int, b: int) -> int:
        return math.gcd(a, b)

    def load(self, data: Json) -> int:
        if type(data) is not int or data < 1 or self.of % data:
            raise InvalidInput(f"expected a divisor of {self.of}, got {excerpt(data)}")
        return data

    def code(self, values: Collection[int]) -> Code:
        return _PowerCode(self.of, _coprime_base([self.of, *values]))

    def to_json(self) -> dict[str, Json]:
        return {"type": "divisors", "of": self.of}


def _coprime_base(numbers: Iterable[int]) -> list[int]:
    """Pairwise coprime factors of which each number is a product of powers, found by gcds alone."""
    base: set[int] = set()
    pending = sorted(numbers)
    while pending:
        number = pending.pop()
        sharing = next((factor for factor in base if math.gcd(factor, number) > 1), None)
        if sharing is not None:
            common = math.gcd(sharing, number)
            base.remove(sharing)
            pending += [number // common, sharing // common, common]
        elif number > 1:
            base.add(number)
    return sorted(base)


class _PowerCode(SetCode):
    """One wire for each power of a base factor: whether it divides the value."""

    def __init__(self, top: int, base: list[int]) -> None:
        powers = (factor**k for factor in base for k in range(1, top.bit_length()))
        self.powers = [power for power in powers if top % power == 0]
        super().__init__(len(self.powers))

    def encode(self, value: int) -> int:
        return mask_of(i for i, power in enumerate(self.powers) if value % power == 0)

    def decode(self, mask: int) -> int:
        return math.lcm(*(self.powers[i] for i in bits_of(mask)))
