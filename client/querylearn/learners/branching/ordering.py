"""Rudell's sifting: a variable order in which a decision diagram has fewer nodes."""

from collections import Counter

from .diagram import Diagram

_GROWTH = 1.25  # a block is moved no further once the diagram has grown by this factor, and a few nodes


def sifted(diagram: Diagram, longest: int) -> Diagram:
    """The same functions, after each block of up to `longest` variables has been moved to its best place.

    Variables that belong together, as the two digits of one place in a sum do, only gain by moving together.
    """
    nodes = _Nodes(diagram)
    for length in range(1, longest + 1):
        for variable in sorted(diagram.order, key=lambda variable: -len(nodes.testing[variable])):
            nodes.settle(nodes.order.index(variable), length)
    return nodes.diagram()


class _Nodes:
    """A diagram whose levels can be exchanged in place. A node keeps its number and its function."""

    def __init__(self, diagram: Diagram) -> None:
        self.order, self.splits = list(diagram.order), dict(enumerate(diagram.splits))
        self.testing: dict[int, dict[tuple[int, int], int]] = {variable: {} for variable in self.order}
        self._uses = Counter(diagram.roots.values())
        self._made, self._values, self._roots = len(self.splits), diagram.values, diagram.roots
        for node, (variable, low, high) in self.splits.items():
            self.testing[variable][low, high] = node
            self._uses.update((low, high))

    def diagram(self) -> Diagram:
        result, numbers = Diagram(self.order, self._values), dict[int, int]()
        for variable in reversed(self.order):
            for (low, high), node in self.testing[variable].items():
                numbers[node] = result.split(variable, numbers.get(low, low), numbers.get(high, high))
        result.roots = {root: numbers.get(node, node) for root, node in self._roots.items()}
        return result

    def settle(self, start: int, length: int) -> None:
        here, best, fewest, last = start, start, len(self.splits), len(self.order) - length
        for step in (-1, 1) if start <= last else ():
            while 0 <= here + step <= last and len(self.splits) <= _GROWTH * fewest + 4:
                here = self._move(here, here + step, length)
                if len(self.splits) < fewest:
                    best, fewest = here, len(self.splits)
            here = self._move(here, best, length)

    def _move(self, start: int, end: int, length: int) -> int:
        """Move the block of levels that begins at `start`."""
        for k in range(start, end):
            for level in reversed(range(k, k + length)):
                self._exchange(level)
        for k in reversed(range(end, start)):
            for level in range(k, k + length):
                self._exchange(level)
        return end

    def _exchange(self, k: int) -> None:
        splits, uses = self.splits, self._uses
        self.order[k + 1], self.order[k] = upper, lower = self.order[k : k + 2]
        above, below = self.testing[upper], self.testing[lower]
        halves = {node: pair for pair, node in below.items()}
        moving = [(pair, node) for pair, node in above.items() if pair[0] in halves or pair[1] in halves]
        for pair, _ in moving:
            del above[pair]
        for (low, high), node in moving:
            (a, b), (c, d) = halves.get(low, (low, low)), halves.get(high, (high, high))
            pair = self._use(upper, a, c), self._use(upper, b, d)
            splits[node], below[pair] = (lower, *pair), node
            for child in (low, high):
                uses[child] -= 1
                if not uses[child] and child in halves:
                    del splits[child], below[halves[child]]
                    uses[halves[child][0]] -= 1
                    uses[halves[child][1]] -= 1

    def _use(self, variable: int, low: int, high: int) -> int:
        node = low if low == high else self.testing[variable].setdefault((low, high), self._made)
        if node == self._made:
            self.splits[node], self._made = (variable, low, high), node + 1
            self._uses[low] += 1
            self._uses[high] += 1
        self._uses[node] += 1
        return node
