"""Caching, counting, budgets, recording and replay, around any oracle."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

from querylearn_schemas.model.concepts import Concept, evaluate_points
from querylearn_schemas.model.inputs import Point
from querylearn_schemas.model.lattices import Bits, Value
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle
from querylearn_schemas.model.target import differ
from querylearn_schemas.protocol.documents import QUERIES
from querylearn_schemas.protocol.errors import InvalidInput, Undecided
from querylearn_schemas.protocol.fields import Json
from querylearn_schemas.protocol.limits import MAX_POINTS

from ..errors import Contradiction
from .account import KINDS, Account
from .cache import Cache, Labelled, labelled
from .called import Called
from .earlier import EarlierAnswers
from .prices import EVEN, Link, read_weights
from .testing import Tester, Testing

T = TypeVar("T")
Bought = tuple[Sequence[Point], list[Value], dict[str, Json]]  # with the entry that records them

_RECENT = 16


class Metered(Oracle):
    """Never pays twice for a point, and holds the oracle to its earlier answers.

    `usage` counts what was paid for here: MQ and examples in points, `requests` in round trips, and where
    the oracle has no EQ, `calls`. With `testing`, the queries that it lacks are then answered by calls.
    `transcript` has an entry for each paid answer. Answers in `resume`, an earlier transcript, are free.
    Around another `Metered` it uses that one's cache and settings, and a query is charged to both.
    """

    def __init__(
        self,
        oracle: Oracle,
        *,
        budget: Mapping[str, int] | None = None,
        weights: Mapping[str, float] | None = None,
        testing: Testing | None = None,
        resume: Iterable[Json] = (),
        on_answer: Callable[[dict[str, Json]], None] | None = None,
    ) -> None:
        inner = oracle if isinstance(oracle, Metered) else None
        self.source: Oracle = inner.source if inner else oracle
        self.offered: tuple[str, ...] = inner.offered if inner else oracle.description.queries
        self.description, self.caveat, self.batch_size = oracle.description, oracle.caveat, oracle.batch_size
        self.cache: Cache = inner.cache if inner else Cache(self.description)
        self.earlier = EarlierAnswers(oracle, resume)
        self._open(Account(budget, by_calls(self.offered), inner._account if inner else None, on_answer))
        self._stated: dict[str, float] = (inner._stated if inner else {}) | read_weights(weights or {})
        self.weights = EVEN | self._stated
        self._link: Link | None = inner._link if inner else None  # a remote oracle's
        self.accepted: dict[str, Concept] = {}  # the last hypothesis to which EQ, or SQ, said yes
        self.recent: deque[Concept] = deque(maxlen=_RECENT)  # the last hypotheses that were asked about
        self._counterexamples: list[Labelled] = inner._counterexamples[:] if inner else []
        self.testing: Testing | None = testing or (inner.testing if inner else None)
        if self.testing and not by_calls(self.offered):
            raise InvalidInput("only an oracle that answers MQ and no EQ is tested", "testing")
        self.tester = self.testing and Tester(self, self.testing)
        if self.tester:
            self.description = replace(self.description, queries=QUERIES)

    def _open(self, account: Account) -> None:
        self._account = account
        self.budget, self.usage, self.transcript = account.budget, account.usage, account.transcript

    def left(self, kind: str) -> float:
        """What the budgets still allow of one kind, the oracle's own among them."""
        return min(self._account.left(kind), self._link.left(kind) if self._link else math.inf)

    @property
    def budgeted(self) -> bool:
        return any(self.left(kind) < math.inf for kind in ("calls", *KINDS))

    @property
    def instance(self) -> str | None:
        return self.source.instance

    def log(self) -> Iterable[Json]:
        entries = iter(self.source.log())
        first = next(entries, None)
        return self.transcript if first is None else chain([first], entries)

    def values(self, points: Sequence[Json]) -> list[Json]:
        return self.membership(points)[0]

    def membership(self, points: Sequence[Json]) -> tuple[list[Json], list[int]]:
        batch = self.inputs.load_batch(points)
        if not (self.earlier.values or by_calls(self.offered)) and self.cache.reserve(points):
            return self._shelve(points)
        loaded = self.inputs.points(batch)
        values = list(map(self.outputs.dump, self.at(loaded)))
        now, before = self.cache.unspecified, self.earlier.unspecified
        return values, [i for i, point in enumerate(loaded) if point in now or point in before]

    def _shelve(self, points: Sequence[str]) -> tuple[list[Json], list[int]]:
        values: list[Json] = []
        unspecified: list[int] = []
        for entry in self._buy_batches(points):
            self.cache.shelf.append((entry["points"], entry["values"]))
            self._account.record(entry)
            unspecified += [len(values) + i for i in entry.get("unspecified", ())]
            values += entry["values"]
        return values, unspecified

    def at(self, points: Sequence[Point]) -> list[Value]:
        """MQ, on points and values as learners hold them."""
        known, earlier = self.cache.values, self.earlier.values
        if new := [point for point in dict.fromkeys(points) if point not in known and point not in earlier]:
            for batch, values, entry in self.buy(new):
                known.update(zip(batch, values, strict=True))
                self._account.record(entry)
        if self.tester:
            self.tester.seen.update(dict.fromkeys(points))
        return [known[point] if point in known else earlier[point] for point in points]

    def buy(self, points: Sequence[Point]) -> Iterator[Bought]:
        """Ask the oracle, whatever is known already. The caller records each entry."""
        dump, outputs = self.inputs.dump, self.outputs
        if isinstance(self.source, Called):
            self._account.afford(mq=len(points), calls=len(points), requests=1)
            self._account.charge(requests=1)
            for batch, values in self.source.answers(points, lambda count: self._account.pay(calls=count)):
                self._account.charge(mq=len(batch))
                yield batch, values, _mq_entry(list(map(dump, batch)), list(map(outputs.dump, values)))
            return
        done = 0
        for entry in self._buy_batches(list(map(dump, points))):
            values = list(map(outputs.load, entry["values"]))
            yield points[done : (done := done + len(values))], values, entry

    def record(self, entry: dict[str, Json]) -> None:
        self._account.record(entry)

    def _buy_batches(self, points: Sequence[Json]) -> Iterator[dict[str, Json]]:
        kinds = ("mq", "calls") if by_calls(self.offered) else ("mq",)
        self._account.afford(**dict.fromkeys(kinds, len(points)))
        for start in range(0, len(points), self.batch_size):
            batch = points[start : start + self.batch_size]
            values, unspecified = self._pay(kinds, len(batch), partial(self.source.membership, batch))
            self.cache.unspecified.update(self.inputs.load(batch[i]) for i in unspecified)
            yield _mq_entry(batch, values) | ({"unspecified": unspecified} if unspecified else {})

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        self.recent.append(hypothesis)
        if self.accepted.get(kind) == hypothesis:
            return None
        if self.tester and kind not in self.offered:
            found = self._test(self.tester, kind, hypothesis)
        elif self.earlier.accepts(kind, hypothesis):
            found = None
        elif found := self.earlier.counterexample(kind, hypothesis) or self._buy_comparison(kind, hypothesis):
            self._counterexamples.append(labelled(found, self.description))
        if found is None:
            self.accepted[kind] = hypothesis
        return found

    def _test(self, tester: Tester, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        self._account.pay(**{kind: 1})
        if (point := tester.refute(kind, hypothesis)) is not None:
            return self._examples([point])[0]
        self.caveat = tester.caveat
        return None

    def _examples(self, points: Sequence[Point]) -> list[Example]:
        return list(map(Example, map(self.inputs.dump, points), map(self.outputs.dump, self.at(points))))

    def draw(self, count: int, positive: bool) -> list[Example]:
        if self.tester and "examples" not in self.offered:
            return super().draw(count, positive) if positive else self._examples(self.tester.draw(count))
        examples = self.earlier.examples(count, positive)
        self._account.afford(examples=count - len(examples))
        for start in range(len(examples), count, MAX_POINTS):
            size = min(MAX_POINTS, count - start)
            drawn = self._pay(["examples"], size, partial(self.source.draw, size, positive))
            for example in drawn:
                self._remember(example)
            self.record({"kind": "examples", "positive": positive, "examples": [e._asdict() for e in drawn]})
            examples += drawn
        return examples

    def _buy_comparison(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        found = self._pay([kind], 1, partial(self.source.compare, kind, hypothesis))
        if found is None:
            self._check_yes(kind, hypothesis)
            yes = {"hypothesis": hypothesis.to_json(self.outputs), "instance": self.instance}
            self.record({"kind": kind, "counterexample": None, **yes})
            return None
        point, value = self._remember(found)
        if not differ(kind, self.outputs, value, hypothesis.at(point, self.outputs)):
            raise Contradiction(found.point, "it was given as a counterexample, but the hypothesis fits it")
        self.record({"kind": kind, "counterexample": found._asdict()})
        return found

    def _check_yes(self, kind: HypothesisQuery, hypothesis: Concept) -> None:
        """Only counterexamples are known to lie inside `care`, and with bits only in part."""
        if self.caveat or isinstance(self.outputs, Bits):
            return
        known = self._counterexamples
        guesses = evaluate_points(hypothesis, self.outputs, [point for point, _ in known], self.description.n)
        for (point, value), guess in zip(known, guesses, strict=True):
            if differ(kind, self.outputs, value, guess):
                reason = "it accepted a hypothesis that this counterexample refutes"
                raise Contradiction(self.inputs.dump(point), reason)

    def _remember(self, example: Example) -> Labelled:
        point, value = labelled(example, self.description)
        if (before := self.earlier.values.get(point, self.cache.values.setdefault(point, value))) != value:
            was = self.outputs.dump(before)
            raise Contradiction(example.point, f"its value was {was!r}, and is now {example.value!r}")
        return point, value

    def _pay(self, kinds: Sequence[str], cost: int, query: Callable[[], T]) -> T:
        """One round trip. It is charged unless the oracle refuses it."""
        self.require(kinds[0])
        costs, started = dict.fromkeys(kinds, cost) | {"requests": 1}, time.monotonic()
        self._account.afford(**costs)
        try:
            answer = query()
        except Undecided:
            self._account.charge(**costs)  # the solver read the target
            raise
        self._account.charge(**costs)
        if (
            self._link
            and "requests" not in self._stated
            and self.left("mq") == self.left("calls") == math.inf
        ):
            self._link.timed(time.monotonic() - started)  # where MQ are limited, none is spent to save time
            self.weights["requests"] = self._link.price * self.weights["mq"]
        return answer


def by_calls(queries: Sequence[str]) -> bool:
    """Whether an oracle that offers these queries can only be called."""
    return "mq" in queries and "eq" not in queries


def _mq_entry(points: Sequence[Json], values: list[Json]) -> dict[str, Json]:
    return {"kind": "mq", "points": points, "values": values}
