"""One DNF for all the bits of a `bits` output, as in a programmable logic array."""

from random import Random

from querylearn_schemas.model.concepts import Concept, Dnf
from querylearn_schemas.model.lattices import Value
from querylearn_schemas.model.points import bits_of, mask_of

from ..dnf import Cover, Term
from ..evidence import Evidence


class SharedCover(Cover):
    """A term found for one output bit also serves every other bit that is 1 at all the known points in it.

    It works on the outputs' columns, since nearly every point may have a value of its own.
    """

    def __init__(self, seen: Evidence, rng: Random) -> None:
        super().__init__(seen, rng)
        self._shared: dict[tuple[int, int], Value] = {}  # by a term's literals, as of the last `_update`

    def _update(self) -> None:
        super()._update()
        self._shared.clear()

    def _concept(self) -> Concept:
        cubes = dict.fromkeys(term.literals() for term in self._terms)
        for cube in cubes.keys() - self._shared.keys():
            self._shared[cube] = self._common_bits(self._seen.slices.term(*cube))
        return Dnf(tuple((*cube, self._shared[cube]) for cube in cubes))

    def _literals(self) -> int:
        return sum(1 + (ones | zeros).bit_count() for ones, zeros in {t.literals() for t in self._terms})

    def _not_above(self, value: Value) -> int:
        wires, columns = self._seen.slices, self._seen.outputs.columns
        return wires.negate(wires.all(columns[i] for i in bits_of(value)))

    def _seed(self, uncovered: int) -> Term:
        """The latest uncovered point, with one bit that it lacks and those that have always come with it."""
        seen, k = self._seen, uncovered.bit_length() - 1
        lacking = bits_of(seen.values[k] & ~self._reached(seen.points[k]))
        commonest = max((seen.outputs.columns[i] for i in lacking), key=int.bit_count)
        return Term(seen.points[k], self._common_bits(commonest))

    def _common_bits(self, points: int) -> int:
        return mask_of(i for i, column in enumerate(self._seen.outputs.columns) if column & points == points)
