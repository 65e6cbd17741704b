"""Multiplexers and shifters: a few inputs select, and each output bit copies an input or is constant.

This is a tree with function leaves whose split shows in the edges: a selector changes many output bits at
once. Each of its leaves is read off a few random points, which serve all the bits together.
"""

from collections import Counter, defaultdict
from functools import cached_property
from random import Random

from querylearn_schemas.model.concepts import Concept, Const, Dnf, PerBit, TreeBuilder
from querylearn_schemas.model.concepts.base import renumber_mask
from querylearn_schemas.model.points import mask_of

from ..evidence import Evidence
from ..steps import Entrant

_MOST_SELECTORS = 10  # every setting of them is visited


class Wirings(Entrant):
    def __init__(self, seen: Evidence, rng: Random) -> None:
        self._seen, self._rng = seen, rng
        self._edges, self._changes = Counter[int](), Counter[int]()  # by variable
        self._refuted: list[int] = []  # the selectors that last failed

    def shortcut(self) -> Concept | None:
        selectors = self._selectors()
        if selectors == self._refuted or not 0 < len(selectors) <= min(_MOST_SELECTORS, len(self._edges) / 2):
            return None
        builder, nodes = TreeBuilder(share=True), []
        for setting in range(1 << len(selectors)):
            if (leaf := self._leaf(mask_of(selectors), renumber_mask(setting, selectors))) is None:
                self._refuted = selectors
                return None
            nodes.append(builder.leaf(leaf))
        for selector in selectors:
            nodes = [builder.split(selector, *pair) for pair in zip(nodes[::2], nodes[1::2], strict=True)]
        return builder.build(nodes[0])

    def _selectors(self) -> list[int]:
        """A selector changes about half of the bits, and a copied input one. The line is drawn between."""
        seen = self._seen
        for point, variable in seen.edges[self._edges.total() :]:
            self._edges[variable] += 1
            self._changes[variable] += (seen.f(point) ^ seen.f(point ^ 1 << variable)).bit_count()
        many = max(2, len(seen.bits) / 4)
        return sorted(
            variable for variable, edges in self._edges.items() if self._changes[variable] >= many * edges
        )

    @cached_property
    def _literals(self) -> list[tuple[Concept, Concept]]:
        return [(Dnf(((1 << i, 0, 1),)), Dnf(((0, 1 << i, 1),))) for i in range(self._seen.f.n)]

    def _leaf(self, fixed: int, ones: int) -> PerBit | None:
        """Random points are asked until one source is left for each bit, or none for some bit."""
        seen, n = self._seen, self._seen.f.n
        while True:
            seen.update()
            inside = seen.slices.term(ones, fixed ^ ones)
            sources: dict[int, list[Concept]] = defaultdict(list)
            sources[0].append(Const(0))
            sources[inside].append(Const(1))
            for i, (plain, negated) in enumerate(self._literals):
                if not fixed >> i & 1:
                    sources[inside & seen.columns[i]].append(plain)
                    sources[inside & ~seen.columns[i]].append(negated)
            fitting = [sources.get(inside & column, []) for column in seen.outputs.columns]
            if not all(fitting):
                return None
            if max(map(len, fitting)) == 1:
                return PerBit(tuple(source for [source] in fitting))
            seen.f.mq([ones | self._rng.getrandbits(n) & ~fixed for _ in range(n.bit_length())])
