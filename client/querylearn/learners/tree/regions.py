"""The part of the evidence that reaches a node. Splitting it takes a few operations on masks."""

from querylearn_schemas.model.lattices import Value

from ..evidence import Evidence

# A subcube, as the mask of its fixed variables and their values, then the masks of the points and the edges
# that lie wholly inside it. It is a plain tuple because fitting makes millions.
Region = tuple[int, int, int, int]


def everything(seen: Evidence) -> Region:
    return (0, 0, (1 << len(seen.values)) - 1, (1 << len(seen.edges)) - 1)


def halves(seen: Evidence, region: Region, variable: int) -> tuple[Region, Region]:
    """Where the variable is 0, and where it is 1. Its own edges lie in neither."""
    fixed, values, points, edges = region
    bit, edges = 1 << variable, edges ^ edges & seen.edges_on[variable]
    high_points, high_edges = points & seen.columns[variable], edges & seen.edge_points.columns[variable]
    return (
        (fixed | bit, values, points ^ high_points, edges ^ high_edges),
        (fixed | bit, values | bit, high_points, high_edges),
    )


def latest(seen: Evidence, points: int) -> tuple[Value, int]:
    """The value of the latest of these points, and those of them that share it."""
    value = seen.values[points.bit_length() - 1]
    return value, points & seen.having[value]
