"""Whether a target plainly has no tree of a useful size.

In a tree, a point a hair's breadth from an edge lies in the same leaf. Where that often
fails, the value changes at every scale, or the boundary is not parallel to an axis.
"""

from random import Random

from querylearn_schemas.model.inputs import NULL, Double, Numeric, Ordered, Point

from .asking import moved
from .sample import TypedSample

_EDGES = 12  # the latest, of which half must fail. A true tree's fail one time in ten or less.
_WIDE = 256  # values of an input; a narrower one cannot make a tree much too large
_HAIR = 2**-13  # of an input's range: a tree with finer steps has too many leaves


def roughness(sample: TypedSample, rng: Random) -> str | None:
    """The cause, in the user's terms."""
    inputs = sample.inputs
    wide = {i: one for i, one in enumerate(inputs) if isinstance(one, Ordered) and one.present.count > _WIDE}
    edges = [
        (position, sorted(ends, key=lambda end: end[position]))
        for edge, ends in zip(sample.edges[-4 * _EDGES :], sample.ends[-4 * _EDGES :], strict=True)
        if (position := sample.tests[edge.variable].input) in wide
    ][-_EDGES:]
    if len(edges) < _EDGES:
        return None
    positions = [position for position, _ in edges]
    name = inputs.names[max(positions, key=positions.count)]
    along, across = [], []
    for position, ends in edges:
        aside = ends[0]
        for i in wide.keys() - {position}:
            aside = _nudged(wide[i], aside, i, rng.choice((-1, 1)), rng)
        across.append([moved(aside, position, end[position]) for end in ends])
        low, high = across[-1] if sample.overlapping else ends  # x * y is linear along each input alone
        along.append(
            [_nudged(wide[position], end, position, sign, rng) for end, sign in [(low, -1), (high, 1)]]
        )
    if _mostly_differ(sample, [ends for _, ends in edges], along):
        return f"the value changes at almost every small step of {name}, as with a remainder or a curve"
    if _mostly_differ(sample, [ends for _, ends in edges], across):
        return f"the threshold on {name} moves with another input, as when two are compared"
    return None


def _nudged(one: Ordered, point: Point, position: int, sign: int, rng: Random) -> Point:
    if (key := point[position]) == NULL:
        return point
    bounded, share = one.min is not None and one.max is not None, _HAIR * rng.random()
    if isinstance(one, Double):
        number = one.dump(key)
        reach = one.max - one.min if bounded else max(1, abs(number))
        key = one.threshold(max(-1e308, min(1e308, number + sign * share * reach)), strict=False)
    else:
        reach = one.high - one.low if bounded else abs(key) if isinstance(one, Numeric) else 0
        key += sign * max(rng.randint(1, 4), round(share * reach))
    return moved(point, position, min(max(key, one.low), one.high))


def _mostly_differ(sample: TypedSample, edges: list[list[Point]], nudged: list[list[Point]]) -> bool:
    sample.f.mq([point for ends in nudged for point in ends])
    alike = [all(map(sample.is_like, *pair)) for pair in zip(edges, nudged, strict=True)]
    return 2 * sum(alike) <= len(alike)
