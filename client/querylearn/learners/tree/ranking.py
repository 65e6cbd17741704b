"""Which variable belongs at the top of a subtree, judged by the edges inside it.

The edges of a variable all lie below the node that tests it. So the true root keeps most other variables'
edges on one side, whereas a wrong root parts them at random and must test those variables twice.
"""

from math import log

from querylearn_schemas.model.points import bits_of, mask_of

from .sample import Sample

_OWN_EDGE = 0.7  # a variable near the root is on many paths, and so gathers edges
_ODDS = 1.5  # against one more edge on the same side by chance; below 2, as edges found nearby share bits
_MOST_EDGES = 64  # that count towards those odds
_RIVALS = 3
_MARGIN = 2.0  # by which a rival's score may fall short of the best


class Ranking:
    def __init__(self, sample: Sample, edges: int) -> None:
        groups: dict[int, list[int]] = {}
        self._needed = set[int]()  # each is alone in cutting some edge
        for position in bits_of(edges):
            point, variable = sample.edges[position]
            groups.setdefault(variable, []).append(point)
            if position in sample.also_cut_by:
                for other in sample.also_cut_by[position]:
                    groups.setdefault(other, []).append(point)
            else:
                self._needed.add(variable)
        present = mask_of(groups)
        self._scores = {variable: _OWN_EDGE * len(points) for variable, points in groups.items()}
        self._parted_by: list[int] = []  # for each variable with several edges, the others that part them
        for variable, points in groups.items():
            if len(points) > 1:
                others, parting = present ^ 1 << variable, 0
                for point in points:
                    parting |= point ^ points[0]
                if variable in self._needed:
                    self._parted_by.append(others & parting)
                self._scores[variable] += log(2)
                gain = log(1 + _ODDS ** min(len(points) - 1, _MOST_EDGES))
                for other in bits_of(others & ~parting):
                    self._scores[other] += gain

    def rank(self, variable: int) -> float:
        """Lower is better."""
        return -self._scores.get(variable, 0.0)

    def best(self) -> list[int]:
        """The few variables that are worth a try, best first."""
        scores = self._scores
        order = sorted(scores, key=scores.__getitem__, reverse=True)[:_RIVALS]
        return [variable for variable in order if scores[variable] >= scores[order[0]] - _MARGIN]

    def fewest_leaves(self, root: int | None = None) -> int:
        """A lower bound: each variable is tested once, and twice if the root parts its edges."""
        twice = 0 if root is None else sum(parting >> root & 1 for parting in self._parted_by)
        return 1 + len(self._needed) + twice
