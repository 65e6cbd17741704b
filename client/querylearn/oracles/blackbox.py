"""A Python function as an oracle. It answers MQ; EQ and SQ are simulated by enumeration or by sampling.

Sampling follows Angluin, *Queries and Concept Learning* (1988): the i-th query tests
⌈(ln(1/δ) + i ln 2) / ε⌉ fresh points, so with probability 1 − δ every hypothesis that is accepted errs on
at most an ε share of the distribution.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, Literal

import numpy as np

from querylearn_schemas.model.concepts import Concept, evaluate_points
from querylearn_schemas.model.description import Description
from querylearn_schemas.model.lattices import BOOLEAN, Bits
from querylearn_schemas.model.oracle import Example, HypothesisQuery, Oracle
from querylearn_schemas.model.points import check_points, from_string, read_batch, to_string
from querylearn_schemas.model.target import differ
from querylearn_schemas.protocol.errors import InvalidInput, LimitExceeded, excerpt
from querylearn_schemas.protocol.fields import Json
from querylearn_schemas.protocol.limits import MAX_POINTS

Takes = Literal["keywords", "bits", "string", "matrix"]

ENUMERATE_UP_TO = 16  # variables, by default
_MOST_ENUMERATED = 24


class BlackBox(Oracle):
    """`takes` says how the function is called.

    - "keywords": one bool for each variable, by name. The default when the variables have names.
    - "bits": one tuple of 0s and 1s. The default when `variables` is a count.
    - "string": one bit string.
    - "matrix": a numpy array with a row for each point; it returns a value for each row.

    `outputs` is "boolean", "labels", "numbers" or any lattice's JSON. `distribution` draws one point, as a
    bit string or a sequence of bits, from a `random.Random`; the default is uniform. The function is called
    once for each point at most, and `calls` counts those points.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        variables: int | Sequence[str],
        outputs: str | dict[str, Json] = "labels",
        *,
        takes: Takes | None = None,
        epsilon: float = 0.001,
        delta: float = 0.01,
        distribution: Callable[[Random], str | Sequence[int]] | None = None,
        enumerate_up_to: int = ENUMERATE_UP_TO,
        seed: int = 0,
    ) -> None:
        named = not isinstance(variables, int | str)
        lattice = {"type": outputs} if isinstance(outputs, str) else outputs
        names = list(variables) if named else variables  # type: ignore[arg-type]
        self.description = Description.from_json({"variables": names, "outputs": lattice})
        self._takes = takes or ("keywords" if named else "bits")
        if self._takes not in ("keywords", "bits", "string", "matrix"):
            raise InvalidInput(f"expected keywords, bits, string or matrix, got {excerpt(takes)}", "takes")
        if not (0 < epsilon < 1 and 0 < delta < 1):
            raise InvalidInput("epsilon and delta must lie between 0 and 1")
        if enumerate_up_to > _MOST_ENUMERATED:
            raise LimitExceeded(f"at most {_MOST_ENUMERATED} variables can be enumerated", "enumerate_up_to")
        if self.description.n > enumerate_up_to:
            self.caveat = f"EQ was sampled: with probability {1 - delta:g} the error is at most {epsilon:g}"
        self._function, self._distribution = function, distribution
        self._epsilon, self._delta = epsilon, delta
        self._rng = Random(seed)
        self._answers: dict[str, Json] = {}
        self._comparisons = 0

    @property
    def calls(self) -> int:
        return len(self._answers)

    def values(self, points: Sequence[str]) -> list[Json]:
        check_points(points, self.description.n)
        new = [point for point in dict.fromkeys(points) if point not in self._answers]
        for point, answer in zip(new, self._call(new), strict=True):
            self._answers[point] = self._as_value(answer, point)
        return [self._answers[point] for point in points]

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        n, lattice = self.description.n, self.outputs
        self._comparisons += 1
        for points in self._test_batches():
            guesses = evaluate_points(hypothesis, lattice, [from_string(point, n) for point in points], n)
            if self._takes == "matrix":
                self.values(points)
            for point, guess in zip(points, guesses, strict=True):  # no call past the first difference
                value = self._answers[point] if point in self._answers else self.values([point])[0]
                if differ(kind, lattice, lattice.load(value), guess):
                    return Example(point, value)
        return None

    def draw(self, count: int, positive: bool) -> list[Example]:
        if positive:
            return super().draw(count, positive)
        points = [self._sample() for _ in range(count)]
        return list(map(Example, points, self.values(points)))

    def _test_batches(self) -> Iterator[list[str]]:
        """The points that one EQ tests, in batches that double, since most hypotheses fail early."""
        n = self.description.n
        sample_size = math.ceil((math.log(1 / self._delta) + self._comparisons * math.log(2)) / self._epsilon)
        total = sample_size if self.caveat else 1 << n
        # An odd stride visits every point once, in an order that is new for each query.
        first, stride = self._rng.getrandbits(n), self._rng.getrandbits(n) | 1
        done = 0
        while done < total:
            batch = range(done, min(total, done + min(MAX_POINTS, max(16, done))))
            yield [
                self._sample() if self.caveat else to_string((first + k * stride) % total, n) for k in batch
            ]
            done = batch.stop

    def _sample(self) -> str:
        n = self.description.n
        if self._distribution is None:
            return to_string(self._rng.getrandbits(n), n)
        drawn = self._distribution(self._rng)
        point = drawn if isinstance(drawn, str) else "".join(str(int(bit)) for bit in drawn)
        from_string(point, n, "distribution")
        return point

    def _call(self, points: list[str]) -> Iterator[Any]:
        if self._takes == "matrix" and points:
            answers = self._function(read_batch(points, self.description.n).astype(np.int64))
            if not hasattr(answers, "__len__") or len(answers) != len(points):
                raise InvalidInput(f"the function must return {len(points)} values, one for each row")
            yield from answers
            return
        for point in points:
            if self._takes == "keywords":
                yield self._function(
                    **{name: bit == "1" for name, bit in zip(self.variables, point, strict=True)}
                )
            else:
                yield self._function(point if self._takes == "string" else tuple(map(int, point)))

    def _as_value(self, answer: Any, point: str) -> Json:
        """Python's and numpy's usual spellings of a value, as JSON."""
        value = answer.tolist() if isinstance(answer, np.generic | np.ndarray) else answer
        if isinstance(value, bool) or (self.outputs == BOOLEAN and value in (0, 1)):
            value = int(value)
        elif isinstance(value, list | tuple):
            items = [int(item) if isinstance(item, bool) else item for item in value]
            value = "".join(map(str, items)) if isinstance(self.outputs, Bits) else items
        try:
            return self.outputs.dump(self.outputs.load(value))
        except InvalidInput as error:
            kind = self.outputs.to_json()["type"]
            raise InvalidInput(
                f"the function's value at {point} does not fit outputs={kind!r}: {error}"
            ) from None
