"""The score of a contest. The server publishes it, and `verify` works it out again.

Problems and teams are given as a contest's export has them. With the default scoring, a problem gives

    points / instances × min(Σ credit, Σ credit × min(1.5, √(par / cost))),

summed over a team's attempts. So a further attempt never lowers a score, and a lucky instance makes up for
an unlucky one. With the scoring "best" it gives points × solved / instances × min(1, par / mean cost).
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..protocol.fields import Json

Floats = NDArray[np.float64]

MOST_LUCK = 1.5  # what one cheap instance can be worth
LUCK_BAND = 1.25  # a mean cost up to this many times the lowest may differ from it by luck alone


def cost(problem: Json, usage: Mapping[str, Any], finals: int = 0) -> Any:
    """Of counts, or of arrays of counts.

    `finals` counts final hypotheses that no yes came before. Where there is an EQ, each costs one.
    """
    weights = problem["weights"]
    final = weights["eq"] * finals if "eq" in problem["queries"] else 0
    return sum([weight * usage[kind] for kind, weight in weights.items()], float(final))


def credit(problem: Json, solved: bool, marks: Mapping[str, Json] | None) -> float:
    """The share of an instance that an EQ's yes and the marks of a final hypothesis earn."""
    for_size = float(problem["size_credit"])
    if marks and marks["exact"]:
        return 1 - for_size * float(1 - min(1, (marks["target_size"] + 1) / (marks["size"] + 1)))
    if solved:
        return 1 - for_size
    if not marks or marks["accuracy"] is None or marks["accuracy"] <= marks["chance"]:
        return 0.0
    gain = (marks["accuracy"] - marks["chance"]) / (1 - marks["chance"])
    return (1 - for_size) * float(problem["partial_credit"] * gain)


class Results(NamedTuple):
    """One item for each result. `team` and `problem` are positions; `exact` is 1 for a solve, or else 0."""

    team: NDArray[np.intp]
    problem: NDArray[np.intp]
    cost: Floats
    credit: Floats
    exact: Floats

    def only(self, which: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Results":
        return Results._make(column[which] for column in self)


class Scorer:
    """Its matrices have a row for each team and a column for each problem."""

    def __init__(self, scoring: str, problems: Sequence[Json], teams: Sequence[Json]) -> None:
        self._against_best, self._problems, self._teams = scoring == "best", problems, teams
        self._ranked = np.array([team["role"] == "team" for team in teams], bool)
        self._share = np.array([problem["points"] / problem["instances"] for problem in problems], float)
        self._baselines = {team["name"]: i for i, team in enumerate(teams) if team["role"] == "baseline"}

    def totals(self, results: Results) -> tuple[Floats, Floats]:
        """How many instances were solved, and what they cost."""
        return self._sum(results, results.exact), self._sum(results, results.exact * results.cost)

    def pars(self, solves: Floats, spent: Floats) -> Floats:
        """Each problem's par. It is infinite, so that cost does not count, until there is one."""
        means, ranked = _means(solves, spent), self._ranked[:, None]
        leading = np.where(ranked & (solves == solves.max(0, where=ranked, initial=1)), means, np.inf)
        pars: Floats = leading.min(0, initial=np.inf)
        for i in range(len(pars)):
            if (given := self._given_par(i, means)) is not None:
                pars[i] = given
            elif not self._against_best and pars[i] < np.inf:
                pars[i] = np.median(leading[leading[:, i] <= LUCK_BAND * pars[i], i])
        return pars

    def _given_par(self, column: int, means: Floats) -> float | None:
        par = self._problems[column]["par"]
        if not isinstance(par, str):
            return None if par is None else float(par)
        row = self._baselines.get(par, self._baselines.get(f"baseline {par}"))
        return None if row is None or np.isnan(means[row, column]) else float(means[row, column])

    def awaiting_par(self, results: Results) -> list[Json]:
        """The problems whose par names a baseline that is not there, or that has solved no instance."""
        named = [i for i, problem in enumerate(self._problems) if isinstance(problem["par"], str)]
        means = _means(*self.totals(results if named else results.only(slice(0))))
        return [self._problems[i] for i in named if self._given_par(i, means) is None]

    def scores(self, results: Results, pars: Floats) -> tuple[Floats, Floats]:
        """The scores, and what decides between equal totals: the same without the cap at full credit."""
        if self._against_best:
            solves, spent = self.totals(results)
            scores = self._share * solves * np.minimum(1, _ratio(pars, _means(solves, spent)))
            return scores, scores
        luck = np.minimum(MOST_LUCK, np.sqrt(_ratio(pars[results.problem], results.cost)))
        uncapped = self._share * self._sum(results, results.credit * luck)
        return np.minimum(uncapped, self._share * self._sum(results, results.credit)), uncapped

    def standings(self, results: Results) -> tuple[list[Json], Floats]:
        """Each team's row of the scoreboard, the best first; and the pars."""
        solves, spent = self.totals(results)
        scores, uncapped = self.scores(results, pars := self.pars(solves, spent))
        solved, score = solves.sum(1).astype(int).tolist(), scores.sum(1).round(6).tolist()
        margin = uncapped.sum(1).round(6).tolist()
        merit = list(zip(*((solved, score) if self._against_best else (score, margin)), strict=True))
        columns = {
            "solves": solves.astype(int).tolist(),
            "credits": self._sum(results, results.credit).round(3).tolist(),
            "costs": _means(solves, spent).round(3).tolist(),
            "scores": scores.round(3).tolist(),
        }
        ranks: dict[tuple[float, float], int] = {}
        rows, place = [], 0
        for i in sorted(range(len(merit)), key=merit.__getitem__, reverse=True):
            team, ranked = self._teams[i], bool(self._ranked[i])
            place += ranked
            row = {"rank": ranks.setdefault(merit[i], place) if ranked else None, "id": team["id"]}
            row |= {"name": team["name"], "baseline": not ranked, "solved": solved[i], "score": score[i]}
            rows.append(row | {field: column[i] for field, column in columns.items()})
        return rows, pars

    def _sum(self, results: Results, amounts: Floats) -> Floats:
        teams, problems = len(self._teams), len(self._problems)
        cells = results.team * problems + results.problem
        return np.bincount(cells, amounts, teams * problems).astype(float).reshape(teams, problems)


def _means(solves: Floats, spent: Floats) -> Floats:
    """NaN where nothing is solved."""
    with np.errstate(invalid="ignore"):
        return spent / solves


def _ratio(par: Floats, paid: Floats) -> Floats:
    """Infinite where nothing was paid."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(paid > 0, par / paid, np.inf)
