"""Runs one learner, built in or a user's own, until the oracle accepts a hypothesis."""

import inspect
from collections.abc import Callable
from contextlib import closing
from functools import partial
from random import Random
from typing import Any

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.oracle import HypothesisQuery
from querylearn_schemas.protocol.errors import InvalidInput

from ..learners import LEARNERS, BuiltIn
from ..learners.conclusion import Conclusion
from ..learners.own import UserLearner, own_learner
from ..oracles.cached_target import CachedOracle, Learning

Runner = Callable[[CachedOracle], Concept | Conclusion]


def resolve(learner: str | UserLearner, seed: int, options: dict[str, Any]) -> tuple[str, Runner]:
    """The learner's name, and a function that runs it."""
    name = learner if isinstance(learner, str) else getattr(learner, "__name__", "custom")
    if isinstance(learner, str) and learner in LEARNERS:
        _check_options(name, LEARNERS[learner].load(), 2, options)
        return name, lambda target: _run_built_in(name, LEARNERS[name], target, Random(seed), options)
    _check_options(name, function := own_learner(learner), 1, options)

    def run(target: CachedOracle) -> Concept:
        if (returned := function(target.oracle, **options) or target.oracle.accepted.get("eq")) is None:
            raise InvalidInput(f"{name} returned no hypothesis, and EQ accepted none")
        return target.oracle.read(returned)

    return name, run


def _run_built_in(
    name: str, entry: BuiltIn, target: CachedOracle, rng: Random, options: dict[str, Any]
) -> Concept | Conclusion:
    if entry.query is None:
        ended: Concept | Conclusion = entry.load()(target.oracle, rng, **options)
        return ended
    target.oracle.require(entry.query)
    if not target.inputs.typed:
        return _drive(entry.load()(target, rng, **options), target, entry.query)
    if entry.typed:
        _check_options(name, function := entry._replace(function=entry.typed).load(), 2, options)
        return _drive(function(target, rng, **options), target, entry.query)
    from ..learners.adaptor import adapted

    return _drive(adapted(partial(entry.load(), **options), target, rng, entry.query), target, entry.query)


def _drive(learning: Learning, target: CachedOracle, query: HypothesisQuery) -> Concept:
    with closing(learning):
        hypothesis = next(learning)
        while counterexample := target.refute(query, hypothesis):
            hypothesis = learning.send(counterexample)
    return hypothesis


def _check_options(name: str, function: Callable[..., Any], positional: int, options: dict[str, Any]) -> None:
    try:
        inspect.signature(function).bind(*[None] * positional, **options)
    except TypeError as error:
        raise InvalidInput(f"cannot call the learner {name}: {error}") from None
