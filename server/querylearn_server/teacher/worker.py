"""A process of the pool: reads pickled calls from the server that started it, and writes their results."""

import faulthandler
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from typing import Any

from querylearn_schemas.protocol.errors import QueryLearnError

from . import pool

_GRACE_SECONDS = 2


def main() -> None:
    pool.inside = True
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd sends it to all; the server awaits the answer
    if sys.platform != "win32":
        import resource

        os.nice(5)  # membership queries come first
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the target
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        pickle.dump(_outcome(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _outcome(
    function: Callable[..., Any], args: tuple[Any, ...], seconds: float, memory: int
) -> tuple[Any, Exception | None]:
    if sys.platform == "linux":
        import resource

        most = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (memory if most < 0 else min(memory, most), most))
    # If the server is killed, nobody else will end this process. The watchdog needs no GIL.
    faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
    try:
        return function(*args), None
    except QueryLearnError as error:
        return None, error
    except MemoryError:
        raise
    except Exception as error:  # its message could quote the target
        fault = RuntimeError(f"{type(error).__name__} in a process of the pool")
        vars(fault)["stack"] = [*traceback.format_tb(error.__traceback__), type(error).__name__]
        return None, fault
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
