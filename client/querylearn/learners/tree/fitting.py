"""A small tree that cuts every edge, kept up by local search as the evidence grows.

New evidence only refits the subtrees that it falls in. Each of those is then reviewed against a few rivals,
and the one with the fewest leaves stays. A rival is fitted to a model: it keeps the model's order of tests
wherever the evidence still calls for them, so what has been learned below survives a change at the top.

Calls go through generators and not through Python's stack, since a tree can be thousands of tests deep.
"""

from collections.abc import Generator
from types import GeneratorType
from typing import Any, cast

from querylearn_schemas.model.points import bits_of

from ..edges import Edge
from ..evidence import Evidence
from .nodes import Fork, Leaf, Node, stamp
from .ranking import Ranking
from .regions import Region, everything, halves, latest

_SMALL = 32  # a subtree with more edges is reviewed only when they, or its smaller branch, grow by _GROWTH
_GROWTH = 1.12
_BALANCE = 6  # trying a more lopsided test both ways would double the work at each link of a chain

_Call = Generator[Any, Any, Node]  # it yields what `_fit` gives, and is sent the subtree


def refit(seen: Evidence, old: Node | None) -> Node:
    """The tree for all the evidence, from the tree for some of it."""
    result: Any = _fit(seen, everything(seen), old, review=True)
    calls: list[_Call] = []
    while True:
        if type(result) is GeneratorType:
            calls.append(result)
            result = None
        elif not calls:
            return cast(Node, result)
        try:
            result = calls[-1].send(result)
        except StopIteration as returned:
            calls.pop()
            result = returned.value


def _fit(seen: Evidence, region: Region, model: Node | None, review: bool) -> Node | _Call:
    """A subtree shaped like `model`, or the call that gives it. With `review`, rivals may replace parts."""
    fixed, values, _, edges = region
    if not edges:
        return _leaf(seen, region)
    while isinstance(model, Fork) and fixed >> model.variable & 1:
        model = model.high if values >> model.variable & 1 else model.low
    if not isinstance(model, Fork):
        inside = _edges_of(seen, edges)
        variable = Ranking(inside).best()[0] if len(inside) > 1 else inside[0].variable
        return _fork(seen, region, variable, None, review)
    if model.stamp[0] == fixed and model.stamp[1] == values:
        if model.stamp == stamp(region) and (model.reviewed or not review):
            return model
        return _fork(seen, region, model.variable, model, review, old=model)
    if edges & seen.edges_on[model.variable]:
        return _fork(seen, region, model.variable, model, review)
    return _unproved(seen, region, model, review)


def _edges_of(seen: Evidence, edges: int) -> list[Edge]:
    return [seen.edges[position] for position in bits_of(edges)]


def _leaf(seen: Evidence, region: Region) -> Leaf:
    value, alike = latest(seen, region.points)
    return Leaf(value, alike != region.points)


def _fork(
    seen: Evidence,
    region: Region,
    variable: int,
    model: Node | None,
    review: bool,
    old: Fork | None = None,
) -> _Call:
    """Test the variable first. `old` is the subtree that stood on this very region, if there was one."""
    fork = yield from _split(seen, region, variable, model, review)
    fork.reviewed = old.reviewed if old else 0
    if not review or not _due(fork, old, edges := region.edges.bit_count()):
        return fork
    best = (yield from _cheapest(seen, region, fork)) if fork.cost > 2 else fork
    if isinstance(best, Fork):
        best.reviewed = edges
    return best


def _split(
    seen: Evidence, region: Region, variable: int, model: Node | None, review: bool
) -> Generator[Any, Any, Fork]:
    low_half, high_half = halves(seen, region, variable)
    low = (yield _fit(seen, low_half, model, review)) if low_half.edges else _leaf(seen, low_half)
    high = (yield _fit(seen, high_half, model, review)) if high_half.edges else _leaf(seen, high_half)
    return Fork(variable, low, high, low.leaves + high.leaves, low.mixed + high.mixed, stamp(region))


def _unproved(seen: Evidence, region: Region, model: Fork, review: bool) -> _Call:
    """No edge here calls for the model's first test. It stays only if the points do."""
    low, high = halves(seen, region, model.variable)
    fuller = model.high if high.edges.bit_count() > low.edges.bit_count() else model.low
    without: Node = yield _fit(seen, region, fuller, review)
    if (
        not without.mixed
        or _BALANCE * min(low.edges.bit_count(), high.edges.bit_count()) < region.edges.bit_count()
    ):
        return without
    kept = yield from _fork(seen, region, model.variable, model, review)
    return kept if kept.cost < without.cost else without


def _due(fork: Fork, old: Fork | None, edges: int) -> bool:
    """Whether enough has changed since the subtree's last review."""
    if old is None or not old.reviewed:
        return True
    if edges > _SMALL:
        return edges >= old.reviewed * _GROWTH or fork.smaller.leaves >= old.smaller.leaves * _GROWTH
    return edges > old.reviewed or fork.cost > old.cost


def _cheapest(seen: Evidence, region: Region, fork: Fork) -> _Call:
    """The cheapest of the subtree, its promotions, its larger branch alone, and a fresh start."""
    ranking = Ranking(_edges_of(seen, region.edges))
    fork = yield from _promote(seen, region, fork, ranking)
    smaller = fork.smaller
    models: list[Node | None] = [fork.low if smaller is fork.high else fork.high]
    if smaller.leaves > 2 and region.edges.bit_count() > _SMALL:  # too dear at each link of a chain
        models.append(None)
    best: Node = fork
    for model in models:
        if best.cost > ranking.fewest_leaves():
            rival = yield _fit(seen, region, model, review=False)
            best = rival if rival.cost < best.cost else best
    return best


def _promote(seen: Evidence, region: Region, fork: Fork, ranking: Ranking) -> Generator[Any, Any, Fork]:
    """Try at the top the best-ranked variables, and one that both branches test. Rank settles a tie."""
    variables, current = ranking.best(), fork.variable
    if isinstance(fork.low, Fork) and isinstance(fork.high, Fork) and fork.low.variable == fork.high.variable:
        variables.append(fork.low.variable)
    elif isinstance(smaller := fork.smaller, Fork) and all(
        half.edges & seen.edges_on[smaller.variable] for half in halves(seen, region, current)
    ):
        variables.append(smaller.variable)
    for variable in dict.fromkeys(variables):
        to_beat, rank = (fork.cost, ranking.rank(fork.variable)), ranking.rank(variable)
        if variable == current or (ranking.fewest_leaves(variable), rank) >= to_beat:
            continue
        rival = yield from _split(seen, region, variable, fork, review=False)
        if (rival.cost, rank) < to_beat:
            fork = rival
    return fork
