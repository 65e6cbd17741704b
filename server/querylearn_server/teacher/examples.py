"""Random labelled points: independent draws from one distribution that the seed fixes.

It is uniform over the points asked for, unless those are under 1 in 256 of the settings of more than 16
variables. Then the solver covers them with up to 256 cubes, and a draw is a random point of a random cube.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from querylearn_schemas.model.concepts import Const, PerBit
from querylearn_schemas.model.lattices import BOOLEAN
from querylearn_schemas.model.points import Cube
from querylearn_schemas.model.target import Target

from . import pool, sat
from .question import Inconclusive, Question
from .sampling import full_trial, random_trial

_ROUND = 8192
_RARE = 256
_CUBES = 256


class ExampleStream:
    def __init__(self, target: Target, positive: bool, seed: bytes, seconds: float) -> None:
        if not positive:  # the points where `care` is not bottom
            lattice = target.outputs if isinstance(target.care, PerBit) else BOOLEAN
            target = replace(target, outputs=lattice, concept=target.care or Const(1), care=None)
        self._question = Question(target, "eq", Const(target.outputs.bottom), seed)
        common = len(random_trial(self._question, Random(seed), _ROUND).hits) * _RARE >= _ROUND
        self._cubes = None if common else pool.run(_cover, (self._question,), seconds)

    def draw(self, count: int, rng: Random) -> list[int]:
        """`count` points, or none if there is no such point."""
        if self._cubes is not None:
            cubes = rng.choices(self._cubes, k=count) if self._cubes else []
        else:
            cubes = []
            while len(cubes) < count:
                trial = random_trial(self._question, rng, _ROUND)
                cubes += trial.cubes(trial.hits[: count - len(cubes)])
        return [self._question.fill(cube, rng) for cube in cubes]


def _cover(question: Question) -> list[Cube]:
    with suppress(Inconclusive):
        trial = full_trial(question)
        return trial.cubes(trial.hits)
    return list(islice(sat.cubes(question, Random(question.seed)), _CUBES))
