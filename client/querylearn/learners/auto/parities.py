"""Whether a parity fits the known points."""

from querylearn_schemas.model.concepts import Concept, Parity

from ..evidence import Evidence
from ..steps import Entrant


class Parities(Entrant):
    """Asks nothing, and drops out once no long parity fits."""

    def __init__(self, seen: Evidence) -> None:
        self._seen, self._possible = seen, True

    def shortcut(self) -> Concept | None:
        if not self._possible or self._seen.update() < self._seen.f.n + 3:  # any n + 1 points may fit
            return None
        if self._seen.sharing > 1 and self._seen.relevant.bit_count() <= 2:  # most bits of a network are such
            return None
        parity = fitting_parity(self._seen)
        self._possible = parity is not None and parity.mask.bit_count() > 2
        return parity if self._possible else None


def fitting_parity(seen: Evidence) -> Parity | None:
    """A parity with the value top at exactly the known points that have it, by Gaussian elimination."""
    n, everywhere = seen.f.n, (1 << seen.update()) - 1
    basis: dict[int, tuple[int, int]] = {}  # by highest point: a sum of columns, and which columns they are

    def reduced(points: int, columns: int) -> tuple[int, int]:
        while pivot := basis.get(points.bit_length()):
            points, columns = points ^ pivot[0], columns ^ pivot[1]
        return points, columns

    for i in [n, *sorted(range(n), key=lambda i: i not in seen.on_edges)]:
        points, columns = reduced(seen.columns[i] if i < n else everywhere, 1 << i)
        if points:
            basis[points.bit_length()] = points, columns
    rest, columns = reduced(seen.having.get(seen.f.lattice.top, 0), 0)
    parity = Parity(columns & ~(1 << n), bool(columns >> n))
    return None if rest or seen.wrong(parity) else parity
