"""Looking for a counterexample by evaluation: at random points, or at all of them when they are few."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from querylearn_schemas.model.points import Cube, from_matrix, mask_of, to_matrix
from querylearn_schemas.model.wires import Slices, truth_columns

from .question import TABLE_BITS, Inconclusive, Question

_SAMPLE = 1024
_TABLE_VARIABLES = 16


class Trial:
    """The question evaluated on a batch, given as one slice for each variable that it mentions."""

    def __init__(self, question: Question, support: list[int], columns: Sequence[int], count: int) -> None:
        self.support, self.columns, self.count = support, columns, count
        inputs = [0] * question.target.n
        for variable, column in zip(support, columns, strict=True):
            inputs[variable] = column
        refuted = question.refuted(Slices(inputs, count))
        self.hits: NDArray[np.intp] = np.flatnonzero(to_matrix([refuted], count))

    def cubes(self, hits: Sequence[int] | NDArray[np.intp]) -> list[Cube]:
        fixed = mask_of(self.support)
        rows = np.zeros((len(hits), fixed.bit_length() + 1), np.uint8)
        rows[:, self.support] = to_matrix(self.columns, self.count)[:, hits].T
        return [(ones, fixed ^ ones) for ones in from_matrix(rows)]


def random_trial(question: Question, rng: Random, count: int = _SAMPLE) -> Trial:
    support = question.support
    return Trial(question, support, [rng.getrandbits(count) for _ in support], count)


def full_trial(question: Question) -> Trial:
    """Every setting of the variables mentioned, in the order of their bit strings."""
    support = question.support
    if len(support) > _TABLE_VARIABLES or question.size << len(support) > TABLE_BITS:
        raise Inconclusive
    return Trial(question, support, truth_columns(len(support))[::-1], 1 << len(support))


def by_sample(question: Question, rng: Random) -> Cube:
    if not question.least and len((trial := random_trial(question, rng)).hits):
        return trial.cubes(trial.hits[:1])[0]
    raise Inconclusive


def by_table(question: Question, rng: Random) -> Cube | None:
    trial = full_trial(question)
    if not len(trial.hits):
        return None
    return trial.cubes([trial.hits[0 if question.least else rng.randrange(len(trial.hits))]])[0]
