"""How the server says no."""

from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import QueryLearnError


class Refusal(QueryLearnError):
    """A request that is turned down as a problem of a given type. `wait` is the seconds before a retry."""

    def __init__(self, problem: ErrorType, detail: str, wait: float | None = None) -> None:
        super().__init__(detail)
        self.problem = problem
        self.wait = wait
