"""What version 0.1.0 stored. `version1` has its database, its backup, and what it answered from them."""

import gzip
import json
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command, config
from click.testing import CliRunner
from sqlalchemy import MetaData, insert, select

from querylearn_server.cli import main
from querylearn_server.storage.database import Database
from tests.calls import Attempt, ok
from tests.live import LiveServer

FOLDER = Path(__file__).with_name("version1")
OLD = json.loads((FOLDER / "answers.json").read_text())


def unpacked(name, path):
    path.write_bytes(gzip.decompress((FOLDER / f"{name}.gz").read_bytes()))
    return path


def copy_as_version1(path, address):
    with closing(Database.at(path)) as old, closing(Database(address)) as new:
        (settings := config.Config()).set_main_option(
            "script_location", "querylearn_server.storage:migrations"
        )
        with old.read() as source, new.write() as settings.attributes["connection"]:
            command.upgrade(settings, "0001")
            (tables := MetaData()).reflect(source, only=lambda name, _: name != "alembic_version")
            for table in tables.sorted_tables:
                for row in source.execute(select(table)):
                    settings.attributes["connection"].execute(insert(table), row._asdict())


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
@pytest.mark.parametrize("kind", ["database", "backup"])
def test_it_opens_whole_and_goes_on(kind, into, request, tmp_path):
    options = (
        ["--database", request.getfixturevalue("postgres").new_database()] if into == "postgresql" else []
    )
    if kind == "backup":
        arguments = ["restore", str(unpacked(kind, tmp_path / "backup")), "--data", str(tmp_path), *options]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
    elif options:
        copy_as_version1(unpacked(kind, tmp_path / "old"), options[1])
    else:
        unpacked(kind, tmp_path / "querylearn.db")
    with LiveServer(tmp_path, *options) as server:
        attempt = Attempt(server, OLD["token"], OLD["attempt"])
        assert ok(server.call("GET", "/v1/targets")) == OLD["targets"]
        assert {field: attempt.get()[field] for field in OLD["attempt"] if field != "limits"} == {
            field: value for field, value in OLD["attempt"].items() if field != "limits"
        }
        assert attempt.transcript() == OLD["transcript"]
        replies = [ok(attempt.post(*asked, key=f"key-{i}")) for i, asked in enumerate(OLD["asked"])]
        assert replies == OLD["replies"]
        assert ok(attempt.post("mq", {"points": ["111"]}))["usage"]["mq"] == OLD["attempt"]["usage"]["mq"] + 1
        assert "Łódź" in [token["name"] for token in ok(server.call("GET", "/v1/tokens"))["tokens"]]
        ok(server.call("POST", "/v1/tokens", {"name": "Łódź"}, key="sealed"), 201)
        board = ok(server.call("GET", f"/v1/contests/{OLD['contest']}/scoreboard"))["teams"]
        assert [{field: team[field] for field in OLD["board"][0]} for team in board] == OLD["board"]
