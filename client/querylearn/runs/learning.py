"""`learn`: runs any learner against any oracle."""

import inspect
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from typing import Any

from querylearn_schemas.model.concepts import Concept, Const, evaluate_points
from querylearn_schemas.model.oracle import Oracle
from querylearn_schemas.protocol.errors import InvalidInput
from querylearn_schemas.protocol.fields import Json

from ..errors import GaveUp
from ..hypothesis import Hypothesis
from ..learners import DEFAULT, LEARNERS
from ..learners.conclusion import STOPS, Conclusion, cut_short
from ..learners.own import UserLearner as UserLearner
from ..learners.own import own_learner
from ..oracles.cached_target import CachedOracle
from ..oracles.metered import Metered
from .result import Progress, Result
from .transcripts import appending, read_transcript

_PROVED = {"eq": "EQ accepted the hypothesis", "sq": "SQ accepted the hypothesis: it lies above the target"}
_JUDGED_ON = 4096  # known points


def learn(
    oracle: Oracle,
    learner: str | UserLearner = DEFAULT,
    *,
    seed: int = 0,
    budget: Mapping[str, int] | None = None,
    weights: Mapping[str, float] | None = None,
    transcript: str | Path | None = None,
    resume: str | Path | Result | Iterable[Json] = (),
    progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> Result:
    """Learn the oracle's target.

    `learner` is a built-in's name, `"module:function"`, or a function of an oracle; `options` go to it.
    `weights` are the prices that it should go by, where they differ from those that the oracle publishes.
    Answers are appended to the file `transcript`. Those already in that file, in `resume`, or in the
    oracle's own log are not paid for again. When a budget runs out, an EQ is undecided or Ctrl-C is
    pressed, the result holds the best hypothesis so far and is not exact.
    """
    name, run = resolve(learner, seed, options)
    started = time.monotonic()
    with ExitStack() as stack:
        earlier, write = [*map(_slimmed, oracle.log()), *_entries(resume, oracle)], None
        if transcript is not None:
            saved, write = stack.enter_context(appending(Path(transcript), oracle))
            earlier += saved

        def on_answer(entry: Json) -> None:
            if write:
                write(entry)
            if progress:
                latest = metered.recent[-1] if metered.recent else None
                progress(Progress(dict(metered.usage), time.monotonic() - started, latest))

        metered = Metered(oracle, budget=budget, weights=weights, resume=earlier, on_answer=on_answer)
        target = CachedOracle(metered)
        try:
            ended = run(target)
        except GaveUp as stop:
            ended = Conclusion(stop.hypothesis or _best(metered), stop.status, str(stop))
        except tuple(STOPS) as stop:
            ended = metered.accepted.get("eq") or cut_short(_best(metered), stop)
    concept, status, reason, findings = ended if isinstance(ended, Conclusion) else _standing(ended, metered)
    hypothesis = Hypothesis(oracle.variables, oracle.outputs, concept, name=oracle.description.name)
    seconds, entries = time.monotonic() - started, earlier + metered.transcript
    return Result(
        hypothesis, status, reason, metered.usage, name, seconds, {**target.findings, **findings}, entries
    )


def resolve(
    learner: str | UserLearner, seed: int, options: dict[str, Any]
) -> tuple[str, Callable[[CachedOracle], Concept | Conclusion]]:
    """The learner's name, and a function that runs it."""
    name = learner if isinstance(learner, str) else getattr(learner, "__name__", "custom")
    entry = LEARNERS.get(learner) if isinstance(learner, str) else None
    function: Any = entry.load() if entry else own_learner(learner)
    try:
        inspect.signature(function).bind(*[None] * (2 if entry else 1), **options)
    except TypeError as error:
        raise InvalidInput(f"cannot call the learner {name}: {error}") from None

    def run(target: CachedOracle) -> Any:
        oracle = target.oracle
        if entry is None:
            if (returned := function(oracle, **options) or oracle.accepted.get("eq")) is None:
                raise InvalidInput(f"{name} returned no hypothesis, and EQ accepted none")
            return oracle.read(returned)
        if entry.query is None:
            return function(oracle, Random(seed), **options)
        oracle.require(entry.query)
        with closing(function(target, Random(seed), **options)) as learning:
            hypothesis = next(learning)
            while counterexample := target.refute(entry.query, hypothesis):
                hypothesis = learning.send(counterexample)
        return hypothesis

    return name, run


def _entries(resume: str | Path | Result | Iterable[Json], oracle: Oracle) -> Iterable[Json]:
    if isinstance(resume, str | Path):
        return read_transcript(resume, oracle)
    return resume.transcript if isinstance(resume, Result) else resume


def _slimmed(entry: Json) -> Json:
    """A refuted hypothesis is of no more use, and they are most of a server's log."""
    refuted = type(entry) is dict and entry.get("counterexample")
    return {key: value for key, value in entry.items() if key != "hypothesis"} if refuted else entry


def _standing(concept: Concept, metered: Metered) -> Conclusion:
    if metered.accepted.get("eq") == concept:
        return Conclusion(concept, "sampled" if metered.caveat else "exact", metered.caveat or _PROVED["eq"])
    if metered.accepted.get("sq") == concept:
        return Conclusion(concept, "superset", metered.caveat or _PROVED["sq"])
    return Conclusion(concept, "unconfirmed", "no EQ accepted this hypothesis")


def _best(metered: Metered) -> Concept:
    """The latest of the hypotheses that fit the most known points."""
    known, lattice = metered.earlier.values | metered.cache.values, metered.outputs
    points = list(known)[:: len(known) // _JUDGED_ON + 1]
    values = metered.at(points)
    commonest = Const(Counter(values).most_common(1)[0][0] if values else lattice.bottom)

    def fits(concept: Concept) -> int:
        guesses = evaluate_points(concept, lattice, points, metered.description.n)
        return sum(guess == value for guess, value in zip(guesses, values, strict=True))

    return max(reversed([commonest, *metered.recent]), key=fits)
