"""Small contests for the pages to show."""

from typing import ClassVar

from tests.calls import MAJORITY, fresh, ok

# Spelled unlike MAJORITY, which other tests upload: a server serves no contest's target by another route.
SECRET = MAJORITY | {"concept": {"type": "expr", "expr": "a & (b | c) | b & c"}}
KNOWN = {"name": "majority", "target": SECRET, "shuffle": False, "instances": 1}
DRAWN = {"name": "drawn", "generator": {"kind": "tree", "variables": 5, "leaves": 4}, "instances": 2}


class Staged:
    """A running contest. `tokens` has each team's, by name."""

    standing: ClassVar = []

    def __init__(self, server, problems=(KNOWN, DRAWN), teams=("Red", "Blue"), **rules):
        self.server, self.name = server, fresh()
        rules = {
            "name": self.name,
            "start": "now",
            "end": "+1h",
            "problems": problems,
            "teams": teams,
        } | rules
        self.created = ok(server.call("POST", "/v1/contests", rules), 201)
        self.tokens = {team["name"]: team["token"] for team in self.created["teams"]}
        self.api, self.ui = f"/v1/contests/{self.name}", f"/ui/contests/{self.name}"
        self.standing.append(self)

    def change(self, **times):
        ok(self.server.call("PATCH", self.api, times))

    def organise(self, method, route, body=None):
        reply = self.server.call(method, self.api + route, body)
        assert reply.ok, reply.text
        return reply.json()

    def team(self, name):
        """What the organiser is told of a team."""
        return next(team for team in self.organise("GET", "/teams")["teams"] if team["name"] == name)

    def post(self, team, path, body, status=200):
        return ok(self.server.call("POST", path, body, token=self.tokens[team]), status)

    def start(self, team, problem="majority"):
        return self.post(team, f"{self.api}/problems/{problem}/attempts", {}, 201)["id"]

    def ask(self, team, attempt, kind, **question):
        return self.post(team, f"/v1/attempts/{attempt}/{kind}", question)

    def solve(self, team, problem="majority", mq=0):
        """Solves a problem whose target is SECRET, at the cost of `mq` points and one EQ."""
        attempt = self.start(team, problem)
        self.ask(team, attempt, "mq", points=["000"] * mq)
        assert self.ask(team, attempt, "eq", hypothesis=MAJORITY["concept"])["equivalent"]
        return attempt

    def attempts(self, team):
        return ok(self.server.call("GET", "/v1/attempts", token=self.tokens[team]))["attempts"]
