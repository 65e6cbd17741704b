"""An ordered branching program in one fixed order, refined by counterexamples.

This is Kearns and Vazirani's automaton learner, with one discrimination tree for each level, as in the
learners of Gavaldà and Guijarro and of Nakamura. Only variables known to matter have a level; the others
stay as they are in `base`. Prefixes and suffixes are masks of the bits that differ from `base`, so they
keep their meaning when a level is added.
"""

from dataclasses import dataclass, field

from querylearn_schemas.model.concepts import Tree, TreeBuilder
from querylearn_schemas.model.lattices import Value

from ...oracles.cached_target import CachedTarget

Path = tuple[Value, ...]  # the answers that lead to a node of a discrimination tree


@dataclass
class _Level:
    tests: dict[Path, int] = field(default_factory=dict)  # the suffix asked at each inner node
    states: dict[Path, int] = field(default_factory=dict)  # the prefix that stands for each leaf
    reached: dict[int, Path] = field(default_factory=dict)  # the leaf of each prefix from the level above


class Program:
    """Level k comes before the variable `order[k]`. The last level's states are the target's values."""

    def __init__(self, f: CachedTarget, base: int, order: list[int]) -> None:
        self.f, self.base, self.order = f, base, list(order)
        self._levels = [*(_Level() for _ in order), _Level({(): 0})]
        self._sift(0, [0])

    @property
    def states(self) -> int:
        return sum(len(level.states) for level in self._levels)

    def insert(self, position: int, variable: int) -> None:
        """Give a variable a level."""
        above = self._levels[position]
        stay = {prefix: path for path, prefix in above.states.items()}
        self._levels.insert(position + 1, _Level(dict(above.tests), dict(above.states), stay))
        self.order.insert(position, variable)
        self._sift(position + 1, [prefix | 1 << variable for prefix in stay])

    def refine(self, point: int) -> bool:
        """Add a state if the program is wrong at a point that differs from `base` only where it has levels.

        Swapping ever longer prefixes for those of their states leads from the target's value to the
        program's. Where the value changes, the rest of the point tells a prefix from its state.
        """
        prefix, suffix = 0, point ^ self.base
        swaps = [(0, 0, suffix)]
        for k, variable in enumerate(self.order, 1):
            bit, level = suffix & 1 << variable, self._levels[k]
            arriving, suffix = prefix | bit, suffix ^ bit
            prefix = level.states[level.reached[arriving]]
            if prefix != arriving:
                swaps.append((k, prefix, suffix))

        def value(swap: int) -> Value:
            return self.f(self.base ^ swaps[swap][1] ^ swaps[swap][2])

        low, high = 0, len(swaps) - 1
        if value(low) == value(high):
            return False
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if value(middle) == value(low) else (low, middle)
        k, prefix, suffix = swaps[high]
        level = self._levels[k]
        path = level.reached[prefix]
        level.tests[path] = suffix
        level.states[(*path, value(high))] = level.states.pop(path)
        self._sift(k, [other for other, leaf in level.reached.items() if leaf == path])
        return True

    def _sift(self, start: int, prefixes: list[int]) -> None:
        """Take prefixes down their level's tree. One that ends at no state becomes a state."""
        for k in range(start, len(self._levels)):
            level = self._levels[k]
            paths = {prefix: level.reached.get(prefix, ()) for prefix in prefixes}
            while going := [prefix for prefix, path in paths.items() if path in level.tests]:
                answers = self.f.mq([self.base ^ prefix ^ level.tests[paths[prefix]] for prefix in going])
                for prefix, answer in zip(going, answers, strict=True):
                    paths[prefix] += (answer,)
            level.reached |= paths
            new = []
            for prefix, path in paths.items():
                if path not in level.states:
                    level.states[path] = prefix
                    new.append(prefix)
            if not new or k == len(self.order):
                return
            prefixes = [prefix | bit for prefix in new for bit in (0, 1 << self.order[k])]

    def tree(self) -> Tree:
        builder = TreeBuilder(share=True)
        below = self._levels[-1]
        nodes = {path: builder.value(path[0]) for path in below.states}
        for variable, level in zip(reversed(self.order), reversed(self._levels[:-1]), strict=True):
            bit, reached = 1 << variable, below.reached
            low = self.base & bit
            nodes = {
                path: builder.split(
                    variable, nodes[reached[prefix | low]], nodes[reached[prefix | low ^ bit]]
                )
                for path, prefix in level.states.items()
            }
            below = level
        return builder.build(nodes[below.reached[0]])

    def table(self) -> list[list[tuple[int, int]]]:
        """For each variable in order, the two successors of each state, as positions in the next level."""
        rows = []
        for variable, level, below in zip(self.order, self._levels, self._levels[1:], strict=False):
            position = {path: i for i, path in enumerate(below.states)}
            rows.append(
                [
                    (position[below.reached[prefix]], position[below.reached[prefix | 1 << variable]])
                    for prefix in level.states.values()
                ]
            )
        return rows
