"""Each job through the SDK, plain HTTP and the command line, at a usual size and at ten times that."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

import orjson
import requests

import querylearn as ql
from querylearn_server import Teacher, generate
from tests.live import LiveServer

from .report import Table, medians

N = 64
COMMAND = str(Path(sys.executable).with_name("querylearn"))


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder, LiveServer(Path(folder, "data")) as server:
        yield _overhead(server, 10 if quick else 300)
        yield _start_up(2 if quick else 15)
        rows = [row for scale in ((1,) if quick else (1, 10)) for row in _jobs(server, Path(folder), scale)]
        yield Table(
            "Each job through each interface",
            f"Seconds for one run in a new attempt, on fresh trees of {N} variables. The command's time "
            "includes starting Python, and its memory is its peak resident size.",
            ["Job", "In process", "Plain HTTP", "SDK", "Command", "Command, MB"],
            [row for _, row in sorted(rows, key=lambda numbered: numbered[0])],
        )


def _points(rng: Random, count: int) -> list[str]:
    return [format(rng.getrandbits(N), f"0{N}b") for _ in range(count)]


def _plain(server: LiveServer) -> requests.Session:
    session = requests.Session()
    session.headers["Authorization"] = f"Bearer {server.token}"
    return session


def _plain_mq(session: requests.Session, url: str, batches: Iterator[list[object]]) -> object:
    return session.post(f"{url}/mq", json={"points": next(batches)}).json()["values"]


def _overhead(server: LiveServer, repeats: int) -> Table:
    flags, typed = generate("tree", N, 21, leaves=256), generate("typed-tree", 8, 21, leaves=256)
    hypothesis = ql.Hypothesis.of(generate("tree", N, 22, leaves=256))
    plain, rng, rows = _plain(server), Random(0), []
    for label, target in (("Typed MQ", typed), ("MQ", flags)):
        url, inputs = server.add(target), target.inputs
        oracle, other = ql.connect(url, server.token), ql.connect(url, server.token).url
        for count, times in ((1, repeats), (10_000, repeats // 10)):
            batches = [list(map(inputs.dump, inputs.draw(rng, count))) for _ in range(times)]
            base, taken = medians(
                partial(_plain_mq, plain, other, iter(batches)),
                partial(lambda oracle, batches: oracle.mq(next(batches)), oracle, iter(batches)),
                repeats=times,
            )
            rows.append([f"{label}, a new batch of {count:,}", base * 1e3, taken * 1e3, taken / base])
    data = hypothesis.to_json()["concept"]
    for label, given in (("as JSON", data), ("as a hypothesis", hypothesis)):
        base, taken = medians(
            lambda: plain.post(f"{other}/eq", json={"hypothesis": data}).json()["counterexample"],
            partial(oracle.eq, given),
            repeats=repeats,
        )
        rows.append([f"EQ, 256 leaves {label}", base * 1e3, taken * 1e3, taken / base])
    method = "The SDK, with its cache and checks, against a `requests.Session`, on attempts. Medians."
    return Table("The SDK against bare requests", method, ["Query", "requests, ms", "SDK, ms", "×"], rows)


def _start_up(repeats: int) -> Table:
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "import querylearn": [sys.executable, "-c", "import querylearn"],
        "querylearn --help": [COMMAND, "--help"],
        "import, then the first use of ql.connect": [
            sys.executable,
            "-c",
            "import querylearn as ql; ql.connect",
        ],
    }
    jobs = [
        partial(subprocess.run, command, check=True, capture_output=True) for command in commands.values()
    ]
    rows = list(zip(commands, medians(*jobs, repeats=repeats), strict=True))
    return Table("Starting up", f"Whole processes, medians of {repeats}.", ["Command", "Seconds"], rows)


def _command(server: LiveServer, *args: object, stdin: Path | None = None) -> list[float]:
    """Seconds and peak megabytes. A small parent runs it, since a child starts out at its parent's size."""
    parent = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    done = subprocess.run(
        [sys.executable, "-c", parent, COMMAND, *map(str, args)],
        env=os.environ | {"QUERYLEARN_URL": server.url, "QUERYLEARN_TOKEN": server.token},
        input=stdin.read_bytes() if stdin else b"",
        capture_output=True,
        check=True,
    )
    return list(map(float, done.stdout.split()))


def _seconds(job: Callable[[], object]) -> float:
    return medians(job, repeats=1)[0]


def _jobs(server: LiveServer, folder: Path, scale: int) -> Iterator[tuple[int, list[object]]]:
    small, large = (generate("tree", N, 23, leaves=leaves * scale) for leaves in (64, 2000))
    url, large_url, plain = server.add(small, public=False), server.add(large, public=False), _plain(server)
    points, data, count = _points(Random(scale), 6000 * scale), large.to_json(), 1000 * scale
    (folder / "points").write_text("\n".join(points))
    (file := folder / "target.json").write_bytes(orjson.dumps(data))

    def query(kind: str, target: ql.Target, url: str, field: str, given: object) -> list[float]:
        teacher, oracle, other = Teacher(target), ql.connect(url, server.token), ql.connect(url, server.token)
        return [
            _seconds(partial(getattr(teacher, kind), given)),
            _seconds(lambda: plain.post(f"{other.url}/{kind}", json={field: given}).raise_for_status()),
            _seconds(partial(getattr(oracle, kind), given)),
        ]

    Teacher(large).eq(large)  # so that neither side is timed while it starts a solver process
    ql.connect(large_url, server.token).eq(large)
    upload = [
        _seconds(partial(ql.load, file)),
        _seconds(
            lambda: plain.post(
                f"{server.url}/v1/targets", json=data | {"name": f"a{scale}"}
            ).raise_for_status()
        ),
        _seconds(lambda: ql.Server(server.url, server.token).add_target(ql.load(file), f"b{scale}")),
        *_command(server, "target", "add", file, "--name", f"c{scale}"),
    ]
    finished = ql.connect(url, server.token)
    rows = [
        [f"Upload {2000 * scale:,} leaves", *upload],
        [
            f"MQ, {len(points):,} points",
            *query("mq", small, url, "points", points),
            *_command(server, "mq", url, stdin=folder / "points"),
        ],
        [
            f"EQ, {2000 * scale:,} leaves",
            *query("eq", large, large_url, "hypothesis", data["concept"]),
            *_command(server, "eq", large_url, file),
        ],
        [
            f"{count:,} examples",
            *query("examples", small, url, "count", count),
            *_command(server, "examples", url, count),
        ],
        [
            f"Learn {64 * scale} leaves",
            ql.learn(Teacher(small)).seconds,
            "",
            ql.learn(finished).seconds,
            *_command(server, "learn", url),
        ],
        [
            f"Resume the finished attempt on {64 * scale} leaves",
            "",
            "",
            ql.learn(ql.connect(finished.url, server.token)).seconds,
            *_command(server, "learn", finished.url),
        ],
    ]
    yield from enumerate(rows)
