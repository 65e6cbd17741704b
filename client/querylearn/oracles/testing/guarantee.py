"""What a run of passed random tests shows.

As in Angluin, *Queries and Concept Learning* (1988), each hypothesis gets fresh tests and a part of δ: here
the i-th gets δ / (i (i + 1)), and the parts add up to δ. One that errs on more than ε of the distribution
passes its first m tests with a chance below (1 − ε)^m. That holds for whichever m the run stops at.
"""

import math
from dataclasses import dataclass
from decimal import ROUND_UP, Context

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.protocol.fields import Json


@dataclass
class Guarantee:
    hypothesis: Concept
    number: int  # of the hypothesis, among those that have had random tests
    delta: float
    cases: str  # where the tests come from, in words
    proviso: str
    passed: int = 0

    @property
    def epsilon(self) -> float:
        """Rounded up to two digits."""
        exact = -math.expm1(_log_chance(self.delta, self.number) / self.passed) if self.passed else 1
        return float(Context(2, ROUND_UP).create_decimal(exact))

    def __str__(self) -> str:
        return (
            f"tested, not proved: with probability {1 - self.delta:.12g} the error is at most "
            f"{self.epsilon:g} on {self.cases} ({self.passed:,} passed){self.proviso}"
        )

    def to_json(self) -> dict[str, Json]:
        return {"epsilon": self.epsilon, "delta": self.delta, "random_tests": self.passed}


def tests_needed(epsilon: float, delta: float, number: int) -> int:
    return math.ceil(_log_chance(delta, number) / math.log1p(-epsilon))


def _log_chance(delta: float, number: int) -> float:
    return math.log(delta / (number * (number + 1)))
