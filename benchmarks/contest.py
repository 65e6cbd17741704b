"""A rehearsal: teams play a whole contest at once, while the server is killed and replies are dropped.

It fails unless every answer is in the log exactly once, every budget holds, every transcript agrees with its
revealed target, and the scores equal a recomputation from the export.
"""

import statistics
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random
from unittest.mock import patch

import orjson
import requests

from querylearn import Contest, Unreachable, audit
from querylearn.oracles.http import Http
from tests.contest.scoring import check_scores
from tests.live import LiveServer
from tests.postgres import Cluster, find_binaries

from .report import Table

COLUMNS = [
    "Teams",
    "Queries",
    "Solved",
    "Out of budget",
    "Kills",
    "Restarts of PostgreSQL",
    "Replies dropped",
]
COLUMNS += ["Queries a second", "Median, ms", "p99, ms"]
DROPPED = 0.02
PROBLEMS = [
    {"name": "tree", "generator": {"kind": "tree", "variables": 12, "leaves": 6}, "instances": 2},
    {"name": "dnf", "generator": {"kind": "monotone-dnf", "variables": 10, "terms": 2}, "instances": 1},
    {"name": "tight", "generator": {"kind": "tree", "variables": 32, "leaves": 64}, "budget": {"mq": 15}},
]


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    teams = 3 if quick else 50
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        with LiveServer(folder / "sqlite") as server:
            rows = [["SQLite", *rehearse(server, None, teams, 1 if quick else 3).values()]]
        if find_binaries() and not quick:
            cluster = stack.enter_context(Cluster())
            with LiveServer(folder / "pg", "--workers", "2", "--database", cluster.new_database()) as server:
                rows.append(["PostgreSQL, 2 workers", *rehearse(server, cluster, teams, 3).values()])
    method = (
        "Each team is a thread that plays every problem through the SDK, on the server's own machine. "
        f"The server gets kill -9, PostgreSQL is stopped without a checkpoint, and {DROPPED:.0%} of the "
        "replies are thrown away on arrival. The rate includes the outages. No answer was lost or charged "
        "twice, no budget was overspent, and the scores equal a recomputation from the export."
    )
    yield Table("A contest rehearsal", method, ["Database", *COLUMNS], rows)


class Wire:
    """Stands between the SDK and the network. It notes every query and reply, and loses some replies."""

    def __init__(self) -> None:
        self.replies: dict[str, dict[str, set[bytes]]] = defaultdict(dict)  # by attempt, then by key
        self.seconds: list[float] = []
        self.dropped = 0
        self._rng, self._lock, self._send = Random(0), threading.Lock(), Http._try

    def send(self, http, method, url, body, params, headers):
        attempt, _, route = url.rpartition("/")
        if route not in ("mq", "eq"):
            return self._lose(self._send(http, method, url, body, params, headers))
        with self._lock:
            replies = self.replies[attempt].setdefault(headers["Idempotency-Key"], set())
        started = time.perf_counter()
        response, content = self._send(http, method, url, body, params, headers)
        if response.ok:
            self.seconds.append(time.perf_counter() - started)
            replies.add(content)
        elif response.status_code == 403:
            assert not replies, "an answered query was refused when it was retried"
            del self.replies[attempt][headers["Idempotency-Key"]]
        return self._lose((response, content))

    def _lose(self, reply):
        with self._lock:
            if self._rng.random() < DROPPED:
                self.dropped += 1
                raise requests.ConnectionError("the reply was dropped")
        return reply


def rehearse(server: LiveServer, cluster: Cluster | None, teams: int, kills: int) -> dict[str, float]:
    rules = {"name": "rehearsal", "start": "now", "end": "+1h", "problems": PROBLEMS}
    created = Contest.create(rules | {"teams": [f"team {i}" for i in range(teams)]}, server.url, server.token)
    wire, started = Wire(), time.perf_counter()
    outages = [_kill] * kills
    outages[1:1] = [_crash] if cluster else []
    with patch.object(Http, "_try", lambda *call: wire.send(*call)), ThreadPoolExecutor(teams) as pool:
        players = [pool.submit(_play, server.url, team, i) for i, team in enumerate(created["teams"])]
        for i, outage in enumerate(outages, 1):
            while len(wire.seconds) < 15 * teams * i:
                assert wait(players, 0.02).not_done, [player.result() for player in players]
            outage(server, cluster)
        for player in players:
            player.result()
    elapsed, organiser = time.perf_counter() - started, Contest("rehearsal", server.url, server.token)
    organiser.change(end="now")
    export = orjson.loads(organiser.export())
    _check(export, organiser, wire, teams)
    statuses = [attempt["status"] for attempt in export["attempts"]]
    queries, cuts = sum(a["requests"] for a in export["attempts"]), statistics.quantiles(wire.seconds, n=100)
    figures = [
        teams,
        queries,
        statuses.count("solved"),
        statuses.count("abandoned"),
        kills,
        len(outages) - kills,
    ]
    return dict(
        zip(COLUMNS, [*figures, wire.dropped, queries / elapsed, cuts[49] * 1e3, cuts[98] * 1e3], strict=True)
    )


def _kill(server: LiveServer, cluster: Cluster | None) -> None:
    server.kill()
    server.start()


def _crash(server: LiveServer, cluster: Cluster) -> None:
    cluster.crash()
    cluster.start()


def _play(url: str, team: dict, number: int) -> None:
    """A team that loses the server for too long plays again, which resumes."""
    for _ in range(60):
        with suppress(Unreachable):
            list(Contest("rehearsal", url, team["token"]).play(("tree", "cdnf")[number % 2], give_up=True))
            return
        time.sleep(0.5)
    raise TimeoutError(f"{team['name']} never got through")


def _check(export: dict, organiser: Contest, wire: Wire, teams: int) -> None:
    problems = {problem["name"]: problem for problem in export["contest"]["problems"]}
    assert len(export["attempts"]) == teams * sum(problem["instances"] for problem in problems.values())
    for attempt in export["attempts"]:
        url = organiser.attempt_url(attempt["attempt"])
        record = audit.fetch_record(url, organiser.http.token)
        entries = record["entries"]
        assert not audit.verify(record, attempt["commitment"], audit.installed_prover()).faults
        assert attempt["requests"] == len(entries) <= len(wire.replies[url]), "a query was charged twice"
        assert attempt["mq"] == sum(len(entry.get("points", ())) for entry in entries)
        assert attempt["eq"] == sum(entry["kind"] == "eq" for entry in entries)
        assert (attempt["status"] == "solved") == any(e.get("counterexample", 0) is None for e in entries)
        assert all(attempt[kind] <= most for kind, most in problems[attempt["problem"]]["budget"].items())
        for replies in filter(None, wire.replies[url].values()):
            assert len(replies) == 1, "a retry had another answer"
            reply = orjson.loads(*replies)
            logged = entries[reply["usage"]["requests"] - 1]
            assert all(
                logged.get(field) == reply.get(field) for field in ("usage", "values", "counterexample")
            )
    check_scores(export)
