"""/v1/contests/{contest}/teams."""

from flask import g, request

from querylearn_schemas.protocol.contest import NewTeamSchema, TeamChangeSchema, TeamListSchema, TeamSchema
from querylearn_schemas.protocol.fields import Json

from ..contests import organising, teams
from ..storage import accounts
from .base import KEY_PARAMETER, Blueprint, backend, once
from .callers import needs_organiser

blp = Blueprint("teams", __name__, url_prefix="/v1/contests/<name:contest>/teams", description="Teams.")


@blp.post("")
@blp.arguments(NewTeamSchema)
@blp.doc(parameters=[KEY_PARAMETER])
@blp.response(201, TeamSchema)
def add_team(asked: dict[str, Json], contest: str) -> Json:
    """Enter a team. Its token is shown only in this reply"""
    return once(teams.entrant(backend(), contest, g.caller, str(request.remote_addr), asked))


@blp.get("")
@needs_organiser
@blp.response(200, TeamListSchema)
def list_teams(contest: str) -> Json:
    """The teams and baselines, disabled ones too"""
    with backend().database.read() as db:
        return {"teams": accounts.of_contest(db, organising.find(db, contest).id)}


@blp.patch("/<name:team>")
@needs_organiser
@blp.arguments(TeamChangeSchema)
@blp.response(200, TeamSchema)
def change_team(asked: dict[str, bool], contest: str, team: str) -> Json:
    """Disable a team, which takes it off the scoreboard, or enable it again"""
    with backend().database.write() as db:
        accounts.set_disabled(db, teams.find(db, contest, team).id, asked["disabled"])
        return teams.find(db, contest, team)


@blp.post("/<name:team>/token")
@needs_organiser
@blp.doc(parameters=[KEY_PARAMETER])
@blp.response(201, TeamSchema)
def rotate_token(contest: str, team: str) -> Json:
    """Give a team a new token. The old one stops working, and its attempts carry over"""
    return once(lambda db: accounts.rotate(db, teams.find(db, contest, team)))
