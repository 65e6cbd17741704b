"""Where in a mixed leaf to look for an edge, and which variables to suspect first."""

from collections import defaultdict

import numpy as np

from querylearn_schemas.model.points import bits_of, to_matrix

from ..edges import Search
from ..evidence import Evidence
from .nodes import Fork, Node
from .regions import latest

_PARTNERS = 1024  # the latest points among which the nearest is sought
_NEARBY = 0.2  # the weight of a variable at the last turning, where all variables share a weight of 1
_FADING = 0.6  # for each turning further up
_SMOOTHING = 1.0  # the χ² to expect of a variable that does not matter


def plan_search(seen: Evidence, root: Node, points: int) -> Search:
    """From a point whose value is rare in the leaf to the nearest point with another value."""
    value, alike = latest(seen, points)
    if 2 * alike.bit_count() > points.bit_count():
        value, alike = latest(seen, points ^ alike)
    start, others = seen.points[alike.bit_length() - 1], points ^ alike
    partners = np.flatnonzero(to_matrix([others], others.bit_length()))[-_PARTNERS:].tolist()
    route = min((start ^ seen.points[k] for k in partners), key=int.bit_count)
    nearby, columns = _nearby(root, start), seen.columns
    weights = {
        variable: (1 / len(columns) + nearby[variable])
        * (_SMOOTHING + _association(columns[variable], alike, others))
        for variable in bits_of(route)
    }
    return Search(start, value, dict(sorted(weights.items(), key=lambda item: -item[1])))


def _association(column: int, some: int, others: int) -> float:
    """The χ² statistic of how well a variable tells two sets of points apart."""
    a, b = some.bit_count(), others.bit_count()
    in_a, in_b = (some & column).bit_count(), (others & column).bit_count()
    return (a + b) * (in_a * b - in_b * a) ** 2 / (a * b * (in_a + in_b) * (a + b - in_a - in_b))


def _nearby(root: Node, point: int) -> defaultdict[int, float]:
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
