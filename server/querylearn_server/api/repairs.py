"""/v1/contests/{contest}: what an organiser does to a live contest, and the log of it."""

from functools import partial

from flask import Response

from querylearn_schemas.protocol import contest as schemas
from querylearn_schemas.protocol.fields import Json

from ..contests import export, organising, problems, repairs
from ..contests.forms import NewProblemSchema, ProblemChangeSchema
from ..storage import contests
from .base import KEY_PARAMETER, Blueprint, backend, body, json_body, once, reply
from .callers import caller, needs_organiser
from .contests import InstanceFilterSchema
from .playing import on_current_rules

blp = Blueprint(
    "repairs", __name__, url_prefix="/v1/contests/<name:contest>", description="Changing a live contest."
)


@blp.post("/announcements")
@needs_organiser
@blp.arguments(schemas.NewAnnouncementSchema)
@blp.doc(parameters=[KEY_PARAMETER])
@blp.response(201, schemas.AnnouncementSchema)
def announce(asked: dict[str, str], contest: str) -> Json:
    """Tell everyone something. It shows in the contest's description"""
    return once(lambda db: repairs.announce(db, contest, asked["text"], caller()))


@blp.get("/problems")
@needs_organiser
@blp.response(200, schemas.WrittenProblemsSchema)
def list_problems(contest: str) -> Response:
    """The problems' rules as they were written"""
    return reply(problems.written(backend(), contest))


@blp.post("/problems")
@needs_organiser
@blp.doc(parameters=[KEY_PARAMETER], requestBody=json_body(NewProblemSchema))
@blp.response(201, schemas.ContestSchema)
def add_problem(contest: str) -> Response:
    """Add a problem"""
    on_current_rules(partial(problems.adder, backend(), contest, body(), caller()), exclusive=True)
    return reply(organising.description(backend(), contest, caller()), 201)


@blp.patch("/problems/<name:problem>")
@needs_organiser
@blp.doc(parameters=[KEY_PARAMETER], requestBody=json_body(ProblemChangeSchema))
@blp.response(200, schemas.ContestSchema)
def edit_problem(contest: str, problem: str) -> Response:
    """Edit, void, reinstate or release a problem"""
    on_current_rules(partial(problems.editor, backend(), contest, problem, body(), caller()), exclusive=True)
    return reply(organising.description(backend(), contest, caller()))


@blp.get("/attempts")
@needs_organiser
@blp.arguments(InstanceFilterSchema, location="query")
@blp.response(200, schemas.OutcomeListSchema)
def list_outcomes(only: dict[str, str], contest: str) -> Response:
    """The scored attempts, with what each has cost and earned"""
    return reply({"attempts": export.outcomes(backend(), contest, caller(), **only)})


@blp.post("/attempts/<name:attempt>/return")
@needs_organiser
@blp.arguments(schemas.ReturnSchema, required=False)
@blp.doc(parameters=[KEY_PARAMETER])
@blp.response(200, schemas.MarkedOutcomeSchema)
def return_attempt(asked: dict[str, str], contest: str, attempt: str) -> Response:
    """Give a scored attempt back. It no longer counts, and the team's next start is a fresh instance"""
    on_current_rules(partial(repairs.returner, backend(), contest, attempt, asked["reason"], caller()))
    return reply(export.outcomes(backend(), contest, caller(), attempt_id=attempt)[0])


@blp.get("/changes")
@needs_organiser
@blp.response(200, schemas.ChangeListSchema)
def list_changes(contest: str) -> Response:
    """The log of what organisers have done to the contest, oldest first"""
    with backend().database.read() as db:
        return reply({"changes": contests.logged(db, organising.find(db, contest).id)})
