"""Which answers refute a hypothesis."""

from collections.abc import Iterable, Sequence

from querylearn_schemas.model.concepts import Concept, TypedConcept, evaluate_points
from querylearn_schemas.model.description import Description
from querylearn_schemas.model.inputs import Point
from querylearn_schemas.model.lattices import FORMULAS, Value
from querylearn_schemas.model.oracle import HypothesisQuery
from querylearn_schemas.model.target import differ

from .settings import close
from .ties import rounds_a_tie


class Judge:
    """An error at an exact half is forgiven only once `forgive_known_ties` has found one.

    So a learner is first shown such an error, and can try other ways of rounding.
    """

    def __init__(
        self, kind: HypothesisQuery, hypothesis: Concept, about: Description, tolerance: float
    ) -> None:
        self.hypothesis, self._kind, self._about, self._tolerance = hypothesis, kind, about, tolerance
        self.forgives_ties = False

    @property
    def rounds(self) -> bool:
        formulas = self.hypothesis.formulas if isinstance(self.hypothesis, TypedConcept) else []
        return any(formula.decimals is not None for formula in formulas)

    def forgive_known_ties(self, points: Sequence[Point], values: Iterable[Value]) -> None:
        self.forgives_ties = any(self._is_tie(*error) for error in self._errors(points, values))

    def wrong(self, points: Sequence[Point], values: Iterable[Value]) -> list[Point]:
        errors = self._errors(points, values)
        return [point for point, value in errors if not (self.forgives_ties and self._is_tie(point, value))]

    def _errors(self, points: Sequence[Point], values: Iterable[Value]) -> list[tuple[Point, Value]]:
        lattice = self._about.outputs
        guesses = evaluate_points(self.hypothesis, lattice, points, self._about.n)
        return [
            (point, value)
            for point, value, guess in zip(points, values, guesses, strict=True)
            if differ(self._kind, lattice, value, guess) and not close(value, guess, self._tolerance)
        ]

    def _is_tie(self, point: Point, value: Value) -> bool:
        typed = TypedConcept.of(self._about.inputs, self.hypothesis)
        formula = typed.concept.at(typed.bits(point), FORMULAS)
        return rounds_a_tie(formula, typed.inputs, point, value, self._tolerance)
