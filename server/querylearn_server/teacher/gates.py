"""Wires that build a formula. Equal gates are made once, so what two concepts share cancels out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any

from querylearn_schemas.model.points import bits_of, mask_of
from querylearn_schemas.model.wires import FALSE, Wire, Wires

_INPUT, _AND, _XOR, _MUX = range(4)


class Gates(Wires):
    """Wire 2k is node k and 2k + 1 is its negation. Node 0 is false, and variable i is node i + 1.

    Where `flips` has a 1 the variable is the node's negation, which hides a solver's liking for one value.
    """

    true = 1

    def __init__(self, n: int, flips: int) -> None:
        self.inputs = [2 * (i + 1) + (flips >> i & 1) for i in range(n)]
        self._nodes: list[tuple[int, ...]] = [(_INPUT,)] * (n + 1)
        self._made: dict[tuple[int, ...], Wire] = {}
        # Parities of variables are known by their set of variables, in whatever order they were summed.
        self._sums = {2 * (i + 1): 1 << i for i in range(n)}
        self._by_sum = {mask: wire for wire, mask in self._sums.items()}

    def _gate(self, node: tuple[int, ...]) -> Wire:
        wire = self._made.setdefault(node, 2 * len(self._nodes))
        if wire >> 1 == len(self._nodes):
            self._nodes.append(node)
        return wire

    def all(self, wires: Iterable[Wire]) -> Wire:
        args = set(wires)
        args.discard(self.true)
        if len(args) < 2:
            return args.pop() if args else self.true
        if FALSE in args or not args.isdisjoint([wire ^ 1 for wire in args]):
            return FALSE
        return self._gate((_AND, *sorted(args)))

    def any(self, wires: Iterable[Wire]) -> Wire:
        return self.all([wire ^ 1 for wire in wires]) ^ 1

    def term(self, ones: int, zeros: int) -> Wire:
        inputs = self.inputs
        return self.all([inputs[i] for i in bits_of(ones)] + [inputs[i] ^ 1 for i in bits_of(zeros)])

    def xor(self, a: Wire, b: Wire) -> Wire:
        negated = (a ^ b) & 1
        a, b = sorted((a & ~1, b & ~1))
        if a in (FALSE, b):
            return a ^ b ^ negated
        if a not in self._sums or b not in self._sums:
            return self._gate((_XOR, a, b)) ^ negated
        mask = self._sums[a] ^ self._sums[b]
        if mask not in self._by_sum:
            self._by_sum[mask] = self._gate((_XOR, a, b))
            self._sums[self._by_sum[mask]] = mask
        return self._by_sum[mask] ^ negated

    def mux(self, select: Wire, low: Wire, high: Wire) -> Wire:
        if low == high:
            return low
        if low == high ^ 1:
            return self.xor(select, low)
        if min(select, low, high) <= self.true:
            return self.any((self.all((select ^ 1, low)), self.all((select, high))))
        negated = low & 1
        return self._gate((_MUX, select, low ^ negated, high ^ negated)) ^ negated

    def clauses(self, root: Wire) -> Iterator[Sequence[int]]:
        """Clauses that say that `root` is true. Node k is the solver's variable k + 1."""
        literal = [sign * k for k in range(1, len(self._nodes) + 1) for sign in (1, -1)]
        needed = {root >> 1}
        yield from ([-1], [literal[root]])
        for node in range(root >> 1, len(self.inputs), -1):
            if node not in needed:
                continue
            kind, *wires = self._nodes[node]
            needed.update([wire >> 1 for wire in wires])
            g, args = node + 1, [literal[wire] for wire in wires]
            if kind == _AND:
                yield from [(-g, arg) for arg in args]
                yield [g, *[-arg for arg in args]]
            elif kind == _XOR:
                a, b = args
                yield from ((-g, a, b), (-g, -a, -b), (g, -a, b), (g, a, -b))
            else:
                s, a, b = args
                yield from ((-g, s, a), (g, s, -a), (-g, -s, b), (g, -s, -b), (-g, a, b), (g, -a, -b))

    def rebuilt(
        self,
        root: Wire,
        false: Any,
        variable: Callable[[int], Any],
        negate: Callable[[Any], Any],
        *kinds: Callable[..., Any],
    ) -> Any:
        """A wire in another solver's terms. `kinds` make its and, its xor and its multiplexer."""
        needed = {root >> 1}
        for node in range(root >> 1, len(self.inputs), -1):
            if node in needed:
                needed.update([wire >> 1 for wire in self._nodes[node][1:]])
        made = {0: false}

        def term(wire: Wire) -> Any:
            return negate(made[wire >> 1]) if wire & 1 else made[wire >> 1]

        for node in sorted(needed - {0}):
            kind, *wires = self._nodes[node]
            made[node] = variable(node - 1) if kind == _INPUT else kinds[kind - _AND](*map(term, wires))
        return term(root)

    @staticmethod
    def literal(wire: Wire) -> int:
        return -(wire >> 1) - 1 if wire & 1 else (wire >> 1) + 1

    @staticmethod
    def value(wire: Wire, model: Sequence[int]) -> int:
        return (wire >> 1 < len(model) and model[wire >> 1] > 0) ^ (wire & 1)

    def reason(self, root: Wire, model: Sequence[int], rng: Random) -> int:
        """A mask of variables whose values in the model are enough to make `root` true."""
        needed = {root >> 1}
        for node in range(root >> 1, len(self.inputs), -1):
            if node not in needed:
                continue
            kind, *args = self._nodes[node]
            if kind == _MUX:
                args = [args[0], args[1 + self.value(args[0], model)]]
            elif kind == _AND and (false := [arg for arg in args if not self.value(arg, model)]):
                args = [rng.choice([arg for arg in false if arg >> 1 in needed] or false)]
            needed.update([arg >> 1 for arg in args])
        return mask_of(node - 1 for node in needed if 0 < node <= len(self.inputs))
