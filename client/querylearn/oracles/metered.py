"""Caching, counting, budgets, recording and replay, around any oracle."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

from querylearn_schemas.model.concepts import Concept, evaluate_points
from querylearn_schemas.model.lattices import Bits, Value
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle
from querylearn_schemas.model.points import check_points, to_string
from querylearn_schemas.model.target import differ
from querylearn_schemas.protocol.documents import BudgetSchema
from querylearn_schemas.protocol.errors import BudgetExceeded, Undecided, within
from querylearn_schemas.protocol.fields import Json, load
from querylearn_schemas.protocol.limits import MAX_POINTS

from ..errors import Contradiction
from .cache import Cache, Labelled, labelled
from .earlier import EarlierAnswers
from .prices import EVEN, Link, read_weights

T = TypeVar("T")
_RECENT = 16


class Metered(Oracle):
    """Never pays twice for a point, and holds the oracle to its earlier answers.

    `usage` counts what was paid for here: MQ and examples in points, and `requests` in round trips.
    `transcript` has an entry for each paid answer. Answers in `resume`, an earlier transcript, are free.
    Around another `Metered` it uses that one's cache, and a query is charged to both.
    """

    def __init__(
        self,
        oracle: Oracle,
        *,
        budget: Mapping[str, int] | None = None,
        weights: Mapping[str, float] | None = None,
        resume: Iterable[Json] = (),
        on_answer: Callable[[dict[str, Json]], None] | None = None,
    ) -> None:
        self.description, self.caveat, self.batch_size = oracle.description, oracle.caveat, oracle.batch_size
        with within("budget"):
            self.budget = load(BudgetSchema(), budget or {})
        self.usage = dict.fromkeys(["mq", "eq", "sq", "examples", "requests"], 0)
        self.transcript: list[dict[str, Json]] = []
        self.accepted: dict[str, Concept] = {}  # the last hypothesis to which EQ, or SQ, said yes
        self.recent: deque[Concept] = deque(maxlen=_RECENT)  # the last hypotheses that were asked about
        self.earlier, self._on_answer = EarlierAnswers(oracle, resume), on_answer
        inner = oracle if isinstance(oracle, Metered) else None
        self.cache: Cache = inner.cache if inner else Cache(self.description)
        self._oracle: Oracle = inner._oracle if inner else oracle
        self._meters: list[Metered] = [*inner._meters, self] if inner else [self]
        self._counterexamples: list[Labelled] = []
        self._stated: dict[str, float] = (inner._stated if inner else {}) | read_weights(weights or {})
        self.weights = EVEN | self._stated
        self._link: Link | None = inner._link if inner else None  # a remote oracle's

    def left(self, kind: str) -> float:
        """What the budgets still allow of one kind."""
        return min(meter.budget.get(kind, math.inf) - meter.usage[kind] for meter in self._meters)

    @property
    def budgeted(self) -> bool:
        return any(self.left(kind) < math.inf for kind in self.usage)

    @property
    def instance(self) -> str | None:
        return self._oracle.instance

    def log(self) -> Iterable[Json]:
        entries = iter(self._oracle.log())
        first = next(entries, None)
        return self.transcript if first is None else chain([first], entries)

    def values(self, points: Sequence[str]) -> list[Json]:
        check_points(points, self.description.n)
        if self.earlier.values or not self.cache.reserve(points):
            return list(map(self.outputs.dump, self.at([int(point[::-1], 2) for point in points])))
        values: list[Json] = []
        for batch, answers in self._buy_values(points):
            self.cache.shelf.append(zip(batch, answers, strict=True))
            values += answers
        return values

    def at(self, points: Sequence[int]) -> list[Value]:
        """MQ, on points and values as learners hold them."""
        known, earlier = self.cache.values, self.earlier.values
        if new := [point for point in dict.fromkeys(points) if point not in known and point not in earlier]:
            asked = iter(new)
            for _, answers in self._buy_values([to_string(point, self.description.n) for point in new]):
                known.update((next(asked), self.outputs.load(answer)) for answer in answers)
        return [known[point] if point in known else earlier[point] for point in points]

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        self.recent.append(hypothesis)
        found = None
        if self.accepted.get(kind) != hypothesis and not self.earlier.accepts(kind, hypothesis):
            found = self.earlier.counterexample(kind, hypothesis) or self._buy_comparison(kind, hypothesis)
        if found:
            self._counterexamples.append(labelled(found, self.description))
        else:
            self.accepted[kind] = hypothesis
        return found

    def draw(self, count: int, positive: bool) -> list[Example]:
        examples = self.earlier.examples(count, positive)
        self._afford("examples", count - len(examples))
        for start in range(len(examples), count, MAX_POINTS):
            size = min(MAX_POINTS, count - start)
            drawn = self._buy("examples", size, partial(self._oracle.draw, size, positive))
            for example in drawn:
                self._remember(example)
            self._record({"kind": "examples", "positive": positive, "examples": [e._asdict() for e in drawn]})
            examples += drawn
        return examples

    def _buy_values(self, points: Sequence[str]) -> Iterator[tuple[Sequence[str], list[Json]]]:
        self._afford("mq", len(points))
        for start in range(0, len(points), self.batch_size):
            batch = points[start : start + self.batch_size]
            values = self._buy("mq", len(batch), partial(self._oracle.values, batch))
            yield batch, values
            self._record({"kind": "mq", "points": batch, "values": values})

    def _buy_comparison(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        found = self._buy(kind, 1, partial(self._oracle.compare, kind, hypothesis))
        if found is None:
            self._check_yes(kind, hypothesis)
            yes = {"hypothesis": hypothesis.to_json(self.outputs), "instance": self.instance}
            self._record({"kind": kind, "counterexample": None, **yes})
            return None
        point, value = self._remember(found)
        if not differ(kind, self.outputs, value, hypothesis.at(point, self.outputs)):
            raise Contradiction(found.point, "it was given as a counterexample, but the hypothesis fits it")
        self._record({"kind": kind, "counterexample": found._asdict()})
        return found

    def _check_yes(self, kind: HypothesisQuery, hypothesis: Concept) -> None:
        """Only counterexamples are known to lie inside `care`, and with bits only in part."""
        if self.caveat or isinstance(self.outputs, Bits):
            return
        known, n = [pair for meter in self._meters for pair in meter._counterexamples], self.description.n
        guesses = evaluate_points(hypothesis, self.outputs, [point for point, _ in known], n)
        for (point, value), guess in zip(known, guesses, strict=True):
            if differ(kind, self.outputs, value, guess):
                reason = "it accepted a hypothesis that this counterexample refutes"
                raise Contradiction(to_string(point, n), reason)

    def _remember(self, example: Example) -> Labelled:
        point, value = labelled(example, self.description)
        if (before := self.earlier.values.get(point, self.cache.values.setdefault(point, value))) != value:
            was = self.outputs.dump(before)
            raise Contradiction(example.point, f"its value was {was!r}, and is now {example.value!r}")
        return point, value

    def _afford(self, kind: str, cost: int) -> None:
        if cost > (left := self.left(kind)):
            raise BudgetExceeded(f"this needs {cost} {kind}, and the budget has {left} left")

    def _buy(self, kind: str, cost: int, query: Callable[[], T]) -> T:
        self.require(kind)
        self._afford(kind, cost)
        self._afford("requests", 1)
        started = time.monotonic()
        try:
            answer = query()
        except Undecided:
            self._charge(kind, cost)  # the solver read the target, so the query is paid for
            raise
        self._charge(kind, cost)
        if self._link and "requests" not in self._stated and self.left("mq") == math.inf:
            self._link.timed(time.monotonic() - started)  # where MQ are limited, none is spent to save time
            self.weights["requests"] = self._link.price * self.weights["mq"]
        return answer

    def _charge(self, kind: str, cost: int) -> None:
        for meter in self._meters:
            meter.usage[kind] += cost
            meter.usage["requests"] += 1

    def _record(self, entry: dict[str, Json]) -> None:
        for meter in self._meters:
            meter.transcript.append(entry)
            if meter._on_answer:
                meter._on_answer(entry)
