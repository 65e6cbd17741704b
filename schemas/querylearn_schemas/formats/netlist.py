"""What the readers of circuits share: their gates may be listed in any order."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from ..protocol.errors import InvalidInput

Node = TypeVar("Node", bound=Hashable)


def in_order(
    wanted: Sequence[Node],
    reads: Mapping[Node, Iterable[Node]],
    inputs: Collection[Node],
    name: Callable[[Node], str],
) -> Iterator[Node]:
    """The nodes that the wanted ones need, each after those that it reads."""
    done, opened, pending = set(inputs), set(), list(reversed(wanted))
    while pending:
        if (node := pending.pop()) in done:
            continue
        if node not in reads:
            raise InvalidInput(f"{name(node)} is used, but is neither an input nor a gate")
        if not (missing := [other for other in reads[node] if other not in done]):
            done.add(node)
            yield node
        elif node in opened:
            raise InvalidInput(f"{name(node)} depends on itself")
        else:
            opened.add(node)
            pending += [node, *missing]
