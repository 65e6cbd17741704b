"""Users' own learners, which are plain functions of an oracle."""

import pkgutil
from collections.abc import Callable
from typing import cast

from querylearn_schemas.model.oracle import HypothesisLike
from querylearn_schemas.protocol.errors import InvalidInput, excerpt

from . import LEARNERS

UserLearner = Callable[..., HypothesisLike | None]


def own_learner(learner: object) -> UserLearner:
    """The function itself, or the one that "module:function" names."""
    try:
        function = pkgutil.resolve_name(learner) if isinstance(learner, str) and ":" in learner else learner
    except (ImportError, AttributeError, ValueError) as error:
        raise InvalidInput(f"cannot load the learner {learner}: {error}") from None
    if not callable(function):
        choices = f"a function, module:function or {', '.join(LEARNERS)}"
        raise InvalidInput(f"no learner is named {excerpt(learner)}; use {choices}")
    return cast(UserLearner, function)
