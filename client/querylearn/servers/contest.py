"""Organising and playing a contest."""

import os
import tomllib
from collections.abc import Iterable, Iterator
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import orjson

from querylearn_schemas.protocol.errors import InvalidInput, UnsupportedQuery, excerpt, within
from querylearn_schemas.protocol.fields import Json

from ..errors import OutsideClass
from ..files import read
from ..learners import DEFAULT
from ..oracles.remote import Connection, connect
from ..runs.learning import UserLearner, learn, resolve
from ..runs.result import Result
from .management import Server


def read_contest(path: str | os.PathLike[str]) -> dict[str, Json]:
    """A contest file as the JSON that a server takes. Each problem's `file` is read into its `target`."""
    path = Path(path)
    try:
        data = tomllib.loads(path.read_text("utf-8-sig"))
        rules: dict[str, Json] = orjson.loads(orjson.dumps(data))  # times become text
    except (ValueError, TypeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not a TOML file in UTF-8: {error}") from None
    problems = rules.get("problems")
    for i, problem in enumerate(problems if type(problems) is list else ()):
        if type(problem) is dict and "file" in problem:
            name, options = problem.pop("file"), problem.pop("read", {})
            with within("problems", i, "file"):
                if type(name) is not str or "\0" in name or type(options) is not dict:
                    raise InvalidInput(f"expected a file's name, and a table as `read`, got {excerpt(name)}")
                problem["target"] = read(path.parent / name, **options).target.to_json()
    return rules


class Played(NamedTuple):
    problem: str
    attempt: dict[str, Json]  # as the server described it when it was over
    result: Result | None  # None if the learner does not suit the problem
    reason: str


class Contest:
    """A contest on a server. The address and the token default as they do for `Server`."""

    def __init__(self, name: str, url: str | None = None, token: str | None = None) -> None:
        self.name, self.http = name, Server(url, token).http
        self._path = f"/v1/contests/{quote(name, safe='')}"

    @staticmethod
    def create(
        rules: str | os.PathLike[str] | dict[str, Json],
        url: str | None = None,
        token: str | None = None,
        check: bool = False,
    ) -> dict[str, Json]:
        """The reply has the teams' tokens and the invitation code, this once. With `check`, store nothing."""
        body = rules if isinstance(rules, dict) else read_contest(rules)
        return dict(Server(url, token).http.post("/v1/contests" + "?check=true" * check, body))

    def describe(self) -> dict[str, Json]:
        return dict(self.http.get(self._path))

    def change(self, **changes: Json) -> dict[str, Json]:
        """Set `start`, `freeze` or `end`, or `invitation` to true for a new code or false for none."""
        return dict(self.http.request("PATCH", self._path, orjson.dumps(changes)))

    def delete(self) -> None:
        self.http.delete(self._path)

    def join(self, team: str, invitation: str = "", baseline: bool = False) -> dict[str, Json]:
        """Enter a team, with the invitation or as an organiser. The reply's `token` is shown this once."""
        body = {"name": team, "invitation": invitation, "baseline": baseline}
        return dict(self.http.post(f"{self._path}/teams", body))

    def teams(self) -> list[Json]:
        return list(self.http.get(f"{self._path}/teams")["teams"])

    def rotate(self, team: str) -> str:
        """A new token for a team."""
        return str(self.http.post(f"{self._team_path(team)}/token", {})["token"])

    def disable(self, team: str, disabled: bool = True) -> None:
        self.http.request("PATCH", self._team_path(team), orjson.dumps({"disabled": disabled}))

    def baseline(self, name: str) -> "Contest":
        """This contest as the baseline of that name sees it. The baseline is entered if it is new."""
        entered = any(team["name"] == name and team["role"] == "baseline" for team in self.teams())
        token = self.rotate(name) if entered else self.join(name, baseline=True)["token"]
        return Contest(self.name, self.http.url, token)

    def scoreboard(self) -> dict[str, Json]:
        return dict(self.http.get(f"{self._path}/scoreboard"))

    def export(self, format: str = "json") -> bytes:
        """`format` is json, scores-csv or attempts-csv."""
        return self.http.fetch("GET", f"{self._path}/export", params={"format": format})[1]

    def attempts(self) -> list[Json]:
        """This team's scored attempts."""
        mine = self.http.get("/v1/attempts")["attempts"]
        return [
            attempt for attempt in mine if attempt.get("contest") == self.name and not attempt["practice"]
        ]

    def start(self, problem: str, practice: bool = False) -> Connection:
        """Start the next scored attempt at a problem, or resume the open one; or start a practice attempt."""
        path = f"{self._path}/problems/{quote(problem, safe='')}/attempts"
        return connect(self.attempt_url(self.http.post(path, {"practice": practice})["id"]), self.http.token)

    def attempt_url(self, attempt_id: str) -> str:
        return f"{self.http.url}/v1/attempts/{quote(attempt_id, safe='')}"

    def play(
        self,
        learner: str | UserLearner = DEFAULT,
        problems: Iterable[str] = (),
        *,
        practice: bool = False,
        give_up: bool = False,
        **options: Any,
    ) -> Iterator[Played]:
        """Run a learner on each instance that is left, or on one practice instance of each problem.

        An instance that it fails on stays open for another learner, and the rest of that problem is left
        for later. With `give_up` the instance is abandoned instead, and the next one is started.
        """
        own = {name: value for name, value in options.items() if name not in signature(learn).parameters}
        resolve(learner, 0, own)  # a slip here must not start the clock
        chosen, attempts = self._chosen(list(problems)), self.attempts()
        for problem in chosen:
            name = problem["name"]
            finished = sum(attempt["name"] == name and attempt["status"] != "open" for attempt in attempts)
            for _ in range(problem["practice"] if practice else problem["instances"] - finished):
                yield (played := self._play_one(name, practice, give_up, learner, options))
                if played.result and played.result.status == "interrupted":
                    return
                if played.attempt["status"] == "open":
                    break

    def _chosen(self, names: list[str]) -> list[Json]:
        contest = self.describe()
        if "you" not in contest:
            raise InvalidInput(f"playing needs the token of a team in {self.name}; set QUERYLEARN_TOKEN")
        if not (problems := {problem["name"]: problem for problem in contest["problems"]}):
            raise InvalidInput(f"the contest starts in {contest['start'] - contest['now']:,.0f} s")
        if unknown := [name for name in names if name not in problems]:
            raise InvalidInput(f"no problem is named {excerpt(unknown[0])}; there are {', '.join(problems)}")
        return [problems[name] for name in dict.fromkeys(names) or problems]

    def _play_one(
        self, problem: str, practice: bool, give_up: bool, learner: str | UserLearner, options: dict[str, Any]
    ) -> Played:
        oracle = self.start(problem, practice)
        try:
            result = learn(oracle, learner, **options)
            if result.status in ("unconfirmed", "pac", "superset"):  # only EQ's yes counts
                result = learn(oracle, _submit, hypothesis=result.hypothesis)
            reason = result.reason or result.status
        except (OutsideClass, UnsupportedQuery) as error:
            result, reason = None, str(error)
        path = oracle.url.removeprefix(self.http.url)
        abandoned = give_up and not (result and result.status in ("exact", "interrupted"))
        attempt = self.http.post(f"{path}/abandon", {}) if abandoned else self.http.get(path)
        return Played(problem, attempt, result, reason)

    def _team_path(self, name: str) -> str:
        for team in self.teams():
            if name in (team["name"], team["id"]):
                return f"{self._path}/teams/{team['id']}"
        raise InvalidInput(f"{self.name} has no team named {excerpt(name)}")


def _submit(oracle: Connection, hypothesis: Any) -> Any:
    oracle.eq(hypothesis)
    return hypothesis
