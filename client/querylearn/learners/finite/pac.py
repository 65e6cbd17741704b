"""PAC learners: from random examples alone, an error of at most ε with probability at least 1 − δ.

`pac` returns a consistent member. `closure` returns the least concept M(S) of Nienhuys-Cheng and Polman,
"Complexity Dimensions and Learnability", section 3: it draws positive examples only and errs only by
omission. Both draw at most the sample size of `dimensions.bounds`, in batches that double. They stop early
once a single member fits, since the rest of the sample could not change the result.
"""

from collections.abc import Callable
from itertools import islice
from random import Random

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.protocol.errors import InvalidInput, LimitExceeded, excerpt
from querylearn_schemas.protocol.fields import Json

from ...dimensions.bounds import check_accuracy, counting_sample_size, vc_sample_size
from ...dimensions.classes import FiniteClass
from ...dimensions.closure import require_well_ordered
from ...dimensions.vc import narrowing
from ...oracles.metered import Metered
from .version_space import VersionSpace

FIRST_BATCH = 32
MAX_SAMPLE = 2**22
VC_STEPS = 3000
"""Past this much search, the sample size comes from the upper bound proved so far."""


def pac(
    oracle: Metered, rng: Random, epsilon: float = 0.1, delta: float = 0.05, bound: str = "vc"
) -> Concept:
    space = VersionSpace(oracle.description)
    return _sample(oracle, space, space.member, _plan(space.concepts, epsilon, delta, bound), positive=False)


def closure(
    oracle: Metered, rng: Random, epsilon: float = 0.1, delta: float = 0.05, bound: str = "vc"
) -> Concept:
    space = VersionSpace(oracle.description)
    require_well_ordered(space.concepts)
    return _sample(
        oracle, space, space.intersection, _plan(space.concepts, epsilon, delta, bound), positive=True
    )


def _plan(concepts: FiniteClass, epsilon: float, delta: float, bound: str) -> dict[str, Json]:
    """The guarantee, and the sample size that gives it."""
    check_accuracy(epsilon, delta)
    plan: dict[str, Json] = {"epsilon": epsilon, "delta": delta}
    if bound == "vc":
        vc = min(bounds.upper for bounds in islice(narrowing(concepts), VC_STEPS))
        plan |= {"vc_upper_bound": vc, "sample_size": vc_sample_size(vc, epsilon, delta)}
    elif bound == "size":
        plan["sample_size"] = counting_sample_size(len(concepts), epsilon, delta)
    else:
        raise InvalidInput(f"expected vc or size, got {excerpt(bound)}", "bound")
    if plan["sample_size"] > MAX_SAMPLE:
        raise LimitExceeded(
            f"needs {plan['sample_size']:.3g} examples, and the limit is {MAX_SAMPLE:,}", "epsilon"
        )
    return plan


def _sample(
    oracle: Metered, space: VersionSpace, choose: Callable[[], Concept], plan: dict[str, Json], positive: bool
) -> Concept:
    drawn, size = 0, plan["sample_size"]
    try:
        while drawn < size and len(space) > 1:
            examples = oracle.examples(min(max(drawn, FIRST_BATCH), size - drawn), positive)
            if not examples:  # the target has no such point, so nothing can be missed
                break
            space.narrow(dict.fromkeys(examples))
            drawn += len(examples)
    finally:
        # A run that is cut short returns the hypothesis that fits the most answers, so this fits them all.
        space.narrow(oracle.cache.values.items())
        oracle.recent.append(choose())
    oracle.box.findings.update(plan, consistent_concepts=len(space))
    return oracle.recent[-1]
