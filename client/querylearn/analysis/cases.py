"""`tests`: a small set of cases that reaches every rule and both sides of every threshold.

A threshold that moves inward loses the cases nearest to it first, so the rule needs the nearest case that
it alone decides. One that moves outward gains the nearest cases first, so the rule needs the nearest case
beyond that it would get wrong. With both, any move of one threshold that changes the function fails a test.
Each such need is met anywhere in some boxes, and needs whose boxes meet share a case.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice

from querylearn_schemas.formats.rewriting.boxes import Box
from querylearn_schemas.formats.rewriting.budget import FLAT_STEPS, Budget, TooLarge
from querylearn_schemas.formats.rewriting.cells import Cells
from querylearn_schemas.model.concepts import Test
from querylearn_schemas.model.inputs import NULL, Input, KeySet, Numeric, Ordered, Point
from querylearn_schemas.model.lattices import Bits, Linear
from querylearn_schemas.model.points import bits_of
from querylearn_schemas.model.target import Target
from querylearn_schemas.protocol.errors import LimitExceeded

from .rules import RuleSearch, is_rules, labels_at, one_bit, region_of, rules_of, tests_of
from .suites import Suite

_CHOICES = 6  # the boxes that are kept for one need
_STEPS = 4 * FLAT_STEPS

Need = list[tuple[int, Box]]  # a case in any of these boxes will do; beside each, the rule that decides it


def tests(target: Target) -> Suite:
    """Cases with their values, in the order of the rules that decide them."""
    bitwise = isinstance(target.outputs, Bits) and not is_rules(target)
    parts = [one_bit(target, bit) for bit in range(target.outputs.cost)] if bitwise else [target]
    budget = Budget(_STEPS)
    try:
        points = dict.fromkeys(point for part in parts for point in _Needs(part, budget).points())
    except TooLarge:
        raise LimitExceeded(
            "the function has too many or too entangled rules to make tests for each"
        ) from None
    return Suite(target, list(zip(points, labels_at(target, list(points)), strict=True)))


class _Needs:
    def __init__(self, target: Target, budget: Budget) -> None:
        self._inputs, own = target.inputs.as_typed, tests_of(target)
        edges = {(i, edge) for i, keys in own for edge in keys.edges if isinstance(self._inputs[i], Ordered)}
        ends = {(i, end) for i, one in enumerate(self._inputs) for end in _declared_ends(one)}
        beside = [Test.among(i, [edge - side]) for i, edge in edges | ends for side in (0, 1) if edge > NULL]
        self._cells = cells = Cells(self._inputs, [*own, *beside])  # so a key beside a threshold is a cell
        self._ends = {(i, end): cells.of(Test.among(i, [end - 1, end])) for i, end in sorted(ends)}
        self._idle = edges & ends  # thresholds that every value passes, or none
        self._rules = rules_of(target, cells, budget)
        self._search = RuleSearch(cells, self._rules, budget)

    def points(self) -> Iterator[Point]:
        needs = [need for k in range(len(self._rules) - 1) for need in self._of_rule(k) if need]
        open_cases: dict[int, list[Box]] = defaultdict(list)
        for need in sorted(needs, key=len):
            self._place(need, open_cases)
        for k, boxes in sorted(open_cases.items()):
            yield from (self._inputs.typical(region_of(self._cells, box)) for box in boxes)
            if boxes and isinstance(formula := self._rules[k].label, Linear):
                yield from self._along_terms(formula, k)

    def _place(self, need: Need, open_cases: dict[int, list[Box]]) -> None:
        for k, box in need:
            self._search.budget.spend(len(open_cases[k]) // 4)
            for position, case in enumerate(open_cases[k]):
                if self._cells.has_cases(case & box):
                    open_cases[k][position] = case & box
                    return
        open_cases[need[0][0]].append(need[0][1])

    def _of_rule(self, k: int) -> Iterator[Need]:
        cells, search, (box, label) = self._cells, self._search, self._rules[k]
        earlier, later = (1 << k) - 1, search.index.all & -(2 << k)
        if reached := self._decided(box, earlier, 1 << k):
            yield self._alone(k, box) or reached
            yield from self._at_the_ends(k)
        for field in cells.narrowed(box):
            if not field & cells.ordered:
                yield self._decided(box ^ field, earlier, later, label) or self._decided(
                    box ^ field, earlier, later
                )
            for inward, outward in _sides(box & field, field & cells.ordered):
                within, beyond = ([box & ~field | 1 << cell for cell in side] for side in (inward, outward))
                yield reached and self._first(self._alone(k, part) for part in within)
                yield self._first(self._decided(part, earlier, later, label) for part in beyond)
                for part in within[0], beyond[0]:
                    yield reached and self._decided(part, 0, search.index.all)
            if null := field & ~cells.ordered & ~box if field & cells.ordered else 0:
                yield self._decided(box & ~field | null, earlier, later, label)

    def _at_the_ends(self, k: int) -> Iterator[Need]:
        """A range that reaches a declared bound may have been written with a threshold there."""
        box = self._rules[k].box
        for (i, end), cell in self._ends.items():
            field = self._cells.fields[i]
            if box & cell and (field & ~box or (i, end) in self._idle):
                inward = bits_of(box & field & self._cells.ordered)
                inward = inward if 1 << inward[0] == cell else inward[::-1]
                yield self._first(self._alone(k, box & ~field | 1 << one) for one in inward)

    @staticmethod
    def _first(needs: Iterable[Need]) -> Need:
        return next(filter(None, needs), [])

    def _alone(self, k: int, box: Box) -> Need:
        """Where in a box rule k decides, and the rules below it would decide otherwise."""
        later = self._search.index.all & -(2 << k)
        return [(k, part) for _, part in self._decided(box, (1 << k) - 1, later, self._rules[k].label)]

    def _decided(self, box: Box, blockers: int, among: int, *unless: Hashable) -> Need:
        """Where in a box no blocker matches, and the first of `among` that does has none of these labels."""
        search, rules = self._search, self._rules
        if next(search.unmatched(box, blockers), None) is None:
            return []
        found = (
            ((k, part) for part in search.unmatched(box & rules[k].box, blockers | among & (1 << k) - 1))
            for k in search.up_to_a_cover(box, among)
            if rules[k].label not in unless
        )
        return list(islice(chain.from_iterable(found), _CHOICES))

    def _along_terms(self, formula: Linear, k: int) -> Iterator[Point]:
        """Cases that differ in one term each, and so show its coefficient. Long steps beat rounding."""
        widest = max(
            (box for _, box in self._decided(self._rules[k].box, (1 << k) - 1, 1 << k)), key=int.bit_count
        )
        region, inputs = region_of(self._cells, widest), self._inputs
        region = tuple(keys & one.present or keys for one, keys in zip(inputs, region, strict=True))
        yield (start := inputs.typical(region))
        for i in (inputs.positions[name] for name, _ in formula.terms):
            yield (*start[:i], _far(inputs[i], region[i], start[i]), *start[i + 1 :])


def _sides(own: int, row: int) -> Iterator[tuple[Iterable[int], Iterable[int]]]:
    """For each threshold of an ordered input: the cells from it inward, and those from it outward."""
    inside, outside = own & row, row & ~own
    for cell in bits_of((inside ^ inside >> 1) & row & row >> 1):
        down, up = (inside, outside) if inside >> cell & 1 else (outside, inside)
        walls = ~up & -(2 << cell)
        below = range(cell, (~down & (1 << cell) - 1).bit_length() - 1, -1)
        above = range(cell + 1, (walls & -walls).bit_length() - 1)
        yield (below, above) if inside >> cell & 1 else (above, below)


def _declared_ends(one: Input) -> list[int]:
    """The first key, and the one after the last, where the input has such a bound."""
    if not isinstance(one, Ordered):
        return []
    return [end for end, bound in ((one.low, one.min), (one.high + 1, one.max)) if bound is not None]


def _far(one: Input, keys: KeySet, start: int) -> int:
    """A key of the set, as far from `start` as there is up to a million."""
    if isinstance(one, Numeric):
        keys = keys & one.compare(">=", -(10**6)) & one.compare("<=", 10**6) or keys
    return max(keys.first, keys.last, key=lambda key: abs(key - start))
