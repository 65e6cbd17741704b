"""A concept with its variables and outputs. Its JSON is the target file format."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

from ..protocol.documents import QUERIES, TargetSchema
from ..protocol.errors import InvalidInput, within
from ..protocol.fields import Json, load
from .concepts import Concept, PerBit, evaluate, load_concept
from .description import Description, read_description
from .lattices import BOOLEAN, Lattice
from .points import FEW, from_string, read_batch


@dataclass(frozen=True)
class Target(Description):
    """EQ and SQ compare only where `care` holds. A `PerBit` care says so for each output bit."""

    concept: Concept
    _: KW_ONLY
    care: Concept | None = None
    public: bool = False
    budget: Mapping[str, int] = field(default_factory=dict, hash=False)
    policy: str = "random"

    def __call__(self, point: str) -> Json:
        return self.outputs.dump(self.concept.at(from_string(point, self.n, "point"), self.outputs))

    def values(self, points: Sequence[str]) -> list[Json]:
        """The value at each of a batch of bit strings."""
        concept, lattice, n = self.concept, self.outputs, self.n
        if len(points) > FEW:
            return evaluate(concept, lattice, read_batch(points, n), lattice.dump)
        return [
            lattice.dump(concept.at(from_string(p, n, "points", i), lattice)) for i, p in enumerate(points)
        ]

    def refutes(self, kind: str, hypothesis: Concept, point: int) -> bool:
        """Whether a point is a counterexample to an "eq" or "sq" query."""
        lattice = self.outputs
        cared = lattice.top if self.care is None else _cared(self.care, point, lattice)
        truth = lattice.meet(self.concept.at(point, lattice), cared)
        return differ(kind, lattice, truth, lattice.meet(hypothesis.at(point, lattice), cared))

    @classmethod
    def from_json(cls, data: Json) -> Self:
        read = read_description(load(TargetSchema(), data))
        with within("concept"):
            read["concept"] = load_concept(read["concept"], read["variables"], read["outputs"])
        if "care" in read:
            with within("care"):
                lattice = read["outputs"] if read["care"].get("type") == "bits" else BOOLEAN
                read["care"] = load_concept(read["care"], read["variables"], lattice)
        target = cls(**read)
        target._check_class()
        return target

    def to_json(self) -> dict[str, Json]:
        data = self.describe() | {"concept": self.concept.to_json(self.outputs)}
        if self.queries == QUERIES:
            del data["queries"]
        optional: dict[str, Any] = {
            "care": self.care and self.care.to_json(BOOLEAN),
            "public": self.public,
            "budget": dict(self.budget),
            "policy": self.policy != "random" and self.policy,
        }
        return data | {key: value for key, value in optional.items() if value}

    def _check_class(self) -> None:
        if self.concept_class is None:
            return
        if self.outputs != BOOLEAN:
            raise InvalidInput("a member of a class has Boolean outputs", "class")
        if "".join(map(str, self.values(self.concept_class.points))) not in self.concept_class.concepts:
            raise InvalidInput("the concept is not a member of this class", "class")


def _cared(care: Concept, point: int, lattice: Lattice) -> Any:
    """The part of the output that is compared at a point: a value to meet both sides with."""
    if isinstance(care, PerBit):
        return care.at(point, lattice)
    return lattice.top if care.holds(point) else lattice.bottom


def differ(kind: str, lattice: Lattice, truth: Any, guess: Any) -> bool:
    """Whether two values fail an "eq" query (truth ≠ guess) or an "sq" query (truth ≰ guess)."""
    return truth != guess if kind == "eq" else not lattice.leq(truth, guess)
