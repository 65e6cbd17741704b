"""Shares the queries between the heuristics, a published split, and a learner with a polynomial bound.

Figure 5, with walks by group testing and one output bit at a time, gets one query in 16. No step of the
others asks more than a polynomial in n and the points already known. So whatever Figure 5 learns in
polynomially many queries, `auto` does too.
"""

from random import Random

from querylearn_schemas.model.concepts import Concept

from ...oracles.cached_target import CachedTarget, Learning
from ..evidence import Evidence
from ..leaves.discrimination import function_leaves
from ..paper.cdnf import cdnf
from ..steps import Stepper, Stepwise, as_generator, bitwise
from .entrants import race
from .race import paid_step

_BOUNDED_SHARE = 1 / 16
_SPLIT_SHARE = 3 / 4
_GRACE = 256  # queries before Figure 5's first turn; most small targets are learned by then


def auto(f: CachedTarget, rng: Random) -> Learning:
    return as_generator(f, _Portfolio(f, rng))


class _Portfolio(Stepper):
    def __init__(self, f: CachedTarget, rng: Random) -> None:
        self._seen = seen = Evidence(f)
        self._learners = {
            "race": race(seen, rng),
            "cdnf": bitwise(seen, lambda part: Stepwise(part, cdnf(part.f, rng, group_testing=True))),
        }
        self._shares = {"race": 1 - _BOUNDED_SHARE, "cdnf": _BOUNDED_SHARE}
        if f.split is not None:
            self._learners["function-leaves"] = Stepwise(seen, function_leaves(f, rng, leaf="auto"))
            self._shares["function-leaves"] = _SPLIT_SHARE
            self._shares["race"] -= _SPLIT_SHARE
        self._spent: dict[str, int] = dict.fromkeys(self._shares, 0)
        f.findings["queries"] = self._spent

    def step(self) -> Concept | None:
        name = min(self._learners, key=self._due_at)
        fitting, cost = paid_step(self._learners[name], self._seen)
        self._spent[name] += cost
        return fitting

    def _due_at(self, name: str) -> float:
        """The total of queries at which what a learner has spent is just its share."""
        return self._spent[name] / self._shares[name] + (_GRACE if name == "cdnf" else 0)
