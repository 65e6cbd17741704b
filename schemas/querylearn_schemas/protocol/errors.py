"""The errors that the SDK, the teacher and the file readers share."""

import reprlib

Path = tuple[str | int, ...]


class QueryLearnError(Exception):
    """The root of every error that querylearn raises on purpose."""


class InvalidInput(QueryLearnError, ValueError):
    """Bad input. `path` leads to the field at fault, and is empty when there is none."""

    def __init__(self, reason: str, *path: str | int) -> None:
        super().__init__(reason, *path)
        self.reason = reason
        self.path: Path = path

    @property
    def pointer(self) -> str:
        """The path as an RFC 6901 JSON pointer."""
        return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in self.path)

    def __str__(self) -> str:
        where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"{where.removeprefix('.')}: {self.reason}" if where else self.reason


class LimitExceeded(InvalidInput):
    """Input that is well formed but past a published limit."""


class Undecided(QueryLearnError):
    """The solver's time or memory ran out before it proved either answer."""


class BudgetExceeded(QueryLearnError):
    """The query costs more than the budget has left. Nothing was charged."""


class UnsupportedQuery(QueryLearnError):
    """The oracle does not offer this kind of query."""


class within:
    """Puts `path` in front of the path of any `InvalidInput` raised in the block."""

    def __init__(self, *path: str | int) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InvalidInput):
            error.path = (*self._path, *error.path)


def excerpt(value: object) -> str:
    """A value as it is quoted in a message: short, however large the value."""
    return reprlib.repr(value)
