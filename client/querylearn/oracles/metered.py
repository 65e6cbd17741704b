"""Caching, counting, budgets, recording and replay, around any oracle."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import TypeVar

from querylearn_schemas.model.concepts import Concept, evaluate_points
from querylearn_schemas.model.lattices import Bits
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle
from querylearn_schemas.model.points import check_points
from querylearn_schemas.model.target import differ
from querylearn_schemas.protocol.documents import BudgetSchema
from querylearn_schemas.protocol.errors import BudgetExceeded, within
from querylearn_schemas.protocol.fields import Json, load
from querylearn_schemas.protocol.limits import MAX_POINTS

from ..errors import Contradiction
from .cache import Cache
from .cached_target import CachedOracle, labelled
from .prepaid import Prepaid

T = TypeVar("T")
_RECENT = 16


class Metered(Oracle):
    """Never pays twice for a point, and holds the oracle to its earlier answers.

    `usage` counts what was paid for here: MQ and examples in points, and `requests` in round trips.
    `transcript` has an entry for each paid answer. Answers in `resume`, an earlier transcript, are free.
    """

    def __init__(
        self,
        oracle: Oracle,
        *,
        budget: Mapping[str, int] | None = None,
        resume: Iterable[Json] = (),
        on_answer: Callable[[dict[str, Json]], None] | None = None,
    ) -> None:
        self.description, self.caveat = oracle.description, oracle.caveat
        self.batch_size = oracle.batch_size
        with within("budget"):
            self.budget = load(BudgetSchema(), budget or {})
        self.usage = dict.fromkeys(["mq", "eq", "sq", "examples", "requests"], 0)
        self.transcript: list[dict[str, Json]] = []
        self.accepted: dict[str, Concept] = {}  # the last hypothesis to which EQ, or SQ, said yes
        self.recent: deque[Concept] = deque(maxlen=_RECENT)  # the last hypotheses that were asked about
        self._oracle, self._on_answer = oracle, on_answer
        self._prepaid = Prepaid(oracle, resume)
        self.cache = Cache(self._prepaid.values)
        self._counterexamples: list[Example] = []

    @cached_property
    def box(self) -> CachedOracle:
        """This oracle as the built-in learners see it."""
        return CachedOracle(self)

    @property
    def instance(self) -> str | None:
        return self._oracle.instance

    def log(self) -> Iterable[Json]:
        entries = iter(self._oracle.log())
        first = next(entries, None)
        return self.transcript if first is None else chain([first], entries)

    def values(self, points: Sequence[str]) -> list[Json]:
        check_points(points, self.description.n)
        new = self.cache.missing(points)
        self._afford("mq", len(new))
        for start in range(0, len(new), self.batch_size):
            batch = new[start : start + self.batch_size]
            values = self._buy("mq", len(batch), partial(self._oracle.values, batch))
            self.cache.add(batch, values)
            self._record({"kind": "mq", "points": batch, "values": values})
            if len(batch) == len(points):
                return list(values)
        return list(map(self.cache.values.__getitem__, points))

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        self.recent.append(hypothesis)
        found = None
        if self.accepted.get(kind) != hypothesis and not self._prepaid.accepts(kind, hypothesis):
            found = self._prepaid.counterexample(kind, hypothesis) or self._buy_comparison(kind, hypothesis)
        if found:
            self._counterexamples.append(found)
        else:
            self.accepted[kind] = hypothesis
        return found

    def draw(self, count: int, positive: bool) -> list[Example]:
        examples = self._prepaid.examples(count, positive)
        self._afford("examples", count - len(examples))
        for start in range(len(examples), count, MAX_POINTS):
            size = min(MAX_POINTS, count - start)
            drawn = self._buy("examples", size, partial(self._oracle.draw, size, positive))
            for example in drawn:
                self._remember(example)
            self._record({"kind": "examples", "positive": positive, "examples": [e._asdict() for e in drawn]})
            examples += drawn
        return examples

    def _buy_comparison(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        found = self._buy(kind, 1, partial(self._oracle.compare, kind, hypothesis))
        if found is None:
            self._check_yes(kind, hypothesis)
            yes = {"hypothesis": hypothesis.to_json(self.outputs), "instance": self.instance}
            self._record({"kind": kind, "counterexample": None, **yes})
            return None
        self._remember(found)
        point, value = labelled(found, self.description)
        if not differ(kind, self.outputs, value, hypothesis.at(point, self.outputs)):
            raise Contradiction(found.point, "it was given as a counterexample, but the hypothesis fits it")
        self._record({"kind": kind, "counterexample": found._asdict()})
        return found

    def _check_yes(self, kind: HypothesisQuery, hypothesis: Concept) -> None:
        """Only counterexamples are known to lie inside `care`, and with bits only in part."""
        if self.caveat or isinstance(self.outputs, Bits):
            return
        known = [labelled(example, self.description) for example in self._counterexamples]
        guesses = evaluate_points(hypothesis, self.outputs, [point for point, _ in known], self.description.n)
        for example, (_, value), guess in zip(self._counterexamples, known, guesses, strict=True):
            if differ(kind, self.outputs, value, guess):
                raise Contradiction(
                    example.point, "it accepted a hypothesis that this counterexample refutes"
                )

    def _remember(self, example: Example) -> None:
        earlier = self.cache.values.setdefault(example.point, example.value)
        if earlier != example.value:
            raise Contradiction(example.point, f"its value was {earlier!r}, and is now {example.value!r}")

    def _afford(self, kind: str, cost: int) -> None:
        if kind in self.budget and cost > (left := self.budget[kind] - self.usage[kind]):
            raise BudgetExceeded(f"this needs {cost} {kind}, and the budget has {left} left")

    def _buy(self, kind: str, cost: int, query: Callable[[], T]) -> T:
        self.require(kind)
        self._afford(kind, cost)
        self._afford("requests", 1)
        answer = query()
        self.usage[kind] += cost
        self.usage["requests"] += 1
        return answer

    def _record(self, entry: dict[str, Json]) -> None:
        self.transcript.append(entry)
        if self._on_answer:
            self._on_answer(entry)
