"""Lattice values as words of wires, and the lattice operations as circuits on those words."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ..points import bits_of
from ..wires import FALSE, Wire, Wires, Word

Case = tuple[Wire, Any]  # a condition and a value


class Code(ABC):
    """Each value has one code, so equality is bitwise. Bottom is all zeros and top is all ones."""

    width: int

    @abstractmethod
    def encode(self, value: Any) -> int: ...

    @abstractmethod
    def decode(self, mask: int) -> Any: ...

    @abstractmethod
    def join(self, wires: Wires, words: Sequence[Word]) -> Word: ...

    @abstractmethod
    def meet(self, wires: Wires, words: Sequence[Word]) -> Word: ...

    def join_cases(self, wires: Wires, cases: Iterable[Case]) -> Word:
        """The join of the values whose condition holds."""
        words = [self._either(value, on, FALSE) for value, on in _by_value(wires, cases)]
        return self.join(wires, words)

    def meet_cases(self, wires: Wires, cases: Iterable[Case]) -> Word:
        """The meet of the values whose condition holds."""
        words = [self._either(value, wires.true, wires.negate(on)) for value, on in _by_value(wires, cases)]
        return self.meet(wires, words)

    def constant(self, wires: Wires, value: Any) -> Word:
        return self._either(value, wires.true, FALSE)

    def select(self, wires: Wires, cases: Iterable[Case], flip: int = 0) -> Word:
        """The bitwise OR of the codes whose condition holds; for disjoint conditions, that one value."""
        columns: list[list[Wire]] = [[] for _ in range(self.width)]
        for value, on in _by_value(wires, cases):
            for position in bits_of(self.encode(value) ^ flip):
                columns[position].append(on)
        return [wires.any(column) for column in columns]

    def _either(self, value: Any, one: Wire, zero: Wire) -> Word:
        mask = self.encode(value)
        return [one if mask >> position & 1 else zero for position in range(self.width)]


def _by_value(wires: Wires, cases: Iterable[Case]) -> list[tuple[Any, Wire]]:
    conditions = defaultdict(list)
    for on, value in cases:
        if on != FALSE:
            conditions[value].append(on)
    return [(value, wires.any(ons)) for value, ons in conditions.items()]


class SetCode(Code):
    """A code in which the order is inclusion.

    In a distributive lattice join is union and meet is intersection. In any other, the result is then
    rounded to the nearest code above or below.
    """

    def __init__(self, width: int) -> None:
        self.width = width

    def encode(self, value: Any) -> int:
        return int(value)

    def decode(self, mask: int) -> Any:
        return mask

    def round_up(self, wires: Wires, word: Word) -> Word:
        return word

    def round_down(self, wires: Wires, word: Word) -> Word:
        return word

    def join(self, wires: Wires, words: Sequence[Word]) -> Word:
        return self.round_up(wires, [wires.any([word[i] for word in words]) for i in range(self.width)])

    def meet(self, wires: Wires, words: Sequence[Word]) -> Word:
        return self.round_down(wires, [wires.all([word[i] for word in words]) for i in range(self.width)])

    def join_cases(self, wires: Wires, cases: Iterable[Case]) -> Word:
        return self.round_up(wires, self.select(wires, cases))

    def meet_cases(self, wires: Wires, cases: Iterable[Case]) -> Word:
        missing = self.select(wires, cases, flip=(1 << self.width) - 1)
        return self.round_down(wires, [wires.negate(wire) for wire in missing])


class TableCode(SetCode):
    """A set code that lists the code of each value."""

    def __init__(self, width: int, masks: dict[Any, int]) -> None:
        super().__init__(width)
        self.masks = masks
        self.values = {mask: value for value, mask in masks.items()}

    def encode(self, value: Any) -> int:
        return self.masks[value]

    def decode(self, mask: int) -> Any:
        return self.values[mask]


class FlatCode(TableCode):
    """Label k is k in binary beside its complement: 2 log k wires, with no code inside another."""

    def __init__(self, bottom: Any, labels: Sequence[Any], top: Any) -> None:
        self.half = max(1, (len(labels) - 1).bit_length())
        ones = (1 << self.half) - 1
        masks = {label: k | (k ^ ones) << self.half for k, label in enumerate(labels)}
        super().__init__(2 * self.half, {bottom: 0, **masks, top: ones | ones << self.half})

    def round_up(self, wires: Wires, word: Word) -> Word:
        clash = wires.any([wires.all(word[i :: self.half]) for i in range(self.half)])
        return [wires.any((wire, clash)) for wire in word]

    def round_down(self, wires: Wires, word: Word) -> Word:
        whole = wires.all([wires.any(word[i :: self.half]) for i in range(self.half)])
        return [wires.all((wire, whole)) for wire in word]


class ChainCode(Code):
    """A value's rank in binary: log k wires for a chain of k values."""

    def __init__(self, below_top: Sequence[Any], top: Any) -> None:
        self.width = len(below_top).bit_length()
        self.values = {**dict(enumerate(below_top)), (1 << self.width) - 1: top}
        self.ranks = {value: rank for rank, value in self.values.items()}

    def encode(self, value: Any) -> int:
        return self.ranks[value]

    def decode(self, mask: int) -> Any:
        return self.values[mask]

    def join(self, wires: Wires, words: Sequence[Word]) -> Word:
        """The maximum, from the highest bit down: a word with a 0 where another has a 1 drops out."""
        result = [FALSE] * self.width
        alive = [wires.true] * len(words)
        for i in reversed(range(self.width)):
            ones = [wires.all((still, word[i])) for still, word in zip(alive, words, strict=True)]
            result[i] = wires.any(ones)
            alive = [wires.mux(result[i], still, one) for still, one in zip(alive, ones, strict=True)]
        return result

    def meet(self, wires: Wires, words: Sequence[Word]) -> Word:
        negated = [[wires.negate(wire) for wire in word] for word in words]
        return [wires.negate(wire) for wire in self.join(wires, negated)]
