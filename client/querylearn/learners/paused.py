"""A learner held at its EQ, so that one counterexample can serve several learners."""

from collections.abc import Sequence

from querylearn_schemas.model.concepts import Concept, evaluate_points

from ..oracles.cached_target import CachedTarget, Learning


class PausedLearner:
    """`learning` must run on `f`."""

    def __init__(self, f: CachedTarget, learning: Learning) -> None:
        self.f, self._learning = f, learning
        self.hypothesis = next(learning)

    def offer(self, point: int) -> None:
        """Let the learner run on to its next EQ, if the point refutes its hypothesis."""
        value = self.f(point)
        if self.hypothesis.at(point, self.f.lattice) != value:
            self.hypothesis = self._learning.send((point, value))

    def close(self) -> None:
        self._learning.close()


def misfit(hypothesis: Concept, f: CachedTarget, points: Sequence[int]) -> int | None:
    """The first of the points at which the hypothesis is wrong."""
    guesses = evaluate_points(hypothesis, f.lattice, points, f.n)
    rows = zip(points, f.mq(points), guesses, strict=True)
    return next((point for point, value, guess in rows if value != guess), None)
