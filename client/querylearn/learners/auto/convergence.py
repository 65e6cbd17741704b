"""Telling when a run is plainly not converging.

A learner that is getting somewhere either stays small or predicts better as it grows. One that only
memorises grows with its queries and predicts no better. Each time the queries have doubled, the best
hypothesis is tried on fresh random points to see which it is.
"""

from collections.abc import Sequence
from math import inf
from random import Random

from querylearn_schemas.model.concepts import Concept, Const, evaluate_points

from ..evidence import Evidence

_FIRST_CHECK = 2**15  # known points
_SAMPLE = 512  # random points at each check
_ENUMERABLE = 16  # a function of this many variables is learned even if it must be memorised
_LARGE = 4000  # tests in the smallest hypothesis
_GROWING = 1.4  # from one check to the next
_IMPROVING = 0.85  # the same, for the errors
_MEASURABLE = 32  # fewer errors in the sample show no trend
_HOPELESS = 2**15  # tests; this ends a run whose errors are too rare for any sample


class Convergence:
    def __init__(self, seen: Evidence, rng: Random) -> None:
        self._seen, self._rng = seen, rng
        self._check_at, self._size, self._errors = _FIRST_CHECK, inf, inf
        self.best: Concept = Const(seen.f.lattice.bottom)

    def is_due(self) -> bool:
        seen = self._seen
        return (
            seen.count >= self._check_at and seen.relevant.bit_count() > _ENUMERABLE and not seen.f.budgeted
        )

    def doubt(self, hypotheses: Sequence[Concept], size: float) -> str | None:
        """Why the run should stop, if it should. `size` is that of the smallest fit to the known points."""
        f, known = self._seen.f, self._seen.count
        points = [self._rng.getrandbits(f.n) for _ in range(_SAMPLE)]
        judged = [(self._misses(h, points), h) for h in [*hypotheses, self.best]]
        misses, self.best = min(judged, key=lambda pair: sum(pair[0]))
        growing = size >= max(_LARGE, _GROWING * self._size)
        stuck = sum(misses) >= max(_MEASURABLE, _IMPROVING * self._errors)
        self._check_at, self._size, self._errors = 2 * known, size, sum(misses)
        if not (growing and (stuck or size >= _HOPELESS)):
            return None
        return (
            f"after {known:,} queries the hypothesis still grows with every query, and it is wrong at "
            f"{sum(map(bool, misses))} of {_SAMPLE} random points: the target seems to have no small tree, "
            "DNF, CNF or branching program. Set a budget to go on regardless"
        )

    def _misses(self, hypothesis: Concept, points: list[int]) -> list[int]:
        """At each point, how many output bits are wrong; for any other output, 0 or 1."""
        f = self._seen.f
        pairs = zip(f.mq(points), evaluate_points(hypothesis, f.lattice, points, f.n), strict=True)
        return [(a ^ b).bit_count() if self._seen.bits else int(a != b) for a, b in pairs]
