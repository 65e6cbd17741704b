"""Reading the long lists inside a concept, quickly and within the limits."""

from collections.abc import Callable, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from ...protocol.errors import InvalidInput, LimitExceeded, excerpt, within
from ...protocol.fields import Json, read_each
from ...protocol.limits import MAX_CONCEPT_PARTS, MAX_CONCEPT_SIZE, MAX_DEPTH
from ..lattices import Lattice, Value
from .base import Concept, Const
from .circuits import Gate
from .normal_forms import Term
from .tree import Split, Tree

_TERM_KEYS = {"ones", "zeros", "value"}


class Reader:
    """Reads one concept with all that is nested in it, and keeps count of its size and depth."""

    def __init__(self, variables: Sequence[str], build: Callable[[Json, Lattice, "Reader"], Concept]) -> None:
        self.variables = variables
        self.n = len(variables)
        self._build = build
        self._size = self._parts = self._depth = 0

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.variables)}

    def spend(self, size: int) -> None:
        self._size += size
        if self._size > MAX_CONCEPT_SIZE:
            raise LimitExceeded(f"a concept has at most {MAX_CONCEPT_SIZE} literals, terms, nodes and gates")

    def concept(self, data: Json, lattice: Lattice) -> Concept:
        self._parts += 1
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitExceeded(f"concepts nest at most {MAX_DEPTH} deep")
        self.expect_parts(0)
        concept = self._build(data, lattice, self)
        self._depth -= 1
        return concept

    def expect_parts(self, count: int) -> None:
        if self._parts + count > MAX_CONCEPT_PARTS:
            raise LimitExceeded(f"a concept holds at most {MAX_CONCEPT_PARTS} concepts")

    def concepts(self, items: list[Json], lattice: Lattice) -> tuple[Concept, ...]:
        self.expect_parts(len(items))
        return tuple(read_each(items, lambda item: self.concept(item, lattice), "concepts"))

    def outcome(self, data: Json, lattice: Lattice, beside: int = 0) -> Concept:
        """`{"value": …}` or `{"concept": …}`, with `beside` other fields."""
        if type(data) is dict and len(data) == 1 + beside:
            if "value" in data:
                return Const(_value(data["value"], lattice))
            if "concept" in data:
                with within("concept"):
                    return self.concept(data["concept"], lattice)
        raise InvalidInput(f'expected either "value" or "concept", got {excerpt(data)}')

    def indexes(self, items: list[Json], count: int, noun: str, field: str) -> tuple[int, ...]:
        return tuple(read_each(items, lambda item: _index(item, count, noun), field))

    def mask(self, variables: Json, field: str) -> int:
        if type(variables) is not list:
            raise InvalidInput(f"expected a list of variable numbers, got {excerpt(variables)}", field)
        self.spend(len(variables))
        mask, n = 0, self.n
        for variable in variables:
            if type(variable) is not int or not 0 <= variable < n:
                self.indexes(variables, n, "variable", field)
            mask |= 1 << variable
        return mask

    def terms(self, items: list[Json], lattice: Lattice, default: Value, field: str) -> tuple[Term, ...]:
        def term(item: Json) -> Term:
            if type(item) is not dict or not item.keys() <= _TERM_KEYS:
                raise InvalidInput(
                    f'expected an object with "ones", "zeros" and "value", got {excerpt(item)}'
                )
            ones, zeros = self.mask(item.get("ones", []), "ones"), self.mask(item.get("zeros", []), "zeros")
            return ones, zeros, _value(item["value"], lattice) if "value" in item else default

        self.spend(len(items))
        return tuple(read_each(items, term, field))

    def gates(self, items: list[Json]) -> tuple[Gate, ...]:
        positions = iter(range(len(items)))

        def gate(item: Json) -> Gate:
            position = next(positions)
            match item:
                case {"var": variable} if len(item) == 1:
                    return "var", (_index(variable, self.n, "variable", "var"),)
                case {"op": "and" | "or" | "xor" | "not" as op, "args": list(args)} if len(item) == 2:
                    self.spend(len(args))
                    if op == "not" and len(args) != 1:
                        raise InvalidInput(f'"not" takes one argument, got {len(args)}', "args")
                    return op, self.indexes(args, position, "previous gate", "args")
            raise InvalidInput(
                f'expected "var", or "op" (and, or, xor, not) with "args", got {excerpt(item)}'
            )

        self.spend(len(items))
        return tuple(read_each(items, gate, "gates"))

    def tree(self, nodes: list[Json], lattice: Lattice) -> Tree:
        if not nodes:
            raise InvalidInput("expected at least a root")
        self.spend(len(nodes))
        splits, leaf_at, leaves = self._nodes(nodes, lattice)
        if 0 in leaf_at:
            return Tree((), (leaves[0],))
        order = _parents_first(splits)
        moved = leaf_at | {position: node for node, position in enumerate(order)}
        ordered = map(splits.__getitem__, order)
        return Tree(tuple([(var, moved[low], moved[high]) for var, low, high in ordered]), tuple(leaves))

    def _nodes(
        self, nodes: list[Json], lattice: Lattice
    ) -> tuple[dict[int, Split], dict[int, int], list[Concept]]:
        """The split or the leaf at each position, and the leaves, in which each constant stands once."""
        splits: dict[int, Split] = {}
        leaf_at: dict[int, int] = {}
        leaves: list[Concept] = []
        constants: dict[Value, int] = {}
        n, count = self.n, len(nodes)
        try:
            for position, node in enumerate(nodes):
                size = len(node) if type(node) is dict else 0
                if size == 3:
                    splits[position] = var, low, high = node.get("var"), node.get("low"), node.get("high")
                    integers = type(var) is type(low) is type(high) is int
                    if not (integers and 0 <= var < n and 0 <= low < count and 0 <= high < count):
                        _index(var, n, "variable", "var")
                        _index(low, count, "node", "low")
                        _index(high, count, "node", "high")
                elif size != 1:
                    raise InvalidInput(f'expected "var", "low" and "high", or a leaf, got {excerpt(node)}')
                elif "value" in node:
                    if (value := _value(node["value"], lattice)) not in constants:
                        constants[value] = ~len(leaves)
                        leaves.append(Const(value))
                    leaf_at[position] = constants[value]
                else:
                    leaf_at[position] = ~len(leaves)
                    leaves.append(self.outcome(node, lattice))
        except InvalidInput:
            with within(position):
                raise
        return splits, leaf_at, leaves


def _parents_first(splits: dict[int, Split]) -> list[int]:
    """The positions of the splits, the root first and each before its children."""
    if all([low > position < high for position, (_, low, high) in splits.items()]):  # noqa: C419
        return list(splits)
    children: dict[int, list[int]] = {}
    pending = [0]
    while pending:
        if (position := pending.pop()) not in children:
            children[position] = [child for child in splits[position][1:] if child in splits]
            pending += children[position]
    try:
        return list(TopologicalSorter(children).static_order())[::-1]
    except CycleError as error:
        raise InvalidInput(f"the nodes {excerpt(error.args[1])} form a cycle") from None


def _value(data: Json, lattice: Lattice) -> Value:
    try:
        return lattice.load(data)
    except InvalidInput:
        with within("value"):
            raise


def _index(data: Json, count: int, noun: str, *path: str) -> int:
    if type(data) is not int or not 0 <= data < count:
        raise InvalidInput(f"expected the number of a {noun}, below {count}, got {excerpt(data)}", *path)
    return data
