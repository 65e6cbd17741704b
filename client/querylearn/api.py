"""The names that `querylearn` exports."""

from querylearn_schemas.model.oracle import Example, Oracle
from querylearn_schemas.model.target import Target
from querylearn_schemas.protocol.errors import (
    BudgetExceeded,
    InvalidInput,
    LimitExceeded,
    QueryLearnError,
    Undecided,
    UnsupportedQuery,
)

from .dimensions import FiniteClass, read_class, vc_dimension
from .dimensions.targets import member_target
from .errors import (
    BadAnswer,
    Closed,
    Contradiction,
    GaveUp,
    NotFound,
    OracleError,
    OutsideClass,
    RateLimited,
    Unauthorized,
    Unreachable,
)
from .files import from_sklearn, load
from .hypothesis import Hypothesis
from .learners import LEARNERS
from .oracles.blackbox import BlackBox
from .oracles.metered import Metered
from .oracles.person import Person
from .oracles.remote import Connection, connect
from .runs.comparison import Comparison, compare
from .runs.learning import learn
from .runs.result import Progress, Result
from .servers.contest import Contest
from .servers.management import Server

__all__ = [
    "LEARNERS",
    "BadAnswer",
    "BlackBox",
    "BudgetExceeded",
    "Closed",
    "Comparison",
    "Connection",
    "Contest",
    "Contradiction",
    "Example",
    "FiniteClass",
    "GaveUp",
    "Hypothesis",
    "InvalidInput",
    "LimitExceeded",
    "Metered",
    "NotFound",
    "Oracle",
    "OracleError",
    "OutsideClass",
    "Person",
    "Progress",
    "QueryLearnError",
    "RateLimited",
    "Result",
    "Server",
    "Target",
    "Unauthorized",
    "Undecided",
    "Unreachable",
    "UnsupportedQuery",
    "compare",
    "connect",
    "from_sklearn",
    "learn",
    "load",
    "member_target",
    "read_class",
    "vc_dimension",
]
