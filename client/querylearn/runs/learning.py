"""`learn`: runs any learner against any oracle."""

import inspect
import pkgutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from typing import Any

from querylearn_schemas.model.concepts import Concept, Const, evaluate_points
from querylearn_schemas.model.oracle import Example, HypothesisLike, HypothesisQuery, Oracle
from querylearn_schemas.protocol.errors import BudgetExceeded, InvalidInput, Undecided, excerpt
from querylearn_schemas.protocol.fields import Json

from ..errors import Closed
from ..hypothesis import Hypothesis
from ..learners import DEFAULT, LEARNERS
from ..oracles.cached_target import Learning, labelled
from ..oracles.metered import Metered
from .result import Progress, Result
from .transcripts import appending, read_transcript

UserLearner = Callable[..., HypothesisLike | None]

_STOPS: dict[type[BaseException], str] = {
    BudgetExceeded: "budget",
    Undecided: "undecided",
    Closed: "closed",
    KeyboardInterrupt: "interrupted",
}
_JUDGED_ON = 4096  # known points


def learn(
    oracle: Oracle,
    learner: str | UserLearner = DEFAULT,
    *,
    seed: int = 0,
    budget: Mapping[str, int] | None = None,
    transcript: str | Path | None = None,
    resume: str | Path | Result | Iterable[Json] = (),
    progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> Result:
    """Learn the oracle's target.

    `learner` is a built-in's name, `"module:function"`, or a function of an oracle; `options` go to it.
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

        metered = Metered(oracle, budget=budget, resume=earlier, on_answer=on_answer)
        try:
            concept = run(metered)
            status, reason = _standing(concept, metered)
        except tuple(_STOPS) as stop:
            concept = _best(metered)
            status, reason = next(s for kind, s in _STOPS.items() if isinstance(stop, kind)), str(stop)
            if "eq" in metered.accepted:
                concept = metered.accepted["eq"]
                status, reason = _standing(concept, metered)
    hypothesis = Hypothesis(oracle.variables, oracle.outputs, concept, name=oracle.description.name)
    seconds, entries = time.monotonic() - started, earlier + metered.transcript
    return Result(hypothesis, status, reason, metered.usage, name, seconds, metered.box.findings, entries)


def drive(learning: Learning, metered: Metered, query: HypothesisQuery = "eq") -> Concept:
    """Put a learner's hypotheses to the oracle until one is accepted."""
    with closing(learning):
        hypothesis = next(learning)
        while counterexample := metered.box.refute(query, hypothesis):
            hypothesis = learning.send(counterexample)
    return hypothesis


def resolve(
    learner: str | UserLearner, seed: int, options: dict[str, Any]
) -> tuple[str, Callable[[Metered], Concept]]:
    """The learner's name, and a function that runs it."""
    if isinstance(learner, str) and learner in LEARNERS:
        entry = LEARNERS[learner]
        builtin = pkgutil.resolve_name(f"querylearn.learners.{entry.function}")
        _check_options(learner, builtin, 2, options)

        def run_builtin(metered: Metered) -> Concept:
            if entry.query is None:
                return metered.read(builtin(metered, Random(seed), **options))
            metered.require(entry.query)
            return drive(builtin(metered.box, Random(seed), **options), metered, entry.query)

        return learner, run_builtin
    function = import_learner(learner) if isinstance(learner, str) else learner
    name = learner if isinstance(learner, str) else getattr(learner, "__name__", "custom")
    _check_options(name, function, 1, options)

    def run_own(metered: Metered) -> Concept:
        returned = function(metered, **options) or metered.accepted.get("eq")
        if returned is None:
            raise InvalidInput(f"{name} returned no hypothesis, and EQ accepted none")
        return metered.read(returned)

    return name, run_own


def import_learner(name: str) -> UserLearner:
    if ":" not in name:
        raise InvalidInput(
            f"no learner is named {excerpt(name)}; use module:function or {', '.join(LEARNERS)}"
        )
    try:
        function: UserLearner = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InvalidInput(f"cannot load the learner {name}: {error}") from None
    return function


def _check_options(name: str, function: Callable[..., Any], positional: int, options: dict[str, Any]) -> None:
    try:
        inspect.signature(function).bind(*[None] * positional, **options)
    except TypeError as error:
        raise InvalidInput(f"cannot call the learner {name}: {error}") from None


def _entries(resume: str | Path | Result | Iterable[Json], oracle: Oracle) -> Iterable[Json]:
    if isinstance(resume, str | Path):
        return read_transcript(resume, oracle)
    return resume.transcript if isinstance(resume, Result) else resume


def _slimmed(entry: Json) -> Json:
    """A refuted hypothesis is of no more use, and they are most of a server's log."""
    refuted = type(entry) is dict and entry.get("counterexample")
    return {key: value for key, value in entry.items() if key != "hypothesis"} if refuted else entry


def _standing(concept: Concept, metered: Metered) -> tuple[str, str]:
    if metered.accepted.get("eq") == concept:
        return ("sampled", metered.caveat) if metered.caveat else ("exact", "EQ accepted the hypothesis")
    if metered.accepted.get("sq") == concept:
        return "superset", metered.caveat or "SQ accepted the hypothesis: it lies above the target"
    if "epsilon" in (found := metered.box.findings):
        return "pac", f"with probability {1 - found['delta']:g} the error is at most {found['epsilon']:g}"
    return "unconfirmed", "no EQ accepted this hypothesis"


def _best(metered: Metered) -> Concept:
    """The latest of the hypotheses that fit the most known points."""
    answers, lattice = list(metered.cache.values.items()), metered.outputs
    known = [
        labelled(Example(*pair), metered.description) for pair in answers[:: len(answers) // _JUDGED_ON + 1]
    ]
    points, values = [point for point, _ in known], [value for _, value in known]
    commonest = Const(Counter(values).most_common(1)[0][0] if values else lattice.bottom)

    def fits(concept: Concept) -> int:
        guesses = evaluate_points(concept, lattice, points, metered.description.n)
        return sum(guess == value for guess, value in zip(guesses, values, strict=True))

    return max(reversed([commonest, *metered.recent]), key=fits)
