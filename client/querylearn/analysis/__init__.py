"""Questions about a target or a hypothesis that is in hand. They need no oracle and no server."""

from .cases import tests
from .differences import Change, Diff, diff
from .explanations import Explanation, explain
from .suites import Suite, value_of

__all__ = ["Change", "Diff", "Explanation", "Suite", "diff", "explain", "tests", "value_of"]
