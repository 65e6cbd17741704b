"""The points and edges that the learner holds. A set of either is a mask over their positions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from querylearn_schemas.model.lattices import Value
from querylearn_schemas.model.points import bits_of, to_matrix

from ...oracles.cached_target import CachedTarget
from ..edges import Edge
from ..table import Table


class Region(NamedTuple):
    """A subcube, with the points and the edges that lie wholly inside it."""

    fixed: int
    values: int
    points: int
    edges: int


class TreeEvidence:
    """Splitting a region takes a few operations on masks, however many points it holds."""

    def __init__(self, f: CachedTarget) -> None:
        self._f = f
        self.points = Table(f.n)
        self.edges: list[Edge] = []
        self.edges_on = [0] * f.n  # for each variable, its edges
        self._edge_points = Table(f.n)
        self._numbers: dict[Value, int] = {}  # values are numbered as they appear
        self._numbered = Table(1)
        self._values: list[Value] = []

    def catch_up(self) -> None:
        """Take in every point that has become known, whoever asked for it."""
        known, numbers = self._f.known(len(self._values)), self._numbers
        values = [value for _, value in known]
        self._values += values
        self.points.extend([point for point, _ in known], self._f.n)
        numbered = [numbers.setdefault(value, len(numbers)) for value in values]
        self._numbered.extend(numbered, max(1, (len(numbers) - 1).bit_length()))

    def add(self, edges: Sequence[Edge]) -> None:
        for edge in edges:
            self.edges_on[edge.variable] |= 1 << len(self.edges)
            self.edges.append(edge)
        self._edge_points.extend([edge.point for edge in edges], self._f.n)

    def everything(self) -> Region:
        return Region(0, 0, (1 << len(self._values)) - 1, (1 << len(self.edges)) - 1)

    def halves(self, region: Region, variable: int) -> tuple[Region, Region]:
        """Where the variable is 0, and where it is 1. Its own edges lie in neither."""
        fixed, values, points, edges = region
        bit, edges = 1 << variable, edges ^ edges & self.edges_on[variable]
        high_points = points & self.points.columns[variable]
        high_edges = edges & self._edge_points.columns[variable]
        return (
            Region(fixed | bit, values, points ^ high_points, edges ^ high_edges),
            Region(fixed | bit, values | bit, high_points, high_edges),
        )

    def latest(self, points: int) -> tuple[Value, int]:
        """The value of the latest of these points, and those of them that share it."""
        position = points.bit_length() - 1
        number = self._numbered.rows[position]
        for column in self._numbered.columns:
            points = points & column if number & 1 else points ^ points & column
            number >>= 1
        return self._values[position], points

    def edges_of(self, edges: int) -> list[Edge]:
        return [self.edges[position] for position in bits_of(edges)]

    def points_of(self, points: int, limit: int) -> list[int]:
        """The latest of these points, up to a limit."""
        positions = np.flatnonzero(to_matrix([points], points.bit_length()))[-limit:]
        return [self.points.rows[position] for position in positions.tolist()]
