"""A reduced ordered decision diagram with several roots: what a program computes, without its queries."""

from collections.abc import Iterable, Iterator

from querylearn_schemas.model.concepts import (
    Circuit,
    CircuitBuilder,
    Concept,
    PerBit,
    Tree,
    TreeBuilder,
)
from querylearn_schemas.model.concepts.tree import Split
from querylearn_schemas.model.lattices import Value
from querylearn_schemas.model.wires import Slices

_COPIES = 4  # a tree for each root is easier to read than a circuit, until it takes this many times the nodes


class Diagram:
    """Node k ≥ 0 is `splits[k]`, which comes after its children, and node ~k is `values[k]`."""

    def __init__(self, order: list[int], values: list[Value]) -> None:
        self.order, self.values = list(order), values
        self.splits: list[Split] = []
        self.roots: dict[int, int] = {}
        self._unique: dict[Split, int] = {}

    def split(self, variable: int, low: int, high: int) -> int:
        if low == high:
            return low
        node = self._unique.setdefault((variable, low, high), len(self.splits))
        if node == len(self.splits):
            self.splits.append((variable, low, high))
        return node

    def tests(self, root: int) -> list[int]:
        """The variable of each split that a root reaches."""
        reached = {self.roots[root]}
        for node in range(self.roots[root], -1, -1):
            if node in reached:
                reached.update(self.splits[node][1:])
        return [self.splits[node][0] for node in reached if node >= 0]

    def wires(self, slices: Slices) -> dict[int, int]:
        """The points at which each root is 1, where the values are bits."""
        nodes = [0] * len(self.splits) + [slices.true * value for value in reversed(self.values)]
        for node, (variable, low, high) in enumerate(self.splits):
            nodes[node] = nodes[low] ^ slices.inputs[variable] & (nodes[low] ^ nodes[high])
        return {root: nodes[node] for root, node in self.roots.items()}

    def after(self, node: int, variable: int, point: int) -> int:
        """Where a node leads once the variable, which is not below its own, has been read."""
        if node < 0 or self.splits[node][0] != variable:
            return node
        return self.splits[node][1 + (point >> variable & 1)]

    def value(self, node: int, point: int) -> Value:
        splits = self.splits
        while node >= 0:
            variable, low, high = splits[node]
            node = high if point >> variable & 1 else low
        return self.values[~node]

    def separating(self, a: int, b: int, level: int, point: int) -> int:
        """A point like this one, at which two nodes that are not above the level differ."""
        for variable in self.order[level:]:
            if self.after(a, variable, point) == self.after(b, variable, point):
                point ^= 1 << variable
            a, b = self.after(a, variable, point), self.after(b, variable, point)
        return point

    def trees(self, roots: Iterable[int]) -> Iterator[Tree]:
        """A root that has not been started is 0."""
        builder = TreeBuilder()
        for value in self.values:
            builder.value(value)
        for split in self.splits:
            builder.split(*split)
        return (builder.build(self.roots[k] if k in self.roots else builder.value(0)) for k in roots)

    def bits(self, width: int) -> Concept:
        """The roots as the bits of one output."""
        trees, room = [], _COPIES * len(self.splits)
        for tree in self.trees(range(width)):
            trees.append(tree)
            if (room := room - len(tree.splits)) < 0:
                return self._circuit(width)
        return PerBit(tuple(trees))

    def _circuit(self, width: int) -> Circuit:
        gate = (builder := CircuitBuilder()).gate
        nodes = [0] * len(self.splits) + [gate("and" if value else "or") for value in reversed(self.values)]
        for node, (variable, low, high) in enumerate(self.splits):
            one = gate("var", variable)
            nodes[node] = gate("or", gate("and", gate("not", one), nodes[low]), gate("and", one, nodes[high]))
        return builder.build(*(nodes[self.roots[k]] if k in self.roots else gate("or") for k in range(width)))
