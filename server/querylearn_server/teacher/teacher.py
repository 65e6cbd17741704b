"""The oracle that knows its target."""

import hashlib
import hmac
import io
import pickle
import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from random import Random

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.description import Description
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle, check_batch
from querylearn_schemas.model.points import to_string
from querylearn_schemas.model.target import Target
from querylearn_schemas.protocol.documents import POLICIES
from querylearn_schemas.protocol.errors import InvalidInput, excerpt
from querylearn_schemas.protocol.fields import Json

from .examples import ExampleStream
from .question import Question
from .search import find_counterexample

SOLVER_SECONDS = 10.0


class Teacher(Oracle):
    """`target` is a `Target` or its JSON. Without a `seed`, a secret one is drawn."""

    def __init__(
        self,
        target: Target | dict[str, Json],
        *,
        seed: int | bytes | None = None,
        policy: str | None = None,
        solver_seconds: float = SOLVER_SECONDS,
    ) -> None:
        target = target if isinstance(target, Target) else Target.from_json(target)
        self.description = Description(**{f: getattr(target, f) for f in Description.__dataclass_fields__})
        self.target = replace(target, concept_class=None)  # what a solver process is sent
        self.policy = policy or target.policy
        if self.policy not in POLICIES:
            raise InvalidInput(f"expected one of {', '.join(POLICIES)}, got {excerpt(policy)}", "policy")
        self.solver_seconds = solver_seconds
        seed = secrets.token_bytes(32) if seed is None else seed
        self._seed = seed if isinstance(seed, bytes) else str(seed).encode()
        self._sources: dict[bool, ExampleStream] = {}
        self._drawn = 0

    @cached_property
    def instance(self) -> str:
        """A plain hash, since whoever holds a teacher holds its target. It must never be served."""
        return hashlib.sha256(_canonical((self.target.concept, self.target.care))).hexdigest()

    def values(self, points: Sequence[str]) -> list[Json]:
        check_batch(len(points), "points")
        return self.target.values(points)

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        seed = self._secret(kind, hypothesis)
        question = Question(self.target, kind, hypothesis, seed, least=self.policy == "least")
        point = find_counterexample(question, self.solver_seconds)
        if point is None:
            return None
        if not self.target.refutes(kind, hypothesis, point):
            raise RuntimeError("the search gave a point that is no counterexample")
        text = to_string(point, self.target.n)
        return Example(text, self.target(text))

    def draw(self, count: int, positive: bool) -> list[Example]:
        examples = self.draw_at(self._drawn, count, positive)
        self._drawn += count
        return examples

    def draw_at(self, position: int, count: int, positive: bool) -> list[Example]:
        """The batch of examples that the seed gives at a position. Different positions are independent."""
        check_batch(count, "count")
        if positive not in self._sources:
            self._sources[positive] = ExampleStream(
                self.target, positive, self._secret(positive), self.solver_seconds
            )
        rng = Random(self._secret(position, count, positive))
        points = [to_string(point, self.target.n) for point in self._sources[positive].draw(count, rng)]
        return list(map(Example, points, self.target.values(points)))

    def _secret(self, *query: object) -> bytes:
        """Randomness that the seed and the query fix, and that nobody without the seed can predict."""
        return hmac.digest(self._seed, _canonical(query), "sha256")


def _canonical(value: object) -> bytes:
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream, protocol=5)
    pickler.fast = True  # no memo, so the bytes depend on values and not on which objects are shared
    pickler.dump(value)
    return stream.getvalue()
