"""A contest's results as arrays. A process reads each of them once, and all again after a repair."""

import threading
from typing import NamedTuple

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
        self._clear()

    def _clear(self) -> None:
        self._count, self._columns = 0, np.empty((7, 0))
        self._teams: dict[str, int] = {}

    def read(self, db: Connection, contest: Record) -> Entries:
        with self._lock:
            if contest.results > self._count:
                rows = results.between(db, contest.id, self._count, contest.results)
                if self._count and any(row.kind == "returned" for row in rows):
                    self._clear()
                    rows = results.between(db, contest.id, 0, contest.results)
                added = [self._entry(row) for row in rows if row.closed != "returned"]
                self._columns = np.hstack([self._columns, np.reshape(added, (-1, 7)).T])
                self._count = contest.results
            team_ids, (team, problem, cost, credit, exact, time, is_final) = tuple(self._teams), self._columns
        found = Results(team.astype(np.intp), problem.astype(np.intp), cost, credit, exact)
        return Entries(team_ids, found, time, is_final > 0)

    def _entry(self, row: Record) -> tuple[float, ...]:
        """A final hypothesis that follows an EQ's yes adds only what it earns beyond that."""
        fields, (position, terms) = row._asdict(), self._problems[row.name]
        solved = fields["solved"] is not None
        who = self._teams.setdefault(fields["owner_id"], len(self._teams)), position
        cost, by_eq = scores.cost(terms, fields, not solved), scores.credit(terms, solved, None)
        if fields["kind"] == "solved":
            return *who, cost, by_eq, True, fields["solved"], False
        more = scores.credit(terms, solved, fields) - by_eq
        return *who, cost, more, fields["exact"] and not solved, fields["submitted"], True
