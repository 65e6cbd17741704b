"""What a contest file says. This is the one validator, for files, the command line and the API."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from random import SystemRandom
from typing import Any, NamedTuple

from marshmallow import ValidationError, fields, validate

from querylearn_schemas.model.description import default_names
from querylearn_schemas.model.target import Target
from querylearn_schemas.protocol.bodies import folded, title, url_name
from querylearn_schemas.protocol.documents import QUERIES, BudgetSchema
from querylearn_schemas.protocol.errors import InvalidInput, LimitExceeded, excerpt, within
from querylearn_schemas.protocol.fields import (
    Exactly,
    Json,
    StrictSchema,
    bulk,
    flag,
    integer,
    load,
    read_each,
)

from ..generators import Generator
from .schedule import Duration, Time

MAX_PROBLEMS = 200
MAX_TEAMS = 5000
MAX_INSTANCES = 100
WEIGHTS = {"mq": 1, "eq": 10, "sq": 10, "examples": 1, "requests": 0}


def _number(least: float, most: float, **options: Any) -> fields.Raw:
    def check(value: object) -> None:
        if type(value) not in (int, float) or not least <= value <= most:  # type: ignore[operator]
            raise ValidationError(f"expected a number from {least:g} to {most:g}, got {excerpt(value)}")

    return fields.Raw(
        validate=check, metadata={"type": "number", "minimum": least, "maximum": most}, **options
    )


def _component(name: str) -> Exactly:
    return Exactly(dict, {"allOf": [{"$ref": f"#/components/schemas/{name}"}]})


def _text() -> Exactly:
    return Exactly(str, validate=validate.Length(max=10_000), load_default="")


WeightsSchema = StrictSchema.from_dict({kind: _number(0, 1e9) for kind in WEIGHTS}, name="Weights")


class RatesSchema(StrictSchema):
    """For each team."""

    requests_per_second = _number(0.01, 1e6, load_default=100)
    solver_seconds_per_minute = _number(0.1, 1e6, load_default=30)


class TermsSchema(StrictSchema):
    """The terms on which a problem is played."""

    instances = integer(1, MAX_INSTANCES)
    queries = fields.List(Exactly(str, validate=validate.OneOf(QUERIES)))
    budget = fields.Nested(BudgetSchema)
    weights = fields.Nested(WeightsSchema)
    time_limit = Duration()


class ProblemRulesSchema(TermsSchema):
    """A `generator` or a `target`. `practice` is a generator, or false for no practice."""

    name = url_name(required=True)
    description = _text()
    generator = _component("Generator")
    target = _component("Target")
    shuffle = flag()
    practice = fields.Raw(
        metadata={"oneOf": [{"type": "boolean"}, {"$ref": "#/components/schemas/Generator"}]}
    )


class ContestChangeSchema(StrictSchema):
    """`invitation` makes a new code if true, and withdraws the code if false."""

    start = Time()
    freeze = Time(allow_none=True)
    end = Time()
    invitation = flag()


class ContestRulesSchema(StrictSchema):
    """A contest file as JSON, with each `file` read into a `target`."""

    name = url_name(required=True)
    title = title()
    description = _text()
    start = Time(required=True)
    freeze = Time()
    end = Time(required=True)
    invitation = flag(load_default=False)
    teams = bulk({"type": "string"}, load_default=list)
    max_teams = integer(1, MAX_TEAMS, load_default=1000)
    rates = fields.Nested(RatesSchema, load_default=lambda: load(RatesSchema(), {}))
    defaults = fields.Nested(TermsSchema, load_default=dict)
    problems = bulk({"$ref": "#/components/schemas/ProblemRules"}, required=True)


TargetMaker = Callable[[], Target]


@dataclass(frozen=True)
class Problem:
    name: str
    description: str
    scored: TargetMaker
    practice: TargetMaker | None
    curated: Target | None
    instances: int
    queries: tuple[str, ...]
    budget: Mapping[str, int]
    weights: Mapping[str, float]
    time_limit: float | None

    def instance(self, practice: bool = False) -> Target:
        """A fresh target, which keeps nothing of a file's own name, description or settings."""
        source = self.practice if practice else self.scored
        if source is None:
            raise InvalidInput(f"the problem {self.name} has no practice instances", "practice")
        labels: dict[str, Any] = {"name": self.name, "description": self.description or None}
        return replace(source(), **labels, queries=self.queries, public=False, budget={})

    def cost(self, usage: Mapping[str, int]) -> float:
        return float(sum(weight * usage[kind] for kind, weight in self.weights.items()))

    @cached_property
    def public(self) -> dict[str, Json]:
        """Not the generator's settings, which say how large the targets are."""
        sample = self.curated or self.scored()
        terms = ("name", "description", "instances", "queries", "budget", "weights", "time_limit")
        shape = {"variables": sample.n, "outputs": sample.outputs.to_json(), "practice": bool(self.practice)}
        return {term: getattr(self, term) for term in terms} | shape


class Rules(NamedTuple):
    """`settings` are the fields of `ContestRulesSchema`."""

    settings: dict[str, Any]
    problems: dict[str, Problem]


def read_rules(data: Json) -> Rules:
    settings = load(ContestRulesSchema(), data)
    listed = settings.pop("problems")
    if not listed:
        raise InvalidInput("expected at least one problem", "problems")
    for field, count, most in (
        ("problems", len(listed), MAX_PROBLEMS),
        ("teams", len(settings["teams"]), MAX_TEAMS),
    ):
        if count > most:
            raise LimitExceeded(f"expected at most {most}, got {count}", field)
    problems = read_each(listed, lambda problem: _read_problem(problem, settings["defaults"]), "problems")
    _check_distinct([problem.name for problem in problems], "problems")
    named = StrictSchema.from_dict({"name": title()})()
    _check_distinct(
        read_each(settings["teams"], lambda name: load(named, {"name": name})["name"], "teams"), "teams"
    )
    return Rules(settings, {problem.name: problem for problem in problems})


def check_generators(rules: Rules) -> None:
    """Some settings fail only when a target is drawn."""
    for i, problem in enumerate(rules.problems.values()):
        for field, source in ("generator", problem.scored), ("practice", problem.practice):
            with within("problems", i, field):
                if source is not None:
                    source()


def _check_distinct(names: list[str], field: str) -> None:
    first: dict[str, int] = {}
    for i, name in enumerate(names):
        if first.setdefault(folded(name), i) != i:
            raise InvalidInput(f"the name {excerpt(name)} is used twice", field, i)


def _read_problem(data: Json, defaults: dict[str, Any]) -> Problem:
    own = load(ProblemRulesSchema(), data)
    read = defaults | own
    if ("generator" in read) == ("target" in read):
        raise InvalidInput("expected either a generator or a target file")
    if "eq" not in (queries := read.get("queries", ("mq", "eq"))):
        raise InvalidInput("a problem is solved when EQ says yes, so it must allow eq", "queries")
    budget = defaults.get("budget", {}) | own.get("budget", {})
    if 0 in (budget.get("eq"), budget.get("requests")):
        raise InvalidInput("this budget allows no EQ, so nobody could solve the problem", "budget")
    curated, scored, instances = _curated(own) if "target" in own else _generated(read)
    return Problem(
        name=read["name"],
        description=read["description"],
        scored=scored,
        practice=_practice(read.get("practice"), None if curated else scored),
        curated=curated,
        instances=instances,
        queries=tuple(kind for kind in QUERIES if kind in queries),
        budget={**(curated.budget if curated else {}), **budget},
        weights=WEIGHTS | defaults.get("weights", {}) | own.get("weights", {}),
        time_limit=read.get("time_limit"),
    )


def _generated(read: dict[str, Any]) -> tuple[None, TargetMaker, int]:
    if "shuffle" in read:
        raise InvalidInput("only a target file is shuffled; a generator's targets differ anyway", "shuffle")
    return None, _drawing(read["generator"], "generator"), read.get("instances", 3)


def _curated(own: dict[str, Any]) -> tuple[Target, TargetMaker, int]:
    with within("target"):
        target = Target.from_json(own["target"])
    shuffle, instances = own.get("shuffle", target.concept_class is None), own.get("instances", 1)
    if shuffle and target.concept_class:
        raise InvalidInput("a published class would give the shuffle away", "shuffle")
    if not shuffle and instances > 1:
        raise InvalidInput("a second instance of an unshuffled target would be solved for free", "instances")
    return target, lambda: _shuffled(target) if shuffle else target, instances


def _practice(given: Json, generated: TargetMaker | None) -> TargetMaker | None:
    """A curated target is never its own practice instance, since those are revealed."""
    if given is True and generated is None:
        raise InvalidInput("practice would reveal this target; give a generator to practise on", "practice")
    if given is None or given is True:
        return generated
    return None if given is False else _drawing(given, "practice")


def _drawing(settings: Json, field: str) -> TargetMaker:
    with within(field):
        generator = Generator.from_json(settings)
    return lambda: generator(secrets.token_bytes(32))


def _shuffled(target: Target) -> Target:
    order = SystemRandom().sample(range(target.n), target.n)
    return replace(
        target,
        variables=default_names(target.n),
        concept=target.concept.renumbered(order),
        care=target.care and target.care.renumbered(order),
        split=target.split and tuple(sorted(order[variable] for variable in target.split)),
    )
