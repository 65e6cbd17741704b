"""The bodies of the contest routes. The rules that a contest file holds are the server's to check."""

from marshmallow import fields

from .bodies import TokenSchema, moment, title
from .documents import BudgetSchema
from .fields import Exactly, StrictSchema, bulk, flag

PHASES = ("upcoming", "running", "frozen", "ended")

_NUMBER = {"type": "number"}


class ContestProblemSchema(StrictSchema):
    """`instances` is how many scored attempts a team has, each on a target of its own."""

    name = Exactly(str, required=True)
    description = Exactly(str, required=True)
    variables = Exactly(int, required=True)
    outputs = Exactly(dict, required=True)
    queries = bulk({"type": "string"}, required=True)
    budget = fields.Nested(BudgetSchema, required=True)
    weights = Exactly(dict, {"additionalProperties": _NUMBER}, required=True)
    time_limit = fields.Float(required=True, allow_none=True)
    instances = Exactly(int, required=True)
    practice = flag(required=True)


class ContestSummarySchema(StrictSchema):
    name = Exactly(str, required=True)
    title = Exactly(str, required=True)
    phase = Exactly(str, {"enum": list(PHASES)}, required=True)
    start = moment(required=True)
    freeze = moment(required=True, allow_none=True)
    end = moment(required=True)
    now = moment(required=True)


class ContestListSchema(StrictSchema):
    contests = fields.Nested(ContestSummarySchema, many=True, required=True)


class TeamSchema(TokenSchema):
    disabled = flag(required=True)


class TeamListSchema(StrictSchema):
    teams = fields.Nested(TeamSchema, many=True, required=True)


class ContestSchema(ContestSummarySchema):
    """Before the start only organisers and baselines see the problems. Secrets come once, when made."""

    description = Exactly(str, required=True)
    joinable = flag(required=True)
    rates = Exactly(dict, {"additionalProperties": _NUMBER}, required=True)
    problems = fields.Nested(ContestProblemSchema, many=True, required=True)
    you = fields.Nested(TeamSchema)
    invitation = Exactly(str)
    teams = fields.Nested(TeamSchema, many=True)


class NewTeamSchema(StrictSchema):
    """Anyone but an organiser needs the `invitation`. Only an organiser enters a `baseline`."""

    name = title(required=True)
    invitation = Exactly(str, load_default="")
    baseline = flag(load_default=False)


class TeamChangeSchema(StrictSchema):
    disabled = flag(required=True)


class StartSchema(StrictSchema):
    practice = flag(load_default=False)


class StandingSchema(StrictSchema):
    """The lists have one item for each problem. A cost is the mean of the solved instances, or null."""

    rank = Exactly(int, required=True, allow_none=True)
    id = Exactly(str, required=True)
    name = Exactly(str, required=True)
    baseline = flag(required=True)
    solved = Exactly(int, required=True)
    score = fields.Float(required=True)
    solves = bulk({"type": "integer"}, required=True)
    costs = bulk({"type": ["number", "null"]}, required=True)
    scores = bulk(_NUMBER, required=True)


class ScoreboardSchema(ContestSummarySchema):
    """It counts what was solved before `as_of`."""

    as_of = moment(required=True)
    frozen = flag(required=True)
    problems = bulk({"type": "string"}, required=True)
    instances = bulk({"type": "integer"}, required=True)
    teams = fields.Nested(StandingSchema, many=True, required=True)


class SeriesSchema(StrictSchema):
    id = Exactly(str, required=True)
    name = Exactly(str, required=True)
    baseline = flag(required=True)
    solved = bulk({"type": "integer"}, required=True)
    score = bulk(_NUMBER, required=True)


class HistorySchema(StrictSchema):
    """The leaders' totals at each of `times`."""

    times = bulk(_NUMBER, required=True)
    teams = fields.Nested(SeriesSchema, many=True, required=True)


class InstanceSchema(StrictSchema):
    attempt = Exactly(str, required=True)
    team_id = Exactly(str, required=True)
    team = Exactly(str, required=True)
    problem = Exactly(str, required=True)
    number = Exactly(int, required=True)
    started = moment(required=True)
    commitment = Exactly(str, required=True)


class InstanceListSchema(StrictSchema):
    instances = fields.Nested(InstanceSchema, many=True, required=True)


class OutcomeSchema(InstanceSchema, BudgetSchema):
    status = Exactly(str, required=True)
    solved = moment(required=True, allow_none=True)
    cost = fields.Float(required=True)


class ExportSchema(StrictSchema):
    """All that the scores derive from, and the scores."""

    contest = fields.Nested(ContestSchema, required=True)
    teams = fields.Nested(TeamSchema, many=True, required=True)
    attempts = fields.Nested(OutcomeSchema, many=True, required=True)
    scoreboard = fields.Nested(ScoreboardSchema, required=True)
