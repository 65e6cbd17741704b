"""A team's own targets: starting an attempt on one, the commitments to them, and their reveal."""

import secrets
from collections.abc import Callable

import orjson
from sqlalchemy import Connection

from querylearn_schemas.protocol.commitments import commitment
from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import excerpt
from querylearn_schemas.protocol.fields import Json

from ..backend import Backend
from ..errors import Refusal
from ..oracles.attempts import absent, status
from ..storage import attempts, contests, targets
from ..storage.accounts import Account
from ..storage.database import Record
from . import organising, schedule


def starter(
    backend: Backend, contest_name: str, problem_name: str, team: Account, practice: bool
) -> Callable[[Connection], tuple[str, bool]]:
    """Draw an instance. What is returned gives an attempt's id, and whether it is new or was open already."""
    contest, rules = organising.load(backend, contest_name)
    if team.contest_id != contest.id and not (practice and organising.is_organiser(team)):
        raise Refusal(ErrorType.FORBIDDEN, "this needs the token of a team in this contest")
    if not organising.sees_problems(contest, team):
        raise Refusal(ErrorType.CLOSED, "the contest has not started")
    if (problem := rules.problems.get(problem_name)) is None:
        raise Refusal(ErrorType.NOT_FOUND, f"the contest has no problem named {excerpt(problem_name)}")
    target, salt = problem.instance(practice).to_json(), secrets.token_hex(32)
    document, sealed = orjson.dumps(target), {"salt": salt, "commitment": commitment(salt, target)}

    def start(db: Connection) -> tuple[str, bool]:
        current = organising.find(db, contest_name, lock=True)
        if current.id != contest.id or (schedule.phase(current) == "ended" and not practice):
            raise Refusal(ErrorType.CLOSED, "the contest has ended; practice instances are still open")
        expires = current.now + problem.time_limit if problem.time_limit else None
        row = {"started": current.now, "expires": expires, "deadline": expires}
        if not practice:
            last = attempts.last_scored(db, team.id, problem.name)
            if last and status(last) == "open":
                return last.id, False
            if last and last.number >= problem.instances:
                raise Refusal(
                    ErrorType.CONFLICT, f"all {problem.instances} attempts at {problem.name} are used"
                )
            row |= {
                "number": last.number + 1 if last else 1,
                "deadline": min(expires or current.ends, current.ends),
            }
        row |= {"owner_id": team.id, "contest_id": contest.id, "target_id": targets.add(db, document)}
        return attempts.add(
            db, problem.budget, name=problem.name, seed=secrets.token_bytes(32), **row, **sealed
        ), True

    return start


def published(attempt: Record) -> dict[str, Json]:
    who = {"attempt": attempt.id, "team_id": attempt.owner_id, "team": attempt.team, "problem": attempt.name}
    return who | {"number": attempt.number, "started": attempt.started, "commitment": attempt.commitment}


def listing(backend: Backend, name: str, caller: Account | None, **only: str) -> list[Json]:
    """A start gives a count away, so one made in the freeze is shown only to its own team until the end."""
    with backend.database.read() as db:
        contest = organising.find(db, name)
        rows = (
            contests.scored_attempts(db, contest.id, **only)
            if organising.sees_problems(contest, caller)
            else []
        )
    if (hidden_from := organising.frozen_since(contest, caller)) is not None:
        rows = [row for row in rows if row.started < hidden_from or (caller and row.owner_id == caller.id)]
    return list(map(published, rows))


def reveal(backend: Backend, caller: Account | None, attempt_id: str) -> dict[str, Json]:
    """A scored instance for anyone once the contest has ended, and a practice instance for its owner."""
    with backend.database.read() as db:
        attempt = attempts.get(db, attempt_id)
    if attempt is None:
        raise absent()
    owned = caller is not None and (caller.id == attempt.owner_id or organising.is_organiser(caller))
    if not (_has_ended(backend, attempt) if attempt.number else owned and attempt.contest_id):
        if not owned:
            raise absent()
        raise Refusal(
            ErrorType.FORBIDDEN, "only practice instances, and those of an ended contest, are revealed"
        )
    with backend.database.read() as db:
        document = targets.document(db, attempt.target_id)
    return {"commitment": attempt.commitment, "salt": attempt.salt, "target": orjson.Fragment(document)}


def _has_ended(backend: Backend, attempt: Record) -> bool:
    """Under the lock, so that no extension of the contest can be under way."""
    with backend.database.write() as db:
        contest = contests.by_name(db, attempt.contest or "", lock=True)
    return contest is not None and contest.id == attempt.contest_id and schedule.phase(contest) == "ended"
