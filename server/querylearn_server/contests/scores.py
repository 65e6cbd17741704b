"""The scoreboard, and its history.

Teams rank by instances solved, and then by score. A problem's score is

    100 × (solved / instances) × min(1, best / mean),

where `mean` is the team's mean cost on the instances that it solved, and `best` is the lowest mean among the
teams that solved the most of them. Baselines are scored too, but have no rank and never set `best`.
"""

import numpy as np
from numpy.typing import NDArray

from querylearn_schemas.protocol.fields import Json

from ..backend import Backend
from ..storage import accounts
from ..storage.accounts import Account
from . import loaded, organising

Floats = NDArray[np.float64]

_CHART_TEAMS = 10
_CHART_TIMES = 60


class Board:
    """The solves that one caller may see. Its matrices have a row for each team and a column a problem."""

    def __init__(self, backend: Backend, name: str, caller: Account | None) -> None:
        self.contest, self.rules = contest, rules = organising.load(backend, name)
        ledger = loaded.ledger(backend, contest.id)
        with backend.database.read() as db:
            solves = ledger.read(db)
            self.teams = [team for team in accounts.of_contest(db, contest.id) if not team.disabled]
        self.problems = list(rules.problems.values()) if organising.sees_problems(contest, caller) else []
        self.frozen_since = organising.frozen_since(contest, caller)
        self.as_of: float = self.frozen_since or min(contest.now, contest.ends)
        rows = {team.id: i for i, team in enumerate(self.teams)}
        row = np.array([rows.get(team, -1) for team in solves.team_ids], np.intp)[solves.team]
        seen = (row >= 0) & (solves.time < (self.frozen_since or np.inf)) & bool(self.problems)
        self._cell = (row * len(self.problems) + solves.problem)[seen]
        self._time, self._cost = solves.time[seen], solves.cost[seen]
        self._ranked = np.array([team.role == "team" for team in self.teams], bool)
        self._instances = np.array([problem.instances for problem in self.problems], np.intp)

    def scoreboard(self) -> dict[str, Json]:
        solves, spent = self._totals(slice(None))
        means, scores = self._scored(solves, spent)
        solved, score = solves.sum(1).tolist(), scores.sum(1).round(6).tolist()
        columns = {
            "solves": solves.tolist(),
            "costs": means.round(3).tolist(),
            "scores": scores.round(3).tolist(),
        }
        ranks: dict[tuple[int, float], int] = {}
        standings, place = [], 0
        for i in self._order(solves, scores):
            place += bool(self._ranked[i])
            rank = ranks.setdefault((solved[i], score[i]), place) if self._ranked[i] else None
            totals = {"rank": rank, **self._label(i), "solved": solved[i], "score": score[i]}
            standings.append(totals | {field: column[i] for field, column in columns.items()})
        return organising.summary(self.contest, self.rules) | {
            "as_of": self.as_of,
            "frozen": self.frozen_since is not None,
            "problems": [problem.name for problem in self.problems],
            "instances": self._instances.tolist(),
            "teams": standings,
        }

    def history(self) -> dict[str, Json]:
        start, end = self.contest.starts, max(self.as_of, self.contest.starts)
        times = np.unique([start, *self._time[:_CHART_TIMES].clip(start, end), end])
        if len(self._time) > _CHART_TIMES:
            times = np.linspace(start, end, _CHART_TIMES)
        counts = [0, *np.searchsorted(self._time, times[:-1], "right"), len(self._time)]
        solves, spent = self._totals(slice(0))
        solved, score = [], []
        for part in map(slice, counts, counts[1:]):
            more, dearer = self._totals(part)
            solves, spent = solves + more, spent + dearer
            scores = self._scored(solves, spent)[1]
            solved.append(solves.sum(1))
            score.append(scores.sum(1).round(6))
        lines = {"solved": np.transpose(solved), "score": np.transpose(score)}
        leaders = self._order(solves, scores)[:_CHART_TEAMS]
        series = [
            self._label(i) | {field: line[i].tolist() for field, line in lines.items()} for i in leaders
        ]
        return {"times": times.tolist(), "teams": series}

    def _totals(self, part: slice) -> tuple[NDArray[np.intp], Floats]:
        """How many instances were solved, and what they cost."""
        shape, cells = (len(self.teams), len(self.problems)), self._cell[part]
        size = shape[0] * shape[1]
        spent = np.bincount(cells, self._cost[part], size).astype(float)
        return np.bincount(cells, minlength=size).reshape(shape), spent.reshape(shape)

    def _scored(self, solves: NDArray[np.intp], spent: Floats) -> tuple[Floats, Floats]:
        """The mean costs, NaN where nothing is solved, and the scores."""
        with np.errstate(divide="ignore", invalid="ignore"):
            means, ranked = spent / solves, self._ranked[:, None]
            most = solves.max(0, where=ranked, initial=1)
            best = means.min(0, where=ranked & (solves == most), initial=np.inf)
            return means, 100 * solves / self._instances * np.where(means > best, best / means, 1)

    def _order(self, solves: NDArray[np.intp], scores: Floats) -> list[int]:
        order: list[int] = np.lexsort((-scores.sum(1).round(6), -solves.sum(1))).tolist()
        return order

    def _label(self, i: int) -> dict[str, Json]:
        return {"id": self.teams[i].id, "name": self.teams[i].name, "baseline": not self._ranked[i]}
