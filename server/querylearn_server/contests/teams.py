"""Entering a contest."""

import hmac
from collections.abc import Callable

from sqlalchemy import Connection

from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import excerpt
from querylearn_schemas.protocol.fields import Json

from ..backend import Backend
from ..errors import Refusal
from ..storage import accounts, contests
from ..storage.accounts import Account
from . import organising, schedule


def entrant(
    backend: Backend, contest_name: str, caller: Account | None, address: str, asked: dict[str, Json]
) -> Callable[[Connection], Json]:
    """Check the caller's right to enter. What is returned adds the team, and gives it with its token."""
    contest, rules = organising.load(backend, contest_name)
    organiser, name = organising.is_organiser(caller), asked["name"]
    if not organiser:
        if asked["baseline"]:
            raise Refusal(ErrorType.FORBIDDEN, "only an organiser may enter a baseline")
        if not hmac.compare_digest(accounts.hashed(asked["invitation"].strip()), contest.invitation or b""):
            backend.limiter.guessed_wrong(address)
            raise Refusal(ErrorType.FORBIDDEN, "this is not the contest's invitation code; ask the organiser")

    def enter(db: Connection) -> Json:
        current = organising.find(db, contest_name, lock=True)
        if current.id != contest.id or schedule.phase(current) == "ended":
            raise Refusal(ErrorType.CLOSED, "the contest has ended")
        if accounts.name_is_taken(db, contest.id, name):
            raise Refusal(ErrorType.CONFLICT, f"a team is named {excerpt(name)} already")
        if not organiser and contests.team_count(db, contest.id) >= rules.settings["max_teams"]:
            raise Refusal(ErrorType.CLOSED, "the contest is full")
        return accounts.add(db, name, "baseline" if asked["baseline"] else "team", contest.id)

    return enter


def find(db: Connection, contest_name: str, team_id: str) -> Account:
    contest, team = organising.find(db, contest_name), accounts.by_id(db, team_id)
    if team is None or team.contest_id != contest.id:
        raise Refusal(ErrorType.NOT_FOUND, "the contest has no team with this id")
    return team
