"""A contest's results for the organiser, as JSON and as CSV."""

import csv
import io
import math
from collections.abc import Iterable

from querylearn_schemas.protocol.contest import OutcomeSchema
from querylearn_schemas.protocol.fields import Json

from ..backend import Backend
from ..oracles.attempts import status, usage
from ..storage import accounts, contests
from ..storage.accounts import Account
from . import instances, organising
from .scores import Board


def as_json(backend: Backend, name: str, organiser: Account) -> dict[str, Json]:
    board = Board(backend, name, organiser)
    with backend.database.read() as db:
        teams, attempts = (
            accounts.of_contest(db, board.contest.id),
            contests.scored_attempts(db, board.contest.id),
        )
    outcomes = [
        instances.published(attempt)
        | (spent := usage(attempt))
        | {
            "status": status(attempt),
            "solved": attempt.solved,
            "cost": board.rules.problems[attempt.name].cost(spent),
        }
        for attempt in attempts
    ]
    return {
        "contest": organising.describe(board.contest, board.rules, organiser),
        "teams": [team.public() for team in teams],
        "attempts": outcomes,
        "scoreboard": board.scoreboard(),
    }


def scores_csv(export: Json) -> str:
    board, totals = export["scoreboard"], ["rank", "name", "baseline", "solved", "score"]
    head = totals + [
        f"{problem} {part}" for problem in board["problems"] for part in ("solved", "cost", "score")
    ]
    rows = (
        [team[field] for field in totals]
        + [
            cell
            for cells in zip(team["solves"], team["costs"], team["scores"], strict=True)
            for cell in cells
        ]
        for team in board["teams"]
    )
    return _csv([head, *rows])


def attempts_csv(export: Json) -> str:
    head = ["team", "problem", "number", "status", "cost"]
    head += [field for field in OutcomeSchema().fields if field not in head]
    return _csv([head, *([attempt[field] for field in head] for attempt in export["attempts"])])


def _csv(rows: Iterable[Iterable[object]]) -> str:
    """With a byte order mark, by which a spreadsheet knows UTF-8."""
    csv.writer(text := io.StringIO()).writerows(map(_cell, row) for row in rows)
    return "\ufeff" + text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, and may take `;` for the end of a cell."""
    if isinstance(value, str):
        return ";".join("'" * part.lstrip(' "').startswith(tuple("=+-@")) + part for part in value.split(";"))
    return None if isinstance(value, float) and math.isnan(value) else value
