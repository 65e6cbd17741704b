"""Scoring listens for each attempt's first "yes"."""

from sqlalchemy import Connection

from ..backend import Backend
from ..oracles.attempts import usage
from ..storage import contests
from ..storage.database import Record
from . import loaded


def record_solve(backend: Backend, db: Connection, attempt: Record) -> None:
    if attempt.number:
        problem = loaded.rules(backend, attempt.contest_id).problems[attempt.name]
        contests.add_solve(db, attempt, problem.cost(usage(attempt)))
