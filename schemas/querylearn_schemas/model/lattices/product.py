"""A product of lattices, ordered componentwise. Values are tuples inside and lists in JSON."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json, read_each
from ..wires import Wires, Word
from .base import Lattice, Value
from .codes import Code


@dataclass(frozen=True)
class Product(Lattice):
    factors: tuple[Lattice, ...]

    @cached_property
    def cost(self) -> int:
        return sum(factor.cost for factor in self.factors)

    @cached_property
    def bottom(self) -> Value:
        return tuple(factor.bottom for factor in self.factors)

    @cached_property
    def top(self) -> Value:
        return tuple(factor.top for factor in self.factors)

    def join(self, a: Value, b: Value) -> Value:
        return tuple(factor.join(x, y) for factor, x, y in zip(self.factors, a, b, strict=True))

    def meet(self, a: Value, b: Value) -> Value:
        return tuple(factor.meet(x, y) for factor, x, y in zip(self.factors, a, b, strict=True))

    def load(self, data: Json) -> Value:
        if type(data) is not list or len(data) != len(self.factors):
            raise InvalidInput(f"expected a list of {len(self.factors)} values, got {excerpt(data)}")
        factors = iter(self.factors)
        return tuple(read_each(data, lambda item: next(factors).load(item)))

    def dump(self, value: Value) -> Json:
        return [factor.dump(x) for factor, x in zip(self.factors, value, strict=True)]

    def code(self, values: Collection[Value]) -> Code:
        return _SideBySide([factor.code({v[i] for v in values}) for i, factor in enumerate(self.factors)])

    def to_json(self) -> dict[str, Json]:
        return {"type": "product", "factors": [factor.to_json() for factor in self.factors]}


class _SideBySide(Code):
    def __init__(self, codes: Sequence[Code]) -> None:
        *starts, self.width = accumulate((code.width for code in codes), initial=0)
        self.parts = [(code, slice(at, at + code.width)) for code, at in zip(codes, starts, strict=True)]

    def encode(self, value: Value) -> int:
        return sum(code.encode(x) << span.start for (code, span), x in zip(self.parts, value, strict=True))

    def decode(self, mask: int) -> Value:
        return tuple(code.decode(mask >> span.start & (1 << code.width) - 1) for code, span in self.parts)

    def join(self, wires: Wires, words: Sequence[Word]) -> Word:
        return [wire for code, span in self.parts for wire in code.join(wires, [w[span] for w in words])]

    def meet(self, wires: Wires, words: Sequence[Word]) -> Word:
        return [wire for code, span in self.parts for wire in code.meet(wires, [w[span] for w in words])]
