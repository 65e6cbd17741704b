"""How a run ends, and what may be claimed of its hypothesis."""

from collections.abc import Mapping
from typing import NamedTuple

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.protocol.errors import BudgetExceeded, Undecided
from querylearn_schemas.protocol.fields import Json

from ..errors import Closed, Inconsistent

STOPS: dict[type[BaseException], str] = {  # what cuts a run short, and the status that it then has
    BudgetExceeded: "budget",
    Undecided: "undecided",
    Closed: "closed",
    Inconsistent: "inconsistent",
    KeyboardInterrupt: "interrupted",
}


class Conclusion(NamedTuple):
    hypothesis: Concept
    status: str
    reason: str
    findings: Mapping[str, Json] = {}


def cut_short(hypothesis: Concept, stop: BaseException) -> Conclusion:
    return Conclusion(hypothesis, next(s for kind, s in STOPS.items() if isinstance(stop, kind)), str(stop))
