"""A contest's results as arrays. A process reads each of them once for each revision of the rules."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from querylearn_schemas.model import scores
from querylearn_schemas.model.scores import Floats, Results

from ..storage import results
from ..storage.database import Record
from .rules import Rules


class Entries(NamedTuple):
    """`results.team` is a position in `team_ids`, and `results.problem` a position in the rules."""

    team_ids: tuple[str, ...]
    results: Results
    time: Floats
    is_final: NDArray[np.bool_]  # whether a final hypothesis earned it


class Ledger:
    def __init__(self, rules: Rules) -> None:
        self._problems = {
            name: (i, problem.terms) for i, (name, problem) in enumerate(rules.problems.items())
        }
        self._lock = threading.Lock()
        self._count, self._columns = 0, np.empty((8, 0))
        self._teams: dict[str, int] = {}
        self._attempts: dict[str, int] = {}

    def read(self, db: Connection, contest: Record) -> Entries:
        with self._lock:
            if contest.results > self._count:
                self._add(results.between(db, contest.id, self._count, contest.results))
                self._count = contest.results
            team_ids, (_, team, problem, cost, credit, exact, time, is_final) = (
                tuple(self._teams),
                self._columns,
            )
        found = Results(team.astype(np.intp), problem.astype(np.intp), cost, credit, exact)
        return Entries(team_ids, found, time, is_final > 0)

    def _add(self, rows: Sequence[Record]) -> None:
        listed = [dict(zip(results.FIELDS, row, strict=True)) for row in rows]
        added = [self._entry(row) for row in listed if row["closed"] != "returned"]
        self._columns = np.hstack([self._columns, np.reshape(added, (-1, 8)).T])
        if returned := [self._attempts.get(row["id"], -1) for row in listed if row["kind"] == "returned"]:
            self._columns = self._columns[:, ~np.isin(self._columns[0], returned)]

    def _entry(self, row: dict[str, Any]) -> tuple[float, ...]:
        """A final hypothesis that follows an EQ's yes adds only what it earns beyond that."""
        (position, terms), solved = self._problems[row["name"]], row["solved"] is not None
        attempt = self._attempts.setdefault(row["id"], len(self._attempts))
        which = attempt, self._teams.setdefault(row["owner_id"], len(self._teams)), position
        cost, by_eq = scores.cost(terms, row, not solved), scores.credit(terms, solved, None)
        if row["kind"] == "solved":
            return *which, cost, by_eq, True, row["solved"], False
        more = scores.credit(terms, solved, row) - by_eq
        return *which, cost, more, row["exact"] and not solved, row["submitted"], True
