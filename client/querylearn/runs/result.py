"""What a run gives back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.protocol.fields import Json

from ..hypothesis import Hypothesis


class Progress(NamedTuple):
    usage: dict[str, int]
    seconds: float
    hypothesis: Concept | None  # the last one that was put to the oracle


@dataclass(frozen=True)
class Result:
    hypothesis: Hypothesis = field(repr=False)
    status: str  # exact, sampled, pac, superset, unconfirmed, budget, undecided, closed or interrupted
    reason: str
    usage: dict[str, int]  # what this run paid for
    learner: str
    seconds: float
    findings: dict[str, Json]
    transcript: list[Json] = field(repr=False)

    @property
    def exact(self) -> bool:
        """Whether the oracle proved the hypothesis equal to the target."""
        return self.status == "exact"

    def to_json(self) -> dict[str, Json]:
        return {
            "exact": self.exact,
            "status": self.status,
            "reason": self.reason,
            "learner": self.learner,
            "usage": self.usage,
            "seconds": round(self.seconds, 3),
            "findings": self.findings,
            "variables": list(self.hypothesis.variables),
            "outputs": self.hypothesis.outputs.to_json(),
            "hypothesis": self.hypothesis.concept.to_json(self.hypothesis.outputs),
        }


class Run(NamedTuple):
    """With no result, `status` is "refused" where the learner cannot take the target, or else "error"."""

    target: str
    learner: str
    status: str
    reason: str
    usage: dict[str, int]
    seconds: float
    result: Result | None = None

    def to_json(self) -> dict[str, Json]:
        fields = self._asdict() | {"exact": self.status == "exact", "seconds": round(self.seconds, 3)}
        del fields["result"]
        return fields | {"size": self.result and self.result.hypothesis.concept.size}
