"""Solver processes, bounded in time and memory.

A solver call holds the GIL and ignores interrupts, and a standard process pool cannot kill one job without
breaking the rest. So each job has a process to itself, which is reused if it answers and killed if not.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from querylearn_schemas.protocol.errors import Undecided

T = TypeVar("T")

MAX_PROCESSES = max(8, 2 * (os.cpu_count() or 1))
_START_SECONDS = 60

# Entered around each job. A server sets it for a request, to ration solver time.
guard: ContextVar[Callable[[], AbstractContextManager[object]]] = ContextVar("guard", default=nullcontext)


class _Process:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "querylearn_server.teacher.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a traceback could show the target
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the caller
        )
        self.expired = False

    def call(self, function: Callable[..., T], args: tuple[Any, ...], seconds: float) -> T:
        assert self.process.stdin and self.process.stdout
        timer = threading.Timer(seconds, self._expire)
        timer.daemon = True
        try:
            timer.start()
            pickle.dump((function, args, seconds), self.process.stdin)
            self.process.stdin.flush()
            result: T = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            if self.expired:
                raise Undecided(f"the solver found no answer within its {seconds:g} s") from None
            raise Undecided(
                "the solver process ended without an answer; it may have run out of memory"
            ) from None
        except BaseException:
            self.stop()
            raise
        finally:
            timer.cancel()
        return result

    def _expire(self) -> None:
        self.expired = True
        self.process.kill()

    @property
    def alive(self) -> bool:
        return not self.expired and self.process.poll() is None

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes and waits
            pass


class _Pool:
    def __init__(self) -> None:
        self.idle: list[_Process] = []
        self.places = threading.Semaphore(MAX_PROCESSES)
        atexit.register(self.close)

    def take(self) -> _Process:
        with suppress(IndexError):
            while not (process := self.idle.pop()).alive:
                process.stop()
            return process
        process = _Process()
        process.call(os.getpid, (), _START_SECONDS)  # starting is not charged to the first job's time
        return process

    def close(self) -> None:
        while self.idle:
            self.idle.pop().stop()


@cache
def _pool(pid: int) -> _Pool:
    """One pool for each process, so that a forked server worker never uses its parent's pipes."""
    return _Pool()


def run(function: Callable[..., T], args: tuple[Any, ...], seconds: float) -> T:
    """Call a module-level function in a solver process. Raises `Undecided` if it does not return in time."""
    pool = _pool(os.getpid())
    with guard.get()(), pool.places:
        process = pool.take()
        result = process.call(function, args, seconds)
        pool.idle.append(process)
    return result
