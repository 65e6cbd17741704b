"""What an operator chooses, and the data folder."""

import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from .teacher.teacher import SOLVER_SECONDS


@dataclass(frozen=True)
class Settings:
    database: str = field(repr=False)
    admin_token: str = field(repr=False)
    solver_seconds: float = SOLVER_SECONDS
    visitor_rate: float = 100  # requests a second from one address, without a token
    proxies: int = 0  # how many stand in front, each adding to X-Forwarded-For
    quota: float = 256  # MiB of attempts and logs, for each participant and team
    log: BinaryIO | None = None  # takes a line for each request


def default_database(folder: Path) -> str:
    return sqlite_address(folder / "querylearn.db")


def sqlite_address(path: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(path.resolve())).render_as_string()


def stored_token(path: Path) -> str:
    """The organiser's token, which is made at the first start."""
    with open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.seek(0)
        if not (token := file.read().strip()):
            print(token := new_token(), file=file)
    return token


def new_token() -> str:
    return "ql_" + secrets.token_urlsafe(32)
