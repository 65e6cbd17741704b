"""Which variable belongs at the top of a subtree, judged by the edges inside it.

The edges of a variable all lie below the node that tests it. So the true root keeps most other variables'
edges on one side, whereas a wrong root parts them at random and must test those variables twice.
"""

from math import inf, log

from querylearn_schemas.model.points import bits_of, mask_of

from .sample import Sample

_OWN_EDGE = 0.7  # a variable near the root is on many paths, and so gathers edges
_ODDS = 1.5  # against one more edge on the same side by chance; below 2, as edges found nearby share bits
_RIVALS = 3  # with one, chains take a fifth more queries


class Ranking:
    def __init__(self, sample: Sample, edges: int) -> None:
        groups: dict[int, list[tuple[int, int]]] = {}  # of each edge, the variables that hold and that fail
        self._needed = set[int]()  # each is alone in cutting some edge
        for position in bits_of(edges):
            point, variable = sample.edges[position]
            if others := sample.also_cut_by.get(position):
                cutting = mask_of(others) | 1 << variable
                for variable in bits_of(cutting):
                    groups.setdefault(variable, []).append((point & ~cutting, ~point & ~cutting))
            else:
                groups.setdefault(variable, []).append((point, ~point))
                self._needed.add(variable)
        present = mask_of(groups)
        self._scores = {variable: _OWN_EDGE * len(group) for variable, group in groups.items()}
        self._parted_by: list[int] = []  # for each needed variable, the others that part its edges
        for variable, group in groups.items():
            if len(group) > 1:
                ones = zeros = 0
                for holding, failing in group:
                    ones, zeros = ones | holding, zeros | failing
                parting = ones & zeros & (present ^ 1 << variable)
                if variable in self._needed:
                    self._parted_by.append(parting)
                loss = (len(group) - 1) * log(_ODDS) + log(1 + _ODDS ** (1 - len(group)))
                if sample.splits_evenly:  # then the others earn what they do not lose, and this one nothing
                    self._scores[variable] -= loss - log(2)
                for other in bits_of(parting):
                    self._scores[other] -= loss

    def rank(self, variable: int) -> float:
        """Lower is better."""
        return -self._scores.get(variable, -inf)

    def best(self) -> list[int]:
        """The few variables that are worth a try, best first."""
        return sorted(self._scores, key=self._scores.__getitem__, reverse=True)[:_RIVALS]

    def fewest_leaves(self, root: int | None = None) -> int:
        """A lower bound: each needed variable is tested once, and twice if the root parts its edges."""
        twice = 0 if root is None else sum(parting >> root & 1 for parting in self._parted_by)
        return 1 + len(self._needed) + twice
