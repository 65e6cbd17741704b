"""The answers that a hypothesis hangs on: had one of them slipped, no other answer would show it."""

import math
from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from querylearn_schemas.model.inputs import Inputs, Ordered, Point
from querylearn_schemas.model.lattices import Value

from .leaves import Leaf, region_of


def witnesses(leaves: list[Leaf], inputs: Inputs, most: int) -> Iterator[Point]:
    """The cases at an end of a leaf's range, or in one of its categories, where there are at most `most`."""
    for leaf in leaves:
        region = region_of(leaf, inputs)
        free = {position: keys.count for position, keys in enumerate(region) if keys.count > 1}
        if len(free) > most.bit_length():  # each at least doubles the cases
            continue
        for position, (one, keys) in enumerate(zip(inputs.as_typed, region, strict=True)):
            if math.prod(count for other, count in free.items() if other != position) > most:
                continue
            if isinstance(one, Ordered):
                sides = [end for span in keys.spans() for end in span]
            else:
                sides = list(keys) if keys.count < math.inf else []
            yield from map(inputs.point_of, product(*region[:position], sides, *region[position + 1 :]))


def lone_points(inputs: Inputs, values: Mapping[Point, Value]) -> list[Point]:
    """The points that differ from most of their neighbours, as a slip of the box would."""
    points = list(inputs.every_point())
    numbers: dict[Value, int] = {}
    shape = [int(keys.count) for keys in inputs.as_typed.everything if keys.count > 1]
    table = np.array([numbers.setdefault(values[point], len(numbers)) for point in points]).reshape(shape)
    balance = np.zeros(shape, np.int8)  # neighbours that differ, less those that agree
    for axis in range(len(shape)):
        along, votes = np.moveaxis(table, axis, 0), np.moveaxis(balance, axis, 0)
        differs = np.where(along[1:] != along[:-1], np.int8(1), np.int8(-1))
        votes[1:] += differs
        votes[:-1] += differs
    return [points[i] for i in np.flatnonzero(balance > 0)]
