"""A program that reads a case from each line of its input, and writes its value on a line of output."""

import os
import shlex
import shutil
import signal
import subprocess
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import orjson

from querylearn_schemas.protocol.errors import InvalidInput, excerpt
from querylearn_schemas.protocol.fields import Json

from ..errors import BadAnswer, Rejected
from .service import Service, json_of

MAX_LINE = 2**20  # bytes in one answer
_EXIT_SECONDS = 1.0  # for a program to end by itself, once its input is closed


class _Process:
    def __init__(self, command: Sequence[str], folder: Path | None) -> None:
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, cwd=folder, env=environment, start_new_session=True
        )
        self._cases: SimpleQueue[bytes] = SimpleQueue()
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(
            target=_converse, args=(self._process, self._cases, self._lines), daemon=True
        ).start()
        self.close = weakref.finalize(self, _end, self._process, self._cases)

    def exchange(self, line: bytes, timeout: float) -> bytes:
        self._cases.put(line)
        try:
            answer = self._lines.get(timeout=timeout)
        except Empty:
            raise TimeoutError(
                f"no line in {timeout:g} s; does the program flush after each answer?"
            ) from None
        if not answer:
            self.close()
            raise BadAnswer(f"the program ended with status {self._process.returncode} and no answer")
        return answer


def _converse(process: subprocess.Popen[bytes], cases: SimpleQueue[bytes], lines: SimpleQueue[bytes]) -> None:
    """In a thread, since both writing and reading can block for good. An empty case or line is the end."""
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError), process.stdout, process.stdin:
        while case := cases.get():
            process.stdin.write(case)
            process.stdin.flush()
            lines.put(process.stdout.readline(MAX_LINE))
    lines.put(b"")


def _end(process: subprocess.Popen[bytes], cases: SimpleQueue[bytes]) -> None:
    cases.put(b"")
    with suppress(subprocess.TimeoutExpired):
        process.wait(_EXIT_SECONDS)
    if hasattr(os, "killpg"):  # its children too, except on Windows
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


class Program(Service[_Process]):
    """`command` is a list of words, or a text that is split into them. No shell runs it.

    A case is a JSON object on one line, and the answer is one line of JSON. The answer `{"error": "why"}`
    rejects the case. Each worker keeps a process of its own, and starts another if that one ends.
    """

    def __init__(self, command: str | Sequence[str], folder: str | os.PathLike[str] | None = None) -> None:
        super().__init__()
        try:
            words = shlex.split(command) if isinstance(command, str) else list(map(os.fspath, command))
        except (ValueError, TypeError) as error:
            raise InvalidInput(f"cannot read the command {excerpt(command)}: {error}", "program") from None
        self._folder = None if folder is None else Path(folder).resolve()
        first = words[0] if words else ""
        if not (
            found := shutil.which(Path(self._folder or "", first).absolute() if os.sep in first else first)
        ):
            raise InvalidInput(f"found no program {excerpt(first)} that can be run", "program")
        self._command = [os.fspath(found), *words[1:]]

    def _new_channel(self) -> _Process:
        return _Process(self._command, self._folder)

    def __call__(self, case: dict[str, Any]) -> Json:
        with self._channel() as process:
            line = process.exchange(json_of(case) + b"\n", self.timeout)
            try:
                answer = orjson.loads(line)
            except orjson.JSONDecodeError:
                raise BadAnswer(f"expected one line of JSON from the program, got {excerpt(line)}") from None
        if type(answer) is dict and answer.keys() == {"error"}:
            raise Rejected(
                f"the program rejected the case: {excerpt(answer['error'])}", str(answer["error"])[:200]
            )
        return answer
