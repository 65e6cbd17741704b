"""Where in the order a new variable belongs. A few queries here save thousands later."""

from collections.abc import Collection

from ...oracles.cached_target import CachedTarget
from ..edges import Edge


class Placer:
    """Follows the declared order while `as_declared` is set.

    Otherwise a variable goes after those that its root reads, since random counterexamples show the most
    influential first. One that is found late moves up: in a chain of priorities, such as a comparison,
    flipping an earlier variable cuts every edge of a later one, and seldom the other way round. It also
    moves past other roots' variables that leave its edge alone, as a sum comes before the carry into it.
    """

    def __init__(self, as_declared: bool) -> None:
        self.as_declared = as_declared
        self._found: dict[
            int, tuple[CachedTarget, Edge]
        ] = {}  # each variable's first edge, and in which root

    def position(self, f: CachedTarget, edge: Edge, order: list[int], read: Collection[int]) -> int:
        """For the variable of an edge of the root `f`, which is known to read the variables `read`."""
        self._found[edge.variable] = f, edge
        if self.as_declared:
            return max((k + 1 for k, other in enumerate(order) if other < edge.variable), default=0)
        levels = [k for k, other in enumerate(order) if other in read]
        position = levels[-1] + 1 if levels else 0
        for k in reversed(levels):
            root, earlier = self._found[order[k]]
            if root is f and not _cuts(f, edge.variable, earlier):
                break
            if _leaves_alone(f, order[k], edge) if root is f else not _cuts(f, order[k], edge):
                position = k
            elif root is not f:
                break
        return position


def _cuts(f: CachedTarget, variable: int, edge: Edge) -> bool:
    point = edge.point ^ 1 << variable
    return len(set(f.mq([point, point ^ 1 << edge.variable]))) == 1


def _leaves_alone(f: CachedTarget, variable: int, edge: Edge) -> bool:
    return all(f(end ^ 1 << variable) == f(end) for end in (edge.point, edge.point ^ 1 << edge.variable))
