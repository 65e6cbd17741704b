"""Processes for long work, bounded in time and memory.

A solver call holds the GIL and ignores interrupts, and a standard process pool cannot kill one job without
breaking the rest. So each job has a process to itself, which is reused if it answers and killed if not.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar
from weakref import WeakSet

from querylearn_schemas.protocol.errors import Undecided

from .places import Places

T = TypeVar("T")
Lane = Literal["solver", "data"]  # each has its own places, so that a batch never waits for a proof

MAX_PROCESSES = max(8, 2 * (os.cpu_count() or 1))  # in each lane
MEMORY_BYTES = 1400 * 2**20
_START_SECONDS = 60


class Client(NamedTuple):
    """Who the work is for. A server sets this for each request."""

    key: str | None = None
    lane: Lane = "solver"
    waiting: Callable[[], AbstractContextManager[object]] = nullcontext  # around anything slow
    counted: Callable[[Lane, str], AbstractContextManager[object]] = lambda lane, state: nullcontext()
    bill: Callable[[float], object] = lambda seconds: None  # for the time that a process was in use


client: ContextVar[Client] = ContextVar("client", default=Client())  # noqa: B039
inside = False  # whether this process is one of the pool's


class Process:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "querylearn_server.teacher.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a traceback could show the target
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            process_group=0,  # Ctrl-C is for the caller; in a session of its own, Linux would ignore `nice`
        )
        self._expired = self._abandoned = False
        self.topic: str | None = None

    def call(
        self, function: Callable[..., T], args: tuple[Any, ...], seconds: float, memory: int = MEMORY_BYTES
    ) -> T:
        """What a module-level function returns or raises, or `Undecided` if time or memory runs out."""
        assert self._process.stdin and self._process.stdout
        timer = threading.Timer(seconds, self._expire)
        timer.daemon = True
        try:
            timer.start()
            pickle.dump((function, args, seconds, memory), self._process.stdin)
            self._process.stdin.flush()
            result: T
            result, error = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            if self._abandoned:
                raise SystemExit from None
            if self._expired:
                raise Undecided(f"the solver found no answer within its {seconds:g} s") from None
            raise Undecided(
                "the solver process ended without an answer; it may have run out of memory"
            ) from None
        except BaseException:
            self.stop()
            raise
        finally:
            timer.cancel()
        if error is not None:
            raise error
        return result

    def _expire(self) -> None:
        self._expired = True
        self._process.kill()

    def abandon(self) -> None:
        """As the program ends. A thread that waits for this process ends too, with no verdict."""
        self._abandoned = True
        self._process.kill()

    @property
    def alive(self) -> bool:
        return not self._expired and self._process.poll() is None

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes and waits
            pass


class _Pool:
    def __init__(self) -> None:
        self.places = {lane: Places(MAX_PROCESSES, MAX_PROCESSES // 4) for lane in ("solver", "data")}
        self._idle: list[Process] = []
        self._all: WeakSet[Process] = WeakSet()
        self._lock = threading.Lock()
        atexit.register(self.close, os.getpid())

    def take(self, topic: str | None) -> Process:
        with self._lock:
            while self._idle:
                self._idle.remove(process := max(reversed(self._idle), key=lambda p: p.topic == topic))
                if process.alive:
                    return process
                process.stop()
        self._all.add(process := Process())
        process.call(os.getpid, (), _START_SECONDS)  # starting is not charged to the first job's time
        return process

    def give_back(self, process: Process) -> None:
        with self._lock:
            self._idle.append(process)

    def close(self, owner: int) -> None:
        if os.getpid() != owner:  # a forked child inherits the call, but not the processes
            return
        for process in list(self._all):
            process.abandon()
        while self._idle:
            self._idle.pop().stop()


@cache
def _pool(pid: int) -> _Pool:
    """One pool for each process, so that a forked server worker never uses its parent's pipes."""
    return _Pool()


@contextmanager
def process(topic: str | None = None) -> Iterator[Process]:
    """A process for several calls, when the client's turn comes: if possible one that last had this topic."""
    pool, who = _pool(os.getpid()), client.get()
    with who.waiting(), ExitStack() as place:
        with who.counted(who.lane, "queued"):
            place.enter_context(pool.places[who.lane].taken(who.key))
            taken, started = pool.take(topic), time.monotonic()
        try:
            with who.counted(who.lane, "running"):
                yield taken
        finally:
            taken.topic = topic
            pool.give_back(taken)
            who.bill(time.monotonic() - started)


def run(function: Callable[..., T], args: tuple[Any, ...], seconds: float, memory: int = MEMORY_BYTES) -> T:
    """One `Process.call`. Work that is in the pool already is bounded already, and stays where it is."""
    if inside:
        return function(*args)
    with process() as taken:
        return taken.call(function, args, seconds, memory)
