"""The SDK's own errors. All descend from `QueryLearnError`."""

from typing import TYPE_CHECKING

from querylearn_schemas.protocol.errors import QueryLearnError

if TYPE_CHECKING:
    from querylearn_schemas.model.concepts import Concept


class OracleError(QueryLearnError):
    """A remote oracle refused a request. `problem` is its RFC 9457 reply, if it sent one."""

    def __init__(self, message: str, status: int | None = None, problem: dict[str, object] | None = None):
        super().__init__(message)
        self.status = status
        self.problem = problem or {}
        self.retry_after: str | None = None  # the reply's header


class Unauthorized(OracleError):
    """The token is missing, revoked, or not allowed to do this."""


class NotFound(OracleError):
    """There is no such target or attempt, or it is hidden from this token."""


class RateLimited(OracleError):
    """The oracle still answered 429 after every retry."""


class Closed(OracleError):
    """The attempt or contest takes no more queries."""


class Unreachable(OracleError):
    """The oracle did not answer, even after every retry."""


class BadAnswer(OracleError):
    """The oracle's reply does not follow the protocol."""


class Contradiction(QueryLearnError):
    """The oracle gave answers about one point that cannot all be true."""

    def __init__(self, point: object, reason: str) -> None:
        super().__init__(f"the oracle contradicts itself at point {point}: {reason}")
        self.point = point


class Inconsistent(Contradiction):
    """A box gave two different values when it was called twice on one case."""

    def __init__(self, point: object, first: object, second: object) -> None:
        super().__init__(point, f"its value was {first!r}, and when asked again, {second!r}")


class CallFailed(QueryLearnError):
    """A black box gave no answer for `point`, even after every retry. `__cause__` is its last error."""

    def __init__(self, message: str, point: object) -> None:
        super().__init__(message)
        self.point = point


class OutsideClass(QueryLearnError):
    """The target is not of the kind that this learner can learn."""


class GaveUp(QueryLearnError):
    """A learner ends the run, which then has this `status`: "not-converging" or "outside-class".

    The result holds `hypothesis`, or without one, the best that was put to the oracle.
    """

    def __init__(
        self, reason: str, hypothesis: "Concept | None" = None, status: str = "not-converging"
    ) -> None:
        super().__init__(reason)
        self.hypothesis, self.status = hypothesis, status


class Rejected(QueryLearnError):
    """A program or an endpoint refused a case. In `raises`, that is an outcome, which `outcome` names."""

    def __init__(self, message: str, outcome: str) -> None:
        super().__init__(message)
        self.outcome = outcome
