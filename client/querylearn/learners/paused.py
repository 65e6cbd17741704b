"""A learner held at its EQ, so that one counterexample can serve several learners."""

from collections.abc import Sequence

from querylearn_schemas.model.concepts import Concept, evaluate_points

from ..oracles.cached_target import CachedTarget, Learning


class Paused:
    """`learning` must run on `box`."""

    def __init__(self, box: CachedTarget, learning: Learning) -> None:
        self.box, self._learning = box, learning
        self.hypothesis = next(learning)

    def offer(self, point: int) -> None:
        """Let the learner run on to its next EQ, if the point refutes its hypothesis."""
        value = self.box(point)
        if self.hypothesis.at(point, self.box.lattice) != value:
            self.hypothesis = self._learning.send((point, value))

    def close(self) -> None:
        self._learning.close()


def misfit(hypothesis: Concept, f: CachedTarget, points: Sequence[int]) -> int | None:
    """The first of the points at which the hypothesis is wrong."""
    guesses = evaluate_points(hypothesis, f.lattice, points, f.n)
    return next(
        (p for p, value, guess in zip(points, f.mq(points), guesses, strict=True) if value != guess), None
    )
