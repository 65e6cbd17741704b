"""Every case of a small domain."""

import math
from collections.abc import Iterator, Mapping
from itertools import count

import numpy as np

from querylearn_schemas.model.inputs import Inputs, Point
from querylearn_schemas.model.lattices import Value

_GOLDEN = 0.6180339887  # a stride of this share of the cases spreads every prefix evenly


def scattered(inputs: Inputs) -> Iterator[Point]:
    """Each point once, in an order that soon reaches every part of the domain."""
    total = int(inputs.count)
    stride = next(step for step in count(int(total * _GOLDEN)) if math.gcd(step, total) == 1)
    numbers = (k * stride % total for k in range(total))
    if not inputs.typed:
        yield from numbers
        return
    choices = [list(keys) for keys in inputs.as_typed.everything]
    for number in numbers:
        point = []
        for keys in choices:
            number, digit = divmod(number, len(keys))
            point.append(keys[digit])
        yield tuple(point)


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
