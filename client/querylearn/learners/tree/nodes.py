"""The tree that the learner works on. Unchanged subtrees are shared from one version to the next."""

from dataclasses import dataclass
from typing import ClassVar

from querylearn_schemas.model.concepts import Concept, Const, Tree
from querylearn_schemas.model.lattices import Value

# The part of the sample that reaches a node: the masks of the variables tested on the way and of those that
# held, then of the points and the edges that lie wholly inside. A plain tuple, since fitting makes millions.
Part = tuple[int, int, int, int]
Stamp = tuple[int, int, int, int]


@dataclass(slots=True, eq=False)
class Leaf:
    value: Value  # of its latest point
    mixed: bool  # whether it also holds another value
    leaves: ClassVar[int] = 1

    @property
    def cost(self) -> int:
        return 1 + self.mixed


@dataclass(slots=True, eq=False)
class Fork:
    variable: int
    low: "Node"
    high: "Node"
    leaves: int
    mixed: int  # how many of its leaves are mixed
    stamp: Stamp
    reviewed: int = 0  # the edges that it held when rivals to its variable were last tried

    @property
    def cost(self) -> int:
        """The leaves, and the one more that each mixed leaf will need."""
        return self.leaves + self.mixed

    @property
    def smaller(self) -> "Node":
        return self.low if self.low.leaves < self.high.leaves else self.high


Node = Leaf | Fork


def stamp(part: Part) -> Stamp:
    """The cube, with its latest point and edge. Evidence only grows, so equal stamps mean equal parts."""
    fixed, values, points, edges = part
    return fixed, values, points.bit_length(), edges.bit_length()


def unstamp(root: Node) -> None:
    """Have the next fit go over the whole tree."""
    nodes = [root]
    for node in nodes:
        if isinstance(node, Fork):
            node.stamp = *node.stamp[:2], 0, 0
            nodes += node.low, node.high


def join(variable: int, low: Node, high: Node, part: Part) -> Fork:
    return Fork(variable, low, high, low.leaves + high.leaves, low.mixed + high.mixed, stamp(part))


def as_concept(root: Node) -> Concept:
    if isinstance(root, Leaf):
        return Const(root.value)
    forks, splits, values, count = [root], [], dict[Value, int](), 0
    for fork in forks:  # this runs before each EQ, and a function for the two branches would double its time
        if isinstance(node := fork.low, Fork):
            low = count = count + 1
            forks.append(node)
        else:
            low = values.get(node.value) or values.setdefault(node.value, ~len(values))
        if isinstance(node := fork.high, Fork):
            high = count = count + 1
            forks.append(node)
        else:
            high = values.get(node.value) or values.setdefault(node.value, ~len(values))
        splits.append((fork.variable, low, high))
    return Tree(tuple(splits), tuple(map(Const, values)))
