"""Which variables to suspect first, when a leaf holds two values."""

from collections import defaultdict

from .nodes import Fork, Node

_NEARBY = 0.2  # the weight of a variable at the last turning, where all variables share a weight of 1
_FADING = 0.6  # for each turning further up; large trees take more queries at 0.4 and at 0.8


def association(some: int, others: int, some_in: int, others_in: int) -> float:
    """How well a test tells two sets of points apart, from their sizes and how many of each pass it.

    It is χ², plus the 1 to expect of a test that does not matter.
    """
    total, passing = some + others, some_in + others_in
    spread = some * others * passing * (total - passing)
    return 1 + total * (some_in * others - others_in * some) ** 2 / (spread or 1)


def nearby(root: Node, point: int) -> defaultdict[int, float]:
    """The variables that the point would meet if one test on its path went the other way.

    A test that sits too low in the tree is missing from just such paths. Later turnings count for more.
    """
    weights, weight = defaultdict[int, float](float), _NEARBY
    for fork in reversed(_path(root, point)):
        for other in _path(fork.low if point >> fork.variable & 1 else fork.high, point):
            weights[other.variable] += weight
        weight *= _FADING
    return weights


def _path(node: Node, point: int) -> list[Fork]:
    forks = []
    while isinstance(node, Fork):
        forks.append(node)
        node = node.high if point >> node.variable & 1 else node.low
    return forks


def latest(points: int, limit: int) -> list[int]:
    """The highest positions in a mask, highest first."""
    positions: list[int] = []
    while points and len(positions) < limit:
        positions.append(points.bit_length() - 1)
        points ^= 1 << positions[-1]
    return positions
