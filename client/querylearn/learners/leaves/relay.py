"""A plain function of an oracle, in the form of a learner that can be paused.

The function runs in a thread of its own and hands each query to the caller's thread. Only one of the two
runs at a time, so runs repeat, and budgets and Ctrl-C act where they always do.
"""

from collections import Counter
from collections.abc import Sequence
from queue import SimpleQueue
from random import Random
from threading import Thread
from typing import Any

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.description import Description, default_names
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle
from querylearn_schemas.model.points import from_string, to_string
from querylearn_schemas.protocol.errors import InvalidInput
from querylearn_schemas.protocol.fields import Json

from ...errors import OutsideClass
from ...oracles.cached_target import CachedTarget, Learning
from ..own import UserLearner

THREAD_NAME = "paused learner"
_REPEATS = 16  # of one refuted hypothesis; known answers are free, so no budget would end such a loop
_UNWIND_SECONDS = 1.0


class _Dismissed(BaseException):
    """Unwinds a function whose work is no longer needed. `except Exception` does not catch it."""


class _Relay(Oracle):
    def __init__(self, f: CachedTarget) -> None:
        self.description = Description(default_names(f.n), f.lattice, queries=("mq", "eq"))
        self.questions: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self.answers: SimpleQueue[Any] = SimpleQueue()

    def values(self, points: Sequence[str]) -> list[Json]:
        n = self.description.n
        values = self._ask("mq", [from_string(point, n, "points", i) for i, point in enumerate(points)])
        return list(map(self.outputs.dump, values))

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example:
        point, value = self._ask("eq", hypothesis)
        return Example(to_string(point, self.description.n), self.outputs.dump(value))

    def run(self, function: UserLearner) -> None:
        try:
            returned = function(self)
            if returned is None:
                raise InvalidInput("the learner returned no hypothesis, and EQ accepted none")
            point, _ = self.compare("eq", self.read(returned))
            raise OutsideClass(f"the learner returned a hypothesis that is wrong at {point}")
        except BaseException as error:
            self.questions.put(("raise", error))

    def _ask(self, kind: str, question: object) -> Any:
        self.questions.put((kind, question))
        if (answer := self.answers.get()) is None:
            raise _Dismissed
        return answer


def in_thread(function: UserLearner, f: CachedTarget, rng: Random) -> Learning:
    relay, asked = _Relay(f), Counter[Concept]()
    thread = Thread(target=relay.run, args=(function,), name=THREAD_NAME, daemon=True)
    thread.start()
    try:
        while True:
            kind, question = relay.questions.get()
            if kind == "raise":
                raise question
            if kind == "mq":
                relay.answers.put(f.mq(question))
                continue
            asked[question] += 1
            if asked[question] > _REPEATS:
                raise OutsideClass("the learner keeps asking about a hypothesis that has been refuted")
            relay.answers.put((yield question))
    finally:
        relay.answers.put(None)
        thread.join(_UNWIND_SECONDS)
