"""A lattice given by its Hasse diagram. It need not be distributive."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json
from ..points import mask_of
from ..wires import Wires, Word
from .base import Lattice, Value
from .codes import Code, TableCode
from .simple import is_label


class _Cones:
    """For each element, all the elements on one side of it. Two cones intersect in their bound's cone."""

    def __init__(self, elements: Sequence[Value], steps: Sequence[tuple[Value, Value]]) -> None:
        neighbours: dict[Value, list[Value]] = {element: [] for element in elements}
        for element, neighbour in steps:
            neighbours[element].append(neighbour)
        self.cone = {element: 1 << i for i, element in enumerate(elements)}
        rests = {}
        for element in TopologicalSorter(neighbours).static_order():
            rests[element] = 0
            for neighbour in neighbours[element]:
                rests[element] |= self.cone[neighbour]
            self.cone[element] |= rests[element]
        self.apex = {cone: element for element, cone in self.cone.items()}
        # An irreducible element is not the bound of the rest of its cone: that rest is itself a cone.
        self.irreducible = [element for element in elements if rests[element] in self.apex]
        self.everything = (1 << len(elements)) - 1

    def bound(self, a: Value, b: Value) -> Value:
        return self.apex.get(self.cone[a] & self.cone[b])


@dataclass(frozen=True)
class Finite(Lattice):
    elements: tuple[Value, ...]
    covers: tuple[tuple[Value, Value], ...]  # (lower, upper)

    def __post_init__(self) -> None:
        try:
            up, down = self._up, self._down
        except CycleError as error:
            raise InvalidInput(f"the order has a cycle: {excerpt(error.args[1])}", "covers") from None
        for a, b in combinations(self.elements, 2):
            if up.bound(a, b) is None or down.bound(a, b) is None:
                missing = "least upper" if up.bound(a, b) is None else "greatest lower"
                reason = f"not a lattice: {excerpt(a)} and {excerpt(b)} have no {missing} bound"
                raise InvalidInput(reason, "covers")

    @cached_property
    def _up(self) -> _Cones:
        return _Cones(self.elements, self.covers)

    @cached_property
    def _down(self) -> _Cones:
        return _Cones(self.elements, [(upper, lower) for lower, upper in self.covers])

    @property
    def cost(self) -> int:
        return len(self._up.irreducible) * len(self._down.irreducible)

    @property
    def bottom(self) -> Value:
        return self._up.apex[self._up.everything]

    @property
    def top(self) -> Value:
        return self._down.apex[self._down.everything]

    def join(self, a: Value, b: Value) -> Value:
        return self._up.bound(a, b)

    def meet(self, a: Value, b: Value) -> Value:
        return self._down.bound(a, b)

    def load(self, data: Json) -> Value:
        if not is_label(data) or data not in self._up.cone:
            raise InvalidInput(f"expected one of {excerpt(list(self.elements))}, got {excerpt(data)}")
        return data

    def code(self, values: Collection[Value]) -> Code:
        return self._code

    @cached_property
    def _code(self) -> Code:
        below = self._down.irreducible
        masks = {e: mask_of(i for i, j in enumerate(below) if self.leq(j, e)) for e in self.elements}
        return _IrreducibleCode(len(below), masks, [masks[m] for m in self._up.irreducible])

    def to_json(self) -> dict[str, Json]:
        return {"type": "finite", "elements": list(self.elements), "covers": [list(c) for c in self.covers]}


class _IrreducibleCode(TableCode):
    """One wire for each join-irreducible: whether it lies below the value.

    Meet is intersection. A union is rounded up to the meet of the meet-irreducibles (`ceilings`) above it.
    """

    def __init__(self, width: int, masks: dict[Value, int], ceilings: list[int]) -> None:
        super().__init__(width, masks)
        self.outside = [[i for i in range(width) if not ceiling >> i & 1] for ceiling in ceilings]
        self.excluding = [[k for k, c in enumerate(ceilings) if not c >> i & 1] for i in range(width)]

    def round_up(self, wires: Wires, word: Word) -> Word:
        escapes = [wires.any([word[i] for i in outside]) for outside in self.outside]
        return [wires.all([escapes[k] for k in excluding]) for excluding in self.excluding]
