"""Runs any learner of flags on typed inputs. It starts again, on the same cache, whenever a test is found."""

from collections.abc import Callable, Sequence
from random import Random

from querylearn_schemas.model.concepts import Concept, Test, TypedConcept, evaluate_points
from querylearn_schemas.model.inputs import Ordered, Point
from querylearn_schemas.model.oracle import HypothesisQuery
from querylearn_schemas.model.target import differ

from ..errors import GaveUp
from ..oracles.cache import Labelled
from ..oracles.cached_target import CachedTarget, Learning, View
from .steps import Stepper, as_generator
from .typed.alphabet import Alphabet

FlagLearner = Callable[[CachedTarget, Random], Learning]

MOST_TESTS = 512  # on one input; each costs a fresh start


def adapted(learner: FlagLearner, f: CachedTarget, rng: Random, query: HypothesisQuery = "eq") -> Learning:
    return as_generator(f, Adapted(learner, f, rng, query))


class Adapted(Stepper):
    def __init__(
        self, learner: FlagLearner, f: CachedTarget, rng: Random, query: HypothesisQuery = "eq"
    ) -> None:
        self._learner, self._f, self._query, self._seed = learner, f, query, rng.getrandbits(64)
        self.alphabet = Alphabet(f)
        self.hypothesis: TypedConcept | None = None
        self._learning: Learning | None = None
        self._counterexamples: list[
            Labelled
        ] = []  # in the same order at each start, which repeats its queries

    def step(self) -> Concept | None:
        if self._learning is None or self.hypothesis is None:
            view, tests = self._as_flags()
            self._learning = self._learner(view, Random(self._seed))
            self.hypothesis = TypedConcept(self.alphabet.inputs, tests, next(self._learning))
            return None
        if not (found := self._refuting(self.hypothesis, self._counterexamples)):
            if not (found := self._refuting(self.hypothesis, self._f.known()[::-1])):
                return self.hypothesis
            self._counterexamples.append(found)
        point, value = found
        if self.alphabet.refine(point):
            self._learning = None
        else:
            concept = self._learning.send((self.hypothesis.bits(point), value))
            self.hypothesis = TypedConcept(self.alphabet.inputs, self.hypothesis.tests, concept)
        return None

    def _refuting(self, hypothesis: Concept, known: Sequence[Labelled]) -> Labelled | None:
        f, points = self._f, [point for point, _ in known]
        guesses = evaluate_points(hypothesis, f.lattice, points, f.n)
        pairs = zip(known, guesses, strict=True)
        return next((pair for pair, guess in pairs if differ(self._query, f.lattice, pair[1], guess)), None)

    def _as_flags(self) -> tuple[CachedTarget, tuple[Test, ...]]:
        """Flags that no real point has stand for the nearest that one does: an ordered input passes its
        thresholds up to the first that fails, which keeps a monotone target monotone."""
        f, alphabet, tests, fields = self._f, self.alphabet, list[Test](), []
        for position, one in enumerate(alphabet.inputs):
            own = alphabet.tests(position)
            if len(own) > MOST_TESTS:
                raise GaveUp(
                    f"{one.name} needs over {MOST_TESTS} tests; try the learner auto", self.hypothesis
                )
            fields.append(
                (
                    len(tests),
                    (1 << len(own)) - 1,
                    isinstance(one, Ordered),
                    alphabet.representatives(position),
                )
            )
            tests += own or [
                Test.among(position, alphabet.representatives(position))
            ]  # a flag that does nothing

        def decoded(flags: int) -> Point:
            return tuple(keys[_cell(flags >> shift & mask, ordered)] for shift, mask, ordered, keys in fields)

        view = View(len(tests), f.lattice, lambda points: f.mq(list(map(decoded, points))), f)
        view.findings, view.tested = f.findings, False
        if f.split is not None:
            view.split = tuple(k for k, test in enumerate(tests) if test.input in f.split)
        return view, tuple(tests)


def _cell(flags: int, ordered: bool) -> int:
    return (flags + 1 & ~flags).bit_length() - 1 if ordered else flags.bit_length()
