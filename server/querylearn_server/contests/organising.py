"""Creating, describing, changing and deleting a contest."""

import secrets
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection

from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import excerpt
from querylearn_schemas.protocol.fields import Json

from ..backend import Backend
from ..errors import Refusal
from ..oracles.catalogue import Upload
from ..oracles.queries import encoded
from ..storage import accounts, contests, targets
from ..storage.accounts import Account
from ..storage.database import Record, now
from . import loaded, schedule
from .rules import Rules, check_generators, read_rules


def find(db: Connection, name: str, lock: bool = False) -> Record:
    if (contest := contests.by_name(db, name, lock)) is None:
        raise Refusal(ErrorType.NOT_FOUND, f"no contest is named {excerpt(name)}")
    return contest


def load(backend: Backend, name: str) -> tuple[Record, Rules]:
    with backend.database.read() as db:
        contest = find(db, name)
    return contest, loaded.rules(backend, contest.id)


def is_organiser(caller: Account | None) -> bool:
    return caller is not None and caller.role == "organiser"


def sees_problems(contest: Record, caller: Account | None) -> bool:
    baseline = caller is not None and (caller.role, caller.contest_id) == ("baseline", contest.id)
    return schedule.phase(contest) != "upcoming" or baseline or is_organiser(caller)


def frozen_since(contest: Record, caller: Account | None) -> float | None:
    """The time from which this caller is told nothing of other teams, if there is one at present."""
    hidden = schedule.phase(contest) == "frozen" and not is_organiser(caller)
    return contest.freezes if hidden else None


def summary(contest: Record, rules: Rules) -> dict[str, Json]:
    names = {"name": contest.name, "title": rules.settings.get("title", contest.name)}
    times = {"start": contest.starts, "freeze": contest.freezes, "end": contest.ends, "now": contest.now}
    return names | times | {"phase": schedule.phase(contest)}


def describe(contest: Record, rules: Rules, caller: Account | None) -> dict[str, Json]:
    problems = rules.problems.values() if sees_problems(contest, caller) else ()
    described = summary(contest, rules) | {field: rules.settings[field] for field in ("description", "rates")}
    described["joinable"] = contest.invitation is not None and described["phase"] != "ended"
    if caller is not None and (caller.contest_id == contest.id or is_organiser(caller)):
        described["you"] = caller.public()
    return described | {"problems": [problem.public for problem in problems]}


def listing(backend: Backend) -> list[Json]:
    with backend.database.read() as db:
        rows = contests.listed(db)
    return [summary(contest, loaded.rules(backend, contest.id)) for contest in rows]


def creator(data: Json, organiser: Account) -> Callable[[Connection], Json]:
    """Check the rules. What is returned stores the contest, and gives its description with the secrets."""
    rules, document = read_rules(data), encoded(data, "problems")
    check_generators(rules)
    settings, name = rules.settings, rules.settings["name"]
    fingerprints = [Upload.of(p.curated).fingerprint for p in rules.problems.values() if p.curated]

    def create(db: Connection) -> Json:
        if contests.by_name(db, name):
            raise Refusal(ErrorType.CONFLICT, f"a contest is named {excerpt(name)} already")
        for served in filter(None, (targets.name_with(db, fingerprint) for fingerprint in fingerprints)):
            detail = f"a problem's target is also served as the target {served}; delete that first"
            raise Refusal(ErrorType.CONFLICT, detail)
        stored, code = _invitation(settings["invitation"])
        times = schedule.resolve(settings, now(db))
        contests.add(db, fingerprints, name=name, rules=document, **times, **stored)
        contest = find(db, name)
        teams = [accounts.add(db, team, "team", contest.id) for team in settings["teams"]]
        return describe(contest, rules, organiser) | code | {"teams": teams}

    return create


def change(db: Connection, name: str, given: dict[str, Any]) -> dict[str, str]:
    """Gives the new invitation, if one was asked for."""
    contest = find(db, name, lock=True)
    if schedule.phase(contest) == "ended":
        raise Refusal(
            ErrorType.CLOSED, "the contest has ended and its targets are revealed, so it cannot change"
        )
    stored, code = _invitation(given["invitation"]) if "invitation" in given else ({}, {})
    contests.change(db, contest.id, **schedule.resolve(given, contest.now, contest), **stored)
    return code


def _invitation(wanted: bool) -> tuple[dict[str, bytes | None], dict[str, str]]:
    """What is stored, and what is shown once."""
    if not wanted:
        return {"invitation": None}, {}
    code = secrets.token_hex(10)
    return {"invitation": accounts.hashed(code)}, {"invitation": code}
