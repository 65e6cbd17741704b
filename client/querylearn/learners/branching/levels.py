"""One level of a program: its states, and the discrimination tree that tells them apart."""

from collections import defaultdict
from dataclasses import dataclass, field

from querylearn_schemas.model.lattices import Value

from .diagram import Diagram

Path = tuple[Value, ...]  # the answers that lead to a node of a discrimination tree


@dataclass
class Level:
    tests: dict[Path, int] = field(default_factory=lambda: {(): 0})  # the suffix asked at each inner node
    states: dict[Path, int] = field(default_factory=dict)  # the prefix that stands for each leaf
    reached: dict[int, Path] = field(default_factory=dict)  # the leaf of each prefix from the level above


def levels_of(diagram: Diagram, starts: dict[int, int], base: int, n: int) -> list[Level]:
    """The levels of a program that computes the diagram, which answers in place of the target."""
    arrivals: list[dict[int, int]] = [{} for _ in range(len(diagram.order) + 1)]  # each prefix's node
    for root, k in starts.items():
        arrivals[k][root << n] = diagram.roots[root]
    for k, variable in enumerate(diagram.order):
        for node, prefix in _shortest(arrivals[k], n).items():
            for longer in (prefix, prefix | 1 << variable):
                arrivals[k + 1][longer] = diagram.after(node, variable, base ^ longer)
    levels = [Level()]
    for k in reversed(range(len(arrivals))):
        prefixes = _shortest(arrivals[k], n)
        tests, paths = _told_apart(diagram, list(prefixes), k, base, levels[-1].tests)
        states = {paths[node]: prefix for node, prefix in prefixes.items()}
        levels.append(Level(tests, states, {prefix: paths[node] for prefix, node in arrivals[k].items()}))
    return levels[:0:-1]


def _shortest(arrivals: dict[int, int], n: int) -> dict[int, int]:
    """For each node, the prefix that is nearest to the base."""
    longest_first = sorted(arrivals, key=lambda prefix: -(prefix % (1 << n)).bit_count())
    return {arrivals[prefix]: prefix for prefix in longest_first}


def _told_apart(
    diagram: Diagram, nodes: list[int], level: int, base: int, below: dict[Path, int]
) -> tuple[dict[Path, int], dict[int, Path]]:
    """A tree's tests, and each node's leaf. The tests of the level below go first, to share their queries."""
    tests, leaves = dict[Path, int]({(): 0}), dict[int, Path]()
    pending: list[tuple[Path, Path, list[int]]] = [((), (), nodes)]  # here, in the level below, and who
    while pending:
        path, lower, nodes = pending.pop()
        if path and len(nodes) == 1:
            leaves[nodes[0]] = path
            continue
        suffix = (
            below[lower] if lower in below else base ^ diagram.separating(nodes[0], nodes[-1], level, base)
        )
        parts = defaultdict(list)
        for node in nodes:
            parts[diagram.value(node, base ^ suffix)].append(node)
        if path and len(parts) == 1:
            pending.append((path, (*lower, *parts), nodes))
        else:
            tests[path] = suffix
            pending += [((*path, value), (*lower, value), part) for value, part in parts.items()]
    return tests, leaves
