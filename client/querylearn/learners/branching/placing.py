"""Where in the order a new variable belongs. A few queries here save thousands later."""

from collections.abc import Collection
from itertools import groupby, takewhile

from querylearn_schemas.model.points import mask_of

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
        self._found: dict[int, tuple[CachedTarget, Edge]] = {}  # each variable's root and first edge

    def position(self, f: CachedTarget, edge: Edge, order: list[int], read: Collection[int]) -> int:
        """For the variable of an edge of the root `f`, which is known to read the variables `read`."""
        self._found[edge.variable] = f, edge
        if self.as_declared:
            return max((k + 1 for k, other in enumerate(order) if other < edge.variable), default=0)
        own = {other for other in order if self._found[other][0] is f}
        levels = [k for k, other in enumerate(order) if other in read or other in own]
        position = levels[-1] + 1 if levels else 0
        for is_own, group in groupby((order[k] for k in reversed(levels)), own.__contains__):
            run = list(group)  # from the bottom up
            passed = self._overridden(f, edge, run) if is_own else _harmless(f, edge, run)
            above = (other for other in reversed(passed) if not is_own or _leaves_alone(f, other, edge))
            position = next(map(order.index, above), position)
            if len(passed) < len(run):
                break
        return position

    def _overridden(self, f: CachedTarget, edge: Edge, variables: list[int]) -> list[int]:
        """The first of these, for as long as flipping the edge's variable cuts their own edges."""
        return list(takewhile(lambda other: _cuts(f, [edge.variable], self._found[other][1]), variables))


def _harmless(f: CachedTarget, edge: Edge, variables: list[int]) -> list[int]:
    """The first of these, for as long as the edge survives their flips. One test may clear them all."""
    if not _cuts(f, variables, edge):
        return variables
    return list(takewhile(lambda other: not _cuts(f, [other], edge), variables))


def _cuts(f: CachedTarget, flipped: list[int], edge: Edge) -> bool:
    point = edge.point ^ mask_of(flipped)
    return len(set(f.mq([point, point ^ 1 << edge.variable]))) == 1


def _leaves_alone(f: CachedTarget, variable: int, edge: Edge) -> bool:
    return all(f(end ^ 1 << variable) == f(end) for end in (edge.point, edge.point ^ 1 << edge.variable))
