"""All the cases of a table at once, column by column.

A state is the rows that still match. Cases that leave the same rows share a state, so the states are the
nodes of a decision diagram, and the last ones tell which rows win, clash or are missing.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from ...model.concepts import Tree, TreeBuilder
from ...model.lattices import Value
from ...model.points import bits_of

State = tuple[int, ...]

WORK = 3_000_000  # steps beyond one for each cell; wildcards can make the states exponentially many


@dataclass(frozen=True)
class Sweep:
    steps: list[list[list[int]]]  # for each column and each state before it: the state after each case
    ends: list[State]

    @property
    def size(self) -> int:
        return len(self.ends) + sum(len(step) * (len(step[0]) - 1) for step in self.steps)

    def tree(self, value: Callable[[int | None], Value]) -> Tree:
        """The diagram that gives `value(winning row)`, and `value(None)` where no row matches."""
        builder = TreeBuilder(share=True)
        nodes = [builder.value(value(rows[0] if rows else None)) for rows in self.ends]
        firsts = list(accumulate((len(step[0]) - 1 for step in self.steps), initial=0))
        for step, first in zip(reversed(self.steps), reversed(firsts[:-1]), strict=True):
            before = []
            for after in step:
                node = nodes[after[-1]]
                for case in reversed(range(len(after) - 1)):
                    node = builder.split(first + case, node, nodes[after[case]])
                before.append(node)
            nodes = before
        return builder.build(nodes[0])

    def uncovered(self, most: int) -> tuple[int, list[list[int]]]:
        """How many cases no row matches, and the first few, each as one case of each column."""
        counts = [[int(not rows) for rows in self.ends]]
        for step in reversed(self.steps):
            counts.append([sum(map(counts[-1].__getitem__, after)) for after in step])
        counts.reverse()

        def paths() -> Iterator[list[int]]:
            pending: list[tuple[int, list[int]]] = [(0, [])] if counts[0][0] else []
            while pending:
                state, path = pending.pop()
                if len(path) == len(self.steps):
                    yield path
                    continue
                after, missing = self.steps[len(path)][state], counts[len(path) + 1]
                ways = [case for case, following in enumerate(after) if missing[following]][:most]
                pending += [(after[case], [*path, case]) for case in reversed(ways)]

        return counts[0][0], list(islice(paths(), most))


def sweep(matches: Sequence[Sequence[int]], sizes: Sequence[int]) -> Sweep | None:
    """`matches[column][row]` is a mask of the column's `sizes[column]` cases. None if it is too much work."""
    states: list[State] = [tuple(range(len(matches[0])))]
    steps, work = [], WORK + 2 * len(matches) * len(matches[0])
    for column, size in zip(matches, sizes, strict=True):
        if sum(map(int.bit_count, column)) > work:
            return None
        cases_of = {mask: bits_of(mask) for mask in set(column)}
        cases = [cases_of[mask] for mask in column]
        numbers: dict[State, int] = {}
        step = []
        for rows in states:
            left: list[list[int]] = [[] for _ in range(size)]
            work -= 4 * size
            for row in rows:
                if (work := work - len(cases[row])) < 0:
                    return None
                for case in cases[row]:
                    left[case].append(row)
            step.append([numbers.setdefault(tuple(still), len(numbers)) for still in left])
        steps.append(step)
        states = list(numbers)
    return Sweep(steps, states)
