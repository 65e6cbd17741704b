"""EQ and SQ, answered by calls.

A small domain is tried whole, which is a proof. Otherwise a hypothesis meets some known cases, then tests in
each of its leaves, and last the random tests, which alone earn a guarantee. Testing stops at the first error.
"""

from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import islice
from random import Random

from querylearn_schemas.model.concepts import Concept, TypedConcept
from querylearn_schemas.model.inputs import Point
from querylearn_schemas.model.oracle import HypothesisQuery
from querylearn_schemas.protocol.errors import BudgetExceeded, within

from .calls import CachedSource, Calls
from .cases import read_known_cases, read_point
from .enumeration import lone_points, scattered
from .guarantee import Guarantee, tests_needed
from .judging import Judge
from .leaves import Leaf, LeafTests, leaves_of, lone_point
from .settings import Testing

Batches = Generator[list[Point], None, None]  # each must pass before the next is asked for

_LATEST = 256  # known points that every hypothesis is tried on first, which is free
_DEEPEST = 8  # times `tests_per_leaf`: the most that a leaf gets when leaves are few
_RANDOM_SHARE = 0.15  # of a tight budget, kept for the random tests
_RECHECK_SHARE = 1 / 16  # of the cases: the room for rechecks that enumeration needs
_FEWEST_CASES = 100  # known cases that can stand for a distribution
_TIES = ", except that the box rounds exact halves either way, so those may differ in the last digit"
_DRAWN = 256  # random points that are made at a time


class Tester:
    __test__ = False  # pytest would take it for a test

    def __init__(self, oracle: CachedSource, settings: Testing) -> None:
        self._oracle, self.settings, self._calls = oracle, settings, Calls(oracle, settings)
        self._inputs = oracle.description.inputs
        self._rng, self._budget = Random(settings.seed), self._calls.left
        self.seen: dict[Point, None] = {}  # the points asked about in this run, in order
        self.guarantee: Guarantee | None = None  # of the hypothesis under test, or just accepted
        self.caveat: str | None = None  # of the latest yes
        cases = read_known_cases(settings.cases, self._inputs)
        self._rng.shuffle(cases)
        seeds = len(cases) if len(cases) < 2 * _FEWEST_CASES else _FEWEST_CASES
        self._seeds, self._unused = iter(cases[:seeds]), cases[seeds:]
        self._leaf_tests = LeafTests(self._inputs, settings.seed)
        self._sampled = 0  # hypotheses that have had random tests
        self._started = self._spot_checked = self._skimped = False

    def refute(self, kind: HypothesisQuery, hypothesis: Concept) -> Point | None:
        self.guarantee = None
        if not self._started:
            self._calls.check_transcript(self._few(self._calls.second_hand))
            self._started = True
        judge = Judge(kind, hypothesis, self._oracle.description, self.settings.tolerance)
        if judge.rounds:
            judge.forgive_known_ties(seen := list(self.seen), self._oracle.at(seen))
        for points in self._plan(judge):
            if wrong := self._specified(judge.wrong(points, self._oracle.at(points))):
                self.guarantee = None
                self._calls.confirm(wrong[: self._calls.left > 0])
                return wrong[0]
        if judge.forgives_ties and not self.guarantee:
            self.caveat = f"{self.caveat or 'it fits every case'}{_TIES}"
        return None

    def draw(self, count: int) -> list[Point]:
        return list(islice(self._random_points(self._rng), count))

    def _plan(self, judge: Judge) -> Batches:
        hypothesis = judge.hypothesis
        yield list(islice(reversed(self.seen), _LATEST))
        total, known = self._inputs.count, self._calls.known
        if total <= 2**self.settings.enumerate_up_to and (
            len(known) == total or total - len(known) + total * _RECHECK_SHARE <= self._calls.left
        ):
            yield from self._enumerate(hypothesis)
            return
        yield from self._calls.in_steps(self._seeds, self._keep)
        yield from self._test_leaves(leaves := leaves_of(hypothesis, self._inputs))
        yield list(self.seen)
        self._recheck(self._alone_in(leaves))
        yield from self._sample(hypothesis, _TIES * judge.forgives_ties)
        known = self._calls.known  # what other runs paid for comes last, so that a resumed run retraces them
        yield self._specified(judge.wrong(list(known), known.values()))[:1]
        if self._skimped or not (self.guarantee and self.guarantee.passed):
            raise BudgetExceeded("the budget ran out before each leaf had its tests")
        self.caveat = str(self.guarantee)

    def _specified(self, points: list[Point]) -> list[Point]:
        now, before = self._oracle.cache.unspecified, self._oracle.earlier.unspecified
        return [point for point in points if point not in now and point not in before]

    @cached_property
    def _every_case(self) -> Iterator[Point]:
        return scattered(self._inputs)

    def _enumerate(self, hypothesis: Concept) -> Batches:
        if not (yield from self._calls.in_steps(self._every_case)):
            del self._every_case  # it has skipped what the budget did not cover
            raise BudgetExceeded("the budget ran out before every case was tried")
        yield list(self._inputs.every_point())
        if isinstance(hypothesis, TypedConcept) and hypothesis.formulas:
            self._recheck(self._alone_in(leaves_of(hypothesis, self._inputs)))
        else:
            self._recheck(lone_points(self._inputs, self._calls.known))
        self.caveat = None
        if old := len(self._calls.second_hand):
            self.caveat = (
                f"it fits all {self._inputs.count:,} cases, but {old:,} of the answers come from an earlier "
                "run, and nothing proves that the box is still the same"
            )

    @property
    def _needed(self) -> int:
        return tests_needed(self.settings.epsilon, self.settings.delta, self._sampled + 1)

    @property
    def _keep(self) -> float:
        return min(self._needed + self.settings.rechecks, self._budget * _RANDOM_SHARE)

    def _test_leaves(self, leaves: list[Leaf]) -> Batches:
        """Where leaves are few, they get about as many tests in all as the random ones will be."""
        least = self.settings.tests_per_leaf
        if not (yield from self._calls.in_steps(self._leaf_tests.up_to(least, leaves), self._keep)):
            self._skimped = True
        most = min(_DEEPEST * least, self._needed // len(leaves))
        yield from self._calls.in_steps(self._leaf_tests.up_to(most, leaves), self._keep)

    def _alone_in(self, leaves: list[Leaf]) -> list[Point]:
        """The points that have a leaf to themselves."""
        return [point for leaf in leaves if (point := lone_point(leaf, self._inputs)) in self.seen]

    def _recheck(self, doubtful: list[Point]) -> None:
        self._calls.confirm(doubtful)
        if not self._spot_checked:
            self._calls.confirm(self._few(list(self.seen)))
            self._spot_checked = True

    def _few(self, points: list[Point]) -> list[Point]:
        count = min(self.settings.rechecks, len(points), self._calls.left / 2)
        return Random(self.settings.seed).sample(points, int(count))

    def _sample(self, hypothesis: Concept, proviso: str) -> Batches:
        """The hypothesis seeds the tests, so they are fresh for a new one and free for an old one."""
        if len(self._unused) >= _FEWEST_CASES:
            points, cases = self._take_unused(), "cases like the known ones"
        else:
            yield from self._calls.in_steps(self._take_unused(), self._keep)
            points = islice(self._random_points(Random(f"{self.settings.seed} {hypothesis}")), self._needed)
            cases = "cases from the given distribution" if self.settings.distribution else "random cases"
        self._sampled += 1
        self.guarantee = guarantee = Guarantee(hypothesis, self._sampled, self.settings.delta, cases, proviso)
        for batch in self._calls.in_steps(points):
            yield batch
            guarantee.passed += len(batch)

    def _take_unused(self) -> Iterator[Point]:
        """A known case counts once: after that, hypotheses have been fitted to it."""
        while self._unused:
            yield self._unused.pop()

    def _random_points(self, rng: Random) -> Iterator[Point]:
        while (draw := self.settings.distribution) is None:
            yield from self._inputs.draw(rng, _DRAWN)
        while True:
            with within("distribution"):
                point = read_point(draw(rng), self._inputs)
            yield point
