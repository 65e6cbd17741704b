"""How the server says no."""

from typing import Any

from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import QueryLearnError


class Refusal(QueryLearnError):
    """A request that is turned down as a problem of a given type.

    `wait` is the seconds before a retry, and `members` are more fields of the problem.
    """

    def __init__(self, problem: ErrorType, detail: str, wait: float | None = None, **members: Any) -> None:
        super().__init__(detail)
        self.problem, self.wait, self.members = problem, wait, members

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, (self.problem, str(self)), vars(self)


def too_large(most: int | None) -> Refusal:
    return Refusal(ErrorType.LIMIT_EXCEEDED, f"a body has at most {most} bytes")
