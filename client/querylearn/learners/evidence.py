"""The known points, bit-sliced, so that a hypothesis is checked against all of them at no query's cost.

A set of known points is an integer: bit k stands for the k-th point that became known.
"""

from collections import defaultdict
from functools import cached_property, partial

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.lattices import BOOLEAN, Value
from querylearn_schemas.model.points import mask_of
from querylearn_schemas.model.wires import Slices

from ..oracles.cached_target import CachedTarget, Labelled, Mapped
from .edges import Edge
from .table import Table


class _Points:
    """What all views of one box share: the points, their columns, and which of them are neighbours."""

    def __init__(self, n: int) -> None:
        self.table = Table(n)
        self.neighbours: list[tuple[int, int]] = []  # pairs of positions, by the later of the two
        even = mask_of(range(0, n, 2))
        self._halves = [(half, defaultdict[int, list[int]](list)) for half in (even, ~even)]

    def extend(self, new: list[int]) -> None:
        start, points = len(self.table.rows), self.table.rows
        self.table.extend(new)
        for k, point in enumerate(new, start):
            for half, buckets in self._halves:  # neighbours agree on all of one half of the variables
                bucket = buckets[point & half]
                self.neighbours += [(j, k) for j in bucket if (points[j] ^ point).bit_count() == 1]
                bucket.append(k)


class Evidence:
    """What is known of `f` as of the last `update`."""

    def __init__(self, f: CachedTarget, shared: _Points | None = None) -> None:
        self.f = f
        self._shared = shared or _Points(f.n)
        self.points = self._shared.table.rows
        self.values: list[Value] = []
        self.having: dict[Value, int] = defaultdict(int)  # the points with each value
        self.relevant = 0  # the mask of the variables with an edge
        self.on_edges: dict[int, int] = defaultdict(int)  # for each variable, the points on its edges
        self.edges: list[Edge] = []
        self.edges_on = [0] * f.n  # for each variable, the positions of its edges
        self.edge_points = Table(f.n)
        self._pairs = 0

    @cached_property
    def bits(self) -> list["Evidence"]:
        """The evidence on each bit of a `bits` output."""
        width = self.f.lattice.top.bit_length()
        return [Evidence(Mapped(self.f, BOOLEAN, partial(_bit, i)), self._shared) for i in range(width)]

    def update(self) -> int:
        """Take in the new points, and return how many are known."""
        start = len(self.values)
        if not (new := self.f.known(start)):
            return start
        if unseen := new[len(self.points) - start :]:
            self._shared.extend([point for point, _ in unseen])
        groups: dict[Value, int] = defaultdict(int)
        for k, (_, value) in enumerate(new):
            groups[value] |= 1 << k
            self.values.append(value)
        for value, group in groups.items():
            self.having[value] |= group << start
        for j, k in self._shared.neighbours[self._pairs :]:
            if self.values[j] != self.values[k]:
                variable = (self.points[j] ^ self.points[k]).bit_length() - 1
                self.relevant |= 1 << variable
                self.on_edges[variable] |= 1 << j | 1 << k
                self.edges_on[variable] |= 1 << len(self.edges)
                self.edges.append(Edge(self.points[j], variable))
        self.edge_points.extend([edge.point for edge in self.edges[len(self.edge_points.rows) :]])
        self._pairs = len(self._shared.neighbours)
        return len(self.values)

    @property
    def columns(self) -> list[int]:
        """For each variable, the known points at which it is 1."""
        return self._shared.table.columns

    @property
    def slices(self) -> Slices:
        return Slices(self.columns, len(self.values))

    def agreeing(self, point: int, variable: int) -> int:
        """The known points that have this point's bit there, as a mask to intersect with."""
        return self.columns[variable] if point >> variable & 1 else ~self.columns[variable]

    def wrong(self, hypothesis: Concept) -> int:
        """The known points that refute a hypothesis."""
        self.update()
        wires, code = self.slices, self.f.lattice.code(hypothesis.constants() | self.having.keys())
        truth = code.select(wires, [(points, value) for value, points in self.having.items()])
        return wires.any(map(wires.xor, truth, hypothesis.word(wires, code))) & wires.true

    def counterexample(self, hypothesis: Concept) -> Labelled | None:
        """The latest known point that refutes a hypothesis."""
        k = self.wrong(hypothesis).bit_length() - 1
        return None if k < 0 else (self.points[k], self.values[k])


def _bit(position: int, value: int) -> int:
    return value >> position & 1
